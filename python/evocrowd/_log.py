"""Notices, warnings and progress. They show on standard error, as the command's do."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm

LOGGER = logging.getLogger("evocrowd")
#: Shorter work shows no bar.
PATIENCE_S = 1.0
#: Between two drawings of it: for a person, and for a log file.
REDRAW_S, LOGGED_S = 0.5, 60.0

_BARS: set[tqdm] = set()


class _UnlessConfigured(logging.Handler):
    """Once the program has set up a log of its own, this only clears the line for that."""

    def emit(self, record: logging.LogRecord) -> None:
        for bar in _BARS.copy():
            bar.clear()
        if not logging.root.handlers:
            prefix = "warning: " if record.levelno >= logging.WARNING else ""
            print(prefix + record.getMessage(), file=sys.stderr)


def begin() -> None:
    LOGGER.addHandler(_UnlessConfigured())
    if LOGGER.level == logging.NOTSET:
        LOGGER.setLevel(logging.INFO)


@contextmanager
def progress() -> Iterator[Callable[[float, str], None]]:
    """Gives a function that shows the share that is done, with some words."""
    with ExitStack() as stack:
        bar, due = None, time.monotonic() + PATIENCE_S

        def show(share: float, words: str) -> None:
            nonlocal bar, due
            if time.monotonic() < due or not LOGGER.isEnabledFor(logging.INFO):
                return
            if bar is None:
                bar = stack.enter_context(tqdm(total=1, bar_format="{bar:30} {percentage:3.0f}%  {desc}", leave=False))
                _BARS.add(bar)
                stack.callback(_BARS.remove, bar)
            is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
            bar.n, due = min(share, 1), time.monotonic() + (REDRAW_S if is_watched else LOGGED_S)
            bar.set_description_str(words)

        yield show

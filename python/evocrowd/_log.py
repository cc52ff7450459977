"""Notices, warnings and progress. They show on standard error, as the command's do."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

LOGGER = logging.getLogger("evocrowd")
#: Shorter work shows no bar.
PATIENCE_S = 1.0
REDRAW_S = 0.5


class _UnlessConfigured(logging.Handler):
    """It falls silent once the program has set up a log of its own."""

    def emit(self, record: logging.LogRecord) -> None:
        if not logging.root.handlers:
            from tqdm import tqdm

            prefix = "warning: " if record.levelno >= logging.WARNING else ""
            tqdm.write(prefix + record.getMessage(), file=sys.stderr)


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
                from tqdm import tqdm

                bar = stack.enter_context(tqdm(total=1, bar_format="{bar:30} {percentage:3.0f}%  {desc}", leave=False))
            bar.n, due = min(share, 1), time.monotonic() + REDRAW_S
            bar.set_description_str(words)

        yield show

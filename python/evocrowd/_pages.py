"""Our pages inside a notebook."""

import html
import tempfile
from collections.abc import Callable
from pathlib import Path

#: Enough for the player with its controls.
HEIGHT_PX = 900


def framed(page: Path) -> str:
    """The page in a frame of its own, so that its styles and scripts and the notebook's do not meet."""
    # Without a base of its own, a link to a section would load the notebook's address into the frame.
    text = page.read_text(encoding="utf-8").replace("<head>", '<head><base href="about:srcdoc">', 1)
    style = f"width: 100%; height: {HEIGHT_PX}px; border: 0"
    return f'<iframe srcdoc="{html.escape(text)}" sandbox="allow-scripts allow-downloads" style="{style}"></iframe>'


def written(write: Callable[[Path], Path]) -> str:
    """Frames the page that `write` puts into a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        return framed(write(Path(folder)))

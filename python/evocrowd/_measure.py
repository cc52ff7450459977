"""Flow, density and speed."""

from pathlib import Path
from typing import Literal

from ._answer import Answer
from ._arguments import Corners, PathLike, encode
from ._tracks import Tracks, loaded


def measure(
    tracks: Tracks | PathLike,
    *,
    line: Corners | None = None,
    area: Corners | None = None,
    geometry: object = None,
    out: PathLike | None = None,
    cut_off: float | None = None,
    speed_window: float | None = None,
    speed_ends: Literal["single-sided", "adaptive", "exclude"] | None = None,
    every: float | None = None,
    grid: float | None = None,
    flow_interval: float | None = None,
) -> Answer:
    """The `flow` across a line, and the `density` and `speed` in an area, in the steady state.

    `line` is its two ends and `area` two opposite corners, such as `[(0, 0), (2, 1)]`. The folder `out` gets the time
    series, the profiles and a report. `docs/measures.md` has the other options, and their defaults.
    """
    tracks = loaded(tracks)._on(geometry)
    title = Path(tracks._source["path"]).name if tracks._source else "tracks"
    method = {"cut_off": cut_off, "speed_window": speed_window, "speed_ends": speed_ends, "every": every}
    files = {"out": out, "title": title, "grid": grid, "flow_interval": flow_interval}
    return Answer(tracks._core.measure(encode({"line": line, "area": area, **method, **files})))

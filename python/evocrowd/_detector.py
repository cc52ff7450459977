"""Comparing tracks with a reference."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _core
from ._answer import Answer
from ._arguments import PathLike, encode, table
from ._extras import data_frame
from ._tracks import Tracks, loaded, source

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, kw_only=True)
class Rates:
    """How well tracks and a reference explain each other. Lower is better."""

    #: The share of the tracks' segments that the reference does not explain, from 0 to 1.
    outlier_rate: float
    #: The share of the reference's segments that the tracks do not produce.
    missing_rate: float
    #: The mean log distance to the k-th neighbour, if it was asked for.
    outlier_distance: float | None = None


class Detector:
    """Learns what is ordinary from a reference: one set of tracks, or a list of separate episodes.

    The keywords are the keys of `[detector]` in `docs/detector.md`, such as `alpha=0.1`. Their defaults suit pedestrians.
    """

    def __init__(self, reference: Tracks | PathLike | Sequence[Tracks | PathLike], **settings: Any) -> None:
        episodes: Any = reference if isinstance(reference, list | tuple) else [reference]
        self._core = _core.Detector([loaded(tracks)._core for tracks in episodes], encode(table(settings)))

    def rates(self, tracks: Tracks | PathLike, *, distance: bool = False) -> Rates:
        """Both rates, and with `distance` the `outlier_distance`. They are 1 for tracks with too few segments."""
        return Rates(**json.loads(self._core.rates(loaded(tracks)._core, distance)))

    def floor(self) -> Rates:
        """The rates that even a perfect simulation gets: those of half the reference against its other half."""
        return Rates(**json.loads(self._core.floor()))

    def segments(self, tracks: Tracks | PathLike) -> "DataFrame":
        """A row for each segment of `tracks`: where and when it is, its metrics, its score, and whether it is an `outlier`."""
        found = json.loads(self._core.detect(loaded(tracks)._core))
        names = found["metrics"]
        return data_frame(
            [
                {key: segment[key] for key in ("id", "group", "start_s", "end_s")}
                | dict(zip(("x_m", "y_m", "z_m"), segment["place"], strict=True))
                | dict(zip(names, segment["metrics"], strict=True))
                | {key: segment[key] for key in ("score", "outlier", "deviation")}
                | {"oddest_metric": names[segment["oddest_metric"]]}
                for segment in found["segments"]
            ]
        )


def detect(
    tracks: Tracks | PathLike,
    reference: Tracks | PathLike | None = None,
    *,
    out: PathLike | None = None,
    worst: int = 5,
    **settings: Any,
) -> Answer:
    """Finds the motion in a file that `reference` does not explain, or without one the file's own outliers.

    It lists so many of the `worst` agents, and the folder `out` gets a report. The other keywords are those of
    `Detector`, and `body_radius` and `body_speed` for agents that are no pedestrians.
    """
    said = _core.detect(_screening(tracks, reference, settings, out=out, worst=worst))
    return Answer(said, None if out is None else Path(out, "report.html"))


def explore(
    tracks: Tracks | PathLike, reference: Tracks | PathLike | None = None, *, port: int = 0, **settings: Any
) -> str:
    """Serves the page for trying out the settings of `detect`, to this machine alone, and returns its address.

    It is served until Python ends. Port 0 is any free one.
    """
    return _core.explore(_screening(tracks, reference, settings, port=port))


def _screening(
    tracks: Tracks | PathLike, reference: Tracks | PathLike | None, settings: dict[str, Any], **more: object
) -> str:
    body = {key: settings.pop(key, None) for key in ("body_radius", "body_speed")}
    sources = {"tracks": source(tracks), "reference": None if reference is None else source(reference)}
    return encode({**sources, **body, "settings": table(settings), **more})

"""Tracks, and their way from and to files, NumPy, pandas and PedPy."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._answer import Answer
from ._arguments import Floats, PathLike, encode, floats, wkt
from ._extras import data_frame, extra, shape

if TYPE_CHECKING:
    from pandas import DataFrame

DATASET = "dataset:"


class Tracks:
    """The tracks of one recording or simulation, in metres and seconds. They never change.

    Get them from `read_tracks`, from a simulation, or from one of the methods that begin with `from_`. Those that were
    read from a file can stand for the `reference` or the `replay` in a scenario's dict.
    """

    def __init__(self, core: _core.Tracks, source: dict[str, Any] | None = None) -> None:
        self._core = core
        self._source = source

    @classmethod
    def from_array(cls, table: ArrayLike, *, geometry: object = None) -> Self:
        """From rows of track number, time, x, y and perhaps z, in any order. No track is split at a gap."""
        return cls(_core.Tracks.from_array(floats(table, 2, "the tracks")))._on(geometry)

    @classmethod
    def from_pandas(
        cls,
        frame: "DataFrame",
        *,
        fps: float | None = None,
        unit: str | None = None,
        columns: str | None = None,
        geometry: object = None,
    ) -> Self:
        """From a DataFrame, which is read as a CSV file with these columns would be. Its index is not used."""
        if not hasattr(frame, "to_csv"):
            raise ValueError(f"a DataFrame is needed, not a {type(frame).__name__}")
        reading = encode({"fps": fps, "unit": unit, "columns": columns})
        return cls(_core.Tracks.from_csv("DataFrame", frame.to_csv(index=False), reading))._on(geometry)

    @classmethod
    def from_pedpy(cls, trajectories: Any, walkable_area: object = None) -> Self:
        """From PedPy's `TrajectoryData`, and perhaps its `WalkableArea`."""
        if not hasattr(trajectories, "frame_rate"):
            raise ValueError(f"PedPy's TrajectoryData is needed, not a {type(trajectories).__name__}")
        frame = trajectories.data[["id", "frame", "x", "y"]]
        return cls.from_pandas(frame, fps=trajectories.frame_rate, unit="m", geometry=walkable_area)

    def with_geometry(self, geometry: object) -> Self:
        """These tracks on a floor plan in metres: a Shapely geometry, a `WalkableArea`, WKT, or the `Path` of a WKT file."""
        text = geometry.read_text(encoding="utf-8-sig") if isinstance(geometry, Path) else wkt(geometry) or geometry
        if not isinstance(text, str):
            raise ValueError(f"a {type(geometry).__name__} is no floor plan\n  help: give a Shapely polygon, or WKT")
        source = self._source and {
            **self._source,
            "reading": {**self._source["reading"], "geometry": text, "geometry_unit": None},
        }
        return type(self)(self._core.with_geometry(text), source)

    def _on(self, geometry: object) -> Self:
        return self if geometry is None else self.with_geometry(geometry)

    @property
    def ids(self) -> list[str]:
        """The agent of each track. One who was lost from view has several tracks."""
        return self._core.ids()

    @property
    def fps(self) -> float | None:
        """Frames per second, if the source counts frames."""
        return self._core.fps()

    @property
    def geometry(self) -> Any:
        """The floor plan as a Shapely geometry, or `None`."""
        return shape(self._core.floor_plan())

    def to_array(self) -> Floats:
        """A row for each position: the track's index in `ids`, time, x, y and z."""
        return self._core.to_array()

    def to_pandas(self) -> "DataFrame":
        """A row for each position: `time_s`, `frame` if there is a frame rate, `id`, `group`, `x_m`, `y_m` and `z_m`."""
        track, time, x, y, z = self.to_array().T
        ids, groups = (np.array(names, dtype=object)[track.astype(int)] for names in (self.ids, self._core.groups()))
        frames = {"frame": np.rint(time * self.fps).astype(np.int64)} if self.fps else {}
        return data_frame({"time_s": time, **frames, "id": ids, "group": groups, "x_m": x, "y_m": y, "z_m": z})

    def to_pedpy(self, fps: float | None = None) -> Any:
        """As PedPy's `TrajectoryData`, at `fps` or else at their own rate.

        PedPy has no z, and needs numbers as ids and even steps. Other tracks are renumbered or resampled, with a notice.
        """
        pedpy = extra("pedpy")
        rate, rows = self._core.to_frames(fps)
        ids, frames = rows[:, :2].astype(np.int64).T
        data = data_frame({"id": ids, "frame": frames, "x": rows[:, 2], "y": rows[:, 3]})
        return pedpy.TrajectoryData(data=data, frame_rate=rate)

    def write(self, path: PathLike) -> None:
        """Writes them in the format of the extension: `.txt`, `.csv`, `.tsv`, `.sqlite` or `.bin`, perhaps with `.gz`."""
        self._core.write(path)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        origin = f", from {self._source['path']}" if self._source else ""
        return f"<{len(self)} tracks{origin}>"

    def _settings(self) -> dict[str, Any]:
        """The keys of a `[reference]` or a `[replay]`."""
        given = source(self)
        path = given["path"]
        origin = {"dataset": path.removeprefix(DATASET)} if path.startswith(DATASET) else {"file": path}
        return origin | {key: value for key, value in given["reading"].items() if value is not None}


def read_tracks(
    path: PathLike,
    *,
    fps: float | None = None,
    unit: str | None = None,
    format: str | None = None,
    columns: str | None = None,
    homography: PathLike | None = None,
    geometry: object = None,
    geometry_unit: str | None = None,
) -> Tracks:
    """Reads a file in any format of `docs/tracks.md`, a folder with a file for each agent, or `"dataset:NAME"`.

    Give only what the file does not say. `unit` is "m", "cm" or "mm". `geometry` is the floor plan: a WKT file, WKT
    itself, or a Shapely geometry.
    """
    reading = {"fps": fps, "unit": unit, "format": format, "columns": columns, "homography": _anchored(homography)}
    plan = {"geometry": _anchored(geometry), "geometry_unit": geometry_unit}
    given = {"path": _anchored(_path(path)), "reading": reading | plan}
    return Tracks(_core.Tracks.read(encode(given)), given)


def inspect(tracks: Tracks | PathLike) -> Answer:
    """What a file of tracks holds, and what looks wrong in it."""
    return Answer(_core.inspect(encode(source(tracks))))


def convert(tracks: Tracks | PathLike, out: PathLike, *, fps: float | None = None) -> Answer:
    """Writes a file of tracks in the format of the extension of `out`, resampled to `fps` if that is given."""
    return Answer(_core.convert(encode(source(tracks)), out, fps))


def loaded(tracks: Tracks | PathLike) -> Tracks:
    return tracks if isinstance(tracks, Tracks) else read_tracks(tracks)


def source(tracks: Tracks | PathLike) -> dict[str, Any]:
    """The file and how to read it, for a call whose results name their inputs."""
    if not isinstance(tracks, Tracks):
        return {"path": _path(tracks), "reading": {}}
    if tracks._source is None:
        raise ValueError(
            "this needs tracks from a file, and these are only in memory\n"
            '  help: call tracks.write("tracks.csv"), and then read_tracks("tracks.csv") with any `geometry`'
        )
    return tracks._source


def _anchored(file: object) -> object:
    """Tracks remember their files, which must stay the same ones in another working folder."""
    return os.path.abspath(file) if isinstance(file, str | os.PathLike) and os.path.exists(file) else file


def _path(tracks: object) -> str:
    if not isinstance(tracks, str | os.PathLike):
        raise ValueError(
            f"tracks or a path are needed, not a {type(tracks).__name__}\n"
            "  help: use Tracks.from_pandas, Tracks.from_pedpy or Tracks.from_array"
        )
    return str(os.fspath(tracks))

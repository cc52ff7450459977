"""From a user's values to what the compiled module takes."""

import json
import math
import os
import reprlib
import sys
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

PathLike: TypeAlias = str | os.PathLike[str]
#: The keys of a TOML file or table.
Settings: TypeAlias = Mapping[str, Any]
#: Two points in metres: the ends of a line, or opposite corners.
Corners: TypeAlias = Sequence[Sequence[float]]
Floats: TypeAlias = NDArray[np.float64]

#: What results and messages call a scenario that is a dict.
CUSTOM = "custom"
#: How a job on a cluster starts the command line.
COMMAND = [sys.executable, "-P", "-m", "evocrowd"]


def encode(value: object) -> str:
    """As JSON, with paths, arrays, floor plans and tracks in the form that a settings file has for them."""
    return json.dumps(_plain(value, (), may_be_none=True))


def table(settings: Settings | None) -> Any:
    """Checks a user's keys. A file has no way to write None."""
    if not isinstance(settings, Mapping | None):
        raise ValueError(f"settings must be a dict, not a {type(settings).__name__}")
    return _plain(settings or {}, (), may_be_none=False)


def _plain(value: Any, key: tuple[str, ...], may_be_none: bool) -> Any:
    if hasattr(value, "_settings"):
        value = value._settings()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _plain(item, (*key, str(name)), may_be_none) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, key, may_be_none) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    where = f"`{'.'.join(key)}`: " if key else ""
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{where}{value} is not allowed\n  help: give a finite number")
    if value is None and not may_be_none:
        raise ValueError(f"{where}a setting cannot be None\n  help: leave it out")
    if value is None or isinstance(value, str | int | float):
        return value
    if (text := wkt(value)) is None:
        raise ValueError(
            f"{where}a {type(value).__name__} does not fit here\n  help: give numbers, text, lists or dicts"
        )
    return text


def wkt(shape: object) -> str | None:
    """The text of a Shapely geometry or of PedPy's `WalkableArea`."""
    return getattr(getattr(shape, "polygon", shape), "wkt", None)


def floats(values: ArrayLike, dimensions: int, what: str) -> Floats:
    """A copy, so that nobody changes it while the GIL is released."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise ValueError(f"{what} must be real numbers, not of the type {array.dtype}")
    if np.ma.is_masked(values):
        raise ValueError(f"{what} must have no masked values")
    if array.ndim != dimensions:
        raise ValueError(f"{what} must be a {dimensions}-D array, not one of the shape {array.shape}")
    return np.array(array, dtype=np.float64, order="C")


def whole(value: object, what: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not 0 <= int(value) < 2**64:
        raise ValueError(f"{what} must be a whole number from 0 to 2**64 - 1, not {value!r}")
    return int(value)


def number(value: Any, what: str) -> float:
    if (
        isinstance(value, str | bytes)
        or np.ndim(value) != 0
        or np.iscomplexobj(value)
        or not hasattr(value, "__float__")
    ):
        raise ValueError(f"{what} must be one real number, not {reprlib.repr(value)}")
    return float(value)


def named(target: PathLike | Settings, changes: Settings | None) -> dict[str, object]:
    """A scenario or an experiment: its name or its file, or its keys."""
    given = {"name": CUSTOM, "keys": table(target)} if isinstance(target, Mapping) else {"name": target}
    return {**given, "set": table(changes)}

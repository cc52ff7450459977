"""What there is to start from: built-in things, public recordings, new scenario files and formations."""

from collections.abc import Sequence
from typing import Literal

from . import _core
from ._answer import Answer
from ._arguments import PathLike, Settings, encode, table
from ._tracks import Tracks, source


def names(kind: Literal["scenarios", "controllers", "algorithms", "objectives"] | None = None) -> Answer:
    """The names that settings can use, with those that you have registered, as `evocrowd list` shows them."""
    return Answer(_core.names(kind))


def schema(kind: Literal["experiment", "scenario"] | None = None) -> Answer:
    """The JSON Schema of experiment and scenario files, or of one `kind`."""
    return Answer(_core.schema(kind))


def datasets() -> Answer:
    """The public recordings that `"dataset:NAME"` can name, with their terms and whether they are on this machine."""
    return Answer(_core.datasets())


def fetch(*names: str) -> Answer:
    """Downloads public recordings, unless they are here already."""
    return Answer(_core.fetch(names))


def new_scenario(name: PathLike, base: str = "car-bridge") -> Answer:
    """Writes `NAME.toml`: a copy of the scenario `base`, with every key explained."""
    return Answer(_core.new_scenario(name, base))


def place(
    target: Tracks | PathLike,
    *,
    out: PathLike | Sequence[PathLike] = (),
    condition: str | None = None,
    seed: int | None = None,
    set: Settings | None = None,
    time: float | None = None,
    groups: PathLike | None = None,
    no_groups: bool = False,
    cell: float | None = None,
) -> Answer:
    """Where the agents of a scenario start, or the formation of a recording, as `docs/formations.md` describes.

    `out` names files to write: a `.csv` table, an `.svg` picture, or a recording's scenario as `.toml`.
    """
    files = out if isinstance(out, list | tuple) else [out]
    given = {"target": source(target), "out": files, "condition": condition, "seed": seed, "set": table(set)}
    return Answer(_core.place(encode({**given, "time": time, "groups": groups, "no_groups": no_groups, "cell": cell})))

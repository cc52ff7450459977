"""What every benchmark shares: paths, running programs, and timing two sides in turn."""

import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
#: Peers, their builds and scratch files.
WORK = ROOT / "target" / "peers"

#: Does the work once, and returns its cost: CPU seconds per unit, unless the row says otherwise.
Side = Callable[[], float]


class BenchmarkError(Exception):
    """A program failed, or two sides gave different answers."""


class MissingInput(BenchmarkError):
    """A row cannot run, since its recording or its peer is not on this machine."""


@dataclass(frozen=True)
class Options:
    """The choices of the command line."""

    #: The folder with the `evocrowd` binary and its `examples/`.
    release: Path
    rounds: int


@dataclass(frozen=True)
class Row:
    """One comparison. Each round gives one ratio: the peer's cost over ours."""

    work: str
    peer: str
    #: Such as "per evaluation". The costs are seconds, unless it starts with "MB".
    unit: str
    ours: list[float]
    theirs: list[float]
    #: The smallest ratio that we aim for.
    target: float | None
    #: How the answers were compared, with the difference found.
    agreement: str

    @property
    def ratios(self) -> list[float]:
        return [theirs / ours for ours, theirs in zip(self.ours, self.theirs, strict=True)]

    @property
    def ratio(self) -> float:
        return statistics.median(self.ratios)


def take_turns(sides: Mapping[str, Side], rounds: int) -> dict[str, list[float]]:
    """Runs every side once a round, in an order that reverses, so that a drift of the machine hits all alike."""
    costs: dict[str, list[float]] = {name: [] for name in sides}
    for number in range(rounds):
        for name in list(sides)[:: -1 if number % 2 else 1]:
            costs[name].append(sides[name]())
    return costs


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def child_seconds(work: Callable[[], object]) -> float:
    """The CPU time of the programs that `work` runs."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def hold_to_one_thread() -> None:
    """Limits the thread pools of the numerical libraries. Call it before they are imported."""
    pools = ("OMP", "OPENBLAS", "MKL", "RAYON")
    os.environ.update({f"{pool}_NUM_THREADS": "1" for pool in pools})


def recording(options: Options, name: str) -> Path:
    """The checked file of a public recording. It is never fetched."""
    datasets = answer([options.release / "evocrowd", "data", "list", "--json"])["datasets"]
    dataset = next(dataset for dataset in datasets if dataset["name"] == name)
    if dataset["status"] != "ready":
        raise MissingInput(
            f"the recording `{name}` is {dataset['status']}: run `evocrowd data fetch {name}`, or set EVOCROWD_DATA"
        )
    return ROOT / str(dataset["path"])


def output(command: Sequence[str | Path], cwd: Path = ROOT) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BenchmarkError(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


def peak_megabytes(command: Sequence[str | Path], cwd: Path = ROOT) -> float:
    """Runs a program under GNU time, since a child of this process would report this one's peak if that is larger."""
    with tempfile.NamedTemporaryFile(dir=WORK) as usage:
        output(["time", "--format=%M", "--output", usage.name, *command], cwd)
        return int(Path(usage.name).read_text()) * 1024 / 1e6


def answer(command: Sequence[str | Path], cwd: Path = ROOT) -> Any:
    """The JSON that a program prints."""
    return json.loads(output(command, cwd))


def require(agree: bool, difference: str) -> None:
    if not agree:
        raise BenchmarkError(f"the two sides disagree: {difference}")

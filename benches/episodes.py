"""Runs `episodes.rs`, which times our own simulation."""

from dataclasses import dataclass, field
from pathlib import Path

from harness import Options, answer, output


@dataclass
class Episodes:
    """Some genomes on one scenario."""

    command: list[str | Path]
    file: Path
    #: What the last timing gave for each genome.
    fitness: list[float] = field(default_factory=list)

    @classmethod
    def of(cls, options: Options, scenario: str | Path, controller: str, file: Path, *search: str) -> "Episodes":
        command = [options.release / "examples" / "episodes", scenario, "--controller", controller]
        file.write_text(output([*command, *search]))
        return cls(command, file)

    def seconds_each(self, level: str = "") -> float:
        """`level` is a value of EVOCROWD_SIMD; by default the widest."""
        timed = answer(["env", f"EVOCROWD_SIMD={level}", *self.command, "--time", self.file])
        self.fitness = timed["fitness"]
        return float(timed["seconds"]) / len(self.fitness)

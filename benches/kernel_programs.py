"""Builds and runs the programs of the crate in `kernels/`, and the peers in `cpp/`."""

from pathlib import Path

from harness import ROOT, WORK, answer, output

#: The programs' builds, inputs and answers.
FOLDER = WORK / "kernels"


def rust_program(name: str, *, peer: bool = False) -> Path:
    """Ours is built as the product is. A peer is built for this processor, with link-time optimisation."""
    profile = "peer" if peer else "release"
    native = ["--config", 'build.rustflags=["-C", "target-cpu=native"]'] if peer else []
    build = ["cargo", "build", "--locked", "--bin", name, "--profile", profile, "--target-dir", str(FOLDER), *native]
    output(build, ROOT / "benches" / "kernels")
    return FOLDER / profile / name


def cpp_program(name: str, source: str, *flags: str) -> Path:
    program, sources = FOLDER / name, ROOT / "benches" / "cpp"
    changed = max(path.stat().st_mtime for path in [sources / source, *sources.glob("*.hpp")])
    if not program.exists() or program.stat().st_mtime < changed:
        FOLDER.mkdir(parents=True, exist_ok=True)
        output(["g++", "-std=c++17", "-O3", "-march=native", "-DNDEBUG", sources / source, "-o", program, *flags])
    return program


def seconds_of(program: Path, **arguments: object) -> float:
    """Runs a program of the crate, which prints its own CPU time."""
    return float(answer([program, *(f"{name}={value}" for name, value in arguments.items())]))

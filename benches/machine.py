"""What a measurement ran on: the processor, the compilers and the peers' versions."""

import os
import platform
import re
import tomllib
from importlib import metadata
from pathlib import Path

from harness import ROOT, BenchmarkError, output

BENCHES = ROOT / "benches"
VECTOR_SETS = {"avx512f": "AVX-512", "avx2": "AVX2", "sse4_2": "SSE4.2", "asimd": "NEON"}


def hardware() -> str:
    info = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", info, re.MULTILINE)
    vectors = next((name for flag, name in VECTOR_SETS.items() if flag in info.split()), "no vector instructions")
    gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else platform.machine()}, {cores} cores, {vectors}, {gigabytes:.0f} GB"


def version_from(*command: str | Path) -> str:
    try:
        found = re.search(r"\d+\.\d+(\.\d+)*", output(command))
    except (BenchmarkError, OSError):
        return "missing"
    return found[0] if found else "unknown"


def listed(pattern: str) -> list[str]:
    """The package names in the lists that match `pattern`."""
    lists = (path.read_text() for path in sorted(BENCHES.glob(pattern)))
    return [name for text in lists for name in re.findall(r"^\w[\w.+-]*", text, re.MULTILINE)]


def python_version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "missing"


def crates(folder: Path) -> dict[str, str]:
    """The locked versions of a crate's own dependencies."""
    wanted = tomllib.loads((folder / "Cargo.toml").read_text())["dependencies"]
    locked = tomllib.loads((folder / "Cargo.lock").read_text())["package"]
    return {
        f"{crate['name']} (crate)": crate["version"]
        for crate in locked
        if crate["name"] in wanted and "source" in crate
    }


def versions(release: Path) -> dict[str, str]:
    found = {
        "evocrowd": version_from(release / "evocrowd", "--version"),
        "rustc": version_from("rustc", "--version"),
        "Python": platform.python_version(),
    }
    found |= {package: python_version(package) for package in listed("requirements*.txt")}
    for lock in sorted(BENCHES.glob("*/Cargo.lock")):
        found |= crates(lock.parent)
    for package in listed("packages.txt") + listed("*/packages.txt"):
        found[package] = version_from("dpkg-query", "--show", "--showformat=${Version}", package)
    return found

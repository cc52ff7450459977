"""Builds the crate `benches/searches` for this processor."""

from pathlib import Path

from harness import ROOT, WORK, output


def build() -> Path:
    """The folder of its programs and its library."""
    target = WORK / "searches"

    output(["cargo", "build", "--release", "--locked", "--target-dir", target], cwd=ROOT / "benches" / "searches")
    return target / "release"

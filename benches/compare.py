"""Sets evocrowd beside its peers, and prints the ratios as a Markdown table.

The exit status is 1 if a row failed, disagreed or lacked its recording or peer. A missed target is only shown.
"""

import argparse
import dataclasses
import importlib
import json
import multiprocessing
import subprocess
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import machine
from harness import ROOT, WORK, BenchmarkError, MissingInput, Options, Row, hold_to_one_thread
from table import Gap, is_met, markdown

ROWS = sorted(path.stem for path in (ROOT / "benches" / "rows").glob("[!_]*.py"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"some of: {', '.join(ROWS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="how often each side runs (default: 5)")
    parser.add_argument("--release", type=Path, metavar="DIR", help="use this `evocrowd` and examples/, and build none")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every round's costs")
    parser.add_argument("--check", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row `{unknown[0]}`; the rows are {', '.join(ROWS)}")
    if arguments.rounds < 1:
        parser.error("--rounds is at least 1")
    if arguments.release and not (arguments.release / "evocrowd").is_file():
        parser.error(f"{arguments.release} holds no `evocrowd`")
    if arguments.json and (arguments.json.is_dir() or not arguments.json.parent.is_dir()):
        parser.error(f"--json needs a file in a folder that exists, not {arguments.json}")
    return arguments


def build() -> Path:
    command = ["cargo", "build", "--release", "--locked", "--bins", "--examples", "--target-dir", "target"]
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode != 0:
        sys.exit("evocrowd did not build")
    return ROOT / "target" / "release"


def measure(name: str, options: Options) -> list[Row] | Gap:
    try:
        rows: list[Row] = importlib.import_module(f"rows.{name}").measure(options)
        if not rows or not all(row.ratios and min(row.ours + row.theirs) > 0 for row in rows):
            raise BenchmarkError("it measured nothing, or a cost that is not positive")
    except MissingInput as error:
        return Gap(name, "not run", str(error))
    except BenchmarkError as error:
        return Gap(name, "failed", str(error))
    except Exception as error:  # noqa: BLE001 - a peer may raise anything, and the other rows still run
        traceback.print_exc()
        return Gap(name, "failed", f"{type(error).__name__}: {error}")
    return rows


def measure_apart(name: str, options: Options) -> list[Row] | Gap:
    """In a process of its own, so that a peer's crash, threads or memory reach no other row."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            return process.submit(measure, name, options).result()
        except BrokenProcessPool:
            return Gap(name, "failed", "its process crashed")


def as_json(line: Row | Gap) -> dict[str, object]:
    if isinstance(line, Gap):
        return dataclasses.asdict(line)
    return {"status": "measured", **dataclasses.asdict(line), "ratio": line.ratio, "met": is_met(line)}


def main() -> int:
    arguments = parse_arguments()
    if arguments.check:
        return 0
    options = Options((arguments.release or build()).resolve(), arguments.rounds)
    hold_to_one_thread()
    WORK.mkdir(parents=True, exist_ok=True)

    lines: list[Row | Gap] = []
    for name in dict.fromkeys(arguments.rows or ROWS):
        start = time.monotonic()
        result = measure_apart(name, options)
        lines.extend([result] if isinstance(result, Gap) else result)
        status = f"{result.status}: {result.reason}" if isinstance(result, Gap) else "done"
        print(f"{name}, after {time.monotonic() - start:.0f} s: {status}", file=sys.stderr, flush=True)

    hardware, versions = machine.hardware(), machine.versions(options.release)
    print(f"Hardware: {hardware}\n")
    print(f"Versions: {', '.join(f'{name} {version}' for name, version in versions.items())}\n")
    print(markdown(lines))
    if arguments.json:
        record = {"hardware": hardware, "versions": versions, "rows": [as_json(line) for line in lines]}
        arguments.json.write_text(json.dumps(record, indent=1) + "\n")
    return int(any(isinstance(line, Gap) for line in lines))


if __name__ == "__main__":
    sys.exit(main())

"""The peak memory of a sweep, beside its limit. Each is measured once."""

from harness import Options, Row, require
from sweeps import run_sweep

LIMIT_MB = 200.0
#: The most runs that an experiment may have.
MOST_RUNS = 100_000
FEW, MANY = 2000, 8000

LARGEST_GENOMES = """
scenarios = ["robot-battle", "ship-field"]
algorithms = ["cne", "cmaes", "neat", "esp"]
runs = 2
evaluations = 500
"""

#: Tuned parameters are what makes a run's record large. The episodes are short, since only the records count here.
SHORT_RUNS = """
scenarios = ["car-bridge"]
controllers = ["orca"]
evaluations = 1
runs = {runs}
scenario.car-bridge.duration = 0.2
"""


def peak(options: Options, experiment: str, runs: int) -> float:
    sweep = run_sweep(options, experiment, threads=2)
    finished = sum(run["stop"] == "budget" for run in sweep.runs)
    require(finished == runs, f"{finished} of {runs} runs finished")
    return sweep.peak_megabytes


def measure(options: Options) -> list[Row]:
    largest = peak(options, LARGEST_GENOMES, 16)
    few, many = (peak(options, SHORT_RUNS.format(runs=runs), runs) for runs in (FEW, MANY))
    each = (many - few) / (MANY - FEW)
    peaks = [
        ("a sweep of the largest genomes, 2 threads", largest, "all runs finished"),
        (
            f"a sweep of {MOST_RUNS:,} `orca` runs, extrapolated",
            many + each * (MOST_RUNS - MANY),
            f"{few:.0f} MB at {FEW:,} runs and {many:.0f} MB at {MANY:,}, or {each * 1000:.1f} kB a run",
        ),
    ]
    return [Row(work, "the limit", "MB at the peak", [ours], [LIMIT_MB], 1, note) for work, ours, note in peaks]

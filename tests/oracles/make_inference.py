"""Writes inference.json: what SciPy, scikit-posthocs and IOHinspector answer on seeded samples."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scikit_posthocs
from iohinspector.metrics import aggregate_running_time
from scipy import stats

rng = np.random.default_rng(15)


def wilcoxon(count: int, digits: int, shift: float, zeros: int = 0) -> dict[str, Any]:
    """Whole numbers, so that few digits give true ties."""
    x, y = (np.round(rng.normal(mean, 1, count) * 10**digits) for mean in (0, shift))
    y[:zeros] = x[:zeros]
    p = {side: stats.wilcoxon(x, y, alternative=side.replace("_", "-")).pvalue for side in SIDES}
    return {"x": x.tolist(), "y": y.tolist(), **p}


def nemenyi(treatments: int, blocks: int) -> dict[str, Any]:
    table = np.round(rng.normal(np.linspace(0, 3, treatments), 1, (blocks, treatments)), 1)
    q = stats.studentized_range.ppf(0.95, treatments, np.inf) / np.sqrt(2)
    return {
        "blocks": table.tolist(),
        "critical_difference": q * np.sqrt(treatments * (treatments + 1) / (6 * blocks)),
        "p_against_first": scikit_posthocs.posthoc_nemenyi_friedman(table)[0].tolist(),
    }


def median(count: int) -> dict[str, Any]:
    """Our resamples are others, so each end is bracketed by those of the 94% and the 96% interval."""
    x = np.round(rng.lognormal(3, 1, count), 2)
    medians = stats.bootstrap((x,), np.median, n_resamples=100_000, method="percentile", rng=rng)
    low, high = np.quantile(medians.bootstrap_distribution, [[0.02, 0.03], [0.97, 0.98]]).tolist()
    return {"x": x.tolist(), "low": low, "high": high}


def running_times(offset: float) -> dict[str, Any]:
    budget, runs = 500, []
    for length in (3, 5, 8, 8, 12):
        evaluations = np.sort(rng.choice(np.arange(10, budget + 1, 10), length, replace=False))
        values = np.round(offset + 900 * np.cumprod(rng.uniform(0.5, 0.95, length)), 3)
        runs.append(list(zip(evaluations.tolist(), values.tolist())))
    rows = [(number, "a", *step) for number, run in enumerate(runs) for step in run]
    data = pl.DataFrame(rows, ["data_id", "algorithm_name", "evaluations", "raw_y"], orient="row")
    # No target lies on a value, where the last digit would decide.
    hardest, easiest = min(run[-1][1] for run in runs) - 2.0005, offset + 700.0005
    found = aggregate_running_time(data, f_min=hardest, f_max=easiest, scale_f_log=hardest > 0, eval_max=budget)[::-1]
    return {
        "runs": runs,
        "budget": budget,
        "range": [easiest, hardest],
        "targets": found["raw_y"].tolist(),
        "ert": [ert if np.isfinite(ert) else None for ert in found["ERT"]],
        "share_reached": found["success_ratio"].mean(),
    }


SIDES = ("less", "greater", "two_sided")
SAMPLES = [(1, 4, 1), (5, 4, 9), (6, 4, -9), (12, 4, 0), (30, 4, 0.5), (50, 6, 2), (51, 6, -0.4)]
TIED = [(6, 0, 1), (13, 0, -1), (14, 0, 1), (40, 0, 0.5), (13, 4, 1, 2), (14, 4, 1, 2), (4, 4, 0, 4)]
answers = {
    "versions": {name: version(name) for name in ("scipy", "scikit-posthocs", "iohinspector")},
    "wilcoxon": [wilcoxon(*case) for case in SAMPLES + TIED],
    "nemenyi": [nemenyi(*case) for case in [(2, 5), (4, 8), (4, 30), (10, 3), (60, 2)]],
    "median": [median(count) for count in (2, 5, 6, 11, 30, 101)],
    "running_times": [running_times(offset) for offset in (20, -300)],
}
Path(__file__).with_name("inference.json").write_text(json.dumps(answers, separators=(",", ":"), allow_nan=False))

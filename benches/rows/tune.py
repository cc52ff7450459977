"""One evaluation of `tune` on the bottleneck, beside pyrvo, SciPy and scikit-learn on the same parameters."""

import csv
import math
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from harness import WORK, Options, Row, answer, child_seconds, cpu_seconds, output, recording, require, take_turns
from peers.klpe import Detector, resample
from peers.replay import RATE, Replay, Track

DATASET = "bottleneck_250"
FPS, METRES_PER_UNIT = 25, 0.01
NAMES = (
    "radius",
    "preferred_speed",
    "speed_sd",
    "time_horizon",
    "time_horizon_obstacle",
    "max_neighbors",
    "relaxation_time",
    "noise",
)
#: Where a search starts, where it may pass, and where it ends.
PARAMETER_SETS = [
    dict(zip(NAMES, values, strict=True))
    for values in (
        (0.3, 1.4, 0.0, 5.0, 5.0, 10, 0.0, 0.0),
        (0.2, 1.2, 0.2, 2.0, 1.0, 10, 0.5, 0.25),
        (0.22, 1.1, 0.1, 0.6, 0.6, 6, 0.3, 0.15),
    )
]
OBJECTIVES = ("outlier_rate", "missing_rate", "unfinished", "travel_time")
#: A short and a long search of ours. Their difference leaves out reading, fitting the detector and the report.
FEW_EVALUATIONS, MANY_EVALUATIONS = 10, 110
SEEDS, TIMED_SEEDS = 10, 4
#: For the mean of an objective over the seeds. The random numbers differ, and so do details of the routes.
TOLERANCE = 0.1
#: For a rate when both sides judge the same tracks.
DETECTOR_TOLERANCE = 0.005

Command = list[str | Path]


def read_tracks(file: Path, fps: float, scale: float) -> list[Track]:
    rows = np.loadtxt(file)
    rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
    parts = np.split(rows, np.flatnonzero(np.diff(rows[:, 0])) + 1)
    tracks = [Track(part[:, 1] / fps, (part[:, 2:4] * scale).view(complex)[:, 0]) for part in parts]
    return sorted(tracks, key=lambda track: track.times[0])


def their_objectives(replay: Replay, detector: Detector, parameters: Mapping[str, float], seed: int) -> list[float]:
    episode = replay.play(parameters, seed)
    unfinished = np.mean(episode.firsts + episode.lengths > replay.steps)
    travel_time = abs(math.log((episode.lengths.mean() - 1) / RATE / replay.travel_time))
    return [*detector.rates(episode), float(unfinished), travel_time]


def assignments(parameters: Mapping[str, object]) -> list[str]:
    return [f"--set=controller.orca.parameters.{name}={value}" for name, value in parameters.items()]


def our_search_seconds(options: Options, parameters: Mapping[str, float], evaluations: int) -> float:
    """A search needs a free parameter, so the speed gets a range that is too narrow to matter."""
    speed = parameters["preferred_speed"]
    pinned = {**parameters, "preferred_speed": f"{{min={speed},max={speed + 1e-3},start={speed}}}"}
    settings = ["--set=runs=1", f"--set=evaluations={evaluations}", *assignments(pinned), "--threads=1"]
    # The short search would have fewer finalists to choose among, and that would count as time for evaluations.
    settings.append("--set=resample=false")
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        folder = Path(name) / "tuned"
        command: Command = [options.release / "evocrowd", "tune", f"dataset:{DATASET}", "--out", folder, *settings]
        seconds = child_seconds(lambda: output(command))
        (run,) = csv.DictReader((folder / "runs.csv").read_text().splitlines())
    require(int(run["evaluations"]) == evaluations, f"our search made {run['evaluations']} evaluations")
    return seconds


def our_cost(options: Options) -> float:
    extra = sum(
        our_search_seconds(options, parameters, MANY_EVALUATIONS)
        - our_search_seconds(options, parameters, FEW_EVALUATIONS)
        for parameters in PARAMETER_SETS
    )
    return extra / (MANY_EVALUATIONS - FEW_EVALUATIONS) / len(PARAMETER_SETS)


def differences(
    options: Options, replay: Replay, detector: Detector, parameters: Mapping[str, float]
) -> tuple[float, float]:
    """The largest difference in an objective's mean, and that in a rate on our own tracks."""
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        scene, tracks = Path(name) / "scene.toml", Path(name) / "tracks.txt"
        scene.write_text(f'[replay]\ndataset = "{DATASET}"\n')
        command: Command = [
            options.release / "evocrowd",
            "simulate",
            scene,
            *assignments(parameters),
            "--out",
            tracks,
            "--json",
        ]
        scores = [answer([*command, f"--seed={seed}"])["objectives"] for seed in range(SEEDS)]
        judged = detector.rates(resample(read_tracks(tracks, RATE, 1)))
    ours = np.array([[score[objective] for objective in OBJECTIVES] for score in scores])
    theirs = np.array([their_objectives(replay, detector, parameters, seed) for seed in range(SEEDS)])
    return np.abs(ours.mean(0) - theirs.mean(0)).max(), np.abs(ours[-1, :2] - judged).max()


def measure(options: Options) -> list[Row]:
    tracks = read_tracks(recording(options, DATASET), FPS, METRES_PER_UNIT)
    replay, detector = Replay(tracks), Detector(resample(tracks))
    whole, judged = np.max([differences(options, replay, detector, values) for values in PARAMETER_SETS], axis=0)
    agreement = (
        f"{len(PARAMETER_SETS)} parameter sets: the four objectives' means over {SEEDS} seeds differ by at most "
        f"{whole:.3f} (limit {TOLERANCE}), and the rates of the same tracks by {judged:.3f} ({DETECTOR_TOLERANCE})"
    )
    require(whole <= TOLERANCE and judged <= DETECTOR_TOLERANCE, agreement)

    def their_cost() -> float:
        cases = [(parameters, seed) for parameters in PARAMETER_SETS for seed in range(TIMED_SEEDS)]
        return cpu_seconds(lambda: [their_objectives(replay, detector, *case) for case in cases]) / len(cases)

    costs = take_turns({"ours": lambda: our_cost(options), "theirs": their_cost}, options.rounds)
    peer = "pyrvo, SciPy, scikit-learn"
    return [Row(f"`tune` on `{DATASET}`", peer, "per evaluation", costs["ours"], costs["theirs"], 15, agreement)]

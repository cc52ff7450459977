"""The default detector of docs/detector.md in NumPy, SciPy and scikit-learn, on all tracks at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import signal
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from peers.replay import RATE, Episode, Points, Track

Numbers = NDArray[np.float64]
Indices = NDArray[np.int64]

FILTER = signal.butter(2, 0.4, fs=RATE)
AT_REST = signal.lfilter_zi(*FILTER)
PADDING = 75
SEGMENT, STRIDE = 20, 10
DISTANCE_CAP, SPEED_FLOOR, LEAST_SPREAD = 3.0, 0.3, 0.02
K, ALPHA = 10, 0.05


def resample(tracks: Sequence[Track]) -> Episode:
    firsts = np.ceil([track.times[0] * RATE - 1e-3 for track in tracks]).astype(int)
    ends = np.floor([track.times[-1] * RATE + 1e-3 for track in tracks]).astype(int) + 1
    positions = np.zeros((ends.max(), len(tracks)), complex)
    for person, (track, first, end) in enumerate(zip(tracks, firsts, ends, strict=True)):
        positions[first:end, person] = np.interp(np.arange(first, end) / RATE, track.times, track.points)
    return Episode(positions, firsts, ends - firsts)


def low_pass(rows: Points) -> Points:
    filtered: Points = signal.lfilter(*FILTER, rows, zi=rows[:, :1] * AT_REST)[0]
    return filtered


def smooth(episode: Episode, persons: Indices, ages: Indices) -> Points:
    """`filtfilt` with each track's own padding, in two calls for all tracks."""
    last = episode.lengths[:, None] - 1
    padding, rows = np.minimum(last, PADDING), np.arange(len(last))[:, None]
    end = last + 2 * padding
    columns = np.minimum(np.arange(end.max() + 1), end)
    pivots = np.clip(columns - padding, 0, last) + episode.firsts[:, None]
    mirrors = 2 * pivots - (columns - padding + episode.firsts[:, None])
    forwards = low_pass(2 * episode.positions[pivots, rows] - episode.positions[mirrors, rows])
    backwards = low_pass(forwards[rows, (end - columns)[:, : (last + padding).max() + 1]])
    samples: Points = backwards[persons, (last + padding)[persons, 0] - ages]
    return samples


def segments(episode: Episode) -> tuple[Numbers, Indices]:
    """The six metrics of each segment, and its person."""
    lengths = episode.lengths
    persons = np.repeat(np.arange(len(lengths)), lengths)
    samples = np.arange(len(persons))
    ages = samples - (lengths.cumsum() - lengths)[persons]
    before, after = samples - (ages > 0), samples + (ages < lengths[persons] - 1)
    per_second = RATE / np.maximum(after - before, 1)

    position = smooth(episode, persons, ages)
    velocity = (position[after] - position[before]) * per_second
    acceleration = (velocity[after] - velocity[before]) * per_second
    speed = np.abs(velocity)
    curvature = np.abs((velocity.conj() * acceleration).imag) / np.maximum(speed, SPEED_FLOOR) ** 3
    # One tree serves all ticks, if they lie farther apart than the cap.
    places = np.column_stack([position.real, position.imag, (episode.firsts[persons] + ages) * 2 * DISTANCE_CAP])
    tree = cKDTree(places, balanced_tree=False, compact_nodes=False)
    nearest = np.empty(len(places))
    nearest[tree.indices] = tree.query(places[tree.indices], [2], distance_upper_bound=DISTANCE_CAP)[0][:, 0]

    starts = samples[(ages % STRIDE == 0) & (ages + SEGMENT <= lengths[persons])]
    windows = starts[:, None] + np.arange(SEGMENT)
    speeds, gaps = speed[windows], np.minimum(nearest, DISTANCE_CAP)[windows]
    means = [np.abs(acceleration)[windows].mean(1), curvature[windows].mean(1), gaps.mean(1)]
    return np.column_stack([speeds.mean(1), speeds.std(1), *means, gaps.min(1)]), persons[starts]


class Detector:
    def __init__(self, reference: Episode) -> None:
        points, persons = segments(reference)
        low, high = np.percentile(points, [25, 75], axis=0)
        self.spreads = np.maximum(high - low, LEAST_SPREAD)
        self.points = points / self.spreads
        search = NearestNeighbors(algorithm="brute").fit(self.points)
        distances, found = search.kneighbors(self.points, K + np.bincount(persons).max())
        scores = np.sort(np.where(persons[found] == persons[:, None], np.inf, distances))[:, K - 1]
        self.threshold = np.sort(scores)[-1 - int(ALPHA * len(scores))]

    def rates(self, episode: Episode) -> tuple[float, float]:
        """The outlier rate and the missing rate.

        The k-th neighbour is beyond the threshold if fewer than k are within it. One matrix tells that in both
        directions, in a third of the time of two searches.
        """
        near = cdist(segments(episode)[0] / self.spreads, self.points, "sqeuclidean") <= self.threshold**2
        outliers, missing = (near.sum(axis, dtype=np.int16) < K for axis in (1, 0))
        return float(outliers.mean()), float(missing.mean())

"""Run methods over a grid of their settings, and score each run."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..cfsfdp import density_peaks
from ..clustering import Clustering
from ..dbscan import dbscan, optics
from ..numerics.agreement import Overlaps
from ..numerics.rounding import round_duration, round_number
from ..points import Points
from ..rdmd import event_clusters
from ..settings import MethodSettings
from ..snn import shared_neighbour_peaks
from ..stays import agnes_stays, peak_stays, stay_points
from ..structure.reach.thresholds import guide_of
from ..types import NOISE, InputError, Ints, Progress, part_of, silent
from .stays import rests, score_stays

_MOST_RUNS, _WIDEST = 2000, 4
_AXES = ("distance", "duration", "size")
# Each method, and its settings that stand for the axes.
METHODS: dict[str, tuple[Callable[..., Clustering], dict[str, str]]] = {
    "stdbscan": (dbscan, {"distance": "distance", "duration": "window", "size": "min_size"}),
    "stoptics": (optics, {"distance": "distance", "duration": "window", "size": "min_size"}),
    "stdpcrdmd": (event_clusters, {"distance": "distance", "duration": "window", "size": "neighbours"}),
    "stsnndpc": (shared_neighbour_peaks, {"duration": "window", "size": "neighbours"}),
    "densitypeaks": (density_peaks, {"distance": "distance"}),
    "stcfsfdp": (peak_stays, {"distance": "distance", "duration": "min_duration"}),
    "staypoints": (stay_points, {"distance": "distance", "duration": "min_duration"}),
    "stagnes": (agnes_stays, {"distance": "distance", "duration": "min_duration"}),
}
STAY_FINDERS = ("stcfsfdp", "staypoints", "stagnes")


@dataclass(frozen=True)
class Run:
    """A setting or a score that does not apply is NaN."""

    method: str
    distance: float
    duration: float
    size: float
    clusters: int
    noise_share: float
    score: float
    precision: float = np.nan
    recall: float = np.nan


@dataclass(frozen=True)
class Sweep:
    """`labels` are those of the `best` run, and `measure` names the score."""

    runs: list[Run]
    best: Run | None
    labels: Ints
    measure: str


def sweep(
    points: Points,
    methods: Sequence[str],
    *,
    truth: Ints | None = None,
    steps: int = 5,
    progress: Progress = silent,
    **values: Sequence[float],
) -> Sweep:
    """`values` lists the distance, duration and size to try. A blank one spans the method's own choice.

    With no truth, runs are held to the bursts or to the tracks' rests, which are no method's result.
    """
    if not (methods and set(methods) <= METHODS.keys()):
        raise InputError(f"METHODS is {methods!r}. Give a list of some of: {', '.join(METHODS)}.")
    of_stays = methods[0] in STAY_FINDERS
    if any((name in STAY_FINDERS) != of_stays for name in methods):
        raise InputError("METHODS mixes event methods with stay finders, whose scores differ. Sweep them apart.")
    measure = "agreement" if truth is None else "stay F1" if of_stays else "ARI"
    if not len(points):
        return Sweep([], None, np.zeros(0, int), measure)
    starting = part_of(progress, 0, 0.1)
    grid = [(name, given) for name in methods for given in _grid(points, name, values, steps, starting)]
    if len(grid) > _MOST_RUNS:
        raise InputError(
            f"That would be {len(grid):,} runs, and the limit is {_MOST_RUNS:,}. Give fewer values or STEPS."
        )
    if truth is None:
        order = points.content_order()
        truth = rests(points) if of_stays else guide_of(points[order], starting, coarse=True).labels[np.argsort(order)]
    runs, best, best_labels = [], None, truth
    for step, (name, given) in enumerate(grid):
        method, axes = METHODS[name]
        share = part_of(part_of(progress, 0.1, 1), step / len(grid), (step + 1) / len(grid))
        labels = method(points, given, progress=share).labels
        if of_stays:
            scored = score_stays(points, labels, truth)
            scores = [float(np.nan_to_num(scored.f1)), scored.precision, scored.recall]
        else:
            scores = [Overlaps.of(truth, labels).adjusted_rand()]
        distance, duration, size = (getattr(given, axes.get(axis, ""), None) or np.nan for axis in _AXES)
        clusters, noise_share = int(labels.max()) + 1, float(np.mean(labels == NOISE))
        runs.append(Run(name, distance, duration, size, clusters, noise_share, *scores))
        if best is None or runs[-1].score > best.score:
            best, best_labels = runs[-1], labels
    return Sweep(runs, best, best_labels, measure)


def _grid(
    points: Points, name: str, values: dict[str, Sequence[float]], steps: int, progress: Progress
) -> list[MethodSettings]:
    method, axes = METHODS[name]
    blank = inspect.signature(method).parameters["given"].default
    tried = {setting: values.get(axis) or [] for axis, setting in axes.items()}
    own = blank if all(tried.values()) else method(points, progress=progress).settings
    factors = np.geomspace(1 / _WIDEST, _WIDEST, steps) if steps > 1 else np.ones(1)
    for axis, setting in axes.items():
        chosen = getattr(own, setting)
        if axis == "size":
            # A third range would multiply the runs, so the size has one only where the distance has none.
            sizes = tried[setting] or ([chosen] if "distance" in axes else chosen * np.sqrt(factors))
            tried[setting] = sorted({max(round(size), blank.declarations()[setting].least) for size in sizes})
        elif chosen and not tried[setting]:
            tried[setting] = list(map(round_number if axis == "distance" else round_duration, chosen * factors))
    tried = {setting: each for setting, each in tried.items() if each}
    return [replace(blank, **dict(zip(tried, chosen, strict=True))) for chosen in product(*tried.values())]

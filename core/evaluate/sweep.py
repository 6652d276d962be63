"""Run methods over a grid of their settings, and score each run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ..cfsfdp import density_peaks
from ..dbscan import Thresholds, dbscan, optics
from ..numerics.agreement import Overlaps
from ..numerics.rounding import round_duration, round_number
from ..points import Points
from ..rdmd import event_clusters
from ..snn import shared_neighbour_peaks
from ..stays import Settings, agnes_stays, peak_stays, stay_points
from ..structure.reach.thresholds import guide_of
from ..types import NOISE, InputError, Ints, Progress, part_of, silent
from .stays import score_stays

_MOST_RUNS, _WIDEST = 2000, 4
_AXES = ("distance", "duration", "size")
# Settings by their parameters' names in lower case. Those that are left out are chosen from the data.
Given = dict[str, Any]


@dataclass(frozen=True)
class Method:
    """`run` gives the labels and the settings used. `axes` maps "distance", "duration" and "size" to its settings."""

    run: Callable[[Points, Given, Progress], tuple[Ints, Given]]
    axes: dict[str, str]
    finds_stays: bool = False


def _of_thresholds(method: Callable[..., Any]) -> Method:
    def run(points: Points, given: Given, progress: Progress) -> tuple[Ints, Given]:
        return (found := method(points, Thresholds(**given), progress=progress)).labels, vars(found.thresholds)

    return Method(run, {"distance": "distance", "duration": "window", "size": "min_size"})


def _of_peaks(method: Callable[..., Any], **axes: str) -> Method:
    def run(points: Points, given: Given, progress: Progress) -> tuple[Ints, Given]:
        return (found := method(points, **given, progress=progress)).labels, vars(found.settings)

    return Method(run, axes)


def _of_stays(method: Callable[..., Any]) -> Method:
    def run(fixes: Points, given: Given, progress: Progress) -> tuple[Ints, Given]:
        return (found := method(fixes, Settings(**given), progress=progress)).labels, vars(found.settings)

    return Method(run, {"distance": "distance", "duration": "min_duration"}, finds_stays=True)


METHODS = {
    "stdbscan": _of_thresholds(dbscan),
    "stoptics": _of_thresholds(optics),
    "stdpcrdmd": _of_peaks(event_clusters, distance="distance", duration="window", size="neighbours"),
    "stsnndpc": _of_peaks(shared_neighbour_peaks, duration="window", size="neighbours"),
    "densitypeaks": _of_peaks(density_peaks, distance="distance"),
    "stcfsfdp": _of_stays(peak_stays),
    "staypoints": _of_stays(stay_points),
    "stagnes": _of_stays(agnes_stays),
}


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

    With no truth, runs are held to the clusters or the stays that need no thresholds to find.
    """
    of_stays = METHODS[methods[0]].finds_stays
    if any(METHODS[name].finds_stays != of_stays for name in methods):
        raise InputError("METHODS mixes event methods with stay finders, whose scores differ. Sweep them apart.")
    measure = "agreement" if truth is None else "stay F1" if of_stays else "ARI"
    if not len(points):
        return Sweep([], None, np.zeros(0, int), measure)
    starting = part_of(progress, 0, 0.1)
    grid = [(name, given) for name in methods for given in _grid(points, METHODS[name], values, steps, starting)]
    if len(grid) > _MOST_RUNS:
        raise InputError(
            f"That would be {len(grid):,} runs, and the limit is {_MOST_RUNS:,}. Give fewer values or STEPS."
        )
    if truth is None:
        order = points.content_order()
        truth = peak_stays(points).labels if of_stays else guide_of(points[order], starting).labels[np.argsort(order)]
    runs, best, best_labels = [], None, truth
    for step, (name, given) in enumerate(grid):
        method = METHODS[name]
        share = part_of(part_of(progress, 0.1, 1), step / len(grid), (step + 1) / len(grid))
        labels = method.run(points, given, share)[0]
        if of_stays:
            scored = score_stays(points, labels, truth)
            scores = [float(np.nan_to_num(scored.f1)), scored.precision, scored.recall]
        else:
            scores = [Overlaps.of(truth, labels).adjusted_rand()]
        distance, duration, size = (given.get(method.axes.get(axis, ""), np.nan) for axis in _AXES)
        clusters, noise_share = int(labels.max()) + 1, float(np.mean(labels == NOISE))
        runs.append(Run(name, distance, duration, size, clusters, noise_share, *scores))
        if best is None or runs[-1].score > best.score:
            best, best_labels = runs[-1], labels
    return Sweep(runs, best, best_labels, measure)


def _grid(
    points: Points, method: Method, values: dict[str, Sequence[float]], steps: int, progress: Progress
) -> list[Given]:
    tried = {name: values.get(axis) or [] for axis, name in method.axes.items()}
    own = {} if all(tried.values()) else method.run(points, {}, progress)[1]
    factors = np.geomspace(1 / _WIDEST, _WIDEST, steps) if steps > 1 else np.ones(1)
    for axis, name in method.axes.items():
        if axis == "size":
            # A third range would multiply the runs, so the size has one only where the distance has none.
            sizes = [own.get(name, 0) * factor**0.5 for factor in (factors if "distance" not in method.axes else [1])]
            tried[name] = sorted({max(round(size), 1) for size in tried[name] or sizes})
        elif not tried[name] and own[name]:
            tried[name] = list(map(round_number if axis == "distance" else round_duration, own[name] * factors))
    tried = {name: each for name, each in tried.items() if each}
    return [dict(zip(tried, chosen, strict=True)) for chosen in product(*tried.values())]

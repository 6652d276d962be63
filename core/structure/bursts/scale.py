"""How much time counts as how much distance."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...numerics.extent import extent
from ...numerics.neighbours import nearest, tree_of
from ...numerics.rounding import round_duration, round_number
from ...numerics.runs import starts_run
from ...points import Points
from ...settings.events import Scale
from ...types import Floats, Progress
from ..cloud import cloud_of
from ..density import density_of
from .background import first_contrast

Scaled = TypeVar("Scaled", bound=Scale)

_NEIGHBOURS, _FEWEST_NEIGHBOURS, _MOST_REPEATS = 16, 4, 4
_MOST_EVENTS, _MOST_PROBES, _FEWEST_PROBES = 150_000, 1500, 30
_LADDER = 2.0 ** np.arange(-8, 9)
_CLEARLY_RAISED = 1.5
# Fits that differ by about this much, in log volume, are equally good.
_TOLERANCE = 0.03


def usual_neighbours(events: Points) -> int:
    return int(np.clip(len(events) // 6, _FEWEST_NEIGHBOURS, _NEIGHBOURS * repeats_in(events)))


def repeats_in(events: Points) -> int:
    """Where most rows come in identical sets, as with a row for each victim, a set is one piece of evidence."""
    sets = np.cumsum(starts_run(events.group, events.time, *events.coords.T)) - 1
    return min(int(np.median(np.bincount(sets))), _MOST_REPEATS)


def choose_scale(given: Scaled, events: Points, neighbours: int, progress: Progress) -> Scaled:
    if given.distance and given.window:
        return given
    distance, window = _natural_scale(events, neighbours, progress)
    return replace(
        given,
        distance=given.distance or round_number(distance),
        window=given.window or round_duration(window * round_number(distance) / distance),
    )


def _natural_scale(events: Points, neighbours: int, progress: Progress) -> tuple[float, float]:
    """How far apart neighbours in a cluster typically are, as a distance and as a time.

    Their ratio is the speed at which neighbourhoods take up the least volume: the most likely one.
    """
    rng = np.random.default_rng(0)
    by_time = np.argsort(events.time, kind="stable")
    sample = events[by_time[np.sort(rng.permutation(len(events))[:_MOST_EVENTS])]]
    cloud = cloud_of(sample)
    width, period = extent(cloud.places), extent(sample.time[:, None])
    if not (width and cloud.has_history and len(sample) > neighbours):
        return width / 10 or 1.0, period / 100 or 1.0
    probes = rng.permutation(len(sample)) < _MOST_PROBES
    speeds = _LADDER * width / period
    log_radii = np.empty((len(speeds), probes.sum()))
    for rung, speed in enumerate(speeds):
        progress(rung / len(speeds))
        scaled = cloud.at_speed(speed).points
        distance = nearest(tree_of(scaled), scaled[probes], neighbours + 1)[0][:, 1:]
        log_radii[rung] = np.log(np.maximum(distance, 1e-100)).mean(axis=1)
    speed, radius = _best_fit(speeds, log_radii)
    # Ever-busy spots favour a slow speed, which blurs bursts. So fit again, to the bursts alone.
    raised = first_contrast(density_of(cloud.at_speed(speed), neighbours), probes) > _CLEARLY_RAISED
    if raised.sum() >= _FEWEST_PROBES:
        speed, radius = _best_fit(speeds, log_radii[:, raised])
    radius *= (len(sample) / len(events)) ** (1 / 3)
    return radius, radius / speed


def _best_fit(speeds: Floats, log_radii: Floats) -> tuple[float, float]:
    """A weighted mean of the best rungs, so that a slight change in the data moves the answer slightly."""
    log_volume = 3 * log_radii.mean(axis=1) - np.log(speeds)
    weights = np.exp((log_volume.min() - log_volume) / _TOLERANCE)
    speed, radius = np.exp(np.average([np.log(speeds), np.median(log_radii, axis=1)], axis=1, weights=weights))
    return float(speed), float(radius)

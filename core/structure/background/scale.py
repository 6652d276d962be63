"""How much time counts as how much distance."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...numerics.extent import extent
from ...numerics.neighbours import nearest, tree_of
from ...numerics.rounding import round_duration, round_number
from ...settings.events import Scale
from ...types import Floats, Progress, counted, part_of
from ..cloud import PROBES, Cloud

Scaled = TypeVar("Scaled", bound=Scale)

# This limits the work, and more leaves the answer as it is.
_MOST_EVENTS = 50_000
# Speeds are tried in these steps around the layer's width over its period, and then finely around the best.
_STEP = 4.0
# This share of the neighbourhoods, the tightest, stands for the cores of the clusters.
_CORES = 0.2


def choose_scale(given: Scaled, cloud: Cloud, strength: Floats, neighbours: int, progress: Progress) -> Scaled:
    """A blank is about how far apart the neighbours in a seed are, as a distance or as a time."""
    if given.distance and given.window:
        return given
    radius, speed = _best_fit(cloud, strength, neighbours, progress)
    distance = given.distance or round_number(radius)
    return replace(given, distance=distance, window=given.window or round_duration(round_number(radius) / speed))


def _best_fit(cloud: Cloud, strength: Floats, neighbours: int, progress: Progress) -> tuple[float, float]:
    """The neighbourhoods' radius at the speed that gives them the least volume for their weight, and that speed."""
    width, period = extent(cloud.places), extent(cloud.time[:, None])
    if not (width and cloud.has_history):
        # Snapshots are as far apart as the ends of the map.
        radius = width / 10 or 1.0
        return radius, 10 * radius / (period / 10 or 1.0)
    # Probes are drawn in proportion to the evidence, or evenly if there is none.
    running = np.cumsum(cloud.weight * (strength if strength.any() else 1))
    probes = np.searchsorted(running, (np.arange(PROBES) + 0.5) / PROBES * running[-1])
    # A large layer is thinned, but the seeds' events only if they too are many, so small clusters keep their shape.
    pool = np.where(strength > 0, np.count_nonzero(strength), len(strength))
    is_sampled = np.random.default_rng(0).random(len(pool)) * pool < _MOST_EVENTS
    is_sampled[probes] = True
    sample, weight = cloud.points[is_sampled], cloud.weight[is_sampled]
    count = min(neighbours + 1, len(sample))

    def fit(speed: float) -> tuple[float, float]:
        scale = np.append(np.ones(cloud.places.shape[1]), speed)
        distance, nearby = nearest(tree_of(sample * scale), cloud.points[probes] * scale, count)
        log_weight = np.log(weight[nearby].mean(axis=1)).mean()
        log_radius = np.log(np.maximum(distance[:, 1:], 1e-100)).mean(axis=1)
        # The cores' neighbourhoods must grow until they span the resolution: a satellite's pass is no instant.
        growth = max(1, cloud.resolution * speed / max(float(np.quantile(distance[:, -1], _CORES)), 1e-100))
        return 3 * (log_radius.mean() + np.log(growth)) - np.log(speed) - log_weight, np.median(log_radius)

    speeds = _STEP ** np.arange(-5, 7) * width / period
    best = np.argmin([fit(speed)[0] for speed in counted(list(speeds), part_of(progress, 0, 0.5))])
    speeds = speeds[best] * _STEP ** np.linspace(-1, 1, 11)
    log_volume, log_radius = np.transpose([fit(speed) for speed in counted(list(speeds), part_of(progress, 0.5, 1))])
    # Rungs that the probes cannot tell apart are averaged, so a slight change in the data moves the answer slightly.
    weights = np.exp((log_volume.min() - log_volume) * np.sqrt(PROBES))
    radius, speed = np.exp(np.average([log_radius, np.log(speeds)], axis=1, weights=weights))
    return float(radius * min(1, _MOST_EVENTS / pool[probes[0]]) ** (1 / 3)), float(speed)

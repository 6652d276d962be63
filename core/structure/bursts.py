"""Bursts: modes of the density that stand above the background, and hold a seed that chance does not explain."""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from ..clustering import Clustering
from ..method import cluster_groups
from ..numerics.graphs import components
from ..points import Points
from ..settings.events import SIGNIFICANCE, Scale
from ..types import NOISE, Bools, Floats, Ints, Progress, part_of
from .background import background_of
from .background.scale import Scaled, choose_scale
from .background.seeds import p_value
from .density import LEAST_RATIO, Density, density_of
from .findings import FINDINGS
from .modes import Modes, merge_modes
from .repeats import merge_repeats

# A density from this many neighbours is good to about a quarter, and a burst of this size still shows.
_NEIGHBOURS = 16
# A small layer gets fewer, so that it has room for this many bursts.
_FEWEST_BURSTS = 6


def usual_neighbours(events: Points) -> int:
    return int(np.clip(len(events) // _FEWEST_BURSTS, _NEIGHBOURS // 4, _NEIGHBOURS))


@dataclass(frozen=True)
class Bursts:
    """One group's, with a value for each event. An event's `p_value` is that of the best seed that starts there."""

    density: Density
    modes: Modes
    raised: Bools
    labels: Ints
    p_value: Floats
    # The part of the event's count that the background would give, and the chance that it is not background.
    expected: Floats
    confidence: Floats

    def findings(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in FINDINGS}

    def patches(self) -> Ints:
        """Coarser than any method's clusters: the bursts, joined wherever they touch."""
        nearby, labels = self.density.nearby, self.labels
        one, slot = np.nonzero(
            (labels[nearby] != labels[:, None]) & (labels[nearby] != NOISE) & (labels != NOISE)[:, None]
        )
        return np.append(components(len(labels), labels[one], labels[nearby[one, slot]]), NOISE)[labels]


class Search(Generic[Scaled]):
    """The scale is chosen once for the layer, and each group has its own background.

    The events are distinct and in content order, and there is at least one.
    """

    def __init__(self, events: Points, given: Scaled, neighbours: int, progress: Progress) -> None:
        self._events, self._neighbours = events, neighbours
        self._whole = background_of(events, neighbours, part_of(progress, 0, 0.8))
        self.scale = choose_scale(given, self._whole.cloud, self._whole.strength, neighbours, part_of(progress, 0.8, 1))

    def bursts(self, rows: slice, significance: float, progress: Progress) -> Bursts:
        """Those of one group."""
        events, background = self._events[rows], self._whole
        if len(events) < len(self._events):
            background = background_of(events, self._neighbours, part_of(progress, 0, 0.1))
        cloud = background.cloud.at_speed(self.scale.distance / self.scale.window)
        density = density_of(cloud, self._neighbours, part_of(progress, 0.1, 0.35))
        expected = background.expected(density, part_of(progress, 0.35, 0.55))
        ratio = density.observed / expected
        raised = ratio > LEAST_RATIO
        # Nor may an event that chance has raised hang on a cluster far denser than itself.
        raised &= density.observed_among(raised) > LEAST_RATIO * expected
        modes = merge_modes(density, raised, part_of(progress, 0.55, 0.65))
        evidence = background.evidence(np.where(raised, modes.basin, NOISE), ratio, part_of(progress, 0.65, 1))
        # A p-value holds over the whole layer, with all its groups.
        chance = p_value(evidence, len(self._events))
        is_burst = np.bincount(modes.basin, raised & (chance <= significance), len(events)) > 0
        return Bursts(
            density,
            modes,
            raised,
            labels=np.where(is_burst[modes.basin], modes.basin, NOISE),
            p_value=chance,
            expected=expected / density.neighbours * events.counts / cloud.weight,
            confidence=1 - 1 / np.maximum(ratio, 1),
        )


def find_bursts(
    points: Points, progress: Progress, *, significance: float = SIGNIFICANCE, coarse: bool = False
) -> Clustering:
    """Each point's burst or `coarse` patch, and the scale. There is at least one event, in content order."""
    events = merge_repeats(points)
    search = Search(events.points, Scale(), usual_neighbours(events.points), part_of(progress, 0, 0.35))

    def cluster(rows: slice, step: Progress) -> Clustering:
        bursts = search.bursts(rows, significance, step)
        return Clustering(bursts.patches() if coarse else bursts.labels, search.scale)

    return events.for_rows(cluster_groups(events.points, cluster, part_of(progress, 0.35, 1)))


def count_bursts(points: Points, significance: float, progress: Progress) -> int:
    return len(np.setdiff1d(find_bursts(points, progress, significance=significance).labels, NOISE))

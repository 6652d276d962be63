"""The background: the events that a layer would have if it had no clusters.

Its rate is f(place) * g(time), so neither a place that is always busy nor a rhythm that the whole map shares
is a cluster. `cells` measure f, `rhythm` measures g, and `seeds` are the departures that chance does not explain.
"""

import numpy as np

from ...points import Points
from ...types import Floats, Ints, Progress, counted, part_of
from ..cloud import Cloud, cloud_of
from ..density import PRISM_HALF_LENGTH, PRISM_WIDTH, Density
from .cells import GRIDS, Cells
from .even import ROUNDS, EvenBackground, thin
from .rhythm import Rhythm, share
from .seeds import Seeds


class Background:
    """`strength` is each event's share of the evidence of the seeds, and 0 outside them."""

    def __init__(self, cloud: Cloud, neighbours: int, progress: Progress) -> None:
        self.cloud = cloud
        self._grids = [Cells(cloud.on_a_plane, grid) for grid in counted(range(GRIDS), part_of(progress, 0, 0.1))]
        self._rhythm = Rhythm(cloud, neighbours)
        self._seeds = Seeds(cloud, self._grids, self._rhythm, least=max(neighbours // 2, 2))
        self.strength, self._seeds_ratio = self._seeds.significant(part_of(progress, 0.2, 1))

    def expected(self, density: Density, progress: Progress) -> Floats:
        """The weight that the background would put among each event's neighbours."""
        cloud, rhythm = self.cloud, self._rhythm
        half_length = PRISM_HALF_LENGTH * density.reach / density.cloud.speed
        periods = rhythm.between(cloud.time - half_length, cloud.time + half_length)
        around = [
            cells.around(PRISM_WIDTH * density.reach) for cells in counted(self._grids, part_of(progress, 0, 0.5))
        ]
        share_of_record = 2 * half_length / np.ptp(cloud.period)
        # A place that is seen only once says little of its usual rate. So none is taken as quieter than the layer's
        # mean, nor than the neighbours alone would make it.
        at_least = np.maximum(cloud.weight.sum() * density.share_of_area(), density.neighbours)
        steady = self._thinned(self._seeds_ratio)
        for _ in counted(range(ROUNDS), part_of(progress, 0.5, 1)):
            at_place = (
                sum(cells.total(steady, ranges) for cells, ranges in zip(self._grids, around, strict=True)) / GRIDS
            )
            by_rhythm = at_place * share(rhythm.running_shares(steady), *periods)
            # A place that does not share the map's lull is only steady, so it must beat its own mean rate too.
            expected = np.maximum(by_rhythm, np.maximum(at_place, at_least) * share_of_record)
            steady = self._thinned(density.observed / expected)
        return expected

    def evidence(self, labels: Ints, ratio: Floats, progress: Progress) -> Floats:
        """For each event, the best log-likelihood ratio of a seed that starts there and lies within its cluster."""
        return self._seeds.evidence(labels, self._thinned(ratio), progress)

    def _thinned(self, ratio: Floats) -> Floats:
        """The weights, with the seeds' brought down to the background."""
        return np.minimum(thin(self.cloud.weight, ratio * (self.strength > 0)), self._rhythm.steady)


def background_of(events: Points, neighbours: int, progress: Progress) -> Background | EvenBackground:
    """The events are distinct. O(n log n) time."""
    cloud = cloud_of(events, neighbours)
    return Background(cloud, neighbours, progress) if cloud.has_history else EvenBackground(cloud)

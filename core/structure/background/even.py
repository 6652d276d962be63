"""The background of a layer with no history, which has only an even scatter to be compared with."""

import numpy as np
from scipy.special import kl_div

from ...numerics.graphs import sums_by
from ...types import NOISE, Floats, Ints, Progress, counted
from ..cloud import Cloud
from ..density import LEAST_RATIO, Density

# Clusters inflate the background, so they are thinned down to it and it is measured again. It has settled by then.
ROUNDS = 3


def thin(weight: Floats, ratio: Floats) -> Floats:
    """Bring down to the background what stands clearly above it."""
    return weight / np.where(ratio > LEAST_RATIO, ratio, 1)


class EvenBackground:
    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        # Seeds are bursts in time, so there are none.
        self.strength = np.zeros(len(cloud.weight))

    def expected(self, density: Density, progress: Progress) -> Floats:
        """The weight that the background would put among each event's neighbours."""
        snapshot = np.unique(self.cloud.time, return_inverse=True)[1]
        share_of_area, steady = density.share_of_area(), self.cloud.weight
        for _ in counted(range(ROUNDS), progress):
            expected = np.bincount(snapshot, steady)[snapshot] * share_of_area
            steady = thin(self.cloud.weight, density.observed / expected)
        return expected

    def evidence(self, labels: Ints, ratio: Floats, _progress: Progress) -> Floats:
        """For each event, its cluster's log-likelihood ratio. Picking out the dense events gives LEAST_RATIO anyway."""
        rows = np.flatnonzero(labels != NOISE)
        weight = self.cloud.weight[rows] / np.clip(self.cloud.weight[rows], 1, self.cloud.dispersion)
        terms = np.column_stack([weight, weight * LEAST_RATIO / ratio[rows]])
        return np.append(kl_div(*sums_by(labels[rows], terms, len(labels)).T), 0)[labels]

"""Bursts: connected patches of events that are denser than the same place at other times.

They are coarser than any method's clusters, and serve to choose blank settings.
"""

import numpy as np

from ...clustering import Clustering
from ...method import cluster_groups
from ...numerics.graphs import components, roots
from ...points import Points
from ...settings.events import Scale
from ...types import NOISE, Ints, Progress, part_of
from ..cloud import cloud_of
from ..density import Density, density_of
from ..peak_tree import first_denser
from .background import Contrast, contrast_of
from .scale import choose_scale, repeats_in, usual_neighbours

# A saddle is shallow if its depth is under this share of its height over the background, both in log density.
_SHALLOW = 0.5

NO_BURSTS = (
    "No place has more events at one time than chance would bring it. For the places that are always busy, use "
    "'Find hot regions' or ST-DBSCAN. Give CLUSTER_COUNT to take the densest peaks anyway."
)


def find_bursts(events: Points, progress: Progress) -> Clustering:
    """Each event's burst, and the scale at which they were found. There is at least one event, in content order."""
    neighbours = usual_neighbours(events)
    scale = choose_scale(Scale(), events, neighbours, part_of(progress, 0, 0.15))

    def cluster(rows: slice, step: Progress) -> Clustering:
        own = events[rows]
        if not (np.ptp(own.time) or np.ptp(own.coords, axis=0).any()):
            # Rows that are all alike are one burst.
            return Clustering(np.full(len(own), 0 if len(own) > 1 else NOISE), scale)
        density = density_of(cloud_of(own).at_speed(scale.distance / scale.window), neighbours, part_of(step, 0, 0.2))
        return Clustering(_patches(density, contrast_of(density, repeats_in(own), part_of(step, 0.2, 1))), scale)

    return cluster_groups(events, cluster, part_of(progress, 0.15, 1))


def _patches(density: Density, contrast: Contrast) -> Ints:
    """Raised events drain to their modes, and two basins join where the saddle between them is shallow."""
    raised, near, level = contrast.raised, density.nearby, density.level
    mode = roots(first_denser(near, density.rank, raised)).astype(np.int32)
    one, slot = np.nonzero((mode[near] != mode[:, None]) & raised[near] & raised[:, None])
    ends = np.array([one, near[one, slot]])
    depth = level[mode[ends]].min(axis=0) - level[ends].min(axis=0)
    is_shallow = depth < _SHALLOW * contrast.ratio[ends].min(axis=0)
    patch = components(len(mode), *mode[ends[:, is_shallow]])[mode]
    return np.where(raised & (contrast.evidence(patch) >= 1)[patch], patch, NOISE)

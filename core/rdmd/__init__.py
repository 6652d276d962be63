"""ST-DPC-RDMD: event clusters around the density peaks of space and time."""

from dataclasses import replace

import numpy as np

from ..points import Points
from ..structure import bursts
from ..structure.peak_tree import AUTOMATIC, CentreRule, PeakClusters, Settings, check_count, cluster_groups, follow
from ..types import NOISE, Floats, Ints, Progress, part_of, silent
from . import paper


def event_clusters(
    events: Points,
    *,
    neighbours: int | None = None,
    distance: float | None = None,
    window: float | None = None,
    lof_threshold: float | None = None,
    centres: CentreRule = AUTOMATIC,
    published: bool = False,
    progress: Progress = silent,
) -> PeakClusters:
    """Cluster events around their density peaks. O(n log n) time, O(n K) memory.

    What is None is chosen from the data. `published` takes the paper's formulas for the stages;
    `bursts` says where the default ones differ.
    """
    stages, given = (paper if published else bursts), Settings(neighbours, distance, window, lof_threshold)
    if not len(events):
        return PeakClusters.of_nothing(given, lof=np.zeros(0))
    ordered = events[order := events.content_order()]
    notices = check_count(ordered, centres.count)
    settings = stages.complete(given, ordered, part_of(progress, 0, 0.15))

    def cluster(rows: slice, step: Progress) -> tuple[Ints, Floats]:
        tree, lof = stages.peak_tree(ordered[rows], settings, centres.automatic, step)
        is_outlier = lof > (settings.lof_threshold or np.inf)
        is_outlier[chosen := centres.choose(tree)] = False
        return np.where(is_outlier, NOISE, follow(tree.parent, chosen)), np.array([tree.rho, tree.delta, lof])

    labels, is_centre, (rho, delta, lof) = cluster_groups(events, order, cluster, part_of(progress, 0.15, 1))
    notices += (bursts.NO_BURSTS,) if centres.automatic and not is_centre.any() else ()
    # Where the background has set the outliers apart, state a threshold that agrees with it.
    threshold = settings.lof_threshold or float(np.ceil(10 * lof[labels != NOISE].max(initial=1)) / 10)
    return PeakClusters(labels, is_centre, rho, delta, replace(settings, lof_threshold=threshold), notices, lof)

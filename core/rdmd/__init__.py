"""Event clusters around the density peaks of space and time: ST-DPC-RDMD, and our own method in its frame."""

from dataclasses import replace

import numpy as np

from ..clustering import Clustering
from ..method import cluster_groups, method
from ..points import Points, number_by_start
from ..settings.events import RdmdSettings
from ..structure.bursts import NO_BURSTS
from ..structure.peak_tree import around_centres, check_count, follow
from ..types import NOISE, Progress, part_of, silent
from . import adaptive, paper


@method()
def event_clusters(events: Points, given: RdmdSettings = RdmdSettings(), *, progress: Progress = silent) -> Clustering:
    """O(n log n) time, O(n K) memory. The stages are our own, or with `published` those of the paper."""
    if not len(events):
        return Clustering.of_nothing(given, "rho", "delta", "lof")
    notices = check_count(events, given.cluster_count)
    stages = paper if given.published else adaptive
    used = stages.choose_blanks(given, events, part_of(progress, 0, 0.15))

    def cluster(rows: slice, step: Progress) -> Clustering:
        tree, lof = stages.peak_tree(events[rows], used, step)
        centres = tree.centres(used)
        is_outlier = lof > (used.lof_threshold or np.inf)
        is_outlier[centres] = False
        centre = np.where(is_outlier, NOISE, follow(tree.parent, centres))
        return around_centres(centre, used, rho=tree.rho, delta=tree.delta, lof=lof)

    found = cluster_groups(events, cluster, part_of(progress, 0.15, 1))
    if given.automatic and not found.count:
        notices += (NO_BURSTS,)
    return replace(found, labels=number_by_start(found.labels, events), notices=notices)

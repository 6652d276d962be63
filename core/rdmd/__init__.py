"""Event clusters around the density peaks of space and time: ST-DPC-RDMD, and our own method in its frame."""

from dataclasses import replace

import numpy as np

from ..clustering import Clustering
from ..method import cluster_groups, method
from ..points import Points, number_by_start
from ..settings.events import RdmdSettings
from ..structure.advice import advice
from ..structure.bursts import Search, usual_neighbours
from ..structure.findings import FINDINGS, with_findings
from ..structure.peak_tree import PeakTree, around_centres, check_count, follow
from ..structure.repeats import merge_repeats, repeat_rows
from ..types import NOISE, Floats, Progress, part_of, silent
from . import adaptive, paper

_SCORES = ("rho", "delta", "lof")


@method()
def event_clusters(rows: Points, given: RdmdSettings = RdmdSettings(), *, progress: Progress = silent) -> Clustering:
    """O(n log n) time, O(n K) memory. The stages are our own, or with `published` those of the paper."""
    events = repeat_rows(rows) if given.published else merge_repeats(rows)
    if not len(events.points):
        nothing = Clustering.of_nothing(given, *_SCORES, *(() if given.published else FINDINGS))
        return events.for_rows(nothing if given.published else with_findings(nothing, events.points))
    notices = check_count(events.points, given.cluster_count)
    found = (_as_published if given.published else _against_background)(events.points, given, progress)
    if given.automatic:
        notices += advice(rows, events.points, found.labels)
    return events.for_rows(found.with_notices(*notices))


def _against_background(events: Points, given: RdmdSettings, progress: Progress) -> Clustering:
    given = replace(given, neighbours=given.neighbours or usual_neighbours(events))
    search = Search(events, given, given.neighbours, part_of(progress, 0, 0.3))

    def cluster(rows: slice, step: Progress) -> Clustering:
        bursts = search.bursts(rows, given.significance, part_of(step, 0, 0.85))
        tree, lof = adaptive.peak_tree(bursts, part_of(step, 0.85, 1))
        return _cut(tree, lof, search.scale, **bursts.findings())

    found = cluster_groups(events, cluster, part_of(progress, 0.3, 1))
    return with_findings(replace(found, labels=number_by_start(found.labels, events)), events)


def _as_published(events: Points, given: RdmdSettings, progress: Progress) -> Clustering:
    used = paper.choose_blanks(given, events)
    found = cluster_groups(events, lambda rows, step: _cut(*paper.peak_tree(events[rows], used, step), used), progress)
    return replace(found, labels=number_by_start(found.labels, events))


def _cut(tree: PeakTree, lof: Floats, used: RdmdSettings, **more_scores: Floats) -> Clustering:
    centres = tree.centres(used)
    is_outlier = lof > (used.lof_threshold or np.inf)
    is_outlier[centres] = False
    centre = np.where(is_outlier, NOISE, follow(tree.parent, centres))
    return around_centres(centre, used, rho=tree.rho, delta=tree.delta, lof=lof, **more_scores)

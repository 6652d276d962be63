"""ST-DPC-RDMD: event clusters around the density peaks of space and time."""

from dataclasses import dataclass, replace

import numpy as np

from ..peaks import CentreRule, PeakClusters, Settings, check_count, follow
from ..points import Points, number_by_start, runs, unsort
from ..types import NOISE, Floats, Progress, part_of, silent
from . import adaptive, paper

__all__ = ["EventClusters", "event_clusters"]


@dataclass(frozen=True)
class EventClusters(PeakClusters):
    lof: Floats


def event_clusters(
    events: Points,
    *,
    neighbours: int | None = None,
    distance: float | None = None,
    window: float | None = None,
    lof_threshold: float | None = None,
    centres: CentreRule | None = None,
    published: bool = False,
    progress: Progress = silent,
) -> EventClusters:
    """Cluster events around their density peaks. O(n log n) time, O(n K) memory.

    What is None is chosen from the data. `published` takes the paper's formulas for the stages;
    `adaptive` says where the default ones differ.
    """
    stages, rule = (paper if published else adaptive), centres or CentreRule()
    order = events.content_order()
    events = events[order]
    groups = runs(events.group)
    notices = check_count(events, groups, rule.count)
    settings = Settings(neighbours, distance, window, lof_threshold)
    labels, is_centre = np.full(len(events), NOISE), np.zeros(len(events), bool)
    rho, delta, lof = np.zeros((3, len(events)))
    if groups:
        settings = stages.complete(settings, events, part_of(progress, 0, 0.15))
    for rows in groups:
        step = part_of(progress, 0.15 + 0.85 * rows.start / len(events), 0.15 + 0.85 * rows.stop / len(events))
        tree, lof[rows] = stages.peak_tree(events[rows], settings, rule.automatic, step)
        chosen = rule.choose(tree)
        found = follow(tree.parent, chosen)
        is_centre[rows][chosen] = True
        outlying = (lof[rows] > (settings.lof_threshold or np.inf)) & ~is_centre[rows]
        labels[rows] = np.where(outlying | (found == NOISE), NOISE, found + rows.start)
        rho[rows], delta[rows] = tree.rho, tree.delta
    labels = number_by_start(labels, events)
    if settings.lof_threshold is None:
        # The background has set the outliers apart. State a threshold that agrees with it.
        settings = replace(settings, lof_threshold=float(np.ceil(10 * lof[labels != NOISE].max(initial=1)) / 10))
    labels, is_centre, rho, delta, lof = (unsort(values, order) for values in (labels, is_centre, rho, delta, lof))
    return EventClusters(labels, is_centre, rho, delta, settings, notices, lof)

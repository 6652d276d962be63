"""ST-DPC-RDMD: event clusters around the density peaks of space and time."""

from dataclasses import dataclass, replace

import numpy as np

from ..peaks import CentreRule, follow
from ..points import Points, number_by_start, runs, starts_run, unsort
from ..types import NOISE, Bools, Floats, InputError, Ints, Progress, part_of, silent
from . import adaptive, paper
from .settings import Settings

__all__ = ["EventClusters", "event_clusters"]


@dataclass(frozen=True)
class EventClusters:
    """A value for each event. Clusters are numbered from 0 by their start, and noise is -1."""

    labels: Ints
    is_centre: Bools
    rho: Floats
    delta: Floats
    lof: Floats
    settings: Settings
    notices: tuple[str, ...] = ()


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
    notices = _check_count(events, groups, rule.count)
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
    return EventClusters(labels, is_centre, rho, delta, lof, settings, notices)


def _check_count(events: Points, groups: list[slice], count: int | None) -> tuple[str, ...]:
    if count is None or not groups:
        return ()
    is_distinct = starts_run(events.group, events.time, *events.coords.T)
    distinct = np.bincount(events.group[is_distinct])[[events.group[rows.start] for rows in groups]]
    if count > distinct.max():
        where = "there are" if len(groups) == 1 else "the largest group has"
        raise InputError(
            f"{count} clusters were asked for, but {where} only {distinct.max()} distinct events. "
            "Lower CLUSTER_COUNT or leave it blank."
        )
    short = int((distinct < count).sum())
    return (f"{short} groups have fewer than {count} distinct events, and so fewer clusters.",) if short else ()

"""FDCA (Venkatasubramaniam and others 2023): connected regions of sites whose readings are distributed alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..numerics.graphs import Links
from ..numerics.rounding import round_duration, round_number
from ..points import number_by_size
from ..series.readings import Readings
from ..structure.merge_tree import Tree, ward_tree
from ..types import Ints, Progress, part_of, silent
from .bandwidths import Surface, cross_validate
from .counting import Criterion, by_balance, by_drop, by_gap
from .paper import area_tree
from .refining import Refiner
from .representations import principal_scores, represent

__all__ = ["Regions", "Settings", "similar_regions"]


@dataclass(frozen=True)
class Settings:
    """None is not chosen yet or, once they are complete, not used."""

    value_bandwidth: float | None = None
    time_bandwidth: float | None = None
    cluster_count: int | None = None
    min_sites: int | None = None
    max_clusters: int | None = None
    # "drop", "balance" or "gap".
    criterion: str | None = None
    balance_weight: float | None = None
    # "keep" or "remove".
    trend: str | None = None


@dataclass(frozen=True)
class Regions:
    """Regions are numbered from 0, largest first. `readings` are as they were compared, and `tree` makes a
    hierarchy whose cut they are."""

    labels: Ints
    readings: Readings
    surface: Surface | None
    criterion: Criterion
    tree: Callable[[], Tree]
    settings: Settings
    notices: tuple[str, ...]


_BLANK = Settings()


def similar_regions(
    readings: Readings,
    links: Links,
    given: Settings = _BLANK,
    *,
    representation: str = "distributions",
    by_shape: bool = False,
    period: float | None = None,
    published: bool = False,
    progress: Progress = silent,
) -> Regions:
    """O(readings + n log n) time for n sites. `published` takes the paper's merging and its choice of the count."""
    if not readings.sites:
        nothing = np.zeros(0, int)
        no_tree, no_count = Tree(0, nothing, nothing, np.zeros(0)), Criterion("drop", nothing, np.zeros(0), 0)
        return Regions(nothing, readings, None, no_count, lambda: no_tree, given, ())
    readings.check_count(given.cluster_count)
    used = _completed(given, readings, published)
    readings = readings.detrended() if used.trend == "remove" else readings
    readings = readings.as_shapes() if by_shape else readings
    readings = readings.folded(period) if period else readings
    surface = None
    if not (used.value_bandwidth and used.time_bandwidth):
        in_values, in_time = (surface := cross_validate(readings, used.value_bandwidth, used.time_bandwidth)).best()
        used = replace(
            used,
            value_bandwidth=used.value_bandwidth or round_number(in_values),
            time_bandwidth=used.time_bandwidth or round_duration(in_time),
        )
    bandwidths, min_sites = (used.value_bandwidth or 1, used.time_bandwidth or 1), used.min_sites or 1
    rows = represent(readings, links, representation, *bandwidths, part_of(progress, 0.1, 0.5))
    scores, merging = principal_scores(rows), part_of(progress, 0.55, 0.75)
    if published:
        tree = area_tree(rows, links, min_sites, merging)
    else:
        tree = ward_tree(scores, links, min_sites, progress=merging)

    most, counting = used.max_clusters or 1, part_of(progress, 0.75, 0.85)
    if used.criterion == "balance":
        criterion = by_balance(tree, rows, most, used.balance_weight or 0, counting)
    elif used.criterion == "gap":
        criterion = by_gap(tree, scores, links, most, counting)
    else:
        criterion = by_drop(tree, scores, links, most)
    labels = tree.cut(count := max(used.cluster_count or criterion.count, tree.parts))
    if not published and count > tree.parts:
        refiner = Refiner(rows, scores, links, min_sites)
        labels = refiner.with_borders_moved(labels, part_of(progress, 0.85, 0.9))
        if not (criterion.is_clear and count == criterion.count):
            labels = refiner.searched(labels, part_of(progress, 0.9, 1))
    whole_tree = cache(lambda: tree if published else ward_tree(scores, links, first_within=labels))
    notices = _notices(used, tree.parts, labels)
    return Regions(
        number_by_size(labels), readings, surface, criterion, whole_tree, replace(used, cluster_count=count), notices
    )


def _completed(given: Settings, readings: Readings, published: bool) -> Settings:
    """All but the bandwidths and the count."""
    criterion = given.criterion or ("balance" if published else "drop")
    room = readings.sites // (3 * (given.cluster_count or 1))
    return replace(
        given,
        min_sites=given.min_sites or (1 if published else max(min(round(readings.sites**0.5 / 5), room), 1)),
        max_clusters=given.max_clusters or (10 if published else 20),
        criterion=criterion,
        balance_weight=(given.balance_weight or (0.5 if published else 0.2)) if criterion == "balance" else None,
        trend=given.trend or ("remove" if not published and readings.is_swamped_by_trend() else "keep"),
    )


def _notices(used: Settings, parts: int, labels: Ints) -> tuple[str, ...]:
    notices = []
    if parts > 1:
        asked = f", not the {used.cluster_count} asked for" if (used.cluster_count or parts) < parts else ""
        notices.append(
            f"The sites fall into {parts:,} parts with no link between them. Parts never merge, so there are at "
            f"least {parts:,} regions{asked}. 'Link neighbouring sites' shows the links, and can add more."
        )
    if labels.max() == 0 and used.cluster_count is None:
        notices.append(
            "No part of the map differs from the rest by more than noise. Give CLUSTER_COUNT to split it anyway."
        )
    if used.cluster_count and np.count_nonzero(np.bincount(labels) < (used.min_sites or 1)) >= parts:
        notices.append(f"So many regions do not fit unless some have fewer than {used.min_sites} sites (MIN_SITES).")
    return tuple(notices)

"""FDCA (Venkatasubramaniam and others 2023): connected regions of sites whose readings are distributed alike."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..adjacency import checked_links
from ..clustering import Clustering
from ..method import method
from ..numerics.graphs import Links
from ..numerics.rounding import round_duration, round_number
from ..points import number_by_size
from ..series.readings import Readings
from ..settings.series import FdcaSettings
from ..structure.merge_tree import Tree, ward_tree
from ..types import Ints, Progress, part_of, silent
from .bandwidths import Surface, cross_validate
from .counting import Criterion, by_balance, by_drop, by_gap
from .paper import area_tree
from .refining import Refiner
from .representations import principal_scores, represent


@dataclass(frozen=True)
class Workings:
    """The `readings` as they were compared, and how the bandwidths and the count were chosen."""

    readings: Readings
    surface: Surface | None
    criterion: Criterion
    # Makes a hierarchy of which the regions are a cut.
    make_tree: Callable[[], Tree]

    @cached_property
    def tree(self) -> Tree:
        return self.make_tree()


@method()
def similar_regions(
    readings: Readings, links: Links, given: FdcaSettings = FdcaSettings(), *, progress: Progress = silent
) -> Clustering:
    """O(readings + n log n) time for n sites. Regions are numbered from the largest."""
    links = checked_links(links, readings.sites)
    if not readings.sites:
        return replace(Clustering.of_nothing(given), table=readings.table_by(np.zeros(0, int)))
    readings.check_count(given.cluster_count)
    used = _choose_blanks(given, readings)
    compared = readings.detrended() if used.trend == "remove" else readings
    compared = compared.as_shapes() if used.shape else compared
    compared = compared.folded(used.period) if used.period else compared
    used, surface = _choose_bandwidths(used, compared)
    rows = represent(compared, links, used, part_of(progress, 0.1, 0.5))
    scores, merging = principal_scores(rows), part_of(progress, 0.55, 0.75)
    if used.published:
        tree = area_tree(rows, links, used.min_sites, merging)
    else:
        tree = ward_tree(scores, links, used.min_sites, progress=merging)

    counting = part_of(progress, 0.75, 0.85)
    if used.criterion == "balance":
        criterion = by_balance(tree, rows, used.max_clusters, used.balance_weight, counting)
    elif used.criterion == "gap":
        criterion = by_gap(tree, scores, links, used.max_clusters, counting)
    else:
        criterion = by_drop(tree, scores, links, used.max_clusters)
    count = max(used.cluster_count or criterion.count, tree.parts)
    labels = tree.cut(count)
    if not used.published and count > tree.parts:
        refiner = Refiner(rows, scores, links, used.min_sites)
        labels = refiner.with_borders_moved(labels, part_of(progress, 0.85, 0.9))
        if not (criterion.is_clear and count == criterion.count):
            labels = refiner.searched(labels, part_of(progress, 0.9, 1))

    labels = number_by_size(labels)
    make_tree = partial(copy, tree) if used.published else partial(ward_tree, scores, links, first_within=labels)
    return Clustering(
        labels,
        replace(used, cluster_count=count),
        table=readings.table_by(labels),
        notices=_notices(used, tree.parts, labels),
        workings=Workings(compared, surface, criterion, make_tree),
    )


def _choose_blanks(given: FdcaSettings, readings: Readings) -> FdcaSettings:
    """All but the bandwidths and the count."""
    if given.published:
        usual = FdcaSettings(min_sites=1, max_clusters=10, criterion="balance", balance_weight=0.5, trend="keep")
    else:
        room = readings.sites // (3 * (given.cluster_count or 1))
        fewest = max(min(round(readings.sites**0.5 / 5), room), 1)
        trend = "remove" if readings.is_swamped_by_trend() else "keep"
        usual = FdcaSettings(min_sites=fewest, max_clusters=20, criterion="drop", balance_weight=0.2, trend=trend)
    used = replace(usual, **given.changed())
    return used if used.criterion == "balance" else replace(used, balance_weight=None)


def _choose_bandwidths(given: FdcaSettings, readings: Readings) -> tuple[FdcaSettings, Surface | None]:
    if given.value_bandwidth and given.time_bandwidth:
        return given, None
    surface = cross_validate(readings, given.value_bandwidth, given.time_bandwidth)
    in_values, in_time = surface.best()
    value_bandwidth = given.value_bandwidth or round_number(in_values)
    time_bandwidth = given.time_bandwidth or round_duration(in_time)
    return replace(given, value_bandwidth=value_bandwidth, time_bandwidth=time_bandwidth), surface


def _notices(used: FdcaSettings, parts: int, labels: Ints) -> tuple[str, ...]:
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
    if used.cluster_count and np.count_nonzero(np.bincount(labels) < used.min_sites) >= parts:
        notices.append(f"So many regions do not fit unless some have fewer than {used.min_sites} sites (MIN_SITES).")
    return tuple(notices)

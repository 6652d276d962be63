"""FDCA (Venkatasubramaniam and others 2023): connected regions of sites whose readings are distributed alike."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from ..adjacency import checked_links
from ..clustering import Clustering
from ..method import method
from ..numerics.graphs import NO_LINKS, Links
from ..points import number_by_size
from ..series.readings import Readings
from ..series.variables import Variables
from ..settings.series import FdcaSettings
from ..structure.merge_tree import Tree
from ..types import Floats, InputError, Progress, part_of, silent
from .bandwidths import Surface, choose_bandwidths
from .counting import Criterion, Splits, by_balance, by_drop, by_gap
from .network import Network, checked_weights
from .notices import notices_of
from .paper import area_tree
from .refining import Refiner
from .representations import as_compared, principal_scores, represent, usual_trend


@dataclass(frozen=True)
class Workings:
    """The `variables` as they were compared, how the bandwidths were chosen, and how the count was if it was blank."""

    variables: Variables
    surface: Surface | None
    splits: Splits
    criterion: Criterion | None
    # Makes a hierarchy of which the regions are a cut.
    make_tree: Callable[[], Tree]

    @cached_property
    def tree(self) -> Tree:
        return self.make_tree()


@method()
def similar_regions(
    readings: Readings | Variables,
    links: Links | None,
    given: FdcaSettings = FdcaSettings(),
    *,
    weights: ArrayLike | None = None,
    progress: Progress = silent,
) -> Clustering:
    """O(readings + n log n) time for n sites. Regions are numbered from the largest.

    The links play no part unless the regions are to be `connected`.
    """
    variables = Variables.of(readings)
    links = checked_links(links, variables.sites) if given.connected else NO_LINKS
    if not variables.sites:
        return replace(Clustering.of_nothing(given, "fit"), table=variables.table_by(np.zeros(0, int)))
    variables.first.check_count(given.cluster_count)
    weight = checked_weights(weights, variables.sites)
    if given.published and not (given.connected and weights is None):
        raise InputError("The paper has connected regions, and no weights. Switch PUBLISHED off.")
    used = _choose_blanks(given, variables)
    compared = as_compared(variables, trend=used.trend, shape=used.shape, period=used.period)
    used, surface = choose_bandwidths(used, compared)
    rows = represent(compared, links, used, part_of(progress, 0.1, 0.5))
    network = Network.of(principal_scores(rows), links if used.connected else None, weight, used.min_sites)
    merging = part_of(progress, 0.55, 0.75)
    tree = area_tree(rows, links, used.min_sites, merging) if used.published else network.tree(progress=merging)

    splits, criterion = Splits.of(tree, network, used.max_clusters), None
    if used.criterion == "balance":
        criterion = by_balance(tree, rows, used.max_clusters, used.balance_weight, part_of(progress, 0.75, 0.85))
    elif used.criterion == "gap":
        criterion = by_gap(tree, network, used.max_clusters, part_of(progress, 0.75, 0.85))
    elif not used.cluster_count:
        criterion = by_drop(splits, tree, network if used.connected else _crossed(compared, used, weight))
    count = criterion.count if criterion and not used.cluster_count else used.cluster_count
    if used.published:
        labels = tree.cut(count)
    else:
        refiner = Refiner(network, rows)
        labels = refiner.regions(
            tree, splits, count, may_lower=not used.cluster_count, progress=part_of(progress, 0.85, 1)
        )

    labels = number_by_size(labels)
    table = variables.table_by(labels)
    if weights is not None:
        table["weight"] = np.bincount(labels, np.asarray(weights, float))
    make_tree = partial(copy, tree) if used.published else partial(network.tree, labels)
    return Clustering(
        labels,
        replace(used, cluster_count=int(labels.max()) + 1),
        scores={"fit": network.fits(labels)},
        table=table,
        notices=notices_of(network, labels, tree.parts, given.cluster_count),
        workings=Workings(compared, surface, splits, criterion, make_tree),
    )


def _crossed(compared: Variables, used: FdcaSettings, weights: Floats) -> Network:
    """A stand-in for a map: sites are linked by half of their readings, and scored by the other half."""
    halves = (compared.changed(partial(Readings.every_other, first=first)) for first in (0, 1))
    one, other = (principal_scores(represent(half, NO_LINKS, used, silent)) for half in halves)
    return replace(Network.of(one, None, weights, used.min_sites), scores=other)


def _choose_blanks(given: FdcaSettings, variables: Variables) -> FdcaSettings:
    """All but the bandwidths and the count."""
    if given.published:
        usual = FdcaSettings(max_clusters=10, criterion="balance", balance_weight=0.5, trend="keep")
    else:
        usual = FdcaSettings(max_clusters=20, criterion="drop", balance_weight=0.2, trend=usual_trend(variables))
    used = replace(replace(usual, min_sites=given.fewest_sites(variables.sites)), **given.changed())
    return used if used.criterion == "balance" else replace(used, balance_weight=None)

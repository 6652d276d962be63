"""Regions that are born, move and end: FDCA's merging, with a node for each site in each period."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..adjacency import checked_links
from ..clustering import Clustering
from ..method import method
from ..numerics.graphs import Links, tidy
from ..numerics.pairs import pair_keys
from ..points import number_by_size
from ..series.periods import Periods, usual_length
from ..series.readings import Readings, moments
from ..series.smoothing import fill_gaps, value_range
from ..series.variables import Variables
from ..settings.series import MovingSettings
from ..types import NOISE, Bools, Floats, InputError, Ints, Progress, part_of, refuse_count_above, silent
from .chance import neighbours_are_alike
from .counting import Splits, by_drop
from .network import Network, checked_weights
from .notices import notices_of
from .refining import Refiner
from .representations import as_compared, side_by_side, usual_trend

MOST_NODES = 1_000_000
# In mean squared errors. It is twice the log of the odds that a site stays in its region, which are about 4 to 1.
_COST_OF_A_CHANGE = 3


@dataclass(frozen=True)
class Workings:
    """`extents` has each region's sites in each period, and `means` each variable's mean there."""

    periods: Periods
    extents: Ints
    means: dict[str, Floats]
    splits: Splits


class _SteadyRefiner(Refiner):
    """Each change in a site's region from one period to the next has a cost, so that regions do not flicker."""

    # Through space and time, a way round is either short or too long to look for.
    _most_searched = 40

    def __init__(self, network: Network, periods: int) -> None:
        super().__init__(network, network.scores)
        self._periods = periods

    def searched(self, labels: Ints, progress: Progress) -> Ints:
        """The search would buy its closer fit with flicker."""
        return labels

    def _cost_of_leaving(self, labels: Ints, movers: Ints, to: Ints) -> Floats:
        by_site = np.pad(labels.reshape(-1, self._periods), ((0, 0), (1, 1)), constant_values=NOISE)
        site, period = np.divmod(movers, self._periods)
        beside = np.array([by_site[site, period], by_site[site, period + 2]])
        changes = np.count_nonzero(beside == labels[movers], axis=0) - np.count_nonzero(beside == to, axis=0)
        usual_error = self._network.squared_error(labels) / len(labels)
        return _COST_OF_A_CHANGE * usual_error * self._network.weights[movers] * changes


@method()
def moving_regions(
    readings: Readings | Variables,
    links: Links,
    given: MovingSettings = MovingSettings(),
    *,
    weights: ArrayLike | None = None,
    progress: Progress = silent,
) -> Clustering:
    """O(readings + m log m) time for m sites in periods. Regions are numbered from the largest.

    The labels go site by site, with one for each period. They are -1 where a site has no reading in a period.
    """
    variables = Variables.of(readings)
    sites = variables.sites
    links = checked_links(links, sites)
    if not sites:
        return Clustering.of_nothing(given)
    used = MovingSettings(window=usual_length(variables), trend=usual_trend(variables), max_clusters=20)
    used = replace(used, **given.changed())
    periods = Periods.of(variables, used.window)
    if (nodes := sites * len(periods)) > MOST_NODES:
        raise InputError(
            f"{sites:,} sites in {len(periods):,} periods make {nodes:,} rows, and the limit is {MOST_NODES:,}. "
            "Give a longer WINDOW."
        )
    refuse_count_above(nodes, given.cluster_count, "regions", f"the sites in all periods are only {nodes}")
    used = replace(used, min_sites=given.fewest_sites(nodes))
    compared = as_compared(variables, trend=used.trend, shape=used.shape)
    summaries, gaps = zip(*(_summarised(each, periods, links) for each in compared.each), strict=True)
    scores, weight = side_by_side(list(summaries)), checked_weights(weights, sites)
    network = Network.of(scores, _in_time(links, sites, len(periods)), weight.repeat(len(periods)), used.min_sites)
    tree = network.tree(progress=part_of(progress, 0.1, 0.6))
    splits, count = Splits.of(tree, network, used.max_clusters), used.cluster_count
    if not count:
        # A site's periods are not independent, so whole series are dealt out first.
        whole = Network.of(scores.reshape(sites, -1), links, weight, 1)
        count = by_drop(splits, tree, network).count if neighbours_are_alike(whole, np.zeros(sites, int)) else 1
    refiner, refining = _SteadyRefiner(network, len(periods)), part_of(progress, 0.6, 1)
    labels = refiner.regions(tree, splits, count, may_lower=not used.cluster_count, progress=refining)
    notices, count = notices_of(network, labels, tree.parts, given.cluster_count), int(labels.max()) + 1
    labels = number_by_size(np.where(np.all(gaps, axis=0), NOISE, labels))
    workings = _workings(variables, periods, labels, splits)
    used = replace(used, cluster_count=count)
    return Clustering(labels, used, table=_table(variables, workings, labels), notices=notices, workings=workings)


def _nodes_of(readings: Readings, periods: Periods) -> Ints:
    return pair_keys(readings.site(), periods.holding(readings.time), len(periods))


def _summarised(readings: Readings, periods: Periods, links: Links) -> tuple[Floats, Bools]:
    """Each node's mean and standard deviation, less those of the median site then, and whether it is a gap.

    Distances between such pairs are those between normal distributions (Wasserstein's).
    """
    low, high = value_range(readings)
    tamed = np.clip(readings.value, 2 * low - high, 2 * high - low)
    mean, spread, count = moments(tamed, _nodes_of(readings, periods), readings.sites * len(periods))
    values = np.column_stack([mean, spread]).reshape(readings.sites, len(periods), 2)
    fill_gaps(values, (count == 0).reshape(readings.sites, -1), links)
    return (values - np.median(values, axis=0)).reshape(-1, 2), count == 0


def _in_time(links: Links, sites: int, periods: int) -> Links:
    """Each node is linked to its site's neighbours in that period, and to its site in the next."""
    node = np.arange(sites * periods).reshape(sites, periods)
    onward = np.array([node[:, :-1].ravel(), node[:, 1:].ravel()])
    return tidy(node.size, *np.hstack([node[links].reshape(2, -1), onward]))


def _workings(variables: Variables, periods: Periods, labels: Ints, splits: Splits) -> Workings:
    # Nodes with no readings take a first row, which is dropped.
    cell = pair_keys(labels + 1, np.arange(len(labels)) % len(periods), len(periods))
    cells, means = (labels.max() + 2) * len(periods), {}
    for name, readings in variables.named.items():
        mean, _, count = moments(readings.value, cell[_nodes_of(readings, periods)], cells)
        means[name] = np.where(count > 0, mean, np.nan).reshape(-1, len(periods))[1:]
    return Workings(periods, np.bincount(cell, minlength=cells).reshape(-1, len(periods))[1:], means, splits)


def _table(variables: Variables, workings: Workings, labels: Ints) -> dict[str, np.ndarray]:
    periods, is_alive = workings.periods, workings.extents > 0
    table = {
        "start_time": periods.start[is_alive.argmax(axis=1)],
        "end_time": periods.end[::-1][is_alive[:, ::-1].argmax(axis=1)],
        "max_sites": workings.extents.max(axis=1),
        "max_time": periods.start[workings.extents.argmax(axis=1)],
    }
    for name, readings in variables.named.items():
        mean, _, count = moments(readings.value, labels[_nodes_of(readings, periods)], len(is_alive))
        table["mean" + f"_{name}" * (len(variables.named) > 1)] = np.where(count > 0, mean, np.nan)
    return table

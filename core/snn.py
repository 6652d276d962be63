"""STSNN-DPC, rebuilt from its abstract: SNN-DPC (Liu, Wang and Yu 2018) on the neighbours within a time window."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from .clustering import Clustering
from .method import cluster_groups, method
from .numerics.extent import extent
from .numerics.neighbours import batches, nearest, nearest_in_range, tree_of, window_ranges
from .numerics.pairs import pair_keys
from .numerics.rounding import round_duration
from .numerics.runs import best_of_each
from .points import Points, number_by_start
from .settings.events import Scale, SnnSettings
from .structure.advice import advice
from .structure.bursts import Search, usual_neighbours
from .structure.cloud import in_unit_cube
from .structure.findings import FINDINGS, with_findings
from .structure.peak_tree import PeakTree, around_centres, check_count, follow, ranks
from .structure.repeats import merge_repeats
from .types import NOISE, Floats, Ints, Progress, part_of, silent

_NEIGHBOURS, _WINDOWS = 20, 3


@method()
def shared_neighbour_peaks(
    rows: Points, given: SnnSettings = SnnSettings(), *, progress: Progress = silent
) -> Clustering:
    """O(n K²) time and O(n K) memory. The bursts give the blanks and, unless `published`, the scale and the noise."""
    merged = merge_repeats(rows)
    events = merged.points
    if not len(events):
        nothing = Clustering.of_nothing(given, "rho", "delta", *(() if given.published else FINDINGS))
        return merged.for_rows(nothing if given.published else with_findings(nothing, events))
    notices = check_count(events, given.cluster_count)
    search = None
    window = extent(events.time[:, None]) / 10
    if given.automatic or not given.published:
        search = Search(events, Scale(), usual_neighbours(events), part_of(progress, 0, 0.15))
        window = window if given.published else _WINDOWS * search.scale.window
    neighbours = given.neighbours or int(np.clip(len(events) // 8, 3, _NEIGHBOURS))
    used = replace(given, neighbours=neighbours, window=given.window or round_duration(window) or 1)

    def cluster(group: slice, step: Progress) -> Clustering:
        own = events[group]
        bursts = search.bursts(group, used.significance, part_of(step, 0, 0.3)) if search else None
        burst = bursts.labels if bursts else np.full(len(own), NOISE)
        if bursts and not used.published:
            scaled, findings = bursts.density.cloud.points, bursts.findings()
        else:
            scaled, findings = in_unit_cube(own), {}
        takes_all = used.published or np.count_nonzero(burst != NOISE) < (used.cluster_count or 1)
        taken = np.flatnonzero((burst != NOISE) | takes_all)
        centre, (rho, delta) = np.full(len(own), NOISE), np.zeros((2, len(own)))
        labels, rho[taken], delta[taken] = _cluster(
            scaled[taken], own.time[taken], used, burst[taken], part_of(step, 0.3, 1)
        )
        centre[taken] = np.where(labels == NOISE, NOISE, taken[labels])
        return around_centres(centre, used, rho=rho, delta=delta, **findings)

    found = cluster_groups(events, cluster, part_of(progress, 0.15, 1))
    found = replace(found, labels=number_by_start(found.labels, events), notices=notices)
    if given.automatic:
        found = found.with_notices(*advice(rows, events, found.labels))
    return merged.for_rows(found if given.published else with_findings(found, events))


def _cluster(
    scaled: Floats, time: Floats, used: SnnSettings, burst: Ints, progress: Progress
) -> tuple[Ints, Floats, Floats]:
    """The labels, which are the centres' rows, with rho and delta."""
    rows = np.arange(len(time))
    start, stop = window_ranges(time, used.window)
    apart, nearby = nearest_in_range(scaled[:, :-1], rows, start, stop, used.neighbours, part_of(progress, 0, 0.3))
    # A point is its own neighbour, however many share its place.
    nearby[:, -1] = np.where(np.any((nearby == rows[:, None]) & np.isfinite(apart), axis=1), nearby[:, -1], rows)
    nearby = np.sort(np.where(np.isfinite(apart), nearby, len(rows)), axis=1)
    squares = sum(np.square(axis.take(nearby, mode="clip") - axis[:, None]) for axis in scaled.T)
    distance = np.sqrt(squares) * (nearby < len(rows))
    shared, rho = _similarity(nearby, distance, part_of(progress, 0.3, 0.7))
    delta = _deltas(scaled, ranks(rho), distance.sum(axis=1), part_of(progress, 0.7, 0.9))
    # Each burst's best point comes before any burst's second best.
    leads = np.isin(rows, best_of_each(burst, rho * delta, 1)) & (burst != NOISE)
    by_gamma = np.lexsort((-rho * delta, ~leads & (not used.published)))
    chosen = PeakTree(rho, delta, rows, by_gamma, int(leads.sum())).centres(used)
    if not len(chosen):
        return np.full(len(rows), NOISE), rho, delta
    return _voted(_spread(nearby, shared >= used.neighbours / 2, chosen), nearby, scaled), rho, delta


def _similarity(nearby: Ints, distance: Floats, progress: Progress) -> tuple[Ints, Floats]:
    """How many neighbours each point shares with each of its own, and the sum of its similarities to them."""
    size, width = nearby.shape
    shared, rho = np.zeros(nearby.shape, np.int16), np.zeros(size)
    for some in batches(size, width**2, progress):
        own, rows = nearby[some], np.arange(size)[some]
        theirs = nearby.take(own, axis=0, mode="clip")
        keys = pair_keys(rows[:, None], own, size + 1).ravel()
        asked = pair_keys(rows[:, None, None], theirs, size + 1)
        place = np.minimum(np.searchsorted(keys, asked), len(keys) - 1)
        in_both = (keys[place] == asked) & (theirs < size) & (own < size)[:, :, None]
        lengths = np.sum((distance[some].ravel()[place] + distance.take(own, axis=0, mode="clip")) * in_both, axis=2)
        shared[some] = in_both.sum(axis=2)
        is_mutual = np.any(theirs == rows[:, None, None], axis=2) & (own != rows[:, None]) & (own < size)
        rho[some] = np.sum(is_mutual * shared[some].astype(float) ** 2 / np.maximum(lengths, 1e-12), axis=1)
    return shared, rho


def _deltas(scaled: Floats, rank: Ints, reach: Floats, progress: Progress) -> Floats:
    """The least distance to a higher rank, times both points' reaches. The search widens until no other can be less."""
    tree, delta, waiting, asked = tree_of(scaled), np.full(len(rank), np.inf), np.flatnonzero(rank > 0), 8
    while len(waiting):
        asked, settled = min(asked * 4, len(rank)), np.zeros(len(waiting), bool)
        for some in batches(len(waiting), asked, progress):
            rows = waiting[some]
            apart, others = nearest(tree, scaled[rows], asked)
            weighted = apart * (reach[rows, None] + reach[others])
            delta[rows] = weighted.min(axis=1, where=rank[others] < rank[rows, None], initial=np.inf)
            settled[some] = (delta[rows] <= apart[:, -1] * (reach[rows] + reach.min())) | (asked == len(rank))
        waiting = waiting[~settled]
    delta[rank == 0] = delta[rank > 0].max(initial=0)
    return delta


def _spread(nearby: Ints, is_close: np.ndarray, centres: Ints) -> Ints:
    """From all centres at once, to the neighbours that share enough."""
    size = len(nearby)
    targets, ends = np.append(nearby[is_close], centres), np.cumsum([0, *is_close.sum(axis=1), len(centres)])
    graph = csr_array((np.ones(len(targets)), targets.astype(np.int32), ends.astype(np.int32)), (size + 1, size + 1))
    before = breadth_first_order(graph, size)[1][:size]
    return follow(np.where((before < 0) | (before == size), np.arange(size), before), centres)


def _voted(labels: Ints, nearby: Ints, scaled: Floats) -> Ints:
    """The rest take the commonest label of their neighbours or, where none ever reaches them, the nearest."""
    while len(rest := np.flatnonzero(labels == NOISE)):
        votes = np.append(labels, NOISE)[nearby[rest]]
        voter, slot = np.nonzero(votes != NOISE)
        if not len(voter):
            labelled = np.flatnonzero(labels != NOISE)
            labels[rest] = labels[labelled[nearest(tree_of(scaled[labelled]), scaled[rest], 1)[1][:, 0]]]
            break
        pairs, tally = np.unique(pair_keys(rest[voter], votes[voter, slot], len(labels)), return_counts=True)
        row, label = np.divmod(pairs[best_of_each(pairs // len(labels), tally, 1)], len(labels))
        labels[row] = label
    return labels

"""Seeds: runs of events in one cell that come closer in time than dealing the times out afresh would bring them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from ...numerics.runs import unsort
from ...numerics.threads import WORTH_THREADS, in_slices
from ...settings.events import SIGNIFICANCE
from ...types import NOISE, Floats, Ints, Progress, counted
from ..cloud import Cloud
from ..density import LEAST_RATIO
from .cells import GRIDS, Cells
from .rhythm import Rhythm, share

# The best run of a layer with no cluster is as good as the best of about 2 independent tries for each event.
# This leaves a margin, so that p-values err on the high side.
_TRIES = 5
# Smaller p-values are given as this, since no one would act on the difference.
LEAST_P_VALUE = 1e-12


def p_value(evidence: Floats, events: int) -> Floats:
    """The chance of a log-likelihood ratio this high anywhere in a layer of so many events, if it has no cluster."""
    return np.maximum(-np.expm1(-_TRIES * events * np.exp(-evidence)), LEAST_P_VALUE)


def evidence_for(chance: float, events: int) -> float:
    """The inverse of `p_value`."""
    return float(np.log(_TRIES * events / -np.log1p(-chance)))


@dataclass(frozen=True)
class _Runs:
    """Runs of `length` consecutive rows that hold more than the background would give them.

    `ratio` is the rate in the run over that in the rest of its cell, and `evidence` the log-likelihood ratio.
    """

    length: int
    first: Ints
    ratio: Floats
    evidence: Floats


class Seeds:
    """A search of every size of cell and every length of run that weighs `least` or more. O(n log n) time."""

    def __init__(self, cloud: Cloud, grids: list[Cells], rhythm: Rhythm, least: int) -> None:
        self._cloud, self._grids, self._rhythm, self._least = cloud, grids, rhythm, least
        self._turn = unsort(np.arange(len(cloud.weight)), rhythm.order)

    def significant(self, progress: Progress) -> tuple[Floats, Floats]:
        """For each event, its share of the evidence of all significant runs, and their mean ratio. Else 0 and 1."""
        # Two threads at most, since each holds a copy of the layer.
        grids = in_slices(self._totals, GRIDS, (GRIDS + 1) // 2 if len(self._turn) > WORTH_THREADS else GRIDS, progress)
        strength, log_ratio = sum(grids, np.zeros((2, len(self._turn))))
        return strength, np.exp(log_ratio / np.maximum(strength, 1))

    def _totals(self, grids: slice) -> Floats:
        """Over each event's significant runs: its shares of their evidence, alone and times their log ratios."""
        size, shares = len(self._turn), self._rhythm.running_shares()
        totals = np.zeros((2, size))
        for grid in range(GRIDS)[grids]:
            for rows, all_runs in self._search(grid, np.zeros(size, np.int32), shares):
                steps = np.zeros((2, len(rows) + 1), np.int64)
                for runs in all_runs:
                    is_seed = (runs.ratio > LEAST_RATIO) & (runs.evidence >= evidence_for(SIGNIFICANCE, size))
                    first = runs.first[is_seed]
                    # In whole thousandths, so that the steps up and down cancel exactly.
                    each = 1000 * runs.evidence[is_seed] / runs.length
                    terms = np.ceil([each, each * np.log(runs.ratio[is_seed])]).astype(np.int64)
                    for own_steps, term in zip(steps, terms, strict=True):
                        own_steps[first] += term
                        own_steps[first + runs.length] -= term
                for total, own_steps in zip(totals, steps, strict=True):
                    total[rows] += np.cumsum(own_steps[:-1])
        return totals

    def evidence(self, labels: Ints, thinned: Floats, progress: Progress) -> Floats:
        """For each event, the best log-likelihood ratio of a run that starts there and has only its label."""
        best, shares = np.zeros(len(labels)), self._rhythm.running_shares(thinned)
        for grid in counted(range(GRIDS), progress):
            for rows, all_runs in self._search(grid, labels.astype(np.int32), shares):
                progress(grid / GRIDS)
                for runs in all_runs:
                    first = rows[runs.first]
                    best[first] = np.maximum(best[first], runs.evidence)
            # A cluster that is beyond all doubt needs no further search.
            labels = np.where(np.isin(labels, labels[best >= evidence_for(LEAST_P_VALUE, len(best))]), NOISE, labels)
        return best

    def _search(self, grid: int, labels: Ints, shares: list[Floats]) -> Iterator[tuple[Ints, Iterator[_Runs]]]:
        """For each size of cell, the rows in order of cell, label and time, and their runs."""
        cells, by_time = self._grids[grid], self._rhythm.order
        members = by_time[labels[by_time] != NOISE]
        members = members[np.argsort(labels[members], kind="stable")]
        running = cells.running_total(self._rhythm.steady)
        # Between them, the grids have lengths as closely spaced as their sizes.
        length = round(max(self._least / float(self._cloud.weight.max()), 2) * 2 ** (grid / GRIDS))
        for rows, part, ranges in cells.descend(members, labels[members], length):
            yield rows, self._runs(rows, part, running[ranges[1]] - running[ranges[0]], length, shares)

    def _runs(self, rows: Ints, part: Ints, in_cell: Floats, length: int, shares: list[Floats]) -> Iterator[_Runs]:
        cloud, turn = self._cloud, self._turn[rows]
        weight, time = cloud.weight[rows], cloud.time[rows] / np.ptp(cloud.period)
        totals = [np.append(0, np.cumsum(each)) for each in (weight, weight**2, self._rhythm.steady[rows])]
        longest = np.bincount(part).max()
        while length <= longest:
            # Runs overlap in time as closely as the grids do on the map.
            first = np.arange(0, len(rows) - length + 1, max(length // GRIDS, 1))
            first = first[part[first] == part[first + length - 1]]
            last = first + length - 1
            held, squares, steady = (total[last + 1] - total[first] for total in totals)
            # Large counts vary more than single events do, so they are weighed in larger units.
            usual_weight = squares / held
            unit = np.minimum(usual_weight, cloud.dispersion)
            outside = np.maximum(in_cell[part[first]] - steady, 0) / unit
            # One event only marks where the run starts.
            inside = held / unit * (1 - 1 / length)
            share_of_time = np.maximum(share(shares, turn[first], turn[last] + 1), np.finfo(float).eps)
            # A row's count comes all at once, so that it came in so short a time says nothing.
            expected = np.maximum((inside + outside) * share_of_time, np.minimum(usual_weight / unit - 1, self._least))
            high = np.flatnonzero((inside > expected) & (held / unit >= self._least))
            first, inside, outside, expected = first[high], inside[high], outside[high], expected[high]
            evidence = rel_entr(inside, expected) + rel_entr(outside, outside + (inside - expected))
            # A cell that does not share the map's lull is only steady, so it must beat its own mean rate too.
            due = np.maximum(expected / (inside + outside), time[last[high]] - time[first])
            yield _Runs(length, first, inside / due * (1 - due) / (outside + 1), evidence)
            length *= 2

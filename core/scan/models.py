"""What chance would bring, in each of the three models: the expected cases, the likelihood ratio, and random layers."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import xlogy

from ..types import Floats, Ints
from .ladder import TOLERANCE, Spans
from .needed import FEWEST_CASES, Needed

# Drawing a cell's count costs about a quarter of what it costs to follow one person through the circles.
_CELLS_TO_A_PERSON = 4


@dataclass(frozen=True)
class Cells:
    """The rows' cases, by place and step. Steps that have the same `stratum` trade cases in a random layer."""

    place: Ints
    step: Ints
    cases: Ints
    places: int
    stratum: Ints
    spans: Spans

    def summed(self, column: Ints, columns: int, values: np.ndarray) -> Floats:
        """With a row for each place, and an empty one after them."""
        table = np.zeros((self.places + 1, columns))
        np.add.at(table, (self.place, column), values)
        return table

    def up_to_edges(self, values: np.ndarray, kind: np.dtype) -> np.ndarray:
        """As `summed`, for all steps before each edge."""
        table = np.zeros((self.places + 1, len(self.spans.edges)), kind)
        np.add.at(table, (self.place, self.spans.edge_after(self.step)), values.astype(kind))
        return np.cumsum(table, axis=1, out=table)

    def cumulated(self, by_step: np.ndarray) -> np.ndarray:
        return np.pad(np.cumsum(by_step, axis=1), [(0, 0), (1, 0)])[:, self.spans.edges]

    def strata(self) -> list[Ints]:
        return [np.flatnonzero(self.stratum == each) for each in np.unique(self.stratum)]


class Model:
    """`baseline` has a row for each place and an empty one. The sum of a circle's rows gives its expected cases."""

    name: str
    baseline: Floats
    # How many people each place has, if they are few enough to be dealt one by one.
    people: Ints | None = None

    def __init__(self, cells: Cells) -> None:
        self.cells, self.total = cells, int(cells.cases.sum())
        self.needed = Needed(self.llr, self.total)

    def expected(self, baseline: Floats) -> Floats:
        """Up to each edge."""
        return baseline

    def in_places(self) -> Floats:
        """The cases that each place expects in the whole record, or a number in proportion to them."""
        return self.baseline[:-1, -1]

    def by_step(self, places: Ints) -> Floats:
        """The cases that these places expect in each step."""
        raise NotImplementedError

    def llr(self, cases: np.ndarray, expected: Floats) -> Floats:
        """The log likelihood ratio of an excess, and 0 for anything else. It falls as more are expected."""
        is_excess = (cases >= FEWEST_CASES) & (cases > expected * (1 + TOLERANCE)) & (expected > 0)
        ratios = np.zeros(expected.shape)
        ratios[is_excess] = self._llr(cases[is_excess].astype(float), expected[is_excess])
        return ratios

    def _llr(self, cases: Floats, expected: Floats) -> Floats:
        return divergence(cases, expected, self.total)

    def draw(self, rng: Generator) -> Ints:
        """A random layer's cases, by place and step."""
        raise NotImplementedError

    def deal(self, rng: Generator) -> Ints:
        """A random layer, as the edge after each of the `people`, or 0 for one who is no case."""
        raise NotImplementedError

    def _list_if_few(self, people: Ints) -> Ints:
        """Each person's step, in order of place."""
        cells = self.cells
        if people.sum() * _CELLS_TO_A_PERSON >= cells.places * len(cells.stratum):
            return np.zeros(0, int)
        self.people = np.bincount(cells.place, people, cells.places).astype(np.int64)
        order = np.argsort(cells.place, kind="stable")
        return np.repeat(cells.step[order], people[order])


class Permutation(Model):
    """Cases alone (Kulldorff and others 2005). Each place and each step keeps its total."""

    name = "space-time permutation"

    def __init__(self, cells: Cells) -> None:
        super().__init__(cells)
        self._in_step = np.bincount(cells.step, cells.cases, len(cells.stratum)).astype(np.int64)
        kinds, stratum = np.unique(cells.stratum, return_inverse=True)
        self.baseline = cells.summed(stratum[cells.step], len(kinds), cells.cases)
        by_stratum = self._in_step * (stratum == np.arange(len(kinds))[:, None])
        self._share = by_stratum / np.maximum(by_stratum.sum(axis=1, keepdims=True), 1)
        self._share_up_to_edges = cells.cumulated(self._share)
        steps = self._list_if_few(cells.cases)
        self._edge = cells.spans.edge_after(steps)
        self._traders = [np.flatnonzero(stratum[steps] == each) for each in range(len(kinds))]

    def expected(self, baseline: Floats) -> Floats:
        return np.einsum("cs,se->ce", baseline, self._share_up_to_edges)

    def in_places(self) -> Floats:
        return self.baseline[:-1].sum(axis=1)

    def by_step(self, places: Ints) -> Floats:
        return self.baseline[places].sum(axis=0) @ self._share

    def deal(self, rng: Generator) -> Ints:
        edge = np.empty_like(self._edge)
        for cases in self._traders:
            edge[cases] = rng.permutation(self._edge[cases])
        return edge

    def draw(self, rng: Generator) -> Ints:
        table = np.zeros((self.cells.places, len(self._in_step)), np.int64)
        for at_place, steps in zip(self.baseline[:-1].T.astype(np.int64), self.cells.strata(), strict=True):
            table[:, steps] = _table_with_totals(at_place, self._in_step[steps], rng)
        return table


class Poisson(Model):
    """Cases in proportion to the population at each place and step (Kulldorff 1997)."""

    name = "Poisson"

    def __init__(self, cells: Cells, at_risk: Floats) -> None:
        super().__init__(cells)
        in_step = np.bincount(cells.step, cells.cases, len(cells.stratum))
        self._strata = [
            (steps, int(in_step[steps].sum()), at_risk[:, steps] / at_risk[:, steps].sum())
            for steps in cells.strata()
            if in_step[steps].any()
        ]
        self._expected = np.zeros((cells.places + 1, len(in_step)))
        for steps, cases, share in self._strata:
            self._expected[:-1, steps] = cases * share
        self.baseline = cells.cumulated(self._expected)

    def by_step(self, places: Ints) -> Floats:
        return self._expected[places].sum(axis=0)

    def draw(self, rng: Generator) -> Ints:
        table = np.zeros((self.cells.places, len(self.cells.stratum)), np.int64)
        for steps, cases, share in self._strata:
            table[:, steps] = rng.multinomial(cases, share.ravel()).reshape(share.shape)
        return table


class Bernoulli(Model):
    """Cases among cases and controls (Kulldorff 1997)."""

    name = "Bernoulli"

    def __init__(self, cells: Cells, controls: Ints) -> None:
        super().__init__(cells)
        self._in_row = cells.cases + controls
        self._everyone = int(self._in_row.sum())
        self._rate = self.total / max(self._everyone, 1)
        self.baseline = cells.up_to_edges(self._in_row, np.dtype(float))
        self._edge = cells.spans.edge_after(self._list_if_few(self._in_row))

    def expected(self, baseline: Floats) -> Floats:
        return baseline * self._rate

    def by_step(self, places: Ints) -> Floats:
        cells = self.cells
        return self._rate * np.bincount(cells.step, self._in_row * np.isin(cells.place, places), len(cells.stratum))

    def _llr(self, cases: Floats, expected: Floats) -> Floats:
        inside = np.maximum(expected / self._rate, cases)
        expected = inside * self._rate
        controls = divergence(inside - cases, inside - expected, self._everyone - self.total)
        return divergence(cases, expected, self.total) + controls

    def deal(self, rng: Generator) -> Ints:
        return self._edge * (rng.permutation(self._everyone) < self.total)

    def draw(self, rng: Generator) -> Ints:
        cells, cases = self.cells, rng.multivariate_hypergeometric(self._in_row, self.total)
        return cells.summed(cells.step, len(cells.stratum), cases)[:-1].astype(np.int64)


def divergence(inside: Floats, expected: Floats, total: Floats | int) -> Floats:
    """c ln(c / mu) + (N - c) ln((N - c) / (N - mu))."""
    outside = np.maximum(total - inside, 0)
    within = xlogy(inside, inside / np.maximum(expected, 1e-200))
    return within + xlogy(outside, outside / np.maximum(total - expected, 1e-200))


def _table_with_totals(rows: Ints, columns: Ints, rng: Generator) -> Ints:
    """As if the cases were shuffled, in a time that does not grow with their number."""
    if len(rows) > len(columns):
        return _table_with_totals(columns, rows, rng).T
    table, left = np.zeros((len(rows), len(columns)), np.int64), columns.copy()
    for row in np.flatnonzero(rows):
        table[row] = rng.multivariate_hypergeometric(left, rows[row])
        left -= table[row]
    return table

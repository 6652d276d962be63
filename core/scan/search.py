"""The best candidates in the layer itself."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..numerics.threads import in_slices
from ..types import Bools, Floats, Ints, Progress
from .ladder import TOLERANCE, Circles
from .models import Cells, Model
from .tallies import Tabled, grow

_SCORED_AT_ONCE = 2**16
_CASES, _TAKEN = 0, 1
# Ratios that agree in so many digits tie, whichever way their sums were rounded.
_DIGITS = 9
_ALL_BUT = 1 - 10.0**-_DIGITS


@dataclass(frozen=True, eq=False)
class Cylinder:
    """A circle's places, from its centre outwards, between two edges."""

    places: Ints
    start: int
    end: int
    radius: float
    observed: int
    expected: float
    llr: float

    def rows_of(self, cells: Cells) -> tuple[Bools, Bools]:
        """Those in its circle, and those in its span."""
        first, after = cells.spans.edges[[self.start, self.end]]
        return np.isin(cells.place, self.places), (cells.step >= first) & (cells.step < after)

    def __lt__(self, other: "Cylinder") -> bool:
        return self._precedence() < other._precedence()

    def _precedence(self) -> tuple[float, ...]:
        """Of equals, the narrowest comes first, and then the shortest."""
        llr, radius = (float(f"{value:.{_DIGITS}g}") for value in (self.llr, self.radius))
        return -llr, radius, self.end - self.start, self.start, self.places[0]


class Search:
    """Holds the best candidate of each block of circles. A block is searched again only once that is overlapped."""

    def __init__(self, model: Model, coords: Floats, blocks: list[Circles], progress: Progress) -> None:
        self._model, self._coords, cells = model, coords, model.cells
        edges = len(cells.spans.edges)
        kind = np.min_scalar_type(max(int(np.bincount(cells.place, cells.cases).max()), edges))
        cases = cells.up_to_edges(cells.cases, kind)
        # The second layer counts the steps that better clusters have taken, which are at most all.
        self._tally = Tabled(np.stack([cases, np.zeros_like(cases)], axis=2))
        self._tally.most += edges
        parts = [part for block in blocks for part in block.split(_SCORED_AT_ONCE // len(cells.spans.start) + 1)]
        bests = in_slices(lambda one: self._best_of(parts[one.start], 0), len(parts), 1, progress) if parts else []
        self._queue = [(best, at) for at, best in enumerate(bests) if best]
        self._parts = parts
        heapq.heapify(self._queue)

    @property
    def best(self) -> Cylinder | None:
        return self._queue[0][0] if self._queue else None

    def apart(self, floor: float, progress: Progress) -> Iterator[Cylinder]:
        """From the best down to the `floor`, those that share no place and step with a better one."""
        taken, queue = self._tally.counts[..., _TAKEN], self._queue
        while queue and queue[0][0].llr > floor:
            progress(1 - len(queue) / len(self._parts))
            found, part = queue[0]
            if np.array_equal(taken[found.places, found.start], taken[found.places, found.end]):
                yield found
                steps = np.clip(np.arange(taken.shape[1]) - found.start, 0, found.end - found.start)
                taken[found.places] += steps.astype(taken.dtype)
            heapq.heappop(queue)
            if best := self._best_of(self._parts[part], floor):
                heapq.heappush(queue, (best, part))

    def tightened(self, found: Cylinder) -> Cylinder:
        """The smallest circle and span with the same centre and cases. Those on a ladder are often a little wide."""
        model, cases = self._model, self._tally.counts[found.places, found.start : found.end + 1, _CASES]
        away = np.linalg.norm(self._coords[found.places] - self._coords[found.places[0]], axis=1)
        radius = away[cases[:, -1] > cases[:, 0]].max()
        places = found.places[away <= radius * (1 + TOLERANCE)]
        steps = found.start + np.flatnonzero(np.diff(cases, axis=1).any(axis=0))
        # An ongoing span keeps its end.
        start, end = steps[0], steps[-1] + 1 if np.ptp(model.cells.spans.end) else found.end
        up_to_edges = model.expected(model.baseline[places].sum(axis=0, keepdims=True))
        expected = up_to_edges[:, end] - up_to_edges[:, start]
        llr = model.llr(np.array([found.observed]), expected)
        return Cylinder(places, start, end, radius, found.observed, expected[0], llr[0])

    def _best_of(self, circles: Circles, floor: float) -> Cylinder | None:
        model, spans, best = self._model, self._model.cells.spans, None
        for sizes, table, _, baseline in grow(circles, self._tally, model.baseline):
            cases, expected = spans.totals(table[..., _CASES]), spans.totals(model.expected(baseline))
            if table[:, -1, _TAKEN].any():
                cases *= spans.totals(table[..., _TAKEN]) == 0
            floor = max(floor, best.llr * _ALL_BUT if best else 0)
            circle, span = np.divmod(np.flatnonzero(cases >= model.needed(expected, floor)), cases.shape[1])
            llr = model.llr(cases[circle, span], expected[circle, span])
            if (highest := float(llr.max(initial=0))) <= floor:
                continue
            circle, span = (each[llr >= highest * _ALL_BUT] for each in (circle, span))
            centre, farthest = circles.places[circle, 0], circles.places[circle, sizes[circle] - 1]
            radius = np.linalg.norm(self._coords[farthest] - self._coords[centre], axis=1)
            start, end = spans.start[span], spans.end[span]
            first = np.lexsort((centre, start, end - start, radius))[0]
            at, places = (circle[first], span[first]), circles.places[circle[first], : sizes[circle[first]]]
            found = Cylinder(places, start[first], end[first], radius[first], int(cases[at]), expected[at], highest)
            best = min(best or found, found)
        return best

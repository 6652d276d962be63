"""The best that chance achieves in each random layer."""

import numpy as np

from ..numerics.threads import in_slices
from ..types import Floats, Ints, Progress, part_of
from .ladder import TOLERANCE, Circles
from .models import Model
from .tallies import Listed, Tabled, grow

_LAYERS_AT_ONCE, _BYTES_OF_LAYERS = 1000, 250_000_000
# A table of this many counts stays in the processor's cache.
_IN_A_TABLE = 2**21
_DRAWN_AT_ONCE, _SCORED_AT_ONCE = 50, 2**19


def best_by_chance(
    model: Model, blocks: list[Circles], *, replications: int, seed: int, rank: int, observed: float, progress: Progress
) -> Floats:
    """Each random layer's highest LLR. It is exact for the `rank` highest, and for all that reach the `observed`.

    The others decide no p-value, and may be too low.
    """
    best, cells = np.zeros(replications), model.cells
    if model.people is None:
        in_a_layer = cells.places * len(cells.spans.edges) * np.min_scalar_type(model.total).itemsize
    else:
        in_a_layer = 2 * int(model.people.sum())
    at_once = int(np.clip(_BYTES_OF_LAYERS // in_a_layer, 1, _LAYERS_AT_ONCE))
    for first in range(0, replications, at_once):
        layers = range(first, min(first + at_once, replications))
        report = part_of(progress, layers.start / replications, layers.stop / replications)
        race = _Race(model, _random_layers(model, layers, seed, part_of(report, 0, 0.1)), layers, best, rank, observed)
        race.run(blocks, part_of(report, 0.1, 1))
    return best


def p_value(llr: float, by_chance: Floats) -> float:
    return (1 + int(np.count_nonzero(by_chance >= llr * (1 - TOLERANCE)))) / (len(by_chance) + 1)


def _random_layers(model: Model, layers: range, seed: int, progress: Progress) -> Tabled | Listed:
    """Each has its own stream of random numbers, so that neither threads nor batches change it."""
    cells, edges = model.cells, len(model.cells.spans.edges)
    if model.people is None:
        drawn = np.zeros((cells.places + 1, edges, len(layers)), np.min_scalar_type(model.total))
    else:
        drawn = np.zeros((model.people.sum(), len(layers)), np.min_scalar_type(edges))

    def one(layer: int) -> Ints:
        rng = np.random.default_rng([seed, layer])
        return (cells.cumulated(model.draw(rng)) if model.people is None else model.deal(rng)).astype(drawn.dtype)

    def fill(some: slice) -> None:
        several = np.array([one(layer) for layer in layers[some]])
        drawn[: several.shape[1], ..., some] = np.moveaxis(several, 0, -1)

    list(in_slices(fill, len(layers), min(len(layers) // 16 + 1, _DRAWN_AT_ONCE), progress))
    return Tabled(drawn) if model.people is None else Listed(model.people, drawn, edges)


def _most_in_any_layer(cases: Ints) -> Ints:
    """Twice as fast as `cases.max(axis=-1)`."""
    return np.maximum.reduceat(cases.ravel(), np.arange(0, cases.size, cases.shape[-1])).reshape(cases.shape[:-1])


class _Race:
    """Raises the `best` of some layers. A candidate is scored only in those where it might pass the floor."""

    def __init__(
        self, model: Model, tally: Tabled | Listed, layers: range, best: Floats, rank: int, observed: float
    ) -> None:
        self.model, self.tally, self.layers = model, tally, layers
        self.best, self.rank, self.observed = best, rank, observed
        self.covers, self.cover_of = model.cells.spans.covers()

    def run(self, blocks: list[Circles], progress: Progress) -> None:
        centres = max(_IN_A_TABLE // int(np.prod(self.tally.shape)), 1)
        # Large circles come first: they are few, and soon raise the floor.
        parts = [part for block in blocks[::-1] for part in block.split(centres)]
        for best in in_slices(lambda one: self._best_with(parts[one.start]), len(parts), 1, progress):
            np.maximum(self.best, best, out=self.best)

    def _floor(self, best: Floats) -> float:
        return max(min(self.observed, np.partition(best, -self.rank)[-self.rank]) * (1 - 2 * TOLERANCE), TOLERANCE)

    def _best_with(self, circles: Circles) -> Floats:
        model, spans, best = self.model, self.model.cells.spans, self.best.copy()
        at_once = _SCORED_AT_ONCE // len(self.layers)
        for _, table, most, baseline in grow(circles, self.tally, model.baseline):
            expected = spans.totals(model.expected(baseline))
            needed = model.needed(expected, self._floor(best))
            # Most candidates are too small to reach the floor, even with all the cases of their circle or their cover.
            if np.all(needed.min(axis=1) > most):
                continue
            table = self.tally.up_to_edges(table)
            in_cover = _most_in_any_layer(self.covers.totals(table))
            hopeful = np.flatnonzero(in_cover.take(self.cover_of, axis=1) >= needed)
            for start in range(0, len(hopeful), at_once):
                circle, span = np.divmod(hopeful[start : start + at_once], needed.shape[1])
                cases = table[circle, spans.end[span]]
                cases -= table[circle, spans.start[span]]
                self._score(cases, expected[circle, span], best)
        return best

    def _score(self, cases: Ints, expected: Floats, best: Floats) -> None:
        """`cases` has a row for each candidate, and a column for each layer."""
        needed = self.model.needed(expected, self._floor(best))
        if len(passing := np.flatnonzero(_most_in_any_layer(cases) >= needed)):
            is_enough = cases[passing] >= needed[passing, None].astype(cases.dtype)
            which, layer = np.divmod(np.flatnonzero(is_enough), cases.shape[1])
            llr = self.model.llr(cases[passing[which], layer], expected[passing[which]])
            np.maximum.at(best, self.layers.start + layer, llr)

"""The three steps of DBSCAN: find the core points, join them, and attach the borders."""

from collections.abc import Callable

import numpy as np

from ...numerics.graphs import components
from ...numerics.pairs import pair_keys
from ...numerics.runs import starts_run, unsort
from ...numerics.threads import in_slices
from ...types import NOISE, Bools, Floats, Ints, Progress, part_of, silent
from .boxes import BoxTree
from .grid import Grid
from .neighbourhood import Neighbourhood
from .spanning import spanning_links

_ROWS_IN_A_SLICE = 40_000
# Longer ranges of candidates go to a tree, since trying every pair of two crowded cells is quadratic.
_MOST_TRIED = 48


def linked_clusters(hood: Neighbourhood, min_size: int, progress: Progress = silent) -> tuple[Ints, Bools]:
    """Each point's label, and whether it is a core point. O(n min_size) time after a sort, and O(n) memory."""
    grid = Grid(hood)
    count = _count_neighbours(grid, min_size, part_of(progress, 0.2, 0.55))
    cores, labels = np.flatnonzero(count >= min_size), np.full(len(hood), NOISE)
    if len(cores):
        core_grid = grid.among(cores)
        labels[cores] = _join(core_grid, cores, part_of(progress, 0.55, 0.85))
        rows = np.flatnonzero((count > 1) & (count < min_size))
        labels[rows] = labels[_nearest_core(core_grid, rows, part_of(progress, 0.85, 1))]
    return unsort(labels, grid.order), unsort(count >= min_size, grid.order)


def _count_neighbours(grid: Grid, enough: int, progress: Progress) -> Floats:
    """Counting stops once a point has enough."""
    count, weight = np.zeros(len(grid.order)), grid.hood.count
    running = np.arange(len(count) + 1) if weight is None else np.append(0, np.cumsum(weight))

    def count_some(some: slice) -> None:
        rows, start, stop = grid.ranges(np.arange(some.start, some.stop), grid.steps[0])
        count[rows] = running[stop] - running[start]
        for step in grid.steps[1:]:
            rows = rows[count[rows] < enough]
            for one, other, _ in grid.neighbours(*grid.ranges(rows, step)):
                theirs = None if weight is None else weight[other]
                count[some] += np.bincount(one - some.start, theirs, some.stop - some.start)

    list(in_slices(count_some, len(count), _ROWS_IN_A_SLICE, progress))
    return count


def _join(grid: Grid, cores: Ints, progress: Progress) -> Ints:
    """A label for each core point. A cheap pass joins nearly all, and a full one tries what is still apart."""
    part, doubtful = np.zeros(len(grid.order), int), np.zeros(len(cores) + 1, int)
    part[cores] = np.cumsum(grid.ranges(cores, grid.steps[0])[1] == np.arange(len(cores))) - 1
    forward = [step for step in grid.steps if tuple(step) > tuple(0 * step)]
    crowded: list[tuple[Ints, Ints, Ints]] = []

    def one_try(rows: Ints, start: Ints, stop: Ints) -> tuple[Ints, Ints, Ints]:
        middle = (start + stop) // 2
        return rows, middle, middle + 1

    def all_tries(rows: Ints, start: Ints, stop: Ints) -> tuple[Ints, Ints, Ints]:
        # A range is two windows long, so its points are all joined to its first or to its last.
        apart = (part[cores[start]] != part[rows]) | (part[cores[stop - 1]] != part[rows])
        if (long := apart & (stop - start > _MOST_TRIED)).any():
            crowded.append((rows[long], start[long], stop[long]))
        return rows[apart & ~long], start[apart & ~long], stop[apart & ~long]

    adjacent = [step for step in forward if np.abs(step).max() == 1]
    part = _merged(grid, cores, part, adjacent, one_try, part_of(progress, 0, 0.3))
    part = _merged(grid, cores, part, forward, all_tries, part_of(progress, 0.3, 0.8))
    for rows, start, stop in crowded:
        own = np.searchsorted(cores, rows)
        np.add.at(doubtful, np.append(own, start), 1)
        np.add.at(doubtful, np.append(own + 1, stop), -1)
    if len(rows := cores[np.cumsum(doubtful)[:-1] > 0]):
        square = grid.hood.distance * grid.hood.distance
        no_links = rows[:0], rows[:0], np.zeros(0)
        tree = BoxTree(grid.hood[rows], part_of(progress, 0.8, 0.9))
        floor, limit = np.full(len(rows), square), np.nextafter(square, np.inf)
        one, other, _ = spanning_links(tree, part[rows], floor, no_links, limit, part_of(progress, 0.9, 1))
        part = components(part.max() + 1, part[rows[one]], part[rows[other]])[part]
    return part[cores]


def _merged(
    grid: Grid,
    cores: Ints,
    part: Ints,
    steps: list[Ints],
    tried: Callable[[Ints, Ints, Ints], tuple[Ints, Ints, Ints]],
    progress: Progress,
) -> Ints:
    def links(some: slice) -> Ints:
        found: list[Ints] = [np.zeros(0, np.int64)]
        for step in steps:
            for one, other, _ in grid.neighbours(*tried(*grid.ranges(cores[some], step))):
                pairs = pair_keys(part[one], part[other], len(part))
                found.append(pairs[starts_run(pairs)])
        return np.concatenate(found)

    pairs = np.concatenate(list(in_slices(links, len(cores), _ROWS_IN_A_SLICE, progress)))
    return components(part.max() + 1, *np.divmod(pairs, len(part)))[part].astype(int)


def _nearest_core(grid: Grid, rows: Ints, progress: Progress) -> Ints:
    """Each row's nearest core neighbour in space, the earliest of equals, or itself if it has none."""

    def search(some: slice) -> Ints:
        asking = rows[some]
        found = [(asking, asking, np.full(len(asking), np.inf))]
        for step in grid.steps:
            found += grid.neighbours(*grid.ranges(asking, step))
        one, other, squares = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((grid.order[other], squares, one))
        return other[order[starts_run(one[order])]]

    return np.concatenate(list(in_slices(search, len(rows), _ROWS_IN_A_SLICE // 2, progress)))

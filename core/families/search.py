"""The earlier events that are nearest by eta = delay * distance^power / strength, without comparing all pairs.

No one tree suits eta, since a parent may be far and recent, or near and old. So there is a grid for each doubling of
distance. Its cells list their events by class of strength and in order of time, and those that can be near enough by
eta are the end of such a list.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.pairs import pair_keys
from ..numerics.runs import place_in_run, span_rows
from ..numerics.threads import in_slices
from ..points import Points
from ..types import Floats, Ints, Progress, counted, part_of

# These set the speed, and leave the answer as it is.
_EVENTS_IN_A_BATCH = 1000
_CLASS_RATIO = 10.0
_FEW_IN_A_CELL = 32
_MOST_GRIDS = 28


@dataclass(frozen=True)
class Nearest:
    """A row for each event, nearest first. Where there are too few earlier events, eta is infinite."""

    rows: Ints
    eta: Floats


class _Grid:
    """Each event is listed in its four nearest cells, so a cell lists all that are within half a side of it."""

    def __init__(self, xy: Floats, group: Ints, kind: Ints, side: float) -> None:
        size, self.reach, self._kinds = len(xy), side / 2, int(kind.max()) + 1
        own = (xy / side + 1).astype(np.int64)
        corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
        around = ((xy / side + 0.5).astype(np.int64) + corners[:, None]).reshape(-1, 2)
        width = int(around.max()) + 1
        places, place = np.unique(pair_keys(around[:, 0], around[:, 1], width), return_inverse=True)
        cells, cell = np.unique(pair_keys(np.tile(group, 4), place, len(places)), return_inverse=True)
        own_place = np.searchsorted(places, pair_keys(own[:, 0], own[:, 1], width))
        self._cell = np.searchsorted(cells, pair_keys(group, own_place, len(places))).astype(np.int32)
        self.crowding = np.bincount(cell)[self._cell].mean()
        lists = pair_keys(cell, np.tile(kind, 4), self._kinds)
        self.keys = np.sort(pair_keys(lists, np.tile(np.arange(size), 4), size))
        self.rows = (self.keys % size).astype(np.int32)

    def lists(self, events: Ints) -> Ints:
        """The least key of each event's list of each class. Adding a row gives that row's key."""
        return pair_keys(self._cell[events, None], np.arange(self._kinds), self._kinds) * len(self._cell)


class _Search:
    def __init__(self, events: Points, strength: Floats, power: float, blur: float, progress: Progress) -> None:
        self._time, self._axes = events.time, np.ascontiguousarray(events.coords.T)
        self._strength, self._power, self._blur = strength, power, blur
        kind = np.unique(np.log(strength / strength.min()) // np.log(_CLASS_RATIO), return_inverse=True)[1]
        self._strongest = np.zeros(kind.max() + 1)
        np.maximum.at(self._strongest, kind, strength)
        # Dropping an axis of the globe brings no two places further apart.
        centred = events.coords - events.coords.mean(axis=0)
        xy = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
        xy -= xy.min(axis=0)
        # The first grid reaches a little beyond every pair.
        widest = 2.01 * float(np.linalg.norm(np.ptp(centred, axis=0))) or 1.0
        self._grids: list[_Grid] = []
        for halvings in counted(range(_MOST_GRIDS), progress):
            self._grids.append(_Grid(xy, events.group, kind, widest / 2**halvings))
            if self._grids[-1].crowding <= _FEW_IN_A_CELL or self._grids[-1].reach <= blur:
                break
        # The lists of one group are in order of time, but rows are so only within it.
        self._by_time = pair_keys(events.group, np.unique(events.time, return_inverse=True)[1], len(events))
        self._instants, self._group = np.unique(events.time), events.group

    def nearest(self, batch: slice, count: int) -> Nearest:
        events = np.arange(batch.start, batch.stop)
        lists = [grid.lists(events) for grid in self._grids]
        ends: list[Ints] = [
            np.searchsorted(grid.keys, own + events[:, None]) for grid, own in zip(self._grids, lists, strict=True)
        ]
        bound = self._bound(events, lists, ends, count)
        found = [self._within(level, events, lists[level], ends[level], bound) for level in range(len(lists))]
        child, parent, eta = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(eta)
        order = order[np.argsort(child[order].astype(np.int16), kind="stable")]
        rank = place_in_run(child[order])
        order, rank = order[rank < count], rank[rank < count]
        nearest = Nearest(np.zeros((len(events), count), np.int32), np.full((len(events), count), np.inf))
        nearest.rows[child[order], rank], nearest.eta[child[order], rank] = parent[order], eta[order]
        return nearest

    def _bound(self, events: Ints, lists: list[Ints], ends: list[Ints], count: int) -> Floats:
        """An eta within which each event has `count` others, judged by the latest few in each of its lists."""
        tried = [np.full((len(events), count), -1, np.int32)]
        for grid, own, end in zip(self._grids, lists, ends, strict=True):
            for back in range(1, 2 + count // 8):
                at = np.maximum(end - back, 0)
                tried.append(np.where((end >= back) & (grid.keys[at] >= own), grid.rows[at], -1))
        rows = np.sort(np.hstack(tried), axis=1)
        child, column = np.nonzero(rows[:, 1:] > rows[:, :-1])
        parent = rows[child, column + 1]
        eta = np.full((len(events), int(np.bincount(child).max(initial=count))), np.inf)
        eta[child, place_in_run(child)] = self._eta(events[child], parent, self._squared(events[child], parent))
        # With room for rounding, and above zero, so that it takes in any delay at the very same place.
        return np.partition(eta, count - 1, axis=1)[:, count - 1] * (1 + 1e-9) + 1e-50

    def _within(self, level: int, events: Ints, lists: Ints, ends: Ints, bound: Floats) -> tuple[Ints, Ints, Floats]:
        """The pairs within the bound that are too far apart for the next grid, and not for this one."""
        grid, is_finest = self._grids[level], level == len(self._grids) - 1
        inner = 0 if is_finest else grid.reach / 2
        nearness = max(np.hypot(inner, self._blur) ** self._power, 1e-100)
        since = self._time[events, None] - bound[:, None] * self._strongest / nearness
        latest = np.maximum(ends - 1, 0)
        child, kind = np.nonzero((ends > 0) & (grid.keys[latest] >= lists) & (self._time[grid.rows[latest]] >= since))
        instant = np.searchsorted(self._instants, since[child, kind])
        first_row = np.searchsorted(self._by_time, pair_keys(self._group[events[child]], instant, len(self._time)))
        at, span = span_rows(np.searchsorted(grid.keys, lists[child, kind] + first_row), latest[child, kind])
        child, parent = child[span], grid.rows[at]
        squared = self._squared(child + events[0], parent)
        ring = np.flatnonzero((squared >= inner**2) & (squared < grid.reach**2))
        child, parent = child[ring], parent[ring]
        eta = self._eta(child + events[0], parent, squared[ring])
        near = np.flatnonzero(eta <= bound[child])
        return child[near], parent[near], eta[near]

    def _squared(self, child: Ints, parent: Ints) -> Floats:
        return squares(self._axes.take(child, axis=1) - self._axes.take(parent, axis=1))

    def _eta(self, child: Ints, parent: Ints, squared: Floats) -> Floats:
        delay = self._time[child] - self._time[parent]
        return delay * (squared + self._blur**2) ** (self._power / 2) / self._strength[parent]


def nearest_earlier(
    events: Points, strength: Floats, *, power: float, count: int, blur: float = 0, progress: Progress
) -> Nearest:
    """The events are in order of group and time. `blur` is added to each distance in quadrature."""
    search = _Search(events, strength, power, blur, part_of(progress, 0, 0.2))
    step = part_of(progress, 0.2, 1)
    parts = list(in_slices(lambda batch: search.nearest(batch, count), len(events), _EVENTS_IN_A_BATCH, step))
    return Nearest(np.vstack([part.rows for part in parts]), np.vstack([part.eta for part in parts]))

"""Events as a cloud of distinct points, with an extent that stray rows do not change."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..globe import flatten
from ..numerics.extent import extent, main_range
from ..numerics.neighbours import nearest, tree_of
from ..numerics.runs import first_alike
from ..points import Points
from ..types import Floats

# With fewer distinct times than this, a layer is a few snapshots and has no history to compare with.
_FEWEST_TIMES = 4
# A repeated place moves by up to this share of the extent, unless enough others show a coarser grid.
_COARSEST_PLACE, _PLACES_IN_A_GRID = 0.02, 20


@dataclass(frozen=True)
class Cloud:
    """Coordinates with time on the last axis, in time order. `period` is the record's start and end."""

    points: Floats
    period: Floats
    has_history: bool
    dimensions: int

    @property
    def places(self) -> Floats:
        return self.points[:, :-1]

    @property
    def time(self) -> Floats:
        return self.points[:, -1]

    def at_speed(self, speed: float) -> "Cloud":
        """With time turned into distance."""
        return replace(self, points=np.column_stack([self.places, self.time * speed]), period=self.period * speed)

    @cached_property
    def study_area(self) -> tuple[Floats, Floats]:
        """A corner and the two sides of the rectangle that holds the places, along their main axes."""
        from_middle = np.linalg.norm(self.places, axis=1)
        central = self.places[from_middle <= np.quantile(from_middle, 0.97)]
        middle = central.mean(axis=0)
        axes = np.linalg.eigh((central - middle).T @ (central - middle))[1].T[-2:]
        low, high = np.array([main_range(along) for along in axes @ (self.places - middle).T]).T
        return middle + low @ axes, (high - low)[:, None] * axes


def cloud_of(events: Points) -> Cloud:
    """Spread repeated values over the step to which they were rounded.

    Dates without a time, and places snapped to a block, would otherwise look like clusters of their own.
    """
    shift = np.random.default_rng(0).uniform(-0.5, 0.5, (4, len(events)))
    time = events.time - np.median(events.time)
    distinct = np.unique(time)
    has_history = len(distinct) >= _FEWEST_TIMES
    step = np.diff(distinct).min() if len(distinct) > 1 else 1.0
    # Snapshots stay apart, and move only enough to tell repeats from each other.
    step *= 0 if len(distinct) == len(time) else 1 if has_history else 1e-6
    places = _unrounded(events.coords, shift[1:].T)
    period = np.array(main_range(distinct)) + np.array([-step, step]) / 2
    dimensions = max(1, 2 * bool(np.ptp(places, axis=0).any()) + has_history)
    return Cloud(np.column_stack([places, time + step * shift[0]]), period, has_history, dimensions)


def _unrounded(coords: Floats, shift: Floats) -> Floats:
    first = first_alike(coords)
    repeated = np.flatnonzero(np.bincount(first)[first] > 1)
    places = coords[first == np.arange(len(coords))]
    centred = coords - np.median(coords, axis=0)
    if not len(repeated) or len(places) == 1:
        return centred
    shared, which = np.unique(first[repeated], return_inverse=True)
    step = nearest(tree_of(places), coords[shared], 2)[0][:, 1]
    coarsest = max(_COARSEST_PLACE * extent(places), float(np.median(step)) * (len(shared) >= _PLACES_IN_A_GRID))
    shift = shift[repeated, : coords.shape[1]]
    if coords.shape[1] == 3:
        up = coords[repeated] / np.linalg.norm(coords[repeated], axis=1, keepdims=True)
        shift -= up * np.sum(shift * up, axis=1, keepdims=True)
    centred[repeated] += shift * np.minimum(step, coarsest)[which, None]
    return centred


def in_unit_cube(events: Points) -> Floats:
    """x, y and time, each scaled to run from 0 to 1."""
    values = np.column_stack([flatten(events.coords), events.time])
    span = np.ptp(values, axis=0)
    return (values - values.min(axis=0)) / np.where(span > 0, span, 1)

"""Events as a cloud of distinct points, with an extent that stray rows do not change."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..globe import flatten
from ..numerics.extent import extent, main_range
from ..numerics.neighbours import nearest, tree_of
from ..numerics.rounding import SECONDS_IN
from ..numerics.runs import first_alike
from ..points import Points
from ..types import Floats, Ints

# A sample of this size measures a mean or a quantile to a few per cent.
PROBES = 1000
# With fewer distinct times than this, a layer is a few snapshots and has no history to compare with.
_FEWEST_TIMES = 4
# This share of the places, the farthest, may be strays, and must not turn the study area.
_STRAYS = 0.03
# On a map with no history, a repeated place moves by up to this share of the extent, unless many show a grid.
_COARSEST_PLACE, PLACES_IN_A_GRID = 0.02, 20
_DAY = SECONDS_IN["d"]


@dataclass(frozen=True)
class Cloud:
    """Coordinates with time on the last axis. `period` is the record's start and end.

    A `weight` is a count over the usual one, since the same count everywhere says no more than none.
    `dispersion` is the variance of a chance total of weights, over its mean.
    """

    points: Floats
    weight: Floats
    dispersion: float
    on_a_plane: Floats
    period: Floats
    resolution: float
    has_history: bool
    dimensions: int
    speed: float = 1.0

    @property
    def places(self) -> Floats:
        return self.points[:, :-1]

    @property
    def time(self) -> Floats:
        return self.points[:, -1]

    def at_speed(self, speed: float) -> "Cloud":
        """With the points' time turned into distance."""
        return replace(self, points=np.column_stack([self.places, self.time * speed]), speed=speed)

    @cached_property
    def study_area(self) -> tuple[Floats, Floats]:
        return study_area(self.places)


def study_area(places: Floats) -> tuple[Floats, Floats]:
    """A corner and the two sides of the smallest rectangle that holds the places, the shorter side first.

    The places are measured from their middle.
    """
    from_middle = np.linalg.norm(places, axis=1)
    central = places[from_middle <= np.quantile(from_middle, 1 - _STRAYS)]
    middle = central.mean(axis=0)
    across, along = np.linalg.eigh((central - middle).T @ (central - middle))[1].T[-2:]
    # A square has no main axes, so others are tried too.
    angles = np.radians(np.arange(0, 90, 10))
    turned = [np.array([[np.cos(by), -np.sin(by)], [np.sin(by), np.cos(by)]]) @ [across, along] for by in angles]
    axes = min(turned, key=lambda pair: np.ptp(pair @ central.T, axis=1).prod())
    low, high = np.array([main_range(values) for values in axes @ (places - middle).T]).T
    return middle + low @ axes, ((high - low)[:, None] * axes)[np.argsort(high - low)]


def cloud_of(events: Points, neighbours: int) -> Cloud:
    """Spread each time over the layer's resolution, and repeated places over the step to which they were rounded.

    Dates without a time, satellite passes and places snapped to a block would otherwise look like clusters.
    """
    shift = np.random.default_rng(0).uniform(-0.5, 0.5, (4, len(events)))
    time = events.time - np.median(events.time)
    has_history = len(np.unique(time)) >= _FEWEST_TIMES
    start, end = main_range(time)
    resolution = resolution_of(time) if has_history else 0.0
    middle = np.median(events.coords, axis=0)
    place = first_alike(events.coords)
    places = events.coords - middle + unrounding(events.coords, place, shift[1:].T, has_history=has_history)
    weight = _weights(events.counts, place, neighbours)
    return Cloud(
        points=np.column_stack([places, time + resolution * shift[0]]),
        weight=weight,
        dispersion=_dispersion(weight, place),
        on_a_plane=flatten(places + middle),
        period=np.array([start - resolution / 2, end + resolution / 2]),
        resolution=resolution,
        has_history=has_history,
        dimensions=max(1, 2 * bool(np.ptp(places, axis=0).any()) + has_history),
    )


def resolution_of(time: Floats) -> float:
    """Times are no finer than their rounding, nor than the usual silence before and after an event, up to a day."""
    start, end = main_range(time)
    distinct, repeats = np.unique(time[(time >= start) & (time <= end)], return_counts=True)
    gaps = np.diff(distinct)
    is_shared = repeats[:-1] > 1
    rounding = float(np.maximum(gaps.min(), np.median(np.repeat(gaps * is_shared, repeats[:-1]))))
    # A longer gap is a quiet spell, and not a pause in looking.
    pauses = np.sort(gaps[gaps <= max(_DAY, rounding)])
    silence = pauses[np.searchsorted(np.cumsum(pauses), pauses.sum() / 2)]
    return float(max(rounding, min(2 * silence, _DAY)))


def _weights(counts: Floats, place: Ints, neighbours: int) -> Floats:
    """A place with more rows than a neighbourhood holds has its own usual count. The other places share one."""
    owner = np.where(np.bincount(place)[place] > neighbours, place + 1, 0)
    size = np.bincount(owner)
    middle = np.cumsum(size) - size // 2 - 1
    return counts / counts[np.lexsort((counts, owner))][middle[owner]]


def _dispersion(weight: Floats, place: Ints) -> float:
    """From the steps between a place's successive rows, which an outbreak that lasts hardly inflates."""
    steps = np.diff(weight[np.argsort(place, kind="stable")])
    return max(1.0, float(steps @ steps / 2 / weight.sum()))


def unrounding(coords: Floats, first: Ints, shift: Floats, *, has_history: bool) -> Floats:
    """How far to move each row: a repeated place by `shift` times its step. `first` is the first row at its place."""
    repeated = np.flatnonzero(np.bincount(first)[first] > 1)
    places = coords[first == np.arange(len(coords))]
    moves = np.zeros(coords.shape)
    if not len(repeated) or len(places) == 1:
        return moves
    tree = tree_of(places)
    shared, which = np.unique(first[repeated], return_inverse=True)
    step = nearest(tree, coords[shared], 2)[0][:, 1]
    if has_history:
        coarsest = float(np.median(nearest(tree, places, 2)[0][:, 1]))
    else:
        # On a map alone, a few crowded addresses are hills and must stay apart.
        coarsest = max(_COARSEST_PLACE * extent(places), float(np.median(step)) * (len(shared) >= PLACES_IN_A_GRID))
    shift = shift[repeated, : coords.shape[1]]
    if coords.shape[1] == 3:
        up = coords[repeated] / np.linalg.norm(coords[repeated], axis=1, keepdims=True)
        shift -= up * np.sum(shift * up, axis=1, keepdims=True)
    moves[repeated] = shift * np.minimum(step, coarsest)[which, None]
    return moves


def in_unit_cube(events: Points) -> Floats:
    """x, y and time, each scaled to run from 0 to 1."""
    values = np.column_stack([flatten(events.coords), events.time])
    span = np.ptp(values, axis=0)
    return (values - values.min(axis=0)) / np.where(span > 0, span, 1)

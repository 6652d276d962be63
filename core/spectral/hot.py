"""Which visits belong in a hot region at all."""

from dataclasses import dataclass

import numpy as np

from ..globe import flatten
from ..numerics.neighbours import nearest, tree_of
from ..numerics.runs import first_alike
from ..points import Points, number_by_size
from ..structure.hills import busy_places
from ..types import NOISE, Bools, Floats, Ints, Progress

# A trip is this many times farther off than three visits in four, and has under this share of them.
_FAR, _TRIP_SHARE = 12, 0.05
_NEIGHBOURS = 8
# A busy place is a region if it has this share of all visits, or this share of those of the busiest.
_SHARE_OF_ALL, _SHARE_OF_FIRST = 0.03, 0.2


@dataclass(frozen=True)
class Sorting:
    """`is_home` leaves out far-off trips. `hill` ranks each visit's busy place from 0, and is -1 if it is scattered.

    The first `regions` hills are large enough to count.
    """

    xy: Floats
    is_home: Bools
    hill: Ints
    regions: int

    def is_hot(self, count: int) -> Bools:
        return (self.hill != NOISE) & (self.hill < max(count, self.regions))


def sort_out(coords: Floats, progress: Progress) -> Sorting:
    """The visits are of one group, and in content order."""
    xy = flatten(coords)
    is_home = ~_on_far_trips(xy)
    hill = np.full(len(xy), NOISE)
    hill[is_home] = busy_places(Points.of(xy[is_home]), progress)
    hill = number_by_size(np.where(_as_thin_as_background(xy, is_home & (hill == NOISE)), NOISE, hill))
    if not len(size := np.bincount(hill + 1)[1:]):
        return Sorting(xy, is_home, hill, 0)
    regions = np.count_nonzero(size >= min(max(_NEIGHBOURS, _SHARE_OF_ALL * len(xy)), _SHARE_OF_FIRST * size[0]))
    # The rim of a region is as thin as the background, but is no farther from it than its own points are apart.
    inner, outer = np.flatnonzero(hill != NOISE), np.flatnonzero(is_home & (hill == NOISE))
    inner = inner[np.unique(first_alike(xy[inner]))]
    away, spot = nearest(tree := tree_of(xy[inner]), xy[outer], 1)
    spacing = nearest(tree, xy[inner[spot[:, 0]]], min(_NEIGHBOURS, len(inner)))[0][:, -1]
    hill[outer] = np.where(away[:, 0] <= spacing, hill[inner[spot[:, 0]]], NOISE)
    return Sorting(xy, is_home, hill, int(regions))


def _as_thin_as_background(xy: Floats, is_background: Bools) -> Bools:
    """Chance raises some patches of the background, which would hang on a region beside them."""
    if np.count_nonzero(is_background) < max(4 * _NEIGHBOURS, _SHARE_OF_ALL * len(xy)) or is_background.all():
        return np.zeros(len(xy), bool)
    distinct, place = np.unique(first_alike(xy), return_inverse=True)
    spacing = nearest(tree_of(xy[distinct]), xy[distinct], _NEIGHBOURS)[0][place, -1]
    return (spacing > np.median(spacing[is_background]) / 2) & (np.bincount(place)[place] < _NEIGHBOURS)


def _on_far_trips(xy: Floats) -> Bools:
    away = np.linalg.norm(xy - np.median(xy, axis=0), axis=1)
    if not (reach := _FAR * np.quantile(away[away > 0], 0.75) if away.any() else 0):
        return np.zeros(len(xy), bool)
    # Another town with a real share of the visits is no trip.
    far = np.flatnonzero(away > reach)
    company = max(2, round(_TRIP_SHARE * len(xy)))
    spots = xy[far[:: len(far) // 2000 + 1]]
    trips = away > reach
    if len(far) >= company:
        crowds = tree_of(spots).query_ball_point(spots, reach / 4, return_length=True) * len(far) / len(spots)
        trips[far] = crowds[nearest(tree_of(spots), xy[far], 1)[1][:, 0]] < company
    return trips

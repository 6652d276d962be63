"""Places: the spots that stays return to."""

from dataclasses import dataclass

import numpy as np

from ..clustering import Clustering
from ..numerics.neighbours import nearest, squares, tree_of
from ..numerics.pairs import pair_keys
from ..numerics.runs import best_of_each, first_alike, spans_of, unsort
from ..points import Points
from ..summary import summarise
from ..types import Floats, Ints

_NEIGHBOURS = 8
# Seconds. The night is from 22:00 to 06:00.
_DAY, _DUSK, _NIGHT = 86_400.0, 22 * 3600.0, 8 * 3600.0


@dataclass(frozen=True)
class Places:
    """A row for each place. `rank` is by the time spent, from 0. `regular` is a fix of the track that stayed most."""

    middle: Floats
    visits: Ints
    time_spent: Floats
    visitors: Ints
    first_visit: Floats
    last_visit: Floats
    night_share: Floats
    rank: Ints
    regular: Ints


def summarise_places(fixes: Points, stays: Clustering, local_time: Floats | None = None) -> Places:
    """From a stay finder's result. The night is told by each fix's `local_time`, or else by its time as it is."""
    each, place = summarise(fixes, stays.labels, stays.middle), stays.table["place_id"]
    duration, visits = each.end - each.start, np.bincount(place)
    time_spent = np.bincount(place, duration).astype(float)
    arrival = (fixes.time if local_time is None else local_time)[each.first]
    at_night = np.bincount(place, _night_until(arrival + duration) - _night_until(arrival))
    pairs = pair_keys(place, fixes.group[each.first], fixes.group.max(initial=0) + 1)
    _, example, pair = np.unique(pairs, return_index=True, return_inverse=True)
    first, last = spans_of(np.sort(place))

    def in_order(values: Floats) -> Floats:
        return values[np.lexsort((values, place))]

    # The median keeps to a nest, where the mean would be drawn to the perches around it.
    axes = np.array([in_order(axis) for axis in each.middle.T])
    return Places(
        middle=(axes[:, (first + last) // 2] + axes[:, (first + last + 1) // 2]).T / 2,
        visits=visits,
        time_spent=time_spent,
        visitors=np.bincount(place[example]),
        first_visit=in_order(each.start)[first],
        last_visit=in_order(each.end)[last],
        night_share=at_night / np.where(time_spent > 0, time_spent, np.nan),
        rank=unsort(np.arange(len(visits)), np.argsort(-time_spent, kind="stable")),
        regular=each.first[example[best_of_each(place[example], np.bincount(pair, duration), 1)]],
    )


def _night_until(time: Floats) -> Floats:
    """The seconds of night since a fixed dusk."""
    days, since_dusk = np.divmod(time - _DUSK, _DAY)
    return days * _NIGHT + np.minimum(since_dusk, _NIGHT)


def places_of(middles: Floats, radius: Floats | float) -> Ints:
    """Number each stay's place, from 0 in order of first visit.

    The most crowded stay founds a place, then the next that is not within `radius` of one, and so on. Each stay
    joins the nearest. So places along a busy street do not chain into one. If each stay has its own radius, the smaller
    of two counts, so that a ship's does not swallow the places on the quay.
    """
    if not len(middles):
        return np.zeros(0, int)
    distinct, spot = np.unique(first_alike(middles), return_inverse=True)
    spots = middles[distinct]
    tree, reach = tree_of(spots), np.broadcast_to(radius, len(middles))[distinct]
    around = nearest(tree, spots, _NEIGHBOURS, within=reach.max())[0]
    around = np.where(around < reach[:, None], around, 2 * reach[:, None])
    founds = around[:, 1] > reach
    taken = founds.copy()
    for row in np.argsort(around.sum(axis=1), kind="stable").tolist():
        if not taken[row]:
            founds[row] = True
            near = tree.query_ball_point(spots[row], reach[row])
            taken[near] |= squares((spots[near] - spots[row]).T) <= reach[near] ** 2
    place = nearest(tree_of(spots[founds]), spots, 1)[1][spot, 0]
    return np.argsort(np.argsort(np.unique(place, return_index=True)[1]))[place]

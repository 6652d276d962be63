"""Places: the spots that stays return to."""

import numpy as np

from ..numerics.neighbours import nearest, tree_of
from ..numerics.runs import first_alike
from ..types import Floats, Ints

_NEIGHBOURS = 8


def places_of(middles: Floats, radius: float) -> Ints:
    """Number each stay's place, from 0 in order of first visit.

    The most crowded stay founds a place, then the next that is not within `radius` of one, and so on. Each stay
    joins the nearest. So places along a busy street do not chain into one.
    """
    if not len(middles):
        return np.zeros(0, int)
    distinct, spot = np.unique(first_alike(middles), return_inverse=True)
    spots = middles[distinct]
    tree = tree_of(spots)
    around = np.minimum(nearest(tree, spots, _NEIGHBOURS, within=radius)[0], 2 * radius)
    founds = around[:, 1] > radius
    taken = founds.copy()
    for row in np.argsort(around.sum(axis=1), kind="stable").tolist():
        if not taken[row]:
            founds[row] = True
            taken[tree.query_ball_point(spots[row], radius)] = True
    place = nearest(tree_of(spots[founds]), spots, 1)[1][spot, 0]
    return np.argsort(np.argsort(np.unique(place, return_index=True)[1]))[place]

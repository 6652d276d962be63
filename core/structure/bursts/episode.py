"""Layers that were cut to one episode, such as one earthquake's aftershocks, and so show no background."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ...numerics.neighbours import nearest, tree_of
from ...types import Bools
from ..density import Density, all_and_half

_MOST = 0.6
_STANDARD_ERRORS = 3.5
_PLACES_AROUND = 8


def episode_tail(density: Density, left: Bools) -> Bools:
    """Those of the events `left` out of the clusters that are a lone episode's tail. Most layers have none.

    A true background lies mostly elsewhere than the episode, or is there from the start to the end.
    """
    cloud, nothing = density.cloud, np.zeros_like(left)
    whole, leftover = _by_sixths(density, ~nothing), _by_sixths(density, left)
    swells_and_fades = _much_less(leftover[0] + leftover[-1], leftover[2] + leftover[3])
    swells_and_fades &= max(leftover[0], leftover[-1]) < _MOST * leftover.max()
    if not (cloud.has_history and left.any() and (swells_and_fades or _much_less(whole[-1], whole.max()))):
        return nothing
    episode = _largest_part(density, ~left)
    if episode.sum() < _MOST * np.count_nonzero(~left) and left.mean() < _MOST:
        return nothing
    if swells_and_fades:
        return left
    around = nearest(tree_of(cloud.places), cloud.places[left], min(_PLACES_AROUND, len(left)))[1]
    tail = nothing.copy()
    tail[left] = episode[around].mean(axis=1) > episode.mean() / 4
    sixths = _by_sixths(density, tail)
    lasts = min(sixths[0], sixths[-1]) > _MOST * sixths.max()
    return tail if tail.sum() > _MOST * left.sum() and not lasts else nothing


def _by_sixths(density: Density, events: Bools) -> np.ndarray:
    return np.histogram(density.cloud.time[events], 6, tuple(density.cloud.period))[0]


def _much_less(fewer: int, more: int) -> bool:
    return bool(fewer < more / 2.5 and more - fewer > _STANDARD_ERRORS * np.sqrt(more + fewer))


def _largest_part(density: Density, members: Bools) -> Bools:
    """The most members that are linked to each other through their nearer neighbours."""
    nearer = all_and_half(density.nearby)[1]
    one, column = np.nonzero(members[nearer] & members[:, None])
    links = csr_array((np.ones(len(one), bool), (one, nearer[one, column])), (len(members),) * 2)
    parts = connected_components(links, directed=False)[1]
    return members & (parts == np.bincount(parts[members], minlength=1).argmax())

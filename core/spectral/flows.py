"""Moves from one hot region to another."""

from dataclasses import dataclass

import numpy as np

from ..numerics.neighbours import nearest, tree_of
from ..numerics.pairs import pair_keys
from ..points import Points
from ..types import NOISE, Floats, Ints

# A destination is in the region of the nearest visit, unless that visit has this many others closer by.
_CLOSER = 10


@dataclass(frozen=True)
class Flows:
    """A row for each pair of regions with moves from one to the other, the most first. NaN is an unknown duration."""

    origin: Ints
    destination: Ints
    moves: Ints
    median_duration: Floats


def flows_of_visitors(visits: Points, labels: Ints, duration: Floats | None = None) -> Flows:
    """Between each visitor's successive visits. With no visitors, each group is one.

    A move starts when a visit ends, or at its time if its `duration` is not known.
    """
    visitor = np.zeros(len(visits), int) if visits.visitor is None else visits.visitor
    order = visits.content_order()
    order = order[np.argsort(visitor[order], kind="stable")]
    one, other = order[:-1], order[1:]
    is_move = (visitor[one] == visitor[other]) & (visitor[one] >= 0) & (visits.group[one] == visits.group[other])
    one, other = one[is_move], other[is_move]
    end = visits.time if duration is None else visits.time + np.nan_to_num(duration)
    return _summed(labels[one], labels[other], np.maximum(visits.time[other] - end[one], 0))


def flows_to_destinations(visits: Points, labels: Ints, destinations: Floats, duration: Floats | None = None) -> Flows:
    """From each visit to its own destination, in the same coordinates or NaN. A `duration` is that of the move."""
    arrives_in = np.full(len(visits), NOISE)
    is_known = np.isfinite(destinations).all(axis=1)
    order = visits.content_order()
    for rows in np.split(order, np.flatnonzero(np.diff(visits.group[order])) + 1):
        places, first = np.unique(visits.coords[rows], axis=0, return_index=True)
        tree, going = tree_of(places), rows[is_known[rows]]
        if len(going):
            away, nearby = nearest(tree, destinations[going], 1)
            place = nearby[:, 0]
            spacing = nearest(tree, places[place], min(_CLOSER + 1, len(places)))[0][:, -1]
            arrives_in[going] = np.where(away[:, 0] <= spacing, labels[rows[first[place]]], NOISE)
    return _summed(labels, arrives_in, np.full(len(visits), np.nan) if duration is None else duration)


def _summed(origin: Ints, destination: Ints, duration: Floats) -> Flows:
    size = int(np.maximum(origin, destination).max(initial=0)) + 1
    is_move = (origin != destination) & (origin != NOISE) & (destination != NOISE)
    keys, duration = pair_keys(origin, destination, size)[is_move], duration[is_move]
    pairs, pair, moves = np.unique(keys, return_inverse=True, return_counts=True)
    # NaN sorts last, so a pair with no known duration gets one.
    in_order, first = duration[np.lexsort((duration, pair))], np.cumsum(moves) - moves
    last = np.maximum(np.bincount(pair[~np.isnan(duration)], minlength=len(pairs)) - 1, 0)
    median = (in_order[first + last // 2] + in_order[first + (last + 1) // 2]) / 2
    most_first = np.argsort(-moves, kind="stable")
    return Flows(pairs[most_first] // size, pairs[most_first] % size, moves[most_first], median[most_first])

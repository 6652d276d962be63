"""ST-DBSCAN and ST-OPTICS from the full matrix of distances. The points are in content order."""

import numpy as np


def squared_distances(points, window, height=None, attribute=None, tolerance=0):
    """Infinite for a pair that the window, the group or the attribute parts."""
    space = points.coords if height is None else np.column_stack([points.coords, height])
    squares = ((space[:, None] - space) ** 2).sum(axis=2)
    parted = (np.abs(points.time[:, None] - points.time) > window) | (points.group[:, None] != points.group)
    if attribute is not None:
        parted |= np.abs(attribute[:, None] - attribute) > tolerance
    return np.where(parted, np.inf, squares)


def dbscan(squares, distance, min_size):
    near = squares <= distance * distance
    is_core = near.sum(axis=1) >= min_size
    labels = np.full(len(near), -1)
    for seed in np.flatnonzero(is_core):
        waiting = [seed]
        while waiting:
            if labels[point := waiting.pop()] < 0:
                labels[point] = seed
                waiting += np.flatnonzero(near[point] & is_core).tolist()
    for point in np.flatnonzero(~is_core & (near & is_core).any(axis=1)):
        labels[point] = labels[np.where(is_core, squares[point], np.inf).argmin()]
    return labels, is_core


def core_distances(squares, min_size):
    padded = np.column_stack([np.sort(squares, axis=1), np.full((len(squares), min_size), np.inf)])
    return np.sqrt(padded[:, min_size - 1])


def replay_optics(squares, min_size, order):
    """Visit the points in this order: the reachability of each, and the least that any waiting point had then."""
    core, reach = core_distances(squares, min_size), np.full(len(order), np.inf)
    waiting, taken, least = np.ones(len(order), bool), [], []
    for point in order:
        taken.append(reach[point])
        least.append(reach[waiting].min())
        waiting[point] = False
        reach = np.minimum(reach, np.maximum(core[point], np.sqrt(squares[point])))
    return np.array(taken), np.array(least)

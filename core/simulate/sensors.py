"""Sensors on a street grid whose true regions are known."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import splu

from ..adjacency import of_cells
from ..numerics.graphs import Links, as_matrix, tidy
from ..numerics.neighbours import nearest, tree_of
from ..types import Floats, InputError, Ints

Generator = np.random.Generator

_BLOCK, _MOST_SITES = 200.0, 200_000
# For each of the paper's regions: the mean at the start and its change, in state 0 and in state 1.
_MEANS = np.array([[[90, -10], [40, 15]], [[25, 15], [50, -15]], [[75, -25], [85, -10]]])


@dataclass(frozen=True)
class SensorGrid:
    """`series` has a row for each site."""

    xy: Floats
    links: Links
    labels: Ints
    series: Floats


def simulate_sensors(
    *, same_mean: bool, sites: int = 196, regions: int = 3, times: int = 240, rng: Generator | int = 0
) -> SensorGrid:
    """The FDCA paper's traffic process, or regions that differ only in spread, modes or timing."""
    if sites > _MOST_SITES:
        raise InputError(f"{sites:,} sensors are more than the limit of {_MOST_SITES:,}. Lower SIZE.")
    rng, side = np.random.default_rng(rng), int(np.ceil(np.sqrt(sites)))
    site = np.arange(sites)
    xy = np.column_stack(np.divmod(site, side)) * _BLOCK
    north, east = site[(site % side < side - 1) & (site + 1 < sites)], site[site + side < sites]
    links = tidy(sites, np.append(north, east), np.append(north + 1, east + side))
    labels = _regions(rng, xy, int(np.clip(regions, 1, sites)))
    series = _one_mean(rng, labels, times) if same_mean else traffic(rng, as_matrix(sites, links), labels, times)
    return SensorGrid(xy, links, labels, np.round(series, 1))


def simulate_moving_patch(
    *, side: int = 20, periods: int = 24, noise: float = 0.4, rng: Generator | int = 0
) -> SensorGrid:
    """A disc of readings 1 higher that crosses a square grid. `labels` has a column for each period of 6 readings."""
    xy = np.column_stack(np.divmod(np.arange(side * side), side))
    middles = np.linspace([0.25, 0.35], [0.75, 0.65], periods) * side
    labels = 1 * (np.linalg.norm(xy[:, None] - middles, axis=2) < side / 5)
    series = np.random.default_rng(rng).normal(labels.repeat(6, axis=1), noise)
    return SensorGrid(xy * _BLOCK, of_cells(np.ones((side, side), bool)), labels, series)


def traffic(rng: Generator, neighbours: csr_array, labels: Ints, times: int = 360) -> Floats:
    """Each link is congested or free, as it and its neighbours just were. Its noise is shared with them too."""
    size, degree = len(labels), np.maximum(neighbours.sum(axis=1), 1)
    state, states = rng.integers(2, size=size).astype(float), []
    # Links that are not neighbours can take their turns together.
    turns = [(rows, neighbours[rows]) for rows in _unlinked_sets(neighbours)]
    for _ in range(times):
        for rows, around in turns:
            state[rows] = rng.random(len(rows)) < 0.01 + 0.98 * (state[rows] + around @ state / degree[rows]) / 2
        states.append(state.astype(np.int8))
    start, change = np.moveaxis(_MEANS[labels[:, None] % 3, np.transpose(states)], 2, 0)
    mean = start + change * np.arange(1, times + 1) / times - 12 * (labels[:, None] // 3 % 3)
    # Noise whose covariance is Q, solved for Q, has the inverse of Q as its covariance.
    one, other = (ends[np.less(*neighbours.nonzero())] for ends in neighbours.nonzero())
    shared, shocks = rng.normal(0, 0.8**0.5, (len(one), times)), rng.normal(0, 0.2**0.5, (size, times))
    np.add.at(shocks, one, shared)
    np.subtract.at(shocks, other, shared)
    precision = diags_array(0.8 * neighbours.sum(axis=1) + 0.2) - 0.8 * neighbours
    return np.clip(mean + 40 * 0.2 * splu(precision.tocsc().astype(float)).solve(shocks), 0, 100)


def _unlinked_sets(neighbours: csr_array) -> list[Ints]:
    turn = np.full(neighbours.shape[0], -1)
    for site, around in enumerate(np.split(neighbours.indices, neighbours.indptr[1:-1])):
        turn[site] = min(set(range(len(around) + 1)) - set(turn[around].tolist()))
    return [np.flatnonzero(turn == each) for each in range(turn.max() + 1)]


def _regions(rng: Generator, xy: Floats, count: int) -> Ints:
    """The sites nearest to each of some seeds, which are evened out a little."""
    seeds = xy[rng.choice(len(xy), count, replace=False)] + rng.uniform(-1, 1, (count, 2))
    for _ in range(3):
        labels = np.unique(nearest(tree_of(seeds), xy, 1)[1][:, 0], return_inverse=True)[1]
        seeds = np.column_stack([np.bincount(labels, axis) for axis in xy.T]) / np.bincount(labels)[:, None]
    return labels


def _one_mean(rng: Generator, labels: Ints, times: int) -> Floats:
    """Around 50: narrow, wide, with two modes, or with two modes only for a part of the time."""
    phase = np.arange(times) / times
    early, late = 24 * (phase < 0.5), 24 * (phase >= 0.5)
    # Each kind's spread, and how far its two modes lie from the mean.
    kinds: list[tuple[int, Ints | int]] = [(3, 0), (16, 0), (4, 30), (4, early), (4, late), (3, 11)]
    kinds += [(4, 24 * (np.sin(2 * np.pi * turns * phase) > 0)) for turns in range(2, 6)]
    spread, split = (np.array([np.broadcast_to(kind[at], times) for kind in kinds]) for at in (0, 1))
    kind, shape = labels % len(kinds), (len(labels), times)
    return 50 + spread[kind] * rng.normal(size=shape) + split[kind] * rng.choice([-1, 1], shape)

"""The matrix of exp(-d² / 2) between all points, as an operator that is never written out. Lengths are in sigmas."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from ..globe import flatten
from ..numerics.neighbours import tree_of
from ..numerics.pairs import pair_keys
from ..types import Floats, InputError, Ints

Operator = Callable[[Floats], Floats]

_REACH, _SPACING, _NODES_ACROSS = 5.5, 0.8, 8
_FEW_PAIRS, _MOST_ENTRIES = 1_000_000, 40_000_000


@dataclass(frozen=True)
class Affinity:
    """Between points that each stand for `counts` points, scaled by the roots of those.

    `solver` takes a diagonal, and gives the inverse of that less the matrix.
    """

    times: Operator
    solver: Callable[[Floats], Operator]


def affinity_of(points: Floats, counts: Floats) -> Affinity:
    """By whichever way needs fewer entries."""
    tree = tree_of(points)
    on_lattice = len(np.unique(points // (_SPACING * _NODES_ACROSS) @ [1, 1j])) * (2 * _NODES_ACROSS**2) ** 2
    if min(pairs := _pairs(tree), on_lattice) > _MOST_ENTRIES:
        raise InputError("SIGMA is too narrow for so many points over so wide an area. Raise it, or leave it blank.")
    return _through_lattice(points, counts) if on_lattice < pairs else _by_pairs(tree, counts)


def gaussian_sums(coords: Floats, counts: Floats, sigma: float) -> Floats:
    """Each place's sum over all points, its own included. Through the lattice, where pairs are many, it is to 0.2%."""
    tree, root = tree_of(coords / sigma), np.sqrt(counts)
    # Over a large part of the globe, only pairs are true to scale.
    is_wide = coords.shape[1] == 3 and np.ptp(coords, axis=0).max() > 0.3 * np.linalg.norm(coords[0])
    if _pairs(tree) <= (_MOST_ENTRIES if is_wide else max(_FEW_PAIRS, _NODES_ACROSS**2 * len(coords) / 4)):
        return _by_pairs(tree, counts).times(root) / root
    return _through_lattice(flatten(coords) / sigma, counts).times(root) / root


def _pairs(tree: KDTree) -> float:
    return tree.query_ball_point(tree.data[:: tree.n // 300 + 1], _REACH, return_length=True).mean() * tree.n


def _by_pairs(tree: KDTree, counts: Floats) -> Affinity:
    near = tree.sparse_distance_matrix(tree, _REACH, output_type="ndarray")
    weights = np.exp(-(near["v"] ** 2) / 2) * np.sqrt(counts[near["i"]] * counts[near["j"]])
    matrix = csr_array((weights, (near["i"].astype(np.int32), near["j"].astype(np.int32))))
    return Affinity(matrix.__matmul__, lambda diagonal: inverse(diags_array(diagonal) - matrix))


def _through_lattice(points: Floats, counts: Floats) -> Affinity:
    """A Gaussian is the integral of the product of two narrower ones, and a sum over a lattice gives that to 0.2%."""
    corner = np.floor(points / _SPACING - _NODES_ACROSS / 2 + 1)
    along = corner[:, :, None] + np.arange(_NODES_ACROSS)
    factors = np.exp(-((along * _SPACING - points[:, :, None]) ** 2))
    factors /= np.linalg.norm(factors, axis=2, keepdims=True)
    factors[:, 0] *= np.sqrt(counts)[:, None]
    nodes, weights = _nodes_from(corner).ravel(), (factors[:, 0, :, None] * factors[:, 1, None]).ravel()
    spread = csr_array((weights, nodes, np.arange(0, len(nodes) + 1, _NODES_ACROSS**2, dtype=np.int32)))

    def solver(diagonal: Floats) -> Operator:
        # By Woodbury's identity, only a matrix over the nodes is inverted.
        on_nodes = inverse(eye_array(spread.shape[1]) - spread.T @ (diags_array(1 / diagonal) @ spread))
        return lambda block: (block + spread @ on_nodes(spread.T @ (block / diagonal[:, None]))) / diagonal[:, None]

    return Affinity(lambda block: spread @ (spread.T @ block), solver)


def _nodes_from(corner: Floats) -> Ints:
    """The square of nodes from each corner on. Only the nodes in use are numbered, column by column."""
    x, y = map(_closed_up, corner.T)
    height, across = int(y.max()) + _NODES_ACROSS, np.arange(_NODES_ACROSS, dtype=np.int32)
    corners, cell = np.unique(pair_keys(x, y, height), return_inverse=True)
    feet, foot = np.unique(corners[:, None] + height * across.astype(np.int64), return_inverse=True)
    return _closed_up(feet).astype(np.int32)[foot.reshape(len(corners), -1)[cell], None] + across


def _closed_up(starts: np.ndarray) -> Ints:
    """Renumber the starts of runs of nodes from 0, without the gaps between the runs."""
    distinct, which = np.unique(starts, return_inverse=True)
    return np.cumsum(np.minimum(np.diff(distinct, prepend=distinct[0]), _NODES_ACROSS).astype(np.int64))[which]


def inverse(matrix: csr_array) -> Operator:
    return splu(matrix.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve

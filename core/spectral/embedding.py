"""The spectral embedding of Ng, Jordan and Weiss (2002)."""

from dataclasses import dataclass

import numpy as np

from ..numerics.extent import extent
from ..numerics.graphs import sums_by
from ..numerics.neighbours import nearest, tree_of
from ..structure.affinity import affinity_of
from ..types import Bools, Floats, Ints, Progress, silent

# Points that share a cell count as one. It is at most this many sigmas wide, and so many span the data.
_CELL, _CELLS_ACROSS = 1 / 16, 400
# Added to each degree. A lone point then divides by no zero, and of parts that are cut off the denser come first.
_LEAK, _FAINT = 1e-6, 0.1
_SPARE_VECTORS, _MOST_STEPS, _TOLERANCE = 4, 25, 1e-3


@dataclass(frozen=True)
class Embedding:
    """`vectors` has a row for each cell, whose `counts` points have degrees that add up to `volumes`.

    `cell` is the cell of each point.
    """

    vectors: Floats
    eigenvalues: Floats
    places: Floats
    counts: Floats
    volumes: Floats
    cell: Ints

    def reached(self, count: int) -> Bools:
        """The cells that the first so many eigenvectors speak of. Others are cut off, and their rows are only error."""
        return np.square(self.vectors[:, :count]).sum(axis=1) > _FAINT * self.volumes / self.volumes.sum()

    def unit_rows(self, count: int) -> Floats:
        """For the first so many eigenvectors. A cell that is not reached takes the nearest row on the ground."""
        rows, reached = self.vectors[:, :count], self.reached(count)
        if not reached.all():
            rows = rows[reached][nearest(tree_of(self.places[reached]), self.places, 1)[1][:, 0]]
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def embed(xy: Floats, sigma: float, count: int, progress: Progress = silent) -> Embedding:
    """The leading eigenvectors of D^-1/2 W D^-1/2, with w = exp(-d² / 2 sigma²) and no self-links. O(n) memory."""
    scaled = (xy - np.median(xy, axis=0)) / sigma
    widest = min(_CELL, extent(scaled) / _CELLS_ACROSS or 1)
    for width in (widest, widest / 64, 1e-12):
        cell = np.unique(np.floor(scaled / width) @ [1, 1j], return_inverse=True)[1]
        if cell.max() >= 8 * count:
            break
    counts = np.bincount(cell).astype(float)
    places, root = sums_by(cell, scaled, len(counts)) / counts[:, None], np.sqrt(counts)[:, None]
    affinity = affinity_of(places, counts)
    degree = np.maximum(affinity.times(root) / root - 1, 0) + _LEAK
    progress(0.1)
    solve, scale = affinity.solver(degree[:, 0] + 1), np.sqrt(degree)

    # Block iteration: the inverse parts the eigenvalues near 1, and the matrix the rest. Of scipy's solvers, eigsh
    # misses the repeated ones that separate regions give, and lobpcg takes 1.5 to 4.5 times as long.
    size = min(count + _SPARE_VECTORS, len(counts))
    basis = scale * solve(scale * np.random.default_rng(0).normal(size=(len(counts), size)))
    for step in range(_MOST_STEPS):
        progress(0.4 + 0.6 * step / _MOST_STEPS)
        basis = np.linalg.qr(basis)[0]
        image = (affinity.times(basis / scale) - basis / scale) / scale
        values, turn = np.linalg.eigh(basis.T @ image)
        values, turn = values[::-1][:size], turn[:, ::-1][:, :size]
        vectors = basis @ turn
        residual = image @ turn - vectors * values
        gap = values[min(count, size) - 1] - values[-1]
        if np.linalg.norm(residual[:, :count], axis=0).max() <= _TOLERANCE * gap + 1e-9:
            break
        basis = np.hstack([vectors, residual, scale * solve(scale * residual)])
    return Embedding(vectors[:, :count], values[:count], places, counts, counts * degree[:, 0], cell)

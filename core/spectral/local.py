"""The spectral embedding with a width for each place, from its own neighbours (Zelnik-Manor and Perona 2004)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.spatial.distance import pdist, squareform

from ..numerics.neighbours import nearest, tree_of
from ..structure.affinity import inverse
from ..types import Floats, Ints
from .embedding import Embedding

# The farthest site that a width takes in is this many widths away.
_REACH = 2.0
# Parts that no link joins get faint ones, so that the nearer stay together longer.
_FAINT = 1e-4
# Up to this many places, a dense solver is quicker.
_FEW = 200


@dataclass(frozen=True)
class Sites:
    """Distinct places that stand for `counts` visits each. A site's width takes in the nearest `linked` others."""

    places: Floats
    counts: Floats
    linked: Ints

    def __getitem__(self, rows: Ints) -> "Sites":
        return Sites(self.places[rows], self.counts[rows], self.linked[rows])

    @cached_property
    def neighbours(self) -> tuple[Floats, Ints]:
        """Their distances and their rows. Each site is its own first."""
        return nearest(tree_of(self.places), self.places, min(int(self.linked.max()) + 1, len(self.places)))

    @property
    def widths(self) -> Floats:
        distance = self.neighbours[0]
        farthest = distance[np.arange(len(distance)), np.minimum(self.linked, len(distance) - 1)]
        return np.maximum(farthest, 1e-9) / _REACH


def embed_locally(sites: Sites, count: int) -> Embedding:
    """The leading eigenvectors of D^-1/2 W D^-1/2."""
    affinities = _affinities(sites)
    degree, size = affinities.sum(axis=1), len(sites.places)
    scale = diags_array(1 / np.sqrt(degree))
    laplacian, count = eye_array(size) - scale @ affinities @ scale, min(count, size)
    if size <= max(_FEW, 3 * count):
        values, vectors = eigh(laplacian.toarray(), subset_by_index=[0, count - 1])
    else:
        # The inverse, just off the zero, parts the eigenvalues that matter.
        shift = 1e-10
        solve = LinearOperator((size, size), inverse(laplacian + shift * eye_array(size)), dtype=float)
        start = np.random.default_rng(0).random(size)
        values, vectors = eigsh(laplacian, count, sigma=-shift, OPinv=solve, v0=start, tol=1e-6)
    order = np.argsort(values)
    return Embedding(vectors[:, order], 1 - values[order], sites.places, sites.counts, degree, np.arange(size))


def _affinities(sites: Sites) -> csr_array:
    """Each end of a link adds its own Gaussian, so a sparse place beside a dense one is not cut off."""
    places, counts, (distance, nearby) = sites.places, sites.counts, sites.neighbours
    weights = np.exp(-np.square(distance / sites.widths[:, None]) / 2) * counts[:, None] * counts[nearby]
    starts = np.arange(0, nearby.size + 1, nearby.shape[1], dtype=np.int32)
    directed = csr_array((weights.ravel(), nearby.ravel().astype(np.int32), starts), (len(places), len(places)))
    directed.data *= directed.data > _FAINT**2
    directed.eliminate_zeros()
    first = np.unique(connected_components(directed, directed=False)[1], return_index=True)[1].astype(np.int32)
    if len(first) > 1:
        apart = pdist(places[first])
        faint = squareform(_FAINT * np.square(apart.min() / apart))
        directed += csr_array((faint.ravel(), (first.repeat(len(first)), np.tile(first, len(first)))), directed.shape)
    return directed + directed.T

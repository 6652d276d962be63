"""Graphs, given as the two ends of each link."""

import numpy as np
from scipy.sparse import coo_array, csc_array, csr_array
from scipy.sparse.csgraph import connected_components

from ..types import Floats, Ints
from .pairs import pair_keys
from .runs import starts_run

# A row for one end of each link, and a row for the other.
Links = Ints
NO_LINKS = np.zeros((2, 0), int)


def components(size: int, one: Ints, other: Ints) -> Ints:
    """The connected part that each of `size` nodes is in, numbered from 0."""
    links = coo_array((np.ones(len(one), bool), (one.astype(np.int32), other.astype(np.int32))), shape=(size, size))
    return connected_components(links, directed=False)[1]


def tidy(size: int, one: Ints, other: Ints) -> Links:
    """Each link once, with its lower end first, and none from a node to itself."""
    keys = np.sort(pair_keys(np.minimum(one, other), np.maximum(one, other), size)[one != other])
    return np.array(np.divmod(keys[starts_run(keys)], max(size, 1)))


def as_matrix(size: int, links: Links) -> csr_array:
    """Symmetric, with a 1 for each link."""
    ends = links.astype(np.int32)
    return csr_array((np.ones(links.size, np.float32), (ends.ravel(), ends[::-1].ravel())), shape=(size, size))


def sums_by(owner: Ints, rows: Floats, count: int, weights: Floats | None = None) -> Floats:
    """The sum of each of `count` owners' rows."""
    factors = np.ones(len(owner), rows.dtype) if weights is None else weights.astype(rows.dtype)
    return csc_array((factors, owner, np.arange(len(owner) + 1)), (count, len(owner))) @ rows


def roots(parent: Ints) -> Ints:
    """The point at which each chain of parents ends."""
    while not np.array_equal(parent, above := parent[parent]):
        parent = above
    return parent

"""Graphs, given as the two ends of each link."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .types import Ints


def components(size: int, one: Ints, other: Ints) -> Ints:
    """The connected part that each of `size` nodes is in, numbered from 0."""
    links = coo_array((np.ones(len(one), bool), (one.astype(np.int32), other.astype(np.int32))), shape=(size, size))
    return connected_components(links, directed=False)[1]

"""A hierarchy of regions."""

from dataclasses import dataclass

import numpy as np

from ..peaks import roots
from ..types import Floats, Ints


@dataclass(frozen=True)
class Tree:
    """Merge i joins the region that site `one[i]` is in with that of `other[i]`. Each is its region's first site."""

    sites: int
    one: Ints
    other: Ints
    cost: Floats

    @property
    def parts(self) -> int:
        """The regions that are left when no more can merge."""
        return self.sites - len(self.cost)

    def cut(self, count: int) -> Ints:
        """Each site's region, from 0, when `count` are left."""
        parent, merges = np.arange(self.sites), slice(max(self.sites - count, 0))
        parent[self.other[merges]] = self.one[merges]
        return (np.cumsum(parent == np.arange(self.sites)) - 1)[roots(parent)]

    def linkage(self) -> Floats:
        """As in scipy: the two nodes, the cost and the size of each merge. Merge i makes the node `sites + i`."""
        node, size, rows = list(range(self.sites)), [1] * self.sites, []
        for one, other, cost in zip(self.one.tolist(), self.other.tolist(), self.cost.tolist(), strict=True):
            size[one] += size[other]
            rows.append((node[one], node[other], cost, size[one]))
            node[one] = self.sites + len(rows) - 1
        return np.array(rows).reshape(-1, 4)

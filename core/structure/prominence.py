"""Hills of a density: the modes that stand clear of the saddle to any higher one."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from ..numerics.pairs import pair_keys
from ..types import Floats, Ints


class Relief:
    """Each point drains to the mode of its `basin`. Links from `one` point to an `other` cross at the `saddles`."""

    def __init__(self, level: Floats, rank: Ints, basin: Ints, one: Ints, other: Ints, saddles: Floats) -> None:
        self._level, self._rank, self._basin = level, rank, basin
        order = np.argsort(-saddles, kind="stable")
        keys = pair_keys(basin[one], basin[other], len(basin))[order]
        highest = order[np.sort(np.unique(keys, return_index=True)[1])]
        self._crossings = basin[one[highest]].tolist(), basin[other[highest]].tolist(), saddles[highest].tolist()

    def peaks(self, least_prominence: Floats, fewest: float) -> Ints:
        """The top of each point's hill. A mode that is too low, or has under `fewest` points, joins its neighbour."""
        modes, size = np.unique(self._basin).tolist(), np.bincount(self._basin)
        # `top` is the highest mode of each set, by the set's root.
        hills, top = DisjointSet(modes), np.arange(len(self._basin))
        for *ends, height in zip(*self._crossings, strict=True):
            upper, lower = sorted((top[hills[end]] for end in ends), key=self._rank.__getitem__)
            is_low = self._level[lower] - height < least_prominence[lower]
            if (is_low or min(size[lower], size[upper]) < fewest) and hills.merge(*ends):
                top[hills[upper]] = upper
                size[upper] += size[lower]
        top[modes] = top[[hills[mode] for mode in modes]]
        return top[self._basin]

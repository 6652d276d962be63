"""What a map with no further regions would give: the same series, dealt out afresh among the sites."""

import numpy as np

from ..numerics.graphs import Links
from ..numerics.runs import unsort
from ..types import Ints
from .network import Network

# A test at the 0.5% level. It ends early once the real map is this many standard deviations from the first few deals.
_DEALS, _FIRST_DEALS, _BEYOND_DOUBT = 199, 10, 12
_MOST_LINKS_TESTED = 20_000


def neighbours_are_alike(network: Network, labels: Ints, margin: float = 0) -> bool:
    """Whether linked sites of one region differ less than in any deal within the regions (Geary's ratio).

    They must also differ less than in the mean deal by the share `margin`.
    """
    rng, members = np.random.default_rng(0), np.argsort(labels, kind="stable")
    links = network.links[:, labels[network.links[0]] == labels[network.links[1]]]
    links = links[:, :: links.shape[1] // _MOST_LINKS_TESTED + 1]

    def difference(site: Ints) -> float:
        gaps = network.scores[site[links[0]]] - network.scores[site[links[1]]]
        return float(np.vdot(gaps, gaps))

    real, dealt = difference(np.arange(len(network))), []
    for deal in range(1, _DEALS + 1):
        dealt.append(difference(unsort(np.argsort(labels + rng.random(len(labels))), members)))
        if dealt[-1] <= real * (1 + 1e-9):
            return False
        if deal == _FIRST_DEALS and np.mean(dealt) - real > _BEYOND_DOUBT * np.std(dealt):
            break
    return bool(real < (1 - margin) * np.mean(dealt))


def mingling(links: Links, before: Ints, after: Ints) -> float:
    """The links across the border of a region that is split in two, over those that a deal within it would give."""
    old = np.zeros(after.max() + 1, int)
    old[after] = before
    is_split = np.bincount(old)[before] == 2
    one, other = after[links[:, is_split[links].all(axis=0)]]
    share = np.mean(after[is_split] == after[is_split][0])
    return float(np.count_nonzero(one != other) / max(2 * share * (1 - share) * len(one), 1))

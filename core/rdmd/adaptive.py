"""The default stages of ST-DPC-RDMD, which need no tuning.

Where the paper compares an event's density with its neighbours', these compare it with the background. Time is
weighed against distance by a fit, not by the data's range, and centres are the modes that pass a test.
"""

import numpy as np

from ..structure.bursts import Bursts
from ..structure.density import Density, mean_level
from ..structure.peak_tree import PeakTree, first_denser, link_to_denser, ranks
from ..types import Floats, Ints, Progress


def peak_tree(bursts: Bursts, progress: Progress) -> tuple[PeakTree, Floats]:
    """The tree and the outlier factors of one group's events."""
    density, modes = bursts.density, bursts.modes
    likely = first_denser(density.nearby, density.rank)
    delta = link_to_denser(density.cloud.points, density.rank, likely=likely, progress=progress)[1]
    rho = np.logaddexp(0, density.level - mean_level(density))
    parent = modes.parent.copy()
    is_centre = bursts.labels == np.arange(len(rho))
    centres = _link_centres(density, rho, np.flatnonzero(is_centre), parent)
    # A higher count takes next the modes that came nearest to standing alone, or to being significant.
    least_p_value = np.ones(len(rho))
    np.minimum.at(least_p_value, modes.basin, bursts.p_value)
    promise = np.maximum(modes.standing, 1 - least_p_value)
    others = np.flatnonzero(~is_centre)
    others = others[np.lexsort((-(rho * delta)[others], -promise[others]))]
    lof = np.exp((density.mean_around(density.level) - density.level) / density.cloud.dimensions)
    return PeakTree(rho, delta, parent, np.append(centres, others), len(centres)), lof


def _link_centres(density: Density, rho: Floats, centres: Ints, parent: Ints) -> Ints:
    """Hang each centre on the nearest denser one, for a lower count to merge. Returns them by their gamma."""
    if not len(centres):
        return centres
    rank = ranks(density.level[centres])
    above, delta = link_to_denser(density.cloud.points[centres], rank)
    parent[centres] = centres[above]
    return centres[np.lexsort((-rho[centres] * delta, rank != 0))]

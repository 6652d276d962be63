"""The default stages of ST-DPC-RDMD, which need no tuning.

Where the paper compares an event's density with its neighbours', these compare it with the same place
at other times. Time is weighed against distance by a fit, not by the data's range, and centres are the
peaks that pass a test, not those with the largest gamma.
"""

from dataclasses import replace

import numpy as np

from ..numerics.runs import starts_run
from ..points import Points
from ..settings.events import RdmdSettings
from ..structure.bursts.background import contrast_of
from ..structure.bursts.scale import choose_scale, repeats_in, usual_neighbours
from ..structure.cloud import cloud_of
from ..structure.density import Density, density_of, mean_level
from ..structure.peak_tree import PeakTree, first_denser, link_to_denser, ranks
from ..types import NOISE, Bools, Floats, Ints, Progress, part_of
from .merging import CLEAR_DEPTH, merge_bumps

_TRAIL_MARGIN, _CLUMP_MARGIN = 1.2, 3.5


def choose_blanks(given: RdmdSettings, events: Points, progress: Progress) -> RdmdSettings:
    """Outliers need no threshold: the background sets them."""
    neighbours = given.neighbours or usual_neighbours(events)
    return choose_scale(replace(given, neighbours=neighbours), events, neighbours, progress)


def count_clusters(events: Points, progress: Progress) -> int:
    used = choose_blanks(RdmdSettings(), events, part_of(progress, 0, 0.15))
    return peak_tree(events, used, part_of(progress, 0.15, 1))[0].count


def peak_tree(events: Points, used: RdmdSettings, progress: Progress) -> tuple[PeakTree, Floats]:
    """The tree and the outlier factors of one group's events, which are in content order."""
    is_distinct = starts_run(events.time, *events.coords.T)
    if is_distinct.sum() == 1:
        return _one_pile(len(events))
    cloud = cloud_of(events).at_speed(used.distance / used.window)
    density = density_of(cloud, used.neighbours, part_of(progress, 0, 0.15))
    twins = np.cumsum(is_distinct) - 1
    contrast = contrast_of(density, repeats_in(events), part_of(progress, 0.15, 0.75))
    uphill = first_denser(density.nearby, density.rank, contrast.raised)
    merged = merge_bumps(density, contrast, uphill, part_of(progress, 0.75, 0.85))
    likely = first_denser(density.nearby, density.rank)
    delta = link_to_denser(cloud.points, density.rank, likely=likely, progress=part_of(progress, 0.85, 1))[1]
    floor = mean_level(density)
    rho = np.logaddexp(0, density.level - floor)

    evidence = contrast.evidence(merged.basin)
    best_twin = np.lexsort((density.rank, twins))[is_distinct][twins]
    leads = best_twin == np.arange(len(events))
    is_centre = (evidence >= 1) & leads
    parent = merged.parent
    # One long link can hang a chance clump of the background on a cluster, and stretch its area many times over.
    is_clump = is_centre[merged.basin] & contrast.is_faint(merged.basin) & (density.level < floor + _CLUMP_MARGIN)
    outside = np.flatnonzero(is_clump | _trail(density, merged.basin, is_centre, floor))
    parent[outside] = outside
    parent[~leads] = best_twin[~leads]
    centres = _link_centres(density, rho, np.flatnonzero(is_centre), parent)
    others = np.flatnonzero(leads & ~is_centre)
    others = others[np.lexsort((-(rho * delta)[others], -np.maximum(evidence, merged.standing)[others]))]
    tree = PeakTree(rho[best_twin], delta * leads, parent, np.append(centres, others), len(centres))
    return tree, np.exp(density.shortfalls()[0] / cloud.dimensions)[best_twin]


def _one_pile(size: int) -> tuple[PeakTree, Floats]:
    """Rows that are all alike are one cluster."""
    first = np.zeros(size, int)
    return PeakTree(np.ones(size), np.zeros(size), first, first[:1], int(size > 1)), np.ones(size)


def _trail(density: Density, basin: Ints, is_centre: Bools, floor: float) -> Bools:
    """Events strung between two clusters, hardly denser than the layer's mean, which belong to neither."""
    around = np.where(is_centre[basin], basin, NOISE).astype(np.int32)[density.nearby]
    one, other = around.max(axis=1), np.where(around == NOISE, len(basin), around).min(axis=1)
    between = one > other
    link_level = np.full(len(basin), -np.inf)
    for centre in (one, other):
        np.maximum.at(link_level, centre[between], density.level[between])
    thin = np.minimum(link_level[basin], floor) + _TRAIL_MARGIN
    return density.level < np.minimum(thin, density.level[basin] - CLEAR_DEPTH)


def _link_centres(density: Density, rho: Floats, centres: Ints, parent: Ints) -> Ints:
    """Hang each centre on the nearest denser one, for a lower count to merge. Returns them by their gamma."""
    if not len(centres):
        return centres
    rank = ranks(density.level[centres])
    above, delta = link_to_denser(density.cloud.points[centres], rank)
    parent[centres] = centres[above]
    return centres[np.lexsort((-rho[centres] * delta, rank != 0))]

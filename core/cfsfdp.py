"""Density peaks in space alone (CFSFDP; Rodriguez and Laio 2014)."""

import numpy as np

from .numerics.agreement import Overlaps
from .numerics.neighbours import TIE, batches, nearest, tree_of
from .numerics.rounding import round_number
from .numerics.runs import first_alike, runs
from .points import Points
from .structure.affinity import gaussian_sums
from .structure.hills import busy_places
from .structure.peak_tree import (
    AUTOMATIC,
    CentreRule,
    PeakClusters,
    PeakTree,
    Settings,
    check_count,
    cluster_groups,
    follow,
    link_to_denser,
    ranks,
)
from .types import NOISE, Bools, Floats, Ints, Progress, counted, part_of, silent

_NEIGHBOURS, _LADDER, _ROWS_TRIED = 24, (1, 0.7, 1.4, 0.5, 2, 2.8), 60_000
# Less than this share outside the hills is their own thin rims, and no background.
_LEAST_BACKGROUND = 0.08
_EVEN = "The points are spread as evenly as chance would spread them. Give CLUSTER_COUNT to cluster them anyway."


def density_peaks(
    points: Points,
    *,
    distance: float | None = None,
    centres: CentreRule = AUTOMATIC,
    gaussian: bool = True,
    halo: bool = False,
    published: bool = False,
    progress: Progress = silent,
) -> PeakClusters:
    """O(n log n) time. The hills of density give a blank count and distance and, unless `published`, the noise."""
    if not len(points):
        return PeakClusters.of_nothing(Settings(distance=distance))
    places = points.timeless()[order := points.timeless().content_order()]
    notices = check_count(places, centres.count)
    needs_hills = not (published and distance) or centres.automatic
    hills = busy_places(places, part_of(progress, 0, 0.5)) if needs_hills else np.zeros(len(points), int)
    largest = max(runs(places.group), key=lambda rows: rows.stop - rows.start)
    reach = distance or _fitted_distance(places.coords[largest], hills[largest], gaussian, part_of(progress, 0.5, 0.7))

    def cluster(rows: slice, step: Progress) -> tuple[Ints, Floats]:
        tree = _peak_tree(places.coords[rows], reach, gaussian, _count(hills[rows]), step)
        found = follow(tree.parent, chosen := centres.choose(tree))
        is_noise = _halo(places.coords[rows], found, tree.rho, reach, step) if halo else found == NOISE
        if not published and _LEAST_BACKGROUND < np.mean(hills[rows] == NOISE) < 1 and len(chosen) <= tree.count:
            is_noise |= hills[rows] == NOISE
        is_noise[chosen] = False
        return np.where(is_noise, NOISE, found), np.array([tree.rho, tree.delta])

    labels, is_centre, (rho, delta) = cluster_groups(points, order, cluster, part_of(progress, 0.7, 1))
    notices += (_EVEN,) if centres.automatic and not is_centre.any() else ()
    return PeakClusters(labels, is_centre, rho, delta, Settings(distance=reach), notices)


def _count(hills: Ints) -> int:
    return len(np.unique(hills[hills != NOISE]))


def _peak_tree(coords: Floats, distance: float, gaussian: bool, count: int, progress: Progress) -> PeakTree:
    distinct, place, repeats = np.unique(first_alike(coords), return_inverse=True, return_counts=True)
    if gaussian:
        rho = gaussian_sums(coords[distinct], repeats.astype(float), distance / np.sqrt(2))
    else:
        tree, reach = tree_of(coords), distance * (1 - TIE)
        parts = batches(len(distinct), 100, part_of(progress, 0, 0.5))
        rho = np.concatenate(
            [tree.query_ball_point(coords[distinct[some]], reach, return_length=True, workers=-1) for some in parts]
        )
    rho = np.maximum(rho[place] - 1.0, 0)
    parent, delta = link_to_denser(coords, rank := ranks(rho), progress=part_of(progress, 0.5, 1))
    return PeakTree(rho, delta, parent, distinct[np.lexsort((rank[distinct], -(rho * delta)[distinct]))], count)


def _fitted_distance(coords: Floats, hills: Ints, gaussian: bool, progress: Progress) -> float:
    """Of a few around the spacing of the points in the hills, the one whose clusters are most like those."""
    is_hill = (hills != NOISE) | np.all(hills == NOISE)
    places = coords[np.unique(first_alike(coords))]
    probes = coords[is_hill][:: np.count_nonzero(is_hill) // 2000 + 1]
    neighbours = min(_NEIGHBOURS, len(places) // 8 + 2, len(places))
    spacing = np.median(nearest(tree_of(places), probes, neighbours)[0][:, -1]) or 1
    tried = [round_number(float(spacing * step)) for step in _LADDER[: _ROWS_TRIED // len(coords) + 1]]
    if len(tried) == 1 or _count(hills) < 2:
        return tried[0]
    scores = []
    for distance in counted(tried, progress):
        tree = _peak_tree(coords, distance, gaussian, _count(hills), silent)
        labels = follow(tree.parent, AUTOMATIC.choose(tree))
        scores.append(Overlaps.of(hills[is_hill], labels[is_hill]).adjusted_rand())
    return tried[int(np.argmax(np.round(scores, 2)))]


def _halo(coords: Floats, labels: Ints, rho: Floats, distance: float, progress: Progress) -> Bools:
    """The points that are less dense than the densest pair that straddles their cluster's border."""
    rows = np.unique(first_alike(coords))
    tree, border = tree_of(coords[rows]), np.zeros(len(labels) + 1)
    width = tree.query_ball_point(coords[rows[:: len(rows) // 200 + 1]], distance, return_length=True).max()
    for some in batches(len(rows), width, progress):
        pairs = tree_of(coords[rows[some]]).sparse_distance_matrix(tree, distance * (1 - TIE), output_type="ndarray")
        one, other = rows[some][pairs["i"]], rows[pairs["j"]]
        np.maximum.at(border, labels[one], (rho[one] + rho[other]) / 2 * (labels[one] != labels[other]))
    return rho < border[labels]

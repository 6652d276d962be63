"""Density peaks in space alone (CFSFDP; Rodriguez and Laio 2014)."""

from dataclasses import replace

import numpy as np

from .clustering import Clustering
from .method import cluster_groups, method
from .numerics.agreement import Overlaps
from .numerics.neighbours import TIE, batches, nearest, tree_of
from .numerics.rounding import round_number
from .numerics.runs import first_alike, unsort
from .points import Points, number_by_start
from .settings.events import CfsfdpSettings
from .structure.affinity import gaussian_sums
from .structure.hills import busy_places
from .structure.peak_tree import PeakTree, around_centres, check_count, follow, link_to_denser, ranks
from .structure.repeats import repeat_rows
from .types import NOISE, Bools, Floats, Ints, Progress, counted, part_of, silent

_NEIGHBOURS, _LADDER, _ROWS_TRIED = 24, (1, 0.7, 1.4, 0.5, 2, 2.8), 60_000
# Less than this share outside the hills is their own thin rims, and no background.
_LEAST_BACKGROUND = 0.08
_EVEN = "The points are spread as evenly as chance would spread them. Give CLUSTER_COUNT to cluster them anyway."


@method(timeless=True)
def density_peaks(rows: Points, given: CfsfdpSettings = CfsfdpSettings(), *, progress: Progress = silent) -> Clustering:
    """O(n log n) time. The hills of density give a blank count and distance and, unless `published`, the noise."""
    events = repeat_rows(rows)
    points = events.points
    if not len(points):
        return events.for_rows(Clustering.of_nothing(given, "rho", "delta"))
    notices = check_count(points.timeless(), given.cluster_count)
    needs_hills = given.automatic or not (given.published and given.distance)
    hills = busy_places(points, part_of(progress, 0, 0.5)) if needs_hills else np.zeros(len(points), int)
    largest = points.largest_group()
    used = _with_distance(given, points.coords[largest], hills[largest], part_of(progress, 0.5, 0.7))

    def cluster(rows: slice, step: Progress) -> Clustering:
        tree = _peak_tree(points.coords[rows], used, _count(hills[rows]), step)
        centres = tree.centres(used)
        centre = follow(tree.parent, centres)
        is_noise = _halo(points.coords[rows], centre, tree.rho, used.distance, step) if used.halo else centre == NOISE
        is_background = hills[rows] == NOISE
        if not used.published and _LEAST_BACKGROUND < is_background.mean() < 1 and len(centres) <= tree.count:
            is_noise |= is_background
        is_noise[centres] = False
        return around_centres(np.where(is_noise, NOISE, centre), used, rho=tree.rho, delta=tree.delta)

    found = cluster_groups(points, cluster, part_of(progress, 0.7, 1))
    if given.automatic and not found.count:
        notices += (_EVEN,)
    by_time = points.content_order()
    labels = unsort(number_by_start(found.labels[by_time], points[by_time]), by_time)
    return events.for_rows(replace(found, labels=labels, notices=notices))


def _count(hills: Ints) -> int:
    return len(np.unique(hills[hills != NOISE]))


def _peak_tree(coords: Floats, used: CfsfdpSettings, count: int, progress: Progress) -> PeakTree:
    distinct, place, repeats = np.unique(first_alike(coords), return_inverse=True, return_counts=True)
    if used.kernel == "gaussian":
        rho = gaussian_sums(coords[distinct], repeats.astype(float), used.distance / np.sqrt(2))
    else:
        tree, reach = tree_of(coords), used.distance * (1 - TIE)
        parts = batches(len(distinct), 100, part_of(progress, 0, 0.5))
        rho = np.concatenate(
            [tree.query_ball_point(coords[distinct[some]], reach, return_length=True, workers=-1) for some in parts]
        )
    # Lone points are left with rounding error, which differs between platforms and would rank them.
    rho = np.maximum(rho[place] - 1.0, 0).round(9)
    rank = ranks(rho)
    parent, delta = link_to_denser(coords, rank, progress=part_of(progress, 0.5, 1))
    by_gamma = distinct[np.lexsort((rank[distinct], -(rho * delta)[distinct]))]
    return PeakTree(rho, delta, parent, by_gamma, count)


def _with_distance(given: CfsfdpSettings, coords: Floats, hills: Ints, progress: Progress) -> CfsfdpSettings:
    """Of a few around the spacing of the points in the hills, the one whose clusters are most like those."""
    if given.distance:
        return given
    is_hill = (hills != NOISE) | np.all(hills == NOISE)
    places = coords[np.unique(first_alike(coords))]
    probes = coords[is_hill][:: np.count_nonzero(is_hill) // 2000 + 1]
    neighbours = min(_NEIGHBOURS, len(places) // 8 + 2, len(places))
    spacing = np.median(nearest(tree_of(places), probes, neighbours)[0][:, -1]) or 1
    steps = _LADDER[: _ROWS_TRIED // len(coords) + 1]
    tried = [replace(given, distance=round_number(float(spacing * step))) for step in steps]
    if len(tried) == 1 or _count(hills) < 2:
        return tried[0]
    scores = []
    for trial in counted(tried, progress):
        tree = _peak_tree(coords, trial, _count(hills), silent)
        labels = follow(tree.parent, tree.centres())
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

"""Hot regions: HRM-KSC (Liang, Yuan and Qin 2020), and NJW and k-medoids, which it combines.

Regions are numbered by their visits, or their weight. Unless `published`, far-off trips and scattered visits are noise.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..clustering import Clustering
from ..method import cluster_groups, method
from ..numerics.extent import extent
from ..numerics.graphs import sums_by
from ..numerics.rounding import round_number
from ..points import Points, number_by_size
from ..settings.stays import RegionSettings, SpectralSettings
from ..structure.medoids import k_means, k_medoids, nearest_of
from ..types import NOISE, Bools, Floats, Ints, Progress, counted, part_of, refuse_count_above, silent
from .embedding import embed
from .hot import Sorting, sort_out
from .visits import Visits

_LADDER = 0.25 * 0.7 ** np.arange(16)
# Under this mean squared error, the embedding has a tight knot for each region.
_CLEAN = 0.01
_LEAST_EIGENVALUE, _LEAST_COSINE = 0.6, 0.5
_FEWEST_VISITS, _LEAST_SHARE = 8, 0.03
_MOST_TRIED, _MOST_REGIONS, _SHOWN_BEYOND = 1500, 200, 5
_EVEN = "No place is busier than chance would make it, so all is one region. Give CLUSTER_COUNT to split it."


@dataclass(frozen=True)
class Plan:
    """One group's places, the rows of those that are to be clustered, and into how many regions."""

    xy: Floats
    rows: Ints
    count: int
    notices: tuple[str, ...]


# From places, a count, the settings and a progress: the labels, and the rows of the medoids.
Cut = Callable[[Floats, int, Any, Progress], tuple[Ints, Ints]]


@method(timeless=True)
def hot_regions(
    visits: Points, given: SpectralSettings = SpectralSettings(), *, progress: Progress = silent
) -> Clustering:
    """Cut the spectral embedding around medoids (HRM-KSC). O(n log n) time."""
    return _regions(visits, given, _spectral_medoids, progress)


@method(timeless=True)
def njw_regions(
    visits: Points, given: SpectralSettings = SpectralSettings(), *, progress: Progress = silent
) -> Clustering:
    """Cut the spectral embedding by k-means (Ng, Jordan and Weiss 2002). O(n log n) time."""
    return _regions(visits, given, _spectral_means, progress)


@method(timeless=True)
def medoid_regions(
    visits: Points, given: RegionSettings = RegionSettings(), *, progress: Progress = silent
) -> Clustering:
    """Cut the map itself around medoids."""
    return _regions(visits, given, _ground_medoids, progress)


def spectrum(plan: Plan, sigma: float) -> tuple[Floats, Floats]:
    """The leading eigenvalues, and the embedding's mean squared error when it is cut into 1, 2, 3 and more regions."""
    embedding = embed(plan.xy[plan.rows], sigma, plan.count + _SHOWN_BEYOND)
    counts = range(1, len(embedding.eigenvalues) + 1)
    errors = [k_means(embedding.unit_rows(count), embedding.counts, count)[1] for count in counts]
    return embedding.eigenvalues, np.array(errors)


def _regions(visits: Points, given: RegionSettings, cut: Cut, progress: Progress) -> Clustering:
    """The largest group gives a blank sigma, and its plan is the result's workings."""
    if not len(visits):
        return Clustering.of_nothing(given)
    largest = visits.largest_group()
    main = _plan(visits.coords[largest], given, part_of(progress, 0, 0.4))
    refuse_count_above(main.count, given.cluster_count, "regions", f"there are only {main.count} distinct places")
    used = given
    if isinstance(given, SpectralSettings) and not given.sigma:
        used = replace(given, sigma=_best_sigma(main.xy[main.rows], main.count, part_of(progress, 0.4, 0.6))[0])

    def cluster(group: slice, step: Progress) -> Clustering:
        plan = main if group == largest else _plan(visits.coords[group], used, part_of(step, 0, 0.5))
        labels, is_centre = np.full(len(plan.xy), NOISE), np.zeros(len(plan.xy), bool)
        labels[plan.rows], medoids = cut(plan.xy[plan.rows], plan.count, used, part_of(step, 0.5, 1))
        is_centre[plan.rows[medoids]] = True
        return Clustering(labels, used, {"centre": is_centre}, notices=plan.notices)

    found = cluster_groups(visits, cluster, part_of(progress, 0.6, 1))
    labels = number_by_size(found.labels, None if visits.weight is None else np.nan_to_num(visits.weight))
    return replace(found, labels=labels, table=Visits(visits).totals(labels), workings=main)


def _plan(coords: Floats, given: RegionSettings, progress: Progress) -> Plan:
    visits = sort_out(coords, progress)
    wanted = given.cluster_count or int(np.clip(visits.regions, 1, _MOST_REGIONS))
    count = min(wanted, len(_distinct(visits.xy)[0]))
    notices = (f"Some groups have fewer than {wanted} distinct places, and so fewer regions.",) * (count < wanted)
    if not (given.cluster_count or visits.regions):
        notices += (_EVEN,)
    return Plan(visits.xy, np.arange(len(coords)) if given.published else _clustered(visits, count), count, notices)


def _distinct(xy: Floats) -> tuple[Ints, Ints]:
    """The first row at each place, and each row's place. Complex numbers sort far faster than rows do."""
    return np.unique(xy @ [1, 1j], return_index=True, return_inverse=True)[1:]


def _clustered(visits: Sorting, size: int) -> Ints:
    """The hot visits, unless more regions are wanted than they form and the thin ground holds clean ones too."""
    hot, home = np.flatnonzero(visits.is_hot(size)), np.flatnonzero(visits.is_home)
    if size > visits.hill.max() + 1 and len(hot) < len(home) and _best_sigma(visits.xy[home], size, silent)[1] < _CLEAN:
        return home
    return next(rows for rows in (hot, home, np.arange(len(visits.xy))) if len(_distinct(visits.xy[rows])[0]) >= size)


def _ground_medoids(xy: Floats, count: int, used: RegionSettings, progress: Progress) -> tuple[Ints, Ints]:
    first, place = _distinct(xy)
    medoids = k_medoids(xy[first], np.bincount(place).astype(float), count, published=used.published, progress=progress)
    return nearest_of(xy[first], xy[first[medoids]])[place], first[medoids]


def _spectral_means(xy: Floats, count: int, used: SpectralSettings, progress: Progress) -> tuple[Ints, Ints]:
    embedding = embed(xy, used.sigma, count, progress)
    rows = embedding.unit_rows(count)
    labels = k_means(rows, embedding.counts, count)[0]
    kept = used.published | embedding.reached(count) & _is_akin(rows, embedding.counts, labels)
    return np.where(kept, labels, NOISE)[embedding.cell], np.zeros(0, int)


def _spectral_medoids(xy: Floats, count: int, used: SpectralSettings, progress: Progress) -> tuple[Ints, Ints]:
    embedding = embed(xy, used.sigma, count, part_of(progress, 0, 0.7))
    rows = embedding.unit_rows(count)
    if used.published:
        rows = (rows - rows.min(axis=0)) / np.maximum(np.ptp(rows, axis=0), 1e-6)
    medoids = k_medoids(rows, embedding.counts, count, published=used.published, progress=part_of(progress, 0.7, 1))
    labels = nearest_of(rows, rows[medoids])
    kept = used.published | embedding.reached(count) & _is_akin(rows, embedding.counts, labels)
    kept[medoids] = True
    return np.where(kept, labels, NOISE)[embedding.cell], np.unique(embedding.cell, return_index=True)[1][medoids]


def _is_akin(rows: Floats, counts: Floats, labels: Ints) -> Bools:
    """A speck that is cut off from all regions is equally far from each, and would join any of them by chance."""
    sums = sums_by(labels, rows * counts[:, None], labels.max() + 1)[labels]
    return np.sum(rows * sums, axis=1) > _LEAST_COSINE * np.linalg.norm(sums, axis=1)


def _best_sigma(xy: Floats, size: int, progress: Progress) -> tuple[float, float]:
    """The widest on a ladder that parts this many regions cleanly, or nearly as well as any, and its error."""
    xy = xy[np.sort(np.random.default_rng(0).permutation(len(xy))[: max(_MOST_TRIED, 30 * size)])]
    sigmas, errors = [round_number(each) for each in _LADDER * (extent(xy) or 1)], []
    fewest = np.clip(_FEWEST_VISITS, _LEAST_SHARE * len(xy) / size, len(xy) / size / 4)
    for sigma in counted(sigmas, progress):
        embedding = embed(xy, sigma, size + 1)
        labels, error = k_means(embedding.unit_rows(size), embedding.counts, size)
        # A narrow sigma cuts off specks, or more parts than are wanted, and those are clean too.
        is_broken = len(embedding.eigenvalues) > size and embedding.eigenvalues[size] > 1 - 1e-5
        specks = np.count_nonzero(np.bincount(labels, embedding.counts, size) < fewest)
        # A wide one sees fewer regions than are wanted, and makes up the rest with rings around them.
        is_blurred = embedding.eigenvalues[:size].min() < _LEAST_EIGENVALUE
        errors.append(error + (specks > 0) + is_broken + 2 * is_blurred)
        # Once the rim crumbles, narrower sigmas only cut off larger crumbs, which would pass for regions.
        is_crumbling = specks > 1 and min(errors) < 1
        if errors[-1] < _CLEAN or is_broken or is_crumbling:
            break
    best = next(step for step, error in enumerate(errors) if error <= max(_CLEAN, 1.2 * min(errors)))
    return sigmas[best], errors[best]

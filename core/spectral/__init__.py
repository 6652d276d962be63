"""Hot regions: HRM-KSC (Liang, Yuan and Qin 2020), and NJW and k-medoids, which it combines.

Regions are numbered by their visits, or their weight. Unless `published`, thin ground and far-off trips are noise.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..clustering import Clustering
from ..globe import flatten
from ..method import cluster_groups, method
from ..numerics.graphs import sums_by
from ..numerics.neighbours import nearest, tree_of
from ..numerics.rounding import round_number
from ..numerics.runs import best_of_each
from ..points import Points, number_by_size
from ..settings.stays import RegionSettings, SpectralSettings
from ..structure.medoids import k_means, k_medoids, nearest_of
from ..types import NOISE, Floats, Ints, Progress, part_of, refuse_count_above, silent
from .embedding import embed
from .local import embed_locally
from .one_width import best_sigma, spectral_means, spectral_medoids
from .plan import Plan, plan_of
from .splitting import split_regions
from .visits import Visits

_SHOWN_BEYOND = 5

# From a plan, the settings and a progress: the labels of the hot visits, and which of them are centres.
Cut = Callable[[Plan, Any, Progress], tuple[Ints, Ints]]


@method(timeless=True)
def hot_regions(
    visits: Points, given: SpectralSettings = SpectralSettings(), *, progress: Progress = silent
) -> Clustering:
    """Cut the spectral embedding around medoids (HRM-KSC). O(n log n) time."""
    return _regions(visits, given, _embedding_around_medoids, progress)


@method(timeless=True)
def njw_regions(
    visits: Points, given: SpectralSettings = SpectralSettings(), *, progress: Progress = silent
) -> Clustering:
    """Cut the spectral embedding by k-means (Ng, Jordan and Weiss 2002). O(n log n) time."""
    return _regions(visits, given, _embedding_by_means, progress)


@method(timeless=True)
def medoid_regions(
    visits: Points, given: RegionSettings = RegionSettings(), *, progress: Progress = silent
) -> Clustering:
    """Cut the map itself around medoids."""
    return _regions(visits, given, _ground_around_medoids, progress)


def spectrum(plan: Plan, sigma: float | None) -> tuple[Floats, Floats]:
    """The leading eigenvalues, and the embedding's mean squared error when it is cut into 1, 2, 3 and more regions."""
    most = plan.count + _SHOWN_BEYOND
    embedding = embed(_hot_xy(plan), sigma, most) if sigma else embed_locally(plan.sites, most)
    counts = range(1, len(embedding.eigenvalues) + 1)
    errors = [k_means(embedding.unit_rows(count), embedding.counts, count)[1] for count in counts]
    return embedding.eigenvalues, np.array(errors)


def _regions(visits: Points, given: RegionSettings, cut: Cut, progress: Progress) -> Clustering:
    """The largest group gives a blank sigma. The result's workings are its plan, and the one width if there is one."""
    if not len(visits):
        return Clustering.of_nothing(given)
    largest = visits.largest_group()
    main = plan_of(visits[largest], given, part_of(progress, 0, 0.4))
    refuse_count_above(main.count, given.cluster_count, "regions", f"there are only {main.count} distinct places")
    used = given
    if isinstance(given, SpectralSettings) and given.published and not given.sigma:
        used = replace(given, sigma=best_sigma(_hot_xy(main), main.count, part_of(progress, 0.4, 0.6))[0])

    def cluster(group: slice, step: Progress) -> Clustering:
        plan = main if group == largest else plan_of(visits[group], used, part_of(step, 0, 0.5))
        labels, is_centre = np.full(len(plan.coords), NOISE), np.zeros(len(plan.coords), bool)
        plan, own = _if_clean(plan, used, part_of(step, 0.5, 0.6))
        labels[plan.is_hot], centres = cut(plan, own, part_of(step, 0.6, 1))
        is_centre[np.flatnonzero(plan.is_hot)[centres]] = True
        return Clustering(labels, used, {"centre": is_centre}, {"is_counted": plan.is_counted}, notices=plan.notices)

    found = cluster_groups(visits, cluster, part_of(progress, 0.6, 1))
    labels = number_by_size(
        found.labels, found.scores["is_counted"] if visits.weight is None else np.nan_to_num(visits.weight)
    )
    sigma = getattr(used, "sigma", None)
    if isinstance(used, SpectralSettings) and not sigma:
        widths = main.sites.widths
        used = replace(used, sigma=round_number(float(np.median(widths))) if len(widths) > 1 else 1)
    return replace(
        found, labels=labels, settings=used, scores={}, table=Visits(visits).totals(labels), workings=(main, sigma)
    )


def _if_clean(plan: Plan, used: RegionSettings, progress: Progress) -> tuple[Plan, RegionSettings]:
    """A count of all the hills or more may mean fine shapes, thin ground and all. One width shows if they are there."""
    if not isinstance(used, SpectralSettings) or used.sigma or (used.cluster_count or 0) < max(plan.hills, 2):
        return plan, used
    wider = replace(plan, is_hot=plan.is_hot | plan.is_near)
    sigma, is_clean = best_sigma(_hot_xy(wider), plan.count, progress)
    return (wider, replace(used, sigma=sigma)) if is_clean else (plan, used)


def _embedding_around_medoids(plan: Plan, used: SpectralSettings, progress: Progress) -> tuple[Ints, Ints]:
    if used.sigma:
        return spectral_medoids(_hot_xy(plan), plan.count, used.sigma, progress, published=used.published)
    labels = _of_nearest_site(plan, split_regions(plan.sites, plan.count, progress))
    return labels, _central_visits(plan.coords[plan.is_hot], labels)


def _embedding_by_means(plan: Plan, used: SpectralSettings, progress: Progress) -> tuple[Ints, Ints]:
    if used.sigma:
        return spectral_means(_hot_xy(plan), plan.count, used.sigma, progress, published=used.published)
    rows = embed_locally(plan.sites, plan.count).unit_rows(plan.count)
    return _of_nearest_site(plan, k_means(rows, plan.sites.counts, plan.count)[0]), np.zeros(0, int)


def _ground_around_medoids(plan: Plan, used: RegionSettings, progress: Progress) -> tuple[Ints, Ints]:
    xy = _hot_xy(plan)
    # Complex numbers sort far faster than rows do.
    first, place = np.unique(xy @ [1, 1j], return_index=True, return_inverse=True)[1:]
    counts = np.bincount(place, plan.is_counted[plan.is_hot] | used.published)
    first, counts = first[counts > 0], counts[counts > 0]
    medoids = first[k_medoids(xy[first], counts, plan.count, published=used.published, progress=progress)]
    return nearest_of(xy, xy[medoids]), medoids


def _hot_xy(plan: Plan) -> Floats:
    return flatten(plan.coords)[plan.is_hot]


def _of_nearest_site(plan: Plan, labels: Ints) -> Ints:
    return labels[nearest(tree_of(plan.sites.places), plan.coords[plan.is_hot], 1)[1][:, 0]]


def _central_visits(coords: Floats, labels: Ints) -> Ints:
    """Each region's visit that is nearest to its mean."""
    means = sums_by(labels, coords, labels.max() + 1) / np.bincount(labels)[:, None]
    return best_of_each(labels, -np.linalg.norm(coords - means[labels], axis=1), 1)

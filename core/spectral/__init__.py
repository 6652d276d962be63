"""Hot regions: HRM-KSC (Liang, Yuan and Qin 2020), and NJW and k-medoids, which it combines."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..numerics.extent import extent
from ..numerics.graphs import sums_by
from ..numerics.rounding import round_number
from ..numerics.runs import runs, unsort, with_shares
from ..points import Points, number_by_size
from ..structure.medoids import k_means, k_medoids, nearest_of
from ..types import NOISE, Bools, Floats, InputError, Ints, Progress, counted, part_of, silent
from .embedding import embed
from .hot import Sorting, sort_out

__all__ = ["HotRegions", "Spectrum", "hot_regions"]

_LADDER = 0.25 * 0.7 ** np.arange(16)
# Under this mean squared error, the embedding has a tight knot for each region.
_CLEAN = 0.01
_LEAST_EIGENVALUE, _LEAST_COSINE = 0.6, 0.5
_FEWEST_VISITS, _LEAST_SHARE = 8, 0.03
_MOST_TRIED, _MOST_REGIONS, _SHOWN_BEYOND = 1500, 200, 5
_EVEN = "No place is busier than chance would make it, so all is one region. Give CLUSTER_COUNT to split it."


@dataclass(frozen=True)
class Spectrum:
    """The leading eigenvalues, and the embedding's mean squared error when it is cut into 1, 2, 3 and more regions."""

    eigenvalues: Floats
    errors: Floats
    count: int


@dataclass(frozen=True)
class HotRegions:
    """Regions are numbered from 0 by their visits, or their weight. `spectrum` is that of the largest group."""

    labels: Ints
    is_centre: Bools
    sigma: float | None
    spectrum: Callable[[], Spectrum] | None
    notices: tuple[str, ...]


def hot_regions(
    visits: Points,
    *,
    method: str = "hrmksc",
    count: int | None = None,
    sigma: float | None = None,
    weights: Floats | None = None,
    published: bool = False,
    progress: Progress = silent,
) -> HotRegions:
    """`method` is "hrmksc", "njw" or "kmedoids". O(n log n) time. What is None is chosen from the data.

    By default far-off trips and scattered visits are noise. `published` clusters them too.
    """
    visits = visits.timeless()[order := visits.timeless().content_order()]
    groups = sorted(runs(visits.group), key=lambda rows: rows.start - rows.stop)
    labels, is_centre = np.full(len(visits), NOISE), np.zeros(len(visits), bool)
    spectrum, notices = None, set()
    for group, step in with_shares(groups, progress):
        sorted_out = sort_out(visits.coords[group], part_of(step, 0, 0.5))
        xy, size = sorted_out.xy, count or int(np.clip(sorted_out.regions, 1, _MOST_REGIONS))
        if size > (distinct := len(np.unique(xy @ [1, 1j]))):
            if group is groups[0]:
                raise InputError(
                    f"{size} regions were asked for, but there are only {distinct} distinct places. "
                    "Lower CLUSTER_COUNT or leave it blank."
                )
            notices.add(f"Some groups have fewer than {size} distinct places, and so fewer regions.")
            size = distinct
        if not (count or sorted_out.regions):
            notices.add(_EVEN)
        rows = np.arange(len(xy)) if published else _clustered(sorted_out, size)
        if method != "kmedoids":
            sigma = sigma or _best_sigma(xy[rows], size, part_of(step, 0.5, 0.7))[0]
            spectrum = spectrum or _spectrum_of(xy[rows], sigma, size)
        found, centres = _cluster(xy[rows], size, method, sigma or 1, published, part_of(step, 0.7, 1))
        labels[group][rows] = np.where(found == NOISE, NOISE, found + group.start)
        is_centre[group][rows[centres]] = True
    labels = number_by_size(labels, None if weights is None else np.nan_to_num(weights[order]))
    return HotRegions(unsort(labels, order), unsort(is_centre, order), sigma, spectrum, tuple(sorted(notices)))


def _clustered(visits: Sorting, size: int) -> Ints:
    """The hot visits, unless more regions are wanted than they form and the thin ground holds clean ones too."""
    hot, home = np.flatnonzero(visits.is_hot(size)), np.flatnonzero(visits.is_home)
    if size > visits.hill.max() + 1 and len(hot) < len(home) and _best_sigma(visits.xy[home], size, silent)[1] < _CLEAN:
        return home
    return next(
        rows for rows in (hot, home, np.arange(len(visits.xy))) if len(np.unique(visits.xy[rows] @ [1, 1j])) >= size
    )


def _cluster(
    xy: Floats, size: int, method: str, sigma: float, published: bool, progress: Progress
) -> tuple[Ints, Ints]:
    """The labels, and the rows of the medoids."""
    if method == "kmedoids":
        places, cell, counts = np.unique(xy @ [1, 1j], return_inverse=True, return_counts=True)
        rows = places.view(float).reshape(-1, 2)
        medoids = k_medoids(rows, counts.astype(float), size, published=published, progress=progress)
        return nearest_of(rows, rows[medoids])[cell], np.unique(cell, return_index=True)[1][medoids]
    embedding = embed(xy, sigma, size, part_of(progress, 0, 0.7))
    rows = embedding.unit_rows(size)
    if method == "njw":
        labels, medoids = k_means(rows, embedding.counts, size)[0], np.zeros(0, int)
    else:
        rows = (rows - rows.min(axis=0)) / np.maximum(np.ptp(rows, axis=0), 1e-6) if published else rows
        medoids = k_medoids(rows, embedding.counts, size, published=published, progress=part_of(progress, 0.7, 1))
        labels = nearest_of(rows, rows[medoids])
    kept = (embedding.reached(size) & _is_akin(rows, embedding.counts, labels)) | published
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
        has_specks = np.bincount(labels, embedding.counts, size).min() < fewest
        # A wide one sees fewer regions than are wanted, and makes up the rest with rings around them.
        is_blurred = embedding.eigenvalues[:size].min() < _LEAST_EIGENVALUE
        errors.append(error + has_specks + is_broken + 2 * is_blurred)
        if errors[-1] < _CLEAN or is_broken:
            break
    best = next(step for step, error in enumerate(errors) if error <= max(_CLEAN, 1.2 * min(errors)))
    return sigmas[best], errors[best]


def _spectrum_of(xy: Floats, sigma: float, size: int) -> Callable[[], Spectrum]:
    def spectrum() -> Spectrum:
        embedding = embed(xy, sigma, size + _SHOWN_BEYOND)
        sizes = range(1, len(embedding.eigenvalues) + 1)
        errors = [k_means(embedding.unit_rows(each), embedding.counts, each)[1] for each in sizes]
        return Spectrum(embedding.eigenvalues, np.array(errors), size)

    return spectrum

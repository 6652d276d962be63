"""Spectral clustering with one width for all visits, as the papers have it."""

import numpy as np

from ..numerics.extent import extent
from ..numerics.graphs import sums_by
from ..numerics.rounding import round_number
from ..structure.medoids import k_means, k_medoids, nearest_of
from ..types import NOISE, Bools, Floats, Ints, Progress, counted, part_of
from .embedding import embed

_LADDER = 0.25 * 0.7 ** np.arange(16)
# Under this mean squared error, the embedding has a tight knot for each region.
_CLEAN = 0.01
_LEAST_EIGENVALUE, _LEAST_COSINE = 0.6, 0.5
_FEWEST_VISITS, _LEAST_SHARE = 8, 0.03
_MOST_TRIED = 1500


def spectral_means(xy: Floats, count: int, sigma: float, progress: Progress, *, published: bool) -> tuple[Ints, Ints]:
    embedding = embed(xy, sigma, count, progress)
    rows = embedding.unit_rows(count)
    labels = k_means(rows, embedding.counts, count)[0]
    kept = published | embedding.reached(count) & _is_akin(rows, embedding.counts, labels)
    return np.where(kept, labels, NOISE)[embedding.cell], np.zeros(0, int)


def spectral_medoids(xy: Floats, count: int, sigma: float, progress: Progress, *, published: bool) -> tuple[Ints, Ints]:
    embedding = embed(xy, sigma, count, part_of(progress, 0, 0.7))
    rows = embedding.unit_rows(count)
    if published:
        rows = (rows - rows.min(axis=0)) / np.maximum(np.ptp(rows, axis=0), 1e-6)
    medoids = k_medoids(rows, embedding.counts, count, published=published, progress=part_of(progress, 0.7, 1))
    labels = nearest_of(rows, rows[medoids])
    kept = published | embedding.reached(count) & _is_akin(rows, embedding.counts, labels)
    kept[medoids] = True
    return np.where(kept, labels, NOISE)[embedding.cell], np.unique(embedding.cell, return_index=True)[1][medoids]


def _is_akin(rows: Floats, counts: Floats, labels: Ints) -> Bools:
    """A speck that is cut off from all regions is equally far from each, and would join any of them by chance."""
    sums = sums_by(labels, rows * counts[:, None], labels.max() + 1)[labels]
    return np.sum(rows * sums, axis=1) > _LEAST_COSINE * np.linalg.norm(sums, axis=1)


def best_sigma(xy: Floats, size: int, progress: Progress) -> tuple[float, bool]:
    """The widest on a ladder that parts this many regions cleanly, or nearly as well as any, and which it is."""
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
    return sigmas[best], bool(errors[best] < _CLEAN)

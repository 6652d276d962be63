"""The spectral embedding and the variance-seeded k-medoids, from full matrices."""

import numpy as np
from scipy.spatial.distance import cdist


def eigenvectors(xy, sigma):
    """The eigenvalues and their vectors, largest first."""
    affinity = np.exp(-cdist(xy, xy, "sqeuclidean") / (2 * sigma**2)) * (1 - np.eye(len(xy)))
    degree = affinity.sum(axis=1)
    values, vectors = np.linalg.eigh(affinity / np.sqrt(np.outer(degree, degree)))
    return values[::-1], vectors[:, ::-1]


def first_least(values):
    return int(np.argmax(values <= values.min() * (1 + 1e-9)))


def medoids(points, count):
    distances = cdist(points, points)
    variance, left, chosen = distances.var(axis=1), np.ones(len(points), bool), []
    while len(chosen) < count:
        if left.any():
            chosen.append(first_least(np.where(left, variance, np.inf)))
            left &= distances[chosen[-1]] > np.sqrt(variance[chosen[-1]]) * (1 + 1e-9)
        else:
            chosen.append(int(distances[chosen].min(axis=0).argmax()))
    while True:
        labels = distances[chosen].argmin(axis=0)
        members = [np.flatnonzero(labels == cluster) for cluster in range(count)]
        moved = [own[first_least(distances[np.ix_(own, own)].sum(axis=1))] for own in members]
        if moved == chosen:
            return chosen
        chosen = moved


def local_eigenvalues(places, counts, linked):
    """With a width for each place: half the distance to the last of the nearest others that it is linked to."""
    affinities = np.zeros((len(places), len(places)))
    for row, place in enumerate(places):
        distances = np.linalg.norm(places - place, axis=1)
        near = np.argsort(distances)[: linked + 1]
        width = distances[near[-1]] / 2
        affinities[row, near] = counts[row] * counts[near] * np.exp(-(distances[near] ** 2) / (2 * width**2))
    affinities += affinities.T
    root = np.sqrt(affinities.sum(axis=1))
    return np.linalg.eigvalsh(affinities / root / root[:, None])[::-1]

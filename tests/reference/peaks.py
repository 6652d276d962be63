"""CFSFDP and STSNN-DPC from full matrices."""

import numpy as np
from scipy.spatial.distance import cdist


def cfsfdp_density(xy, distance, gaussian):
    d = cdist(xy, xy)
    return (np.exp(-((d / distance) ** 2)) if gaussian else d < distance).sum(axis=1) - 1


def cfsfdp(xy, rho, distance, count):
    """The labels, which of them are halo, and delta. Earlier rows win ties."""
    d, ranked = cdist(xy, xy), np.argsort(-rho.astype(np.float32), kind="stable")
    delta, parent = d.max(axis=1), np.arange(len(xy))
    for place, point in enumerate(ranked[1:], start=1):
        delta[point] = d[point, ranked[:place]].min()
        parent[point] = next(other for other in ranked[:place] if d[point, other] <= delta[point] * (1 + 1e-9))
    distinct = [point for point in ranked if d[point, :point].all()]
    centres, labels = sorted(distinct, key=lambda point: -rho[point] * delta[point])[:count], np.full(len(xy), -1)
    for point in ranked:
        labels[point] = point if point in centres else labels[parent[point]]
    across = (d < distance) & (labels[:, None] != labels)
    border = np.array([((rho[:, None] + rho) / 2 * across)[labels == label].max() for label in labels])
    return labels, (rho < border) & (labels != np.arange(len(xy))), delta


def stsnndpc(points, size, window, count):
    scaled = np.column_stack([points.coords, points.time])
    scaled = (scaled - scaled.min(axis=0)) / np.ptp(scaled, axis=0)
    d, in_space, rows = cdist(scaled, scaled), cdist(scaled[:, :2], scaled[:, :2]), range(len(points))
    near = [
        sorted((j for j in rows if abs(points.time[i] - points.time[j]) <= window), key=in_space[i].__getitem__)[:size]
        for i in rows
    ]

    def shared(i, j):
        return set(near[i]) & set(near[j])

    def similarity(i, j):
        both = shared(i, j)
        return len(both) ** 2 / sum(d[i, p] + d[j, p] for p in both) if i != j and {i, j} <= both else 0

    rho = np.array([sum(similarity(i, j) for j in near[i]) for i in rows])
    reach, ranked = np.array([d[i, near[i]].sum() for i in rows]), np.argsort(-rho.astype(np.float32), kind="stable")
    delta = np.zeros(len(points))
    for place, i in enumerate(ranked[1:], start=1):
        delta[i] = min(d[i, j] * (reach[i] + reach[j]) for j in ranked[:place])
    delta[ranked[0]] = delta.max()
    queue = np.argsort(-rho * delta, kind="stable")[:count].tolist()
    labels = {centre: centre for centre in queue}
    for i in queue:
        for j in near[i]:
            if j not in labels and len(shared(i, j)) >= size / 2:
                labels[j] = labels[i]
                queue.append(j)
    while votes := {
        i: cast for i in rows if i not in labels and (cast := sorted(labels[j] for j in near[i] if j in labels))
    }:
        labels |= {i: max(cast, key=cast.count) for i, cast in votes.items()}
    return np.array([labels[i if i in labels else min(labels, key=d[i].__getitem__)] for i in rows]), rho, delta

"""ST-DPC-RDMD as its paper has it, with full matrices."""

import numpy as np

TIE = 1 + 1e-9


def st_dpc_rdmd(xy, time, neighbours, window, count, lof_threshold):
    """Labels, rho, delta and LOF. The rows are in the order in which ties are broken."""
    values = np.column_stack([xy, time])
    span = np.ptp(values, axis=0)
    scaled = (values - values.min(axis=0)) / np.where(span > 0, span, 1)
    n = len(scaled)
    difference = scaled[:, None] - scaled
    d, t = np.linalg.norm(difference[..., :2], axis=2), np.abs(difference[..., 2])

    stn = []
    for i in range(n):
        timely = [j for j in range(n) if j != i and abs(time[i] - time[j]) <= window]
        nearest = sorted(d[i, timely])[:neighbours]
        stn.append([j for j in timely if d[i, j] <= nearest[-1] * TIE])
    raw = np.array([sum(np.exp(-(d[i, j] ** 2)) + np.exp(-(t[i, j] ** 2)) for j in stn[i]) for i in range(n)])
    rho = np.array([raw[i] / raw[stn[i]].sum() if stn[i] else 0 for i in range(n)])

    s = np.abs(difference).sum(axis=1).var(axis=0)
    weights = np.diag(1 - 2 * s / s.sum() if s.sum() > 1e-20 else np.ones(3))
    metric = weights @ np.linalg.pinv(np.cov(scaled.T), 1e-12, hermitian=True) @ weights
    mahalanobis = np.sqrt(np.abs(np.einsum("ija,ab,ijb->ij", difference, metric, difference)))

    ranked = sorted(range(n), key=lambda i: -np.float32(rho[i]))
    parent, delta = np.arange(n), mahalanobis.max(axis=1)
    for place, i in enumerate(ranked[1:], start=1):
        delta[i] = mahalanobis[i, ranked[:place]].min()
        parent[i] = next(j for j in ranked if mahalanobis[i, j] <= delta[i] * TIE)

    centres = [ranked[0], *sorted(ranked[1:], key=lambda i: -np.float32(rho[i] * delta[i]))][:count]
    labels = np.zeros(n, int)
    for i in ranked:
        labels[i] = centres.index(i) if i in centres else labels[parent[i]]

    lrd = np.array([1 / max(mahalanobis[i, stn[i]].mean(), 1e-12) if stn[i] else 0 for i in range(n)])
    lof = np.array([lrd[stn[i]].mean() / lrd[i] if stn[i] else np.inf for i in range(n)])
    labels[[i for i in range(n) if lof[i] > lof_threshold and i not in centres]] = -1
    return labels, rho, delta, lof

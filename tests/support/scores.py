"""How well found clusters agree with true ones. Noise is -1."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, fowlkes_mallows_score

ari = adjusted_rand_score


def paper_indices(truth, found):
    """AMI over the larger entropy, ARI and FMI, with noise as one class."""
    ami = adjusted_mutual_info_score(truth, found, average_method="max")
    return ami, ari(truth, found), fowlkes_mallows_score(truth, found)


def cluster_f1(truth, found):
    """Match clusters one to one and average F1 over the larger count, so that small clusters weigh fully."""
    overlap = np.zeros((truth.max() + 2, found.max() + 2))
    np.add.at(overlap, (truth + 1, found + 1), 1)
    f1 = (2 * overlap / np.maximum(overlap.sum(axis=1, keepdims=True) + overlap.sum(axis=0), 1))[1:, 1:]
    return f1[linear_sum_assignment(-f1)].sum() / max(*f1.shape, 1)


def same_partition(one, other):
    one, other = np.asarray(one), np.asarray(other)
    pairs = set(zip(one.tolist(), other.tolist(), strict=True))
    return np.array_equal(one < 0, other < 0) and len(pairs) == len(set(one.tolist())) == len(set(other.tolist()))


def mainshock_shares(events, magnitude, labels):
    """The share of the first month's aftershocks in the largest shock's cluster, and of strangers in it."""
    shock = magnitude.argmax()
    km = np.linalg.norm(events.coords - events.coords[shock], axis=1) / 1000
    days = (events.time - events.time[shock]) / 86_400
    cluster = (labels == labels[shock]) & (labels >= 0)
    return cluster[(km <= 60) & (days >= 0) & (days <= 30)].mean(), ((days < -14) | (km > 150))[cluster].mean()


def moving_scores(means, labels):
    """The share of the sites' squared differences in each period that regions explain, and of sites that stay in one.

    Both arguments have a row for each site and a column for each period.
    """
    cell = (labels * labels.shape[1] + np.arange(labels.shape[1])).ravel()
    fitted = (np.bincount(cell, means.ravel()) / np.maximum(np.bincount(cell), 1))[cell]
    explained = 1 - np.square(means.ravel() - fitted).sum() / np.square(means - means.mean(axis=0)).sum()
    return explained, np.mean(labels[:, 1:] == labels[:, :-1])


def share_explained(rows, labels):
    means = np.array([rows[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    return 1 - np.abs(rows - means[labels]).sum() / np.abs(rows - rows.mean(axis=0)).sum()

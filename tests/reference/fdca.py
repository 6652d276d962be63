"""FDCA to the letter."""

from itertools import combinations

import numpy as np
from scipy.stats import norm


def cdfs(readings, times, levels, value_bandwidth, time_bandwidth):
    curves = []
    for rows in np.split(np.arange(len(readings.time)), readings.starts[1:-1]):
        weights = norm.pdf((times[:, None] - readings.time[rows]) / time_bandwidth)
        under = norm.cdf((levels - readings.value[rows, None]) / value_bandwidth)
        curves.append(weights @ under / weights.sum(axis=1, keepdims=True))
    return np.array(curves)


def cross_validation(readings, value_bandwidth, time_bandwidth):
    errors = []
    for rows in np.split(np.arange(len(readings.time)), readings.starts[1:-1]):
        time, value = readings.time[rows], readings.value[rows]
        weights = norm.pdf((time[:, None] - time) / time_bandwidth) * (1 - np.eye(len(rows)))
        weights /= weights.sum(axis=1, keepdims=True)
        once, twice = (norm.pdf(value[:, None] - value, scale=value_bandwidth * each) for each in (1, 2**0.5))
        errors += list(np.sum(weights @ twice * weights - 2 * weights * once, axis=1))
    return np.mean(errors)


def partitions(rows, links):
    """The labels at each count, merging the adjacent pair with the least area between their mean curves."""
    labels = np.arange(len(rows))
    found = {len(rows): labels}
    while pairs := {tuple(sorted(pair)) for pair in labels[links].T.tolist() if pair[0] != pair[1]}:
        means = {label: rows[labels == label].mean(axis=0) for label in set(labels.tolist())}
        _, one, other = min((np.abs(means[one] - means[other]).sum(), one, other) for one, other in pairs)
        labels = np.where(labels == other, one, labels)
        found[len(means) - 1] = labels
    return found


def balance(rows, labels, alpha):
    means = {label: rows[labels == label].mean(axis=0) for label in set(labels.tolist())}
    within = sum(np.abs(row - means[label]).sum() for row, label in zip(rows, labels, strict=True))
    between = np.abs(np.array(list(means.values())) - np.mean(list(means.values()), axis=0)).sum()
    return alpha * within + (1 - alpha) * between


def ward(scores, weights):
    """The labels at each count, merging the pair that adds the least weighted squared error."""

    def error(is_member):
        middle = np.average(scores[is_member], axis=0, weights=weights[is_member])
        return weights[is_member] @ np.square(scores[is_member] - middle).sum(axis=1)

    def added(pair):
        return error(np.isin(labels, pair)) - sum(error(labels == each) for each in pair)

    labels, found = np.arange(len(scores)), {}
    while len(left := set(labels.tolist())) > 1:
        one, other = min(combinations(left, 2), key=added)
        labels = found[len(left) - 1] = np.where(labels == other, one, labels)
    return found

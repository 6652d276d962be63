"""The likelihood of SpaTimeClus, term by term, and draws from its model."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm


def _odds(model, cluster, time):
    odds = np.exp(model.switch[cluster] @ [1, time])
    return odds / odds.sum()


def log_likelihood(model, table, design, memory):
    """A reading's distance from its regime's curve is `memory` times the last one's, plus noise. NaN is a gap."""

    def given(cluster, series):
        curves, total, away, variance = model.beta[cluster] @ design.curves.T, 0, 0, 0
        for t, reading in enumerate(series):
            away, variance = memory * away, memory**2 * variance + model.variance[cluster]
            if not np.isnan(reading):
                logs = norm.logpdf(reading, curves[:, t] + away, np.sqrt(variance))
                total += logsumexp(logs, b=_odds(model, cluster, design.time[t]))
                away, variance = reading - curves[:, t], 0
        return total

    return sum(
        np.logaddexp.reduce([np.log(share) + given(g, series) for g, share in enumerate(model.shares)])
        for series in table
    )


def draw(model, labels, time, rng):
    """The changes from one reading to the next, under the paper's model."""
    steps = np.empty((len(labels), len(time)))
    powers = np.diff(time[:, None] ** np.arange(model.beta.shape[2]), axis=0, prepend=0)
    for cluster in set(labels):
        for t in range(len(time)):
            odds, mean = _odds(model, cluster, time[t]), model.beta[cluster] @ powers[t]
            regime = rng.choice(len(odds), np.count_nonzero(labels == cluster), p=odds)
            steps[labels == cluster, t] = rng.normal(mean[regime], np.sqrt(model.variance[cluster])[regime])
    return steps

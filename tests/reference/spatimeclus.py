"""The likelihood of SpaTimeClus, term by term, and draws from its model."""

import numpy as np
from scipy.stats import norm


def _terms(model, cluster, time, t):
    """The regimes' odds, means and deviations at one step."""
    powers = time[:, None] ** np.arange(model.beta.shape[2])
    odds = np.exp(model.switch[cluster] @ [1, time[t]])
    return (
        odds / odds.sum(),
        model.beta[cluster] @ (powers[t] - (t > 0) * powers[t - 1]),
        np.sqrt(model.variance[cluster]),
    )


def log_likelihood(model, steps, time):
    def given(cluster, series):
        terms = (_terms(model, cluster, time, t) for t in range(len(time)))
        return sum(
            np.log(odds @ norm.pdf(step, mean, sd)) for step, (odds, mean, sd) in zip(series, terms, strict=True)
        )

    return sum(
        np.logaddexp.reduce([np.log(share) + given(g, series) for g, share in enumerate(model.shares)])
        for series in steps
    )


def draw(model, labels, time, rng):
    steps = np.empty((len(labels), len(time)))
    for cluster in set(labels):
        for t in range(len(time)):
            odds, mean, sd = _terms(model, cluster, time, t)
            regime = rng.choice(len(odds), np.count_nonzero(labels == cluster), p=odds)
            steps[labels == cluster, t] = rng.normal(mean[regime], sd[regime])
    return steps

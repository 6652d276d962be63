"""The scan statistic, candidate by candidate. Times are the steps' numbers."""

import itertools
import math

import numpy as np


def candidates(xy, step, weight, *, distance, longest, ongoing):
    """The rows in each circle and in each span. A circle holds at most half of the `weight`."""
    circles = {
        tuple(away <= radius + 1e-9)
        for away in np.linalg.norm(xy[:, None] - xy, axis=2)
        for radius in away
        if radius <= distance and weight[away <= radius + 1e-9].sum() <= weight.sum() / 2 + 1e-9
    }
    spans = [
        (step >= first) & (step <= last)
        for first, last in itertools.combinations_with_replacement(range(step.min(), step.max() + 1), 2)
        if last - first < longest and (last == step.max() or not ongoing)
    ]
    return list(itertools.product(map(np.array, circles), spans))


def term(count, share):
    return count * math.log(share) if count else 0


def poisson_llr(inside, expected, total):
    if inside < 2 or inside <= expected + 1e-9:
        return 0
    return term(inside, inside / expected) + term(total - inside, (total - inside) / (total - expected))


def permutation(cases, stratum, circle, span):
    """The expected cases and the LLR, as in each model."""
    strata = [cases * (stratum == each) for each in set(stratum[cases > 0])]
    expected = sum(own[circle].sum() * own[span].sum() / own.sum() for own in strata)
    return expected, poisson_llr(cases[circle & span].sum(), expected, cases.sum())


def poisson_expected(cases, stratum, population):
    return population * np.array([cases[stratum == own].sum() / population[stratum == own].sum() for own in stratum])


def poisson(cases, in_rows, circle, span):
    expected = in_rows[circle & span].sum()
    return expected, poisson_llr(cases[circle & span].sum(), expected, cases.sum())


def bernoulli(cases, people, circle, span):
    def likelihood(rows):
        ill, everyone = cases[rows].sum(), max(people[rows].sum(), 1e-9)
        return term(ill, ill / everyone) + term(people[rows].sum() - ill, 1 - ill / everyone)

    rows = circle & span
    expected = people[rows].sum() * cases.sum() / people.sum()
    if cases[rows].sum() < 2 or cases[rows].sum() <= expected + 1e-9:
        return expected, 0
    return expected, likelihood(rows) + likelihood(~rows) - likelihood(rows | ~rows)

"""SpaTimeClus (Cheam, Marbac and McNicholas 2017): sites whose series come from one model. It knows no contiguity."""

from dataclasses import replace
from functools import cache

import numpy as np

from ..clustering import Clustering
from ..method import method
from ..numerics.neighbours import batches
from ..points import number_by_size
from ..series.readings import Readings
from ..series.smoothing import running_means
from ..settings.series import ModelSettings
from ..types import Floats, Progress, silent
from .model import Model, expect, maximise

# A model's size is its clusters, its regimes and its degree.
_FIRST_TRIED, _MOST = (1, 2, 1), (10, 4, 3)
_STARTS, _SHORT_STEPS, _LONG_STEPS, _SETTLED = 5, 3, 60, 5e-5
_MOST_TIMES, _MOST_READINGS_FITTED = 400, 60_000


@method()
def model_clusters(
    readings: Readings, given: ModelSettings = ModelSettings(), *, progress: Progress = silent
) -> Clustering:
    """Blanks are chosen by BIC, a step at a time. The model is fitted to a sample of a large network's sites.

    Clusters are numbered from the largest. The workings are the best BIC for each count that was tried.
    """
    if not readings.sites:
        return replace(Clustering.of_nothing(given, "probability"), table=readings.table_by(np.zeros(0, int)))
    readings.check_count(given.cluster_count)
    is_long = readings.span / readings.interval > _MOST_TIMES
    series = running_means(readings, np.zeros((2, 0), int), is_long * 2 * readings.span / _MOST_TIMES)
    time = (series.times - series.times[0]) / (np.ptp(series.times) or 1)
    steps = np.diff(series.rows.astype(float) - series.rows.mean(), prepend=0)
    steps = (steps / (steps.std() or 1)).astype(np.float32)
    sampled = max(_MOST_READINGS_FITTED // len(time), 10 * (given.cluster_count or 0), 100)
    sample = steps[np.sort(np.random.default_rng(0).permutation(len(steps))[:sampled])]
    fitted: dict[tuple[int, ...], Model] = {}

    @cache
    def bic(size: tuple[int, ...]) -> float:
        progress(1 - 0.9 ** len(fitted))
        fitted[size], likelihoods = fit(sample, time, *size, rng=np.random.default_rng(given.seed))
        return fitted[size].parameters * np.log(len(sample)) - 2 * likelihoods[-1]

    fixed = (given.cluster_count, given.regimes, given.degree)
    size = tuple(first if each is None else each for each, first in zip(fixed, _FIRST_TRIED, strict=True))
    most = (min(_MOST[0], len(sample)), *_MOST[1:])
    while size != (best := min([size, *_beside(size, fixed, most)], key=bic)):
        size = best
    membership = np.hstack([expect(fitted[size], steps[some], time)[1] for some in batches(len(steps), 20 * len(time))])
    labels = number_by_size(membership.argmax(axis=0))
    return Clustering(
        labels,
        replace(given, cluster_count=size[0], regimes=size[1], degree=size[2]),
        scores={"probability": membership.max(axis=0)},
        table=readings.table_by(labels),
        notices=_notices(int(labels.max()) + 1, size[0], given.cluster_count),
        workings={count: min(bic(each) for each in fitted if each[0] == count) for count, *_ in sorted(fitted)},
    )


def _notices(found: int, modelled: int, given: int | None) -> tuple[str, ...]:
    if found < modelled:
        return (f"Only {found} of the model's {modelled} groups hold a site.",)
    if found == 1 and not given:
        return ("One model fits all sites best. Give CLUSTER_COUNT to split them anyway, or try FDCA.",)
    return ()


def fit(
    steps: Floats, time: Floats, clusters: int, regimes: int, degree: int, *, rng: np.random.Generator
) -> tuple[Model, list[float]]:
    """From the best of several short starts. Returns the model, and its log-likelihood after each step."""

    def run(model: Model, most: int) -> tuple[Model, list[float]]:
        likelihood, *chances = expect(model, steps, time)
        likelihoods = [likelihood]
        for _ in range(most):
            model = maximise(model, steps, time, *chances)
            likelihood, *chances = expect(model, steps, time)
            likelihoods.append(likelihood)
            if likelihoods[-1] - likelihoods[-2] < _SETTLED * steps.size:
                break
        return model, likelihoods

    starts = [run(_start(steps, time, clusters, regimes, degree, rng), _SHORT_STEPS) for _ in range(_STARTS)]
    model, early = max(starts, key=lambda start: start[1][-1])
    model, late = run(model, _LONG_STEPS)
    return model, early + late[1:]


def _beside(size: tuple[int, ...], given: tuple[int | None, ...], most: tuple[int, ...]) -> list[tuple[int, ...]]:
    moves = [(axis, size[axis] + step) for axis in range(3) if given[axis] is None for step in (-1, 1)]
    return [(*size[:axis], to, *size[axis + 1 :]) for axis, to in moves if (axis < 2) <= to <= most[axis]]


def _start(steps: Floats, time: Floats, clusters: int, regimes: int, degree: int, rng: np.random.Generator) -> Model:
    """Sites go with the most alike of some far-apart sites. Regimes start as periods, or as sizes of step."""
    unrest = [np.log(part.std(axis=1) + 0.01) for part in np.array_split(steps, min(3, len(time)), axis=1)]
    traits = np.column_stack([steps.cumsum(axis=1).mean(axis=1), *unrest])
    traits /= traits.std(axis=0) + 1e-9
    away = np.square(traits - traits[rng.integers(len(traits))]).sum(axis=1)[None]
    while len(away) < clusters:
        chance = away.min(axis=0) + 1e-12
        seed = traits[rng.choice(len(traits), p=chance / chance.sum())]
        away = np.vstack([away, np.square(traits - seed).sum(axis=1)])
    by = np.broadcast_to(time, steps.shape) if rng.random() < 0.5 else np.abs(steps)
    regime = np.searchsorted(np.quantile(by, np.sort(rng.uniform(0.15, 0.85, regimes - 1))), by)
    membership = (away.argmin(axis=0) == np.arange(clusters)[:, None]) + 1e-3
    chances = (regime == np.arange(regimes)[:, None, None]) + 0.02
    shape = clusters, regimes
    blank = Model(np.ones(clusters), np.zeros((*shape, degree + 1)), np.ones(shape), np.zeros((*shape, 2)))
    return maximise(blank, steps, time, membership / membership.sum(axis=0), (chances / chances.sum(axis=0))[None])

"""SpaTimeClus (Cheam, Marbac and McNicholas 2017): sites whose series come from one model. It knows no contiguity."""

from dataclasses import replace
from functools import cache

import numpy as np

from ..clustering import Clustering
from ..method import method
from ..numerics.neighbours import batches
from ..points import number_by_size
from ..series.readings import Readings
from ..series.variables import Variables
from ..settings.series import ModelSettings
from ..types import Floats, Ints, Progress, silent
from .first_look import FirstLook
from .model import Design, Model, expect, maximise
from .steps import Steps, as_table

# A model's size is its clusters, its regimes and its degree.
_FIRST_TRIED, _MOST = (1, 2, 1), (10, 4, 3)
_SHORT_STEPS, _LONG_STEPS, _SETTLED = 3, 60, 5e-5
# With many readings, BIC would go on splitting a group by its sites' slightest differences. So a further group must
# add this share to what the search has gained so far.
_LEAST_GAIN = 0.05
_MOST_READINGS_FITTED, _SITES_FITTED = 40_000, (100, 1500)


@method()
def model_clusters(
    readings: Readings | Variables, given: ModelSettings = ModelSettings(), *, progress: Progress = silent
) -> Clustering:
    """Blanks are chosen by BIC, a step at a time. The model is fitted to a sample of a large network's sites.

    Clusters are numbered from the largest. The workings are the best BIC for each count that was tried.
    """
    variables = Variables.of(readings)
    if not variables.sites:
        return replace(Clustering.of_nothing(given, "probability"), table=variables.table_by(np.zeros(0, int)))
    variables.first.check_count(given.cluster_count)
    series, time = as_table(variables)
    sampled = max(int(np.clip(_MOST_READINGS_FITTED // len(time), *_SITES_FITTED)), 10 * (given.cluster_count or 0))
    look = FirstLook.at(series[np.sort(np.random.default_rng(0).permutation(len(series))[:sampled])])
    memory = 1.0 if given.published else look.memory()
    shapes = np.zeros((len(time), 0)) if given.published else look.shapes(memory)
    steps = Steps.of(look.series, memory)
    fitted: dict[tuple[int, ...], Model] = {}

    @cache
    def bic(size: tuple[int, ...]) -> float:
        progress(1 - 0.9 ** len(fitted))
        clusters, regimes, degree = size
        design, rng = Design.of(time, degree, shapes), np.random.default_rng(given.seed)
        fitted[size], likelihoods = fit(steps, design, look.groups(clusters), clusters, regimes, rng=rng)
        return fitted[size].parameters * np.log(len(steps.size)) - 2 * likelihoods[-1]

    fixed = (given.cluster_count, given.regimes, given.degree)
    size = tuple(first if each is None else each for each, first in zip(fixed, _FIRST_TRIED, strict=True))
    most = (min(_MOST[0], len(look.series)), *_MOST[1:])
    first_bic = bic(size)

    def is_worthwhile(other: tuple[int, ...]) -> bool:
        return other[0] <= size[0] or bic(size) - bic(other) > _LEAST_GAIN * (first_bic - bic(size))

    while size != (best := min([size, *filter(is_worthwhile, _beside(size, fixed, most))], key=bic)):
        size = best
    design, parts = Design.of(time, size[2], shapes), batches(len(series), 20 * len(time))
    membership = np.hstack([expect(fitted[size], Steps.of(series[some], memory), design)[1] for some in parts])
    labels = number_by_size(membership.argmax(axis=0))
    return Clustering(
        labels,
        replace(given, cluster_count=size[0], regimes=size[1], degree=size[2]),
        scores={"probability": membership.max(axis=0)},
        table=variables.table_by(labels),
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
    steps: Steps, design: Design, groupings: list[Ints], clusters: int, regimes: int, *, rng: np.random.Generator
) -> tuple[Model, list[float]]:
    """From the best of short runs from each grouping. Returns the model, and its log-likelihood after each step."""

    def run(model: Model, most: int) -> tuple[Model, list[float]]:
        likelihood, *chances = expect(model, steps, design)
        likelihoods = [likelihood]
        for _ in range(most):
            model = maximise(model, steps, design, *chances)
            likelihood, *chances = expect(model, steps, design)
            likelihoods.append(likelihood)
            if likelihoods[-1] - likelihoods[-2] < _SETTLED * len(steps.size):
                break
        return model, likelihoods

    # Regimes start as periods, or as sizes of step.
    ways = [design.time[steps.column][steps.kind], np.abs(steps.size)][:regimes]
    distinct = np.unique(groupings, axis=0)
    starts = [_start(steps, design, group, clusters, _bands(by, regimes, rng)) for group in distinct for by in ways]
    model, early = max((run(start, _SHORT_STEPS) for start in starts), key=lambda start: start[1][-1])
    model, late = run(model, _LONG_STEPS)
    return model, early + late[1:]


def _beside(size: tuple[int, ...], given: tuple[int | None, ...], most: tuple[int, ...]) -> list[tuple[int, ...]]:
    moves = [(axis, size[axis] + step) for axis in range(3) if given[axis] is None for step in (-1, 1)]
    return [(*size[:axis], to, *size[axis + 1 :]) for axis, to in moves if (axis < 2) <= to <= most[axis]]


def _bands(values: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Each value's chance of each of so many bands, which part at random quantiles."""
    band = np.searchsorted(np.quantile(values, np.sort(rng.uniform(0.15, 0.85, count - 1))), values)
    chances = (band == np.arange(count)[:, None]) + 0.02
    return chances / chances.sum(axis=0)


def _start(steps: Steps, design: Design, group: Ints, clusters: int, regimes: Floats) -> Model:
    membership, shape = (group == np.arange(clusters)[:, None]) + 1e-6, (clusters, len(regimes))
    blank = Model(np.ones(clusters), np.zeros((*shape, design.curves.shape[1])), np.ones(shape), np.zeros((*shape, 2)))
    return maximise(blank, steps, design, membership / membership.sum(axis=0), regimes.astype(steps.size.dtype)[None])

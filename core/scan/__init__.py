"""The scan statistic (Kulldorff 1997; Kulldorff and others 2005): is any circle, for any span, busier than chance?"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..clustering import Clustering
from ..method import method
from ..numerics.extent import main_range
from ..numerics.runs import first_alike, runs
from ..points import Points, number_by_start
from ..settings.scan import ScanSettings
from ..structure.advice import counts_advice
from ..types import NOISE, Floats, InputError, Ints, Progress, part_of, silent
from .chance import best_by_chance, p_value
from .findings import Finding, Findings, as_table
from .ladder import TOLERANCE, Spans, choose_fineness, circles_around
from .models import Bernoulli, Cells, Model, Permutation, Poisson
from .population import at_risk, check_rows
from .search import Cylinder, Search
from .shadows import without_shadows
from .steps import DAY, Steps, choose_step

# Places times steps. With a population, each of them has a count to draw.
_MOST_CELLS, _MOST_DRAWN = 50_000_000, 5_000_000


@method()
def scan(
    rows: Points, given: ScanSettings = ScanSettings(), *, dated: bool = True, progress: Progress = silent
) -> Clustering:
    """Find the clusters that are more than chance, in each group apart. O(places steps replications) time.

    The rows' `count`, `population` and `controls` choose the model. Times that are `dated` are seconds on the wall
    clock, whose days start at midnight. `workings` holds the `Findings`.
    """
    check_rows(rows.count, rows.population, rows.controls, numbered=False)
    if not len(rows):
        return replace(Clustering.of_nothing(given), table=as_table([], given), workings=Findings())
    steps = _steps_of(rows, given, dated)
    used = replace(given, time_step=steps.length, window=given.window or steps.half_the_record())
    tests = [
        _test(rows, own, steps, used, part_of(progress, own.start / len(rows), own.stop / len(rows)))
        for own in runs(rows.group)
    ]
    used = replace(used, distance=given.distance or float(math.ceil(max(test.widest for test in tests))) or None)
    listed = [finding for test in tests for finding in test.listed]
    members = [np.searchsorted(rows.group, finding.group) + finding.rows for finding in listed]
    found = np.full(len(rows), NOISE)
    for at, own in enumerate(members):
        found[own] = at
    labels = number_by_start(found, rows)
    listed = [listed[at] for at in np.argsort([labels[own[0]] for own in members])]
    middle = np.reshape([finding.centre for finding in listed], (-1, rows.coords.shape[1]))
    best = min((test.best for test in tests if test.best), key=lambda each: each.weakness, default=None)
    findings = Findings(tests[0].model, listed, best, len(tests), int(_cases(rows).sum()))
    notices = [*_advice(rows, steps, used), *(notice for test in tests for notice in test.notices)]
    return Clustering(labels, used, table=as_table(listed, used), middle=middle, workings=findings).with_notices(
        *notices
    )


@dataclass(frozen=True)
class _Test:
    """One group's. `widest` is the largest radius that was searched."""

    model: str
    listed: list[Finding]
    best: Finding | None
    widest: float
    notices: list[str]


def _steps_of(rows: Points, given: ScanSettings, dated: bool) -> Steps:
    ongoing, places = given.mode == "ongoing", len(np.unique(first_alike(np.column_stack([rows.coords, rows.group]))))
    if given.weekdays and rows.controls is not None:
        raise InputError(
            "Controls have the same week as the cases, so there is nothing to adjust. Switch WEEKDAYS off."
        )
    if given.weekdays and not dated:
        raise InputError("WEEKDAYS needs dates. Give them as DATETIME_FIELD, or switch it off.")
    if given.time_step and given.window and given.window < given.time_step:
        raise InputError("WINDOW is shorter than TIME_STEP, so no span fits. Lengthen the one or shorten the other.")
    cells = _MOST_CELLS if rows.population is None else _MOST_DRAWN
    # Ongoing spans are few, however many steps lie before them.
    most = max(cells // places, 1) if not ongoing or rows.count is not None else len(rows)
    longest = min(given.window or math.inf, DAY if given.weekdays else math.inf)
    length = given.time_step or choose_step(rows.time, most=most, longest=longest, ongoing=ongoing, dated=dated)
    steps = Steps.of(rows.time, length, ongoing=ongoing, dated=dated)
    if len(steps) > most:
        raise InputError(
            f"{places:,} places in {len(steps):,} time steps are too many: their product may be {cells:,}. "
            "Give a longer TIME_STEP, or scan a part of the layer."
        )
    return steps


def _test(layer: Points, own: slice, steps: Steps, used: ScanSettings, progress: Progress) -> _Test:
    rows, ongoing = layer[own], used.mode == "ongoing"
    coords, place = np.unique(rows.coords, axis=0, return_inverse=True)
    fineness = math.inf if used.published else choose_fineness(len(coords), steps, used.window, ongoing=ongoing)
    spans = Spans.of(steps, used.window, fineness, ongoing=ongoing)
    stratum = steps.weekdays() if used.weekdays else np.zeros(len(steps), int)
    cells = Cells(place.ravel(), steps.of_row[own], _cases(rows), len(coords), stratum, spans)
    model, notices = _model_of(rows, cells)
    if not model.total:
        return _Test(model.name, [], None, 0, notices)

    blocks = circles_around(coords, model.in_places(), used.distance, fineness, part_of(progress, 0, 0.02))
    widest = max((block.widest for block in blocks), default=0)
    search = Search(model, coords, blocks, part_of(progress, 0.02, 0.1))
    if not (best := search.best):
        return _Test(model.name, [], None, widest, notices)
    # A cluster is significant if fewer than this many random layers do as well.
    rank = min(int(used.significance * (used.replications + 1) + TOLERANCE), used.replications)
    by_chance = best_by_chance(
        model,
        blocks,
        replications=used.replications,
        seed=used.seed,
        rank=max(rank, 1),
        observed=best.llr,
        progress=part_of(progress, 0.1, 0.9),
    )
    critical = np.sort(by_chance)[-rank] / (1 - TOLERANCE) if rank else math.inf
    clusters = list(search.apart(critical, part_of(progress, 0.9, 1)))
    if used.significance == 1:
        clusters = clusters or [best]
    elif isinstance(model, Permutation) and not used.published:
        clusters = without_shadows(clusters, cells, critical)

    def finding(cylinder: Cylinder) -> Finding:
        # The random layers were searched on the ladder, so the p-value is that of the cluster as it was found there.
        chance = p_value(cylinder.llr, by_chance)
        return Finding.of(search.tightened(cylinder), model, steps, coords, chance, rows.group[0])

    return _Test(model.name, list(map(finding, clusters)), finding(best), widest, notices)


def _cases(rows: Points) -> Ints:
    """Where only the controls are counted, a row that has none is a case."""
    cases: Floats = rows.counts if rows.count is not None or rows.controls is None else 1.0 * (rows.controls == 0)
    return cases.astype(np.int64)


def _model_of(rows: Points, cells: Cells) -> tuple[Model, list[str]]:
    if rows.controls is not None:
        notices = [] if rows.controls.any() else ["There are no controls to compare the cases with."]
        return Bernoulli(cells, rows.controls.astype(np.int64)), notices
    if rows.population is None:
        return Permutation(cells), []
    population, with_gaps = at_risk(rows, rows.population, cells)
    notices = []
    if with_gaps:
        notices.append(
            f"{with_gaps:,} of {cells.places:,} places lack a row or a population at some times. They keep their "
            "population of other times, if any, and a missing row counts as no case."
        )
    if empty := np.count_nonzero(rows.population == 0):
        notices.append(f"{empty:,} rows have a population of zero, so no case is expected there.")
    return Poisson(cells, population), notices


def _advice(rows: Points, steps: Steps, used: ScanSettings) -> list[str]:
    notices = list(counts_advice(rows))
    if not _cases(rows).any():
        notices.append("There are no cases: every count is zero or blank.")
    if len(steps) == 1 and rows.population is None and rows.controls is None:
        notices.append("All cases are in one time step, so none can stand out. Give a shorter TIME_STEP.")
    if used.significance * (used.replications + 1) + TOLERANCE < 1:
        needed = math.ceil(1 / used.significance) - 1
        notices.append(f"No cluster can reach this SIGNIFICANCE with fewer than {needed:,} REPLICATIONS.")
    if used.mode == "ongoing" and main_range(rows.time)[1] < steps.start[-1]:
        notices.append("The latest time is far later than the rest, and ongoing clusters must last to it. Is it right?")
    return notices

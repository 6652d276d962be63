"""The scan statistic against its literal reference, and in each of its models."""

import math
import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings

from spacetime_clustering.core.numerics import threads
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.scan import ScanSettings, chance, ladder, scan
from spacetime_clustering.core.scan.ladder import Spans, circles_around
from spacetime_clustering.core.scan.models import Bernoulli, Cells, Permutation, Poisson
from spacetime_clustering.core.scan.steps import DAY, MONTH, Steps, choose_step
from spacetime_clustering.core.types import InputError, silent
from spacetime_clustering.tests.reference import scan as literal
from spacetime_clustering.tests.support.bursts import bursts
from spacetime_clustering.tests.support.outbreaks import with_outbreak
from spacetime_clustering.tests.support.rhythms import patchy_places
from spacetime_clustering.tests.support.strategies import seeds

MODELS = ["permutation", "poisson", "bernoulli"]
QUICK = ScanSettings(replications=99)


def small_table(model, rng):
    """Every place on every one of some days, often on a lattice, which gives ties."""
    places = np.unique(np.round(rng.random((rng.integers(2, 9), 2)) * 4, rng.choice([0, 6])), axis=0)
    days = np.unique(rng.integers(12, size=rng.integers(1, 10)))
    place, day = np.divmod(np.arange(len(places) * len(days)), len(days))
    cases = rng.poisson(rng.choice([0.3, 3, 90]) * rng.exponential(size=len(place))) + (place == 0)
    others = {"poisson": "population", "bernoulli": "controls"}.get(model)
    more = {others: cases + rng.integers(1, 6, len(place))} if others else {}
    return Points.of(places[place], days[day] * DAY, count=cases, **more)


def literal_scores(model, rows, used):
    """The expected cases and the LLR of each candidate, and its rows."""
    day, cases = (rows.time // DAY).astype(int), rows.count
    stratum = day % 7 * used.weekdays
    if model == "permutation":
        weight, score = cases, partial(literal.permutation, cases, stratum)
    elif model == "poisson":
        weight = literal.poisson_expected(cases, stratum, rows.population)
        score = partial(literal.poisson, cases, weight)
    else:
        weight = cases + rows.controls
        score = partial(literal.bernoulli, cases, weight)
    longest = used.window / DAY if used.window else max((np.ptp(day) + 1) // 2, 1)
    limits = {"distance": used.distance or math.inf, "longest": longest, "ongoing": used.mode == "ongoing"}
    return [(*score(*each), each[0] & each[1]) for each in literal.candidates(rows.coords, day, weight, **limits)]


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=20)
@given(seed=seeds)
def test_each_cluster_is_the_best_candidate_that_overlaps_no_better_one(model, seed):
    rng = np.random.default_rng(seed)
    rows = small_table(model, rng)
    used = ScanSettings(
        mode=rng.choice(["past", "ongoing"]),
        distance=rng.choice([None, 2]),
        window=rng.choice([None, 3 * DAY, 20 * DAY]),
        time_step=DAY,
        weekdays=rng.random() < 0.3 and model != "bernoulli",
        significance=1,
        replications=9,
        published=True,
    )
    found, left = scan(rows, used), literal_scores(model, rows, used)
    assert bool(found.count) == any(llr > 0 for _, llr, _ in left)
    for label, cluster in found.workings.strongest():
        members = found.labels == label
        assert cluster.llr == pytest.approx(max(llr for _, llr, _ in left))
        own = next((expected, llr) for expected, llr, inside in left if np.array_equal(inside, members))
        assert (cluster.expected, cluster.llr) == pytest.approx(own)
        assert cluster.observed == rows.count[members].sum()
        left = [each for each in left if not np.any(each[2] & members)]


def model_of(name, rng, places, days, cases, fineness=math.inf, ongoing=False):
    place, step = np.divmod(np.arange(places * days), days)
    steps = Steps.of(step * DAY, DAY, ongoing=ongoing, dated=True)
    counts = np.bincount(rng.integers(len(place), size=cases), minlength=len(place))
    spans = Spans.of(steps, days // 2 * DAY, fineness, ongoing=ongoing)
    cells = Cells(place, step, counts, places, np.arange(days) % rng.choice([1, 7]), spans)
    if name == "poisson":
        return Poisson(cells, rng.uniform(1, 9, (places, days)))
    return Permutation(cells) if name == "permutation" else Bernoulli(cells, rng.permutation(counts))


def random_layer(model, seed):
    """Its cases by place, up to each edge."""
    rng, cells = np.random.default_rng(seed), model.cells
    if model.people is None:
        return cells.cumulated(model.draw(rng))
    edge, place = model.deal(rng), np.repeat(np.arange(cells.places), model.people)
    counted = (edge[:, None] <= np.arange(len(cells.spans.edges))) & (edge[:, None] > 0)
    return (place == np.arange(cells.places)[:, None]) @ counted.astype(int)


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=8)
@given(seed=seeds)
def test_the_short_cuts_lose_no_random_layer_that_decides_a_p_value(name, seed):
    rng, fineness = np.random.default_rng(seed), [3, math.inf][seed % 2]
    model = model_of(name, rng, 16, 30, rng.choice([12, 50, 900, 200_000]), fineness, ongoing=rng.random() < 0.3)
    blocks = circles_around(rng.random((16, 2)), model.in_places(), None, fineness, silent)
    circles = {
        frozenset(row[:size]) for b in blocks for row, own in zip(b.places, b.sizes, strict=True) for size in own
    }
    holds, spans = np.array([np.isin(range(16), list(circle)) for circle in circles], int), model.cells.spans
    expected = spans.totals(model.expected(holds @ model.baseline[:-1]))
    exact = np.array(
        [model.llr(spans.totals(holds @ random_layer(model, [5, at])), expected).max() for at in range(20)]
    )

    observed = rng.choice([np.median(exact), 1e9])
    found = chance.best_by_chance(model, blocks, replications=20, seed=5, rank=3, observed=observed, progress=silent)
    decides = exact >= min(observed, np.sort(exact)[-3])
    np.testing.assert_allclose(found[decides], exact[decides], 1e-7)
    assert np.all(found <= exact + 1e-7)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("cases", [5, 400])
def test_random_layers_keep_the_total_and_have_the_expected_mean(name, cases):
    model = model_of(name, np.random.default_rng(cases), 6, 14, cases)
    assert (model.people is None) == (cases == 400 or name == "poisson")
    layers, expected = np.array([random_layer(model, seed) for seed in range(400)]), model.expected(model.baseline[:-1])
    assert np.all(layers[:, :, -1].sum(axis=1) == cases)
    assert np.all(np.abs(layers.mean(axis=0) - expected) <= 4.5 * np.sqrt(expected / 400) + 1e-9)


def town(seed=2, size=150):
    rng = np.random.default_rng(seed)
    return with_outbreak(Points.of(patchy_places(size, rng), rng.random(size) * 40 * DAY), seed)


def test_an_outbreak_is_found_whatever_the_row_order_the_threads_and_the_batches(monkeypatch):
    rows, added = town()
    first = pickle.loads(pickle.dumps(scan(rows, replace(QUICK, significance=1, distance=1500))))
    label, best = first.workings.strongest()[0]
    assert best.p_value == 0.01
    assert np.mean(first.labels[-added:] == label) > 0.7

    monkeypatch.setattr(threads, "_THREADS", 5)
    monkeypatch.setattr(chance, "_LAYERS_AT_ONCE", 60)
    order = np.random.default_rng(0).permutation(len(rows))
    again = scan(rows[order], first.settings)
    assert again.count > 1
    np.testing.assert_array_equal(again.labels, first.labels[order])
    np.testing.assert_equal(again.table, first.table)


def test_a_cluster_on_the_ladder_is_shrunk_to_its_cases(monkeypatch):
    monkeypatch.setattr(ladder, "_FINER", {})
    rows, _ = town()
    found = scan(rows, QUICK)
    [cluster], members, day = found.workings.clusters, found.labels == 0, rows.time // DAY
    away = np.linalg.norm(rows.coords - cluster.centre, axis=1)
    circle, span = away <= away[members].max(), (day >= day[members].min()) & (day <= day[members].max())
    assert (cluster.radius, cluster.observed) == (away[members].max(), np.sum(circle & span))
    assert (cluster.expected, cluster.llr) == pytest.approx(literal.permutation(rows.counts, 0 * day, circle, span))


def test_a_place_can_have_two_outbreaks():
    site, day = np.divmod(np.arange(10 * 40), 40)
    cases = 2 + 12 * ((site == 3) & np.isin(day, [5, 30]))
    found = scan(Points.of(np.column_stack([site, site]), day * DAY, count=cases), QUICK)
    assert found.labels[cases > 2].tolist() == [0, 1]
    assert found.count == 2


def test_most_shadows_of_large_outbreaks_are_dropped():
    xy, time, truth = bursts(size=150, noise=150, revisit=False)
    rows = Points.of(xy // 1500, time // (2 * DAY) * DAY)
    default, published = (scan(rows, replace(QUICK, distance=4, published=each)) for each in (False, True))
    assert len(set(default.labels[truth >= 0]) - {-1}) == 3
    assert default.count <= published.count / 2


def test_a_place_that_is_busy_each_saturday_is_no_ongoing_cluster_once_weekdays_count():
    site, day = np.divmod(np.arange(8 * 56), 56)
    rows = Points.of(np.column_stack([site, site]), day * DAY, count=5 + 30 * ((site == 3) & (day % 7 == 6)))
    ongoing = replace(QUICK, mode="ongoing")
    found = scan(rows, ongoing)
    assert found.table["recurrence"].tolist() == [100 * DAY]
    assert scan(rows, replace(ongoing, weekdays=True)).count == 0


def test_rows_with_no_case_may_be_left_out_age_groups_add_up_and_a_joined_population_counts_once():
    rng = np.random.default_rng(0)
    site, day = np.divmod(np.arange(12 * 70), 70)
    people = 1000.0 * (1 + site)
    cases = rng.poisson(people / 8000 * np.where((site == 2) & (day > 55), 8, 1))
    whole = Points.of(np.column_stack([site, 0 * site]), day * DAY, count=cases, population=people)
    weekly = replace(QUICK, time_step=7 * DAY)
    first, sparse = scan(whole, weekly), scan(whole[cases > 0], weekly)
    assert first.count == 1
    assert "lack a row" in sparse.notices[0]
    twice = whole[np.tile(np.arange(len(whole)), 2)]
    young = people * rng.uniform(0.3, 0.7, len(people))
    ages = replace(twice, count=np.append(cases // 2, cases - cases // 2), population=np.append(young, people - young))
    joined = replace(whole[np.repeat(np.arange(len(whole)), cases)], count=np.ones(cases.sum()))
    for other in (sparse, scan(ages, weekly), scan(joined, weekly)):
        np.testing.assert_allclose(other.table["expected"], first.table["expected"])


def test_a_cluster_that_chance_always_matches_has_a_p_value_of_one():
    rows = Points.of(np.column_stack([range(4), [0] * 4]) * 5, count=[2, 0, 0, 0], controls=[0, 1, 1, 1])
    assert scan(rows, replace(QUICK, significance=1)).table["p_value"] < 0.5
    rows = Points.of([[0, 0], [9, 0]], count=[2, 1], controls=[0, 1])
    assert scan(rows, replace(QUICK, significance=1)).table["p_value"] == 1


def dates(first, end, unit, by=1):
    return np.arange(first, end, by, dtype=f"datetime64[{unit}]").astype("datetime64[s]").astype(float)


@pytest.mark.parametrize(
    ("time", "dated", "step"),
    [
        (dates("2020-01-01", "2020-02-01", "m", 17), True, DAY),
        (dates("2020-01-01", "2020-01-04", "m", 17), True, 3600),
        (dates("2020-01-01", "2020-01-04", "D"), True, DAY),
        (dates("2015-01-01", "2020-01-01", "D"), True, 7 * DAY),
        (dates("2020-01-01", "2020-06-01", "D", 7), True, 7 * DAY),
        (dates("2020-01", "2022-01", "M"), True, MONTH),
        (dates("2000", "2020", "Y"), True, 12 * MONTH),
        (np.append(dates("2020-01-01", "2020-03-01", "D"), dates("1920", "1921", "Y")), True, DAY),
        (np.arange(1973.0, 1992), False, 1),
        (np.arange(2000.0), False, 1),
        (np.arange(30) * DAY, False, DAY),
        (np.linspace(0, 1, 3000), False, 0.002),
    ],
)
def test_a_blank_step(time, dated, step):
    assert choose_step(time, most=10**6, longest=math.inf, ongoing=False, dated=dated) == step


def test_steps_start_at_multiples_or_end_with_the_last_day_and_months_follow_the_calendar():
    time = np.array([0.5, 6.9, 7, 9.5]) * DAY
    assert (Steps.of(time, 7 * DAY, ongoing=False, dated=True).start / DAY).tolist() == [0, 7]
    steps = Steps.of(time, 3 * DAY, ongoing=True, dated=True)
    assert (steps.start[steps.of_row] / DAY).tolist() == [-2, 4, 7, 7]
    months = dates("2019-12", "2022-01", "M")
    np.testing.assert_array_equal(Steps.of(months + 27 * DAY, MONTH, ongoing=False, dated=True).start, months)
    assert Steps.of(np.array([0.1, 0.2, 0.3]), 0.1, ongoing=False, dated=False).number.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("columns", "used", "cause"),
    [
        ({"count": [9, 1], "population": [5, 5]}, {}, "more cases than its population, 9 against 5"),
        ({"count": [3, 1], "population": [0, 5]}, {}, "population of zero, but a count of 3"),
        ({"count": [3, 1], "population": [np.nan, 5]}, {}, "3 of the cases are at places with no population"),
        ({"count": [0, 1], "population": [-1, 5]}, {}, "population of -1"),
        ({"controls": [-2, 1]}, {}, "negative count, -2, in CONTROL_FIELD"),
        ({"population": [5, 5]}, {}, "needs COUNT_FIELD"),
        ({"population": [5, 5], "controls": [1, 1]}, {}, "not both"),
        ({}, {"time_step": 7 * DAY, "weekdays": True}, "WEEKDAYS needs"),
        ({}, {"time_step": 7 * DAY, "window": DAY}, "shorter than TIME_STEP"),
    ],
)
def test_what_cannot_be_right_is_refused(columns, used, cause):
    with pytest.raises(InputError, match=cause):
        scan(Points.of(np.eye(2), [0, DAY], **columns), ScanSettings(**used))

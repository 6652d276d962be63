"""Aftershocks and repeats, against literal references and known families."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from spacetime_clustering.core.families import FamilySettings, etas, event_families, knox, knox_table
from spacetime_clustering.core.families.search import nearest_earlier
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.simulate.aftershocks import simulate_aftershocks
from spacetime_clustering.core.types import InputError, silent
from spacetime_clustering.tests.reference import families as reference
from spacetime_clustering.tests.reference.families import DAY, YEAR
from spacetime_clustering.tests.support import aftershocks, catalogues
from spacetime_clustering.tests.support.aftershocks import family_scores, points_of
from spacetime_clustering.tests.support.rhythms import RHYTHMS, dealt_afresh, rhythmic
from spacetime_clustering.tests.support.strategies import seeds

pytestmark = pytest.mark.once
WIDE = {"width": 500_000, "duration": 20 * YEAR}


@pytest.fixture(scope="module")
def made():
    return simulate_aftershocks(size=2500, rng=1, **WIDE)


@pytest.fixture(scope="module")
def found(made):
    return event_families(points_of(made))


def called_rightly(made, found):
    return np.mean((found.scores["parent_id"] < 0) == (made.parent < 0))


def small_catalogue(seed):
    """On a plane, or over much of the globe."""
    rng = np.random.default_rng(seed)
    made = simulate_aftershocks(size=rng.choice([2, 30, 200]), spread=2000, rng=rng)
    magnitude = np.round(made.magnitude + rng.choice([-3, 0, 4.2], len(made.time), p=[0.2, 0.78, 0.02]), 1).clip(0.1, 9)
    if rng.random() < 0.5:
        return Points.of(made.xy, made.time, magnitude=magnitude)
    lon, lat = (made.xy * rng.choice([1e-5, 3e-3])).T
    return Points.of_lonlat((lon + 179.5) % 360, 89 * np.sin(lat / 50), made.time, magnitude=magnitude)


@settings(max_examples=25)
@given(seeds)
def test_the_search_finds_the_least_etas_within_each_group(seed):
    rng, events = np.random.default_rng(seed), small_catalogue(seed)
    events = replace(events, group=rng.integers(rng.choice([1, 3]), size=len(events)))
    if rng.random() < 0.3:
        events = replace(events, coords=events.coords.round(-4), time=events.time // (9 * DAY))
    events = events[events.content_order()]
    power, count, blur = rng.choice([1.6, 3]), rng.choice([1, 17]), rng.choice([0, 500])
    nearest = nearest_earlier(events, 10**events.magnitude, power=power, count=count, blur=blur, progress=silent)
    every = reference.etas(events.coords, events.time, 10**events.magnitude, power, blur)
    every[events.group[:, None] != events.group] = np.inf
    least = np.sort(np.pad(every, [(0, 0), (0, count)], constant_values=np.inf))[:, :count]
    np.testing.assert_allclose(nearest.eta, least, rtol=1e-6)
    is_found = np.isfinite(least)
    np.testing.assert_allclose(np.take_along_axis(every, nearest.rows, 1)[is_found], least[is_found], rtol=1e-6)


@settings(max_examples=10)
@given(seeds)
def test_the_classic_rules_equal_their_references(seed):
    events = small_catalogue(seed)
    columns = events.coords, events.time, events.magnitude
    by_windows = event_families(events, FamilySettings("windows"))
    np.testing.assert_array_equal(by_windows.scores["parent_id"], reference.window_parents(*columns))
    by_eta = event_families(events, FamilySettings("nearest neighbour"))
    parents = reference.nearest_neighbour_parents(*columns, by_eta.settings.log_eta)
    np.testing.assert_array_equal(by_eta.scores["parent_id"], parents)


def test_the_longest_link_lies_between_two_hills(made):
    found = event_families(points_of(made), FamilySettings("nearest neighbour"))
    assert called_rightly(made, found) > 0.88
    assert not found.notices
    assert (
        "two clear groups" in event_families(rhythmic("none", 4)[::4], FamilySettings("nearest neighbour")).notices[0]
    )


@settings(max_examples=10)
@given(seeds)
def test_the_knox_table_counts_every_pair_within_a_group(seed):
    rng = np.random.default_rng(seed)
    xy, days, group = rng.integers(8, size=(60, 2)), rng.integers(20, size=60), np.arange(60) % rng.choice([1, 2])
    table = knox_table(Points.of(xy, days, group), FamilySettings(distance=1, window=2))
    counts = [reference.knox_counts(xy[group == n], days[group == n], table.distance, table.delay) for n in set(group)]
    np.testing.assert_array_equal(table.observed, sum(counts))


@pytest.mark.parametrize("size", [2, 3, 6])
def test_the_knox_table_has_the_mean_and_variance_of_all_orders(size):
    rng, distance, delay = np.random.default_rng(size), np.arange(6.0), np.arange(1.0, 6)
    events = Points.of(rng.integers(3, size=(size, 2)), np.sort(rng.integers(5, size=size)))
    counts = reference.knox_counts_in_every_order(events.coords, events.time, distance, delay)
    _, mean, variance = knox._counts(events, distance, delay, silent)
    np.testing.assert_allclose([mean, variance], [counts.mean(axis=0), counts.var(axis=0)], atol=1e-9)


def test_the_knox_p_values_hold_their_level_and_find_repeats(made, found):
    quiet = [dealt_afresh(points_of(made)[::5], seed) for seed in range(20)]
    p_values = np.array([knox_table(each, FamilySettings(distance=3000, window=100 * DAY)).p_value for each in quiet])
    assert 0.02 < np.mean(p_values[:, 1:] <= 0.05) < 0.07
    assert knox_table(points_of(made), found.settings).p_value[1, 0] < 1e-9


def test_a_knox_table_of_too_many_pairs_is_refused():
    events = Points.of(np.random.default_rng(0).random((30_000, 2)), np.arange(30_000))
    with pytest.raises(InputError, match="Lower DISTANCE"):
        knox_table(events, FamilySettings(distance=1, window=1))


def test_the_sample_of_parents_gives_the_sum_over_all(made):
    model = etas._Model(points_of(made), made.magnitude - 2.5, 700, silent)
    sampled = model.triggered(etas._as_given(made.law, model, [0] * 7)) / model.record / 700**2
    every = reference.triggering(made.xy, made.time, made.magnitude, made.law, model.record, slice(None)).sum(axis=1)
    errors = np.log(sampled[1:] / every[1:])
    assert abs(errors.mean()) < 0.03
    assert errors.std() < 0.15


def test_etas_recovers_the_law_and_nears_what_the_truth_gives(made, found):
    for name, tolerance in {"alpha": 0.15, "omori_p": 0.05, "gamma": 0.2, "falloff": 0.25, "spread": 70}.items():
        assert getattr(found.settings, name) == pytest.approx(getattr(made.law, name), abs=tolerance)
    assert (found.settings.completeness, found.notices) == (2.5, ())
    right, f1, *_ = family_scores(made.labels, made.parent < 0, found.labels, found.scores["p_background"])
    best_right, best_f1, *_ = aftershocks.scores_of_the_truth(made, WIDE["duration"])
    assert right > best_right - 0.015
    assert f1 > best_f1 - 0.04


def test_a_family_is_a_tree_under_one_background_event(made, found):
    parent, generation = found.scores["parent_id"], found.scores["generation"]
    children = np.flatnonzero(parent >= 0)
    assert np.all(parent[children] < children)
    np.testing.assert_array_equal(generation[children], generation[parent[children]] + 1)
    np.testing.assert_array_equal(found.labels[children], found.labels[parent[children]])
    np.testing.assert_array_equal(found.labels[(generation == 0) & (found.labels >= 0)], np.arange(found.count))
    assert found.table["generations"].max() == generation.max()
    assert found.roles["centre"][made.magnitude.argmax()]


def test_the_fitted_values_give_the_same_chances_again(made, found):
    again = event_families(points_of(made), found.settings)
    np.testing.assert_array_equal(again.scores["p_background"], found.scores["p_background"])
    assert event_families(points_of(made), FamilySettings(alpha=1)).settings.productivity > found.settings.productivity


def test_the_decay_of_the_largest_family_follows_the_fit(found):
    decay = found.workings.decay(np.bincount(found.labels + 1)[1:].argmax())
    assert np.median(decay.observed / decay.fitted) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("name", RHYTHMS)
def test_a_rhythm_on_busy_places_is_not_triggering(name):
    events = rhythmic(name, 3 * len(name))
    for each in (events, replace(events, coords=events.coords.round(-2), time=events.time // DAY * DAY)):
        found = event_families(each)
        assert (found.count, found.notices) == (0, (etas.NO_TRIGGERING,))


def test_bursts_over_the_whole_map_are_not_triggering():
    events, rng = rhythmic("none", 4)[::4], np.random.default_rng(0)
    storms = rng.choice(events.time[:3], len(events)) + rng.exponential(3600, len(events))
    assert event_families(replace(events, time=np.where(rng.random(len(events)) < 0.3, storms, events.time))).count == 0


def test_a_mistyped_year_or_place_changes_little(made, found):
    xy, time = made.xy.copy(), made.time.copy()
    xy[0], time[1], time[2] = 1e7, 1000 * YEAR, -1000 * YEAR
    again = event_families(Points.of(xy, time, magnitude=made.magnitude))
    assert called_rightly(made, again) > called_rightly(made, found) - 0.005


def test_dates_alone_and_snapped_places_lose_little_whatever_the_order_of_rows(made):
    rough = Points.of(made.xy.round(-3), made.time // DAY * DAY, magnitude=made.magnitude.round(1))
    first, order = event_families(rough), np.random.default_rng(0).permutation(len(rough))
    # Within a day, which event came first is lost.
    assert called_rightly(made, first) > 0.9
    assert np.sum(first.scores["parent_id"] < 0) == pytest.approx(np.sum(made.parent < 0), rel=0.1)
    np.testing.assert_array_equal(event_families(rough[order]).labels, first.labels[order])


def test_blank_coded_and_missed_magnitudes_are_told_of(made):
    rng = np.random.default_rng(0)
    codes = rng.choice([np.nan, -9.99, 0], len(made.time))
    magnitude = np.where(rng.random(len(codes)) < 0.2, codes, made.magnitude)
    is_seen = (made.time > 6 * YEAR) | (made.magnitude >= 3.1)
    found = event_families(Points.of(made.xy, made.time, magnitude=magnitude)[is_seen])
    assert found.settings.completeness == 2.5
    assert found.notices[0].startswith(f"{np.sum(is_seen & ~(magnitude > 0))} events have no usable magnitude")


def test_a_change_in_completeness_is_told_of():
    rng = np.random.default_rng(0)
    magnitude = rng.exponential(0.43, 1000) + np.where(np.arange(1000) < 300, 3, 2)
    found = event_families(Points.of(rng.random((1000, 2)), np.arange(1000), magnitude=magnitude))
    assert "first quarter of the record is complete only from magnitude 3" in found.notices[0]


def test_a_fit_that_does_not_settle_says_so(made, monkeypatch):
    monkeypatch.setattr(etas, "_MOST_ROUNDS", 2)
    assert "had not settled" in event_families(points_of(made)[:500]).notices[-1]


@pytest.mark.parametrize(
    ("magnitude", "given", "message"),
    [
        (100 * np.arange(9), {}, "log10 of the strength"),
        (np.full(9, np.nan), {"method": "windows"}, "Give PEAK_FIELD"),
        (np.full(9, 3), {"completeness": 4}, "above every event"),
    ],
)
def test_what_cannot_work_is_refused(magnitude, given, message):
    with pytest.raises(InputError, match=message):
        event_families(Points.of(np.eye(9)[:, :2], np.arange(9), magnitude=magnitude), FamilySettings(**given))


@pytest.mark.realdata
class TestPublicData:
    def test_a_frozen_catalogue(self):
        events, families, is_background = aftershocks.frozen_catalogues()[2]
        found = event_families(events)
        right, f1, kept, brier = family_scores(families, is_background, found.labels, found.scores["p_background"])
        assert (right > 0.93, f1 > 0.74, abs(kept - 1) < 0.1, brier < 0.05) == (True,) * 4

    def test_oklahomas_three_shocks_head_three_families(self):
        quakes = aftershocks.oklahoma()
        quakes = quakes[quakes.magnitude >= 2.8]
        assert event_families(quakes).roles["centre"][aftershocks.oklahoma_shocks(quakes)].all()

    def test_declustered_california_has_no_busy_month(self):
        quakes = aftershocks.california()
        quakes = quakes[quakes.magnitude >= 2.5]
        assert aftershocks.month_after_over_usual(quakes, aftershocks.declustered(event_families(quakes))) < 2

    def test_a_file_of_one_sequence_is_not_taken_for_a_trend(self):
        found = event_families(catalogues.sequence("20190706031953"))
        assert np.mean(found.scores["parent_id"] >= 0) > 0.85

    def test_burglaries_repeat_and_calls_dealt_afresh_do_not(self):
        burglaries = aftershocks.burglaries()
        table = knox_table(burglaries, event_families(burglaries, FamilySettings(productivity=0)).settings)
        assert np.all(table.ratio[:2, 0] > 1.5)
        assert np.all(table.p_value[:2, 0] < 0.001)
        assert event_families(dealt_afresh(catalogues.calls("rodents"), 0)).count == 0

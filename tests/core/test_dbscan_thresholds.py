"""ST-DBSCAN and ST-OPTICS with their thresholds blank."""

import numpy as np
import pytest

from spacetime_clustering.core.dbscan import Thresholds, dbscan, optics
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.simulate.events import simulate_events
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.bursts import bursts
from spacetime_clustering.tests.support.scores import ari

XY, SECONDS, TRUTH = bursts()


@pytest.mark.parametrize("kind", ["uneven", "revisited", "simultaneous", "drifting", "decaying", "curved"])
def test_simulated_clusters_are_found(kind):
    made = simulate_events(kind=kind, size=2000, clusters=6, patchy=True, rng=7)
    assert ari(made.labels, dbscan(Points.of(made.xy, made.time)).labels) > 0.93


@pytest.mark.realdata
def test_the_frozen_sets_are_found():
    sets = list(datasets.simulated("events").values())[::3]
    assert np.mean([ari(truth, optics(points).labels) for points, truth in sets]) > 0.93


@pytest.mark.parametrize("timed", [0, 1])
@pytest.mark.parametrize("shape", [np.eye(2), [[1, 1], [0.02, -0.02]]], ids=["box", "strip"])
def test_even_points_have_no_clusters_and_the_notice_says_so(shape, timed):
    for rng in map(np.random.default_rng, range(6)):
        size = rng.integers(100, 1000)
        found = dbscan(Points.of(rng.random((size, 2)) @ shape, timed * rng.random(size)))
        assert found.labels.max() == -1
        assert "evenly" in found.notices[0]


@pytest.mark.parametrize("timed", [0, 1])
def test_one_blob_is_one_cluster(timed):
    for rng in map(np.random.default_rng, range(4)):
        labels = dbscan(Points.of(rng.normal(size=(500, 2)), timed * rng.normal(size=500))).labels
        assert labels.max() == 0
        assert np.mean(labels == 0) > 0.8


def test_places_that_are_always_busy_are_found_when_there_is_no_burst():
    found = dbscan(Points.of(XY[60:], np.random.default_rng(0).random(180) * 1e6))
    assert ari(TRUTH[60:], found.labels) > 0.9
    assert "always busy" in found.notices[0]


@pytest.mark.parametrize(("place", "delay"), [(XY[0], 1e9), ((0, 0), 0)])
def test_a_stray_row_changes_little(place, delay):
    found = dbscan(Points.of(np.vstack([XY, place]), np.append(SECONDS, SECONDS[0] + delay)))
    assert ari(TRUTH, found.labels[:-1]) > 0.95


def test_piles_on_a_few_addresses_give_no_threshold_of_zero():
    rng = np.random.default_rng(0)
    found = dbscan(Points.of(rng.random((5, 2)).repeat(80, axis=0) * 1000, rng.integers(30, size=400) * 86_400))
    assert min(found.settings.distance, found.settings.window) > 0


@pytest.mark.parametrize("given", [Thresholds(distance=250), Thresholds(window=86_400), Thresholds(min_size=4)])
def test_the_others_are_fitted_to_one_that_is_given(given):
    found = dbscan(Points.of(XY, SECONDS), given)
    assert all(value in (None, getattr(found.settings, name)) for name, value in vars(given).items())
    assert ari(TRUTH, found.labels) > 0.95


@pytest.mark.parametrize(("axis", "scatter"), [("attribute", 1), ("height", 60)])
def test_an_extra_axis_parts_clusters_that_share_a_place_and_a_time(axis, scatter):
    xy, seconds, truth = bursts(size=200)
    rng = np.random.default_rng(0)
    upper = rng.random(len(xy)) < 0.5
    found = dbscan(Points.of(xy, seconds, **{axis: scatter * (rng.normal(size=len(xy)) + 40 * upper)}))
    assert ari(np.where(truth < 0, -1, 2 * truth + upper), found.labels) > 0.9

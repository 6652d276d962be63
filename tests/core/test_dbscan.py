"""ST-DBSCAN and ST-OPTICS with their thresholds given."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import OPTICS

from spacetime_clustering.core.dbscan import Thresholds, dbscan, optics
from spacetime_clustering.core.globe import Ellipsoid
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.events import OpticsSettings
from spacetime_clustering.core.structure.reach import linking
from spacetime_clustering.core.types import InputError
from spacetime_clustering.tests.reference import dbscan as reference
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, paper_indices, same_partition
from spacetime_clustering.tests.support.strategies import point_sets, seeds


@st.composite
def problems(draw):
    """Points in content order, thresholds, and the reference's squared distances."""
    points, rng = draw(point_sets(most=300)), np.random.default_rng(draw(seeds))
    points = Points.of(points.coords, points.time, rng.integers(draw(st.sampled_from([1, 1, 3])), size=len(points)))
    axes = {name: rng.integers(8, size=len(points)) / 2 for name in ("height", "attribute") if rng.random() < 0.35}
    points = replace(points, **axes)
    points = points[points.content_order()]
    tolerance = rng.choice([0, 0.5, 1.2]) if "attribute" in axes else None
    limits = Thresholds(*rng.choice([0.5, 1, 1.3, 2, 5, 30], 2), rng.integers(1, 12), tolerance)
    axes = {name: getattr(points, name) for name in axes}
    squares = reference.squared_distances(points, limits.window, tolerance=limits.attribute_tolerance, **axes)
    return points, limits, squares


@pytest.mark.parametrize("method", [dbscan, optics])
@settings(max_examples=120)
@given(problems(), seeds)
def test_the_clusters_are_the_references_in_any_row_order(method, problem, seed):
    points, limits, squares = problem
    labels, is_core = reference.dbscan(squares, limits.distance, limits.min_size)
    order = np.random.default_rng(seed).permutation(len(points))
    found = method(points[order], limits)
    assert same_partition(found.labels, labels[order])
    np.testing.assert_array_equal(found.roles["border"], ((labels >= 0) & ~is_core)[order])


@given(problems())
def test_the_route_for_crowded_cells_and_small_slices_gives_the_same_clusters(problem):
    points, limits, squares = problem
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linking, "_MOST_TRIED", 0)
        patch.setattr(linking, "_ROWS_IN_A_SLICE", 120)
        found = dbscan(points, limits)
    assert same_partition(found.labels, reference.dbscan(squares, limits.distance, limits.min_size)[0])


@settings(max_examples=120)
@given(problems())
def test_optics_always_takes_the_most_reachable_point(problem):
    points, limits, squares = problem
    found = optics(points, limits)
    order = np.argsort(found.scores["order"])
    taken, least = reference.replay_optics(squares, limits.min_size, order)
    np.testing.assert_array_equal(found.scores["core_distance"], reference.core_distances(squares, limits.min_size))
    np.testing.assert_array_equal(found.scores["reachability"][order], taken)
    np.testing.assert_array_equal(taken, least)


def test_with_no_time_the_core_distances_are_scikit_learns():
    xy = np.random.default_rng(0).normal(size=(400, 2))
    found = optics(Points.of(xy), Thresholds(0.2, min_size=7))
    np.testing.assert_allclose(found.scores["core_distance"], OPTICS(min_samples=7).fit(xy).core_distances_, rtol=1e-9)


def test_cells_too_many_for_one_integer():
    rng = np.random.default_rng(0)
    places = Ellipsoid().to_geocentric(rng.uniform(-80, 80, (12, 2)))
    points = Points.of(np.repeat(places, 30, axis=0) + rng.normal(0, 0.05, (360, 3)))
    points = points[points.content_order()]
    labels = reference.dbscan(reference.squared_distances(points, 1), 0.05, 3)[0]
    assert labels.max() > 0
    assert same_partition(dbscan(points, Thresholds(0.05, min_size=3)).labels, labels)


def test_decimal_values_right_at_the_tolerance_are_neighbours():
    limits = Thresholds(1, min_size=2, attribute_tolerance=0.2)
    found = dbscan(Points.of(np.zeros((3, 2)), attribute=[4.1, 4.3, 4.6]), limits)
    assert found.labels.tolist() == [0, 0, -1]


def test_height_counts_on_the_globe():
    points = Points.of_lonlat([45] * 3, [45] * 3, height=[0, -9.9, 10.1])
    assert dbscan(points, Thresholds(10, min_size=2)).labels.tolist() == [0, 0, -1]


@pytest.mark.parametrize("seed", range(3))
def test_steepness_finds_clusters_that_no_one_distance_does(seed):
    rng = np.random.default_rng(seed)
    truth = np.repeat([0, 1, 2], 300)
    xy = np.array([[0, 0], [3, 0], [60, 0]])[truth] + rng.uniform(-1, 1, (900, 2)) * np.array([1, 1, 20])[truth, None]
    assert ari(truth, optics(Points.of(xy), OpticsSettings(distance=1, min_size=10, steepness=0.5)).labels) > 0.95
    assert all(ari(truth, dbscan(Points.of(xy), Thresholds(cut, min_size=10)).labels) < 0.95 for cut in (1.2, 2, 5))


def test_optics_refuses_more_neighbours_than_it_can_hold():
    with pytest.raises(InputError, match="Lower MIN_SIZE"):
        optics(Points.of(np.zeros((20_000, 2))), Thresholds(1, min_size=10_000))


@pytest.mark.realdata
def test_the_known_values_on_d1():
    points, truth = datasets.d1()
    indices = paper_indices(truth, dbscan(points, Thresholds(1, 300, 6)).labels)
    assert indices == pytest.approx((0.8940, 0.8836, 0.9082), abs=1e-4)
    for method in (dbscan, optics):
        assert ari(truth, method(points, Thresholds(1.5, 300, 6)).labels) == pytest.approx(0.9784, abs=1e-4)

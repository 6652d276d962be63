import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from spacetime_clustering.core.numerics.neighbours import nearest, nearest_in_range, nearest_with_ties, tree_of
from spacetime_clustering.core.structure.peak_tree import first_denser, link_to_denser
from spacetime_clustering.tests.support.strategies import point_sets, seeds


def random_ranges(points, seed):
    start, stop = np.sort(np.random.default_rng(seed).integers(0, len(points) + 1, (2, len(points))), axis=0)
    columns = np.arange(len(points))
    in_range = (columns >= start[:, None]) & (columns < stop[:, None])
    return start, stop, np.where(in_range, cdist(points.coords, points.coords), np.inf)


@given(point_sets(most=400), st.integers(1, 20), seeds)
def test_nearest_in_range_equals_a_full_search(points, count, seed):
    start, stop, full = random_ranges(points, seed)
    distance, index = nearest_in_range(points.coords, np.arange(len(points)), start, stop, count)
    expected = np.sort(np.pad(full, ((0, 0), (0, count)), constant_values=np.inf))[:, :count]
    np.testing.assert_allclose(distance, expected)
    found = np.isfinite(distance)
    np.testing.assert_allclose(np.take_along_axis(full, index, axis=1)[found], distance[found])


@given(point_sets(most=200), st.integers(1, 10), seeds)
def test_every_tie_for_the_last_place_is_listed_once(points, count, seed):
    start, stop, full = random_ranges(points, seed)
    listed = np.zeros(full.shape, int)
    for rows, others in nearest_with_ties(points.coords, np.arange(len(points)), start, stop, count):
        np.add.at(listed, (rows, others), 1)
    last = np.sort(full)[:, min(count, len(points)) - 1, None]
    np.testing.assert_array_equal(listed, np.isfinite(full) & (full <= last * (1 + 1e-9)))


@given(point_sets(least=2, most=300), seeds)
def test_the_parent_is_the_best_ranked_of_the_nearest_denser_points(points, seed):
    rank = np.random.default_rng(seed).permutation(len(points))
    parent, delta = link_to_denser(points.coords, rank)
    full = np.where(rank < rank[:, None], cdist(points.coords, points.coords), np.inf)
    others = rank > 0
    np.testing.assert_allclose(delta[others], full.min(axis=1)[others])
    nearest_ones = full <= full.min(axis=1, keepdims=True) * (1 + 1e-9)
    np.testing.assert_array_equal(parent[others], np.where(nearest_ones, rank, len(rank)).argmin(axis=1)[others])
    assert parent[rank.argmin()] == rank.argmin()


def test_known_parents_spare_the_search_and_change_nothing():
    rng = np.random.default_rng(0)
    points, rank = rng.random((3000, 3)), rng.permutation(3000)
    likely = first_denser(nearest(tree_of(points), points, 5)[1], rank)
    for quick, full in zip(link_to_denser(points, rank, likely=likely), link_to_denser(points, rank), strict=True):
        np.testing.assert_array_equal(quick, full)

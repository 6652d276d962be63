import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import subspace_angles

from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.stays import SpectralSettings
from spacetime_clustering.core.simulate.city import simulate_city
from spacetime_clustering.core.spectral import hot_regions, medoid_regions, njw_regions
from spacetime_clustering.core.spectral.embedding import embed
from spacetime_clustering.core.stays import peak_stays
from spacetime_clustering.core.structure.medoids import k_medoids, nearest_of
from spacetime_clustering.core.types import InputError
from spacetime_clustering.tests.reference import hrmksc as reference
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, same_partition
from spacetime_clustering.tests.support.strategies import point_sets, seeds

METHODS = [hot_regions, njw_regions, medoid_regions]


@settings(max_examples=30)
@given(seeds, st.sampled_from([0.08, 0.15, 0.4, 1, 4]), st.sampled_from([60, 600]))
def test_the_embedding_spans_the_dense_one(seed, sigma, size):
    rng = np.random.default_rng(seed)
    xy = (rng.random((size, 2)) * np.sqrt(size) / 25 + 2.5 * rng.integers(2, size=(size, 2))).repeat(
        rng.integers(1, 3, size), axis=0
    )
    values, vectors = reference.eigenvectors(xy, sigma)
    count = 3 + np.argmax(-np.diff(values[2:8]))
    found = embed(xy, sigma, count)
    np.testing.assert_allclose(found.eigenvalues, values[:count], atol=2e-3)
    assert (
        subspace_angles(vectors[:, :count], (found.vectors / np.sqrt(found.counts)[:, None])[found.cell]).max() < 0.05
    )


@given(point_sets(), st.integers(1, 6))
def test_published_medoids_are_the_references(points, count):
    places, counts = np.unique(points.coords, axis=0, return_counts=True)
    count, repeated = min(count, len(places)), places.repeat(counts, axis=0)
    found = k_medoids(places, counts.astype(float), count, published=True)
    np.testing.assert_array_equal(places[found], repeated[reference.medoids(repeated, count)])


@pytest.mark.parametrize("method", METHODS)
def test_a_simulated_city_is_found_and_its_trips_are_noise(method):
    for seed in range(3):
        city = simulate_city(size=2000, regions=3 + seed, rng=seed)
        labels = method(Points.of(city.xy)).labels
        assert ari(city.labels, labels) > 0.93
        assert labels[city.xy[:, 0] > 50_000].tolist() == [-1] * 4


@pytest.mark.parametrize("method", METHODS[:2])
@pytest.mark.parametrize(
    "options", [{}, {"sigma": 50, "cluster_count": 2}, {"sigma": 50, "cluster_count": 2, "published": True}]
)
def test_two_far_groups_and_a_lone_point(method, options):
    truth = np.repeat([0, 1], [50, 40])
    xy = np.vstack([np.random.default_rng(0).normal(0, 30, (90, 2)) + 1e5 * truth[:, None], [(-2e5, 3e5)]])
    assert ari(truth, method(Points.of(xy), SpectralSettings(**options)).labels[:90]) > 0.9


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=15)
@given(point_sets(), st.none() | st.integers(1, 5), st.booleans())
def test_odd_points_give_the_count_or_both_numbers(method, points, count, published):
    distinct = len(np.unique(points.coords, axis=0))
    if count and count > distinct:
        with pytest.raises(InputError, match=f"{count} regions .* only {distinct} "):
            method(points, SpectralSettings(cluster_count=count))
    else:
        found = method(points, SpectralSettings(cluster_count=count, published=published))
        assert count in (None, found.labels.max() + 1)


def test_weights_rank_the_regions_and_do_not_move_them():
    city = simulate_city(size=1000, regions=3)
    plain = hot_regions(Points.of(city.xy)).labels
    weighted = hot_regions(Points.of(city.xy, weight=100.0**plain)).labels
    assert same_partition(plain, weighted)
    assert set(weighted[plain == 2]) == {0}


@pytest.mark.realdata
def test_the_frozen_cities_and_the_shapes():
    assert all(ari(truth, hot_regions(points).labels) > 0.97 for points, truth in datasets.simulated("cities").values())
    for points, truth in map(datasets.shape, ["jain", "spiral", "aggregation", "r15"]):
        assert ari(truth, hot_regions(points, SpectralSettings(cluster_count=len(set(truth)))).labels) > 0.95


@pytest.mark.realdata
def test_geolifes_regions_are_neither_rings_nor_in_pieces():
    stays = Points.of(peak_stays(datasets.geolife()).middle)
    labels = hot_regions(stays).labels
    coords, labels = stays.coords[labels >= 0], labels[labels >= 0]
    means = np.array([coords[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    assert np.mean(nearest_of(coords, means) == labels) > 0.93

"""CFSFDP, STSNN-DPC and SpaTimeClus."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacetime_clustering.core.cfsfdp import density_peaks
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.settings.events import CfsfdpSettings, SnnSettings
from spacetime_clustering.core.settings.series import ModelSettings
from spacetime_clustering.core.snn import shared_neighbour_peaks
from spacetime_clustering.core.spatimeclus import fit, model_clusters
from spacetime_clustering.core.spatimeclus.model import Model
from spacetime_clustering.tests.reference import peaks, spatimeclus
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, same_partition
from spacetime_clustering.tests.support.strategies import point_sets, seeds

TRUE_MODEL = Model(
    shares=np.array([0.6, 0.4]),
    beta=np.array([[[0, 30], [0, -40]], [[3, 0], [3, 60]]], float),
    variance=np.array([[0.1, 1], [0.3, 2.5]]),
    switch=np.array([[[0, 0], [-4, 8]], [[0, 0], [3, -5]]], float),
)


@given(point_sets(), st.sampled_from([1, 2, 3.3]), st.integers(1, 5), st.booleans(), st.booleans())
def test_cfsfdp_is_the_reference(points, distance, count, gaussian, halo):
    xy = points.coords[np.lexsort(points.coords.T[::-1])]
    count, kernel = min(count, len(np.unique(xy, axis=0))), "gaussian" if gaussian else "cutoff"
    found = density_peaks(
        Points.of(xy), CfsfdpSettings(distance=distance, cluster_count=count, kernel=kernel, halo=halo, published=True)
    )
    np.testing.assert_allclose(found.scores["rho"], peaks.cfsfdp_density(xy, distance, gaussian), atol=1e-5)
    labels, is_halo, delta = peaks.cfsfdp(xy, found.scores["rho"], distance, count)
    np.testing.assert_allclose(found.scores["delta"], delta)
    assert same_partition(found.labels, np.where(is_halo & halo, -1, labels))


def test_sums_over_the_lattice_are_within_their_stated_error():
    xy = np.random.default_rng(0).normal(size=(1500, 2))
    found = density_peaks(Points.of(xy), CfsfdpSettings(distance=1.5, cluster_count=1, published=True))
    np.testing.assert_allclose(found.scores["rho"], peaks.cfsfdp_density(xy, 1.5, True), rtol=0.002, atol=0.01)


@given(seeds, st.integers(6, 70), st.integers(2, 9), st.sampled_from([0.05, 0.3, 2]), st.integers(1, 4))
def test_stsnndpc_is_the_reference(seed, size, neighbours, window, count):
    rng = np.random.default_rng(seed)
    points = Points.of(rng.normal(size=(size, 2)), np.sort(rng.random(size)))
    found = shared_neighbour_peaks(
        points, SnnSettings(neighbours=neighbours, window=window, cluster_count=count, published=True)
    )
    labels, rho, delta = peaks.stsnndpc(points, neighbours, window, count)
    np.testing.assert_allclose([found.scores["rho"], found.scores["delta"]], [rho, delta])
    # Two points that have only each other can tie for the last centre, to within rounding.
    gamma = np.sort(rho * delta)[::-1]
    assert same_partition(found.labels, labels) or np.isclose(gamma[:count], gamma[1 : count + 1]).any()


@pytest.mark.parametrize("method", [density_peaks, shared_neighbour_peaks])
def test_even_points_have_no_clusters_and_a_blob_has_one(method):
    for rng in map(np.random.default_rng, range(4)):
        assert method(Points.of(rng.random((500, 2)), rng.random(500))).labels.max() == -1
        blob = np.vstack([rng.normal(size=(500, 3)), rng.uniform(-15, 15, (50, 3))])
        assert method(Points.of(blob[:, :2], blob[:, 2])).labels.max() == 0


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("name", "distance"), [("aggregation", 2.5), ("flame", 2), ("spiral", 2), ("r15", 0.5), ("d31", 1)]
)
def test_cfsfdp_on_the_shapes(name, distance):
    points, truth = datasets.shape(name)
    assert (
        ari(truth, density_peaks(points, CfsfdpSettings(distance=distance, cluster_count=len(set(truth)))).labels)
        >= 0.93
    )
    assert ari(truth, density_peaks(points).labels) >= 0.9


@pytest.mark.realdata
def test_stsnndpc_reaches_the_papers_figure_on_d1():
    points, truth = datasets.d1()
    found = shared_neighbour_peaks(points, SnnSettings(neighbours=50, window=400, cluster_count=4, published=True))
    assert ari(truth, found.labels) >= 0.775


@settings(max_examples=25)
@given(seeds, st.integers(1, 3), st.integers(1, 3), st.integers(0, 2))
def test_spatimeclus_never_lowers_its_likelihood_which_is_the_references(seed, clusters, regimes, degree):
    rng, time = np.random.default_rng(seed), np.linspace(0, 1, 12)
    steps = np.round(rng.standard_t(3, (8, 12)), rng.choice([0, 3]))
    model, likelihoods = fit(steps, time, clusters, regimes, degree, rng=rng)
    assert np.diff(likelihoods).min() > -1e-6
    assert likelihoods[-1] == pytest.approx(spatimeclus.log_likelihood(model, steps, time))


def test_spatimeclus_recovers_its_own_model():
    rng, time, labels = np.random.default_rng(0), np.linspace(0, 1, 60), np.repeat([0, 1], [240, 160])
    steps = spatimeclus.draw(TRUE_MODEL, labels, time, rng)
    model = fit(steps, time, 2, 2, 1, rng=rng)[0]
    for cluster, found in enumerate(np.argsort(-model.shares)):
        regimes = np.argsort(model.variance[found])
        assert model.shares[found] == pytest.approx(TRUE_MODEL.shares[cluster], abs=0.01)
        np.testing.assert_allclose(model.variance[found, regimes], TRUE_MODEL.variance[cluster], rtol=0.1)
        np.testing.assert_allclose(model.beta[found, regimes, 1], TRUE_MODEL.beta[cluster, :, 1], atol=3)
        np.testing.assert_allclose(
            np.diff(model.switch[found, regimes], axis=0), TRUE_MODEL.switch[cluster, 1:], atol=0.6
        )
    chosen = model_clusters(Readings.of_series(steps.cumsum(axis=1)))
    assert chosen.settings == ModelSettings(cluster_count=2, regimes=2, degree=1)
    assert same_partition(chosen.labels, labels)

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.settings.series import ModelSettings
from spacetime_clustering.core.spatimeclus import fit, model_clusters
from spacetime_clustering.core.spatimeclus.first_look import FirstLook
from spacetime_clustering.core.spatimeclus.model import Design, Model
from spacetime_clustering.core.spatimeclus.steps import Steps
from spacetime_clustering.tests.reference import spatimeclus
from spacetime_clustering.tests.support.known_series import GROUPS, separated_groups
from spacetime_clustering.tests.support.scores import ari, same_partition
from spacetime_clustering.tests.support.strategies import seeds

TRUE_MODEL = Model(
    shares=np.array([0.6, 0.4]),
    beta=np.array([[[0, 30], [0, -40]], [[3, 0], [3, 60]]], float),
    variance=np.array([[0.1, 1], [0.3, 2.5]]),
    switch=np.array([[[0, 0], [-4, 8]], [[0, 0], [3, -5]]], float),
)


@settings(max_examples=15)
@given(seeds, st.integers(1, 3), st.integers(1, 3), st.integers(0, 2), st.sampled_from([0, 0.6, 1]))
def test_it_never_lowers_its_likelihood_which_is_the_references(seed, clusters, regimes, degree, memory):
    rng, time = np.random.default_rng(seed), np.linspace(0, 1, 12)
    series = np.round(rng.standard_t(3, (8, 12)), rng.choice([0, 3]))
    series[rng.random(series.shape) < rng.choice([0, 0.3])] = np.nan
    design, groupings = Design.of(time, degree, rng.normal(size=(12, 1))), FirstLook.at(series).groups(clusters)
    model, likelihoods = fit(Steps.of(series, memory), design, groupings, clusters, regimes, rng=rng)
    assert np.diff(likelihoods).min() > -1e-6
    assert likelihoods[-1] == pytest.approx(spatimeclus.log_likelihood(model, series, design, memory))


def test_it_recovers_its_own_model():
    rng, time, labels = np.random.default_rng(0), np.linspace(0, 1, 60), np.repeat([0, 1], [240, 160])
    steps = spatimeclus.draw(TRUE_MODEL, labels, time, rng)
    series = steps.cumsum(axis=1)
    design, groupings = Design.of(time, 1, np.zeros((60, 0))), FirstLook.at(series).groups(2)
    model = fit(Steps.of(series, 1), design, groupings, 2, 2, rng=rng)[0]
    for cluster, found in enumerate(np.argsort(-model.shares)):
        regimes = np.argsort(model.variance[found])
        assert model.shares[found] == pytest.approx(TRUE_MODEL.shares[cluster], abs=0.01)
        np.testing.assert_allclose(model.variance[found, regimes], TRUE_MODEL.variance[cluster], rtol=0.1)
        np.testing.assert_allclose(model.beta[found, regimes, 1], TRUE_MODEL.beta[cluster, :, 1], atol=3)
        np.testing.assert_allclose(
            np.diff(model.switch[found, regimes], axis=0), TRUE_MODEL.switch[cluster, 1:], atol=0.6
        )
    chosen = model_clusters(Readings.of_series(series), ModelSettings(published=True))
    assert chosen.settings == ModelSettings(cluster_count=2, regimes=2, degree=1, published=True)
    assert same_partition(chosen.labels, labels)
    assert same_partition(model_clusters(Readings.of_series(series), ModelSettings(cluster_count=2)).labels, labels)


@pytest.mark.parametrize("gaps", [0, 0.35])
@pytest.mark.parametrize("kind", GROUPS)
def test_well_separated_groups_are_found(kind, gaps):
    series, truth = separated_groups(kind, gaps=gaps, sites=45, times=50)
    assert ari(truth, model_clusters(Readings.of_series(series), ModelSettings(regimes=1, degree=1)).labels) > 0.9


def test_noise_with_gaps_is_one_group():
    rng = np.random.default_rng(0)
    series = np.where(rng.random((60, 50)) < 0.35, np.nan, rng.normal(size=(60, 50)))
    assert model_clusters(Readings.of_series(series)).count == 1

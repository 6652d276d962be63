import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import metrics

from spacetime_clustering.core.evaluate.validity import silhouettes, validity
from spacetime_clustering.core.numerics.agreement import Overlaps
from spacetime_clustering.tests.support.strategies import point_sets, seeds


@given(seeds, st.sampled_from([1, 2, 9, 200, 5000]), st.integers(1, 30), st.sampled_from([0, 0.3, 1]))
def test_agreement_is_scikit_learns(seed, size, classes, muddled):
    rng = np.random.default_rng(seed)
    one = rng.integers(classes, size=size) - 1
    other = np.where(rng.random(size) < muddled, rng.integers(rng.integers(1, 9), size=size), one)
    found = Overlaps.of(one, other)
    ours = [found.rand(), found.adjusted_rand(), found.fowlkes_mallows()]
    ours += [found.adjusted_mutual_information(), found.adjusted_mutual_information(by_larger=True)]
    theirs = [
        score(one, other) for score in (metrics.rand_score, metrics.adjusted_rand_score, metrics.fowlkes_mallows_score)
    ]
    theirs += [metrics.adjusted_mutual_info_score(one, other, average_method=each) for each in ("arithmetic", "max")]
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


@given(point_sets(least=12, most=200), seeds, st.integers(2, 6))
def test_validity_is_scikit_learns_and_dunn_is_literal(points, seed, count):
    rng = np.random.default_rng(seed)
    places = np.column_stack([points.coords, points.time]) + rng.normal(0, 0.1, (len(points), 3))
    labels = cdist(places, places[:count]).argmin(axis=1)
    found, d, same = validity(places, labels), cdist(places, places), labels[:, None] == labels
    assert found.silhouettes.mean == pytest.approx(metrics.silhouette_score(d, labels, metric="precomputed"), abs=1e-9)
    # Theirs measures by dot products, which leave 1e-8 of a lone point's distance from itself.
    assert found.davies_bouldin == pytest.approx(
        metrics.davies_bouldin_score(places, labels), abs=1e-9 if np.bincount(labels).min() > 1 else 1e-6
    )
    assert found.calinski_harabasz == pytest.approx(metrics.calinski_harabasz_score(places, labels), rel=1e-9)
    assert found.dunn == pytest.approx(d[~same].min() / d[same].max())


def test_a_large_silhouette_is_sampled_within_its_error():
    labels = np.arange(300) % 3
    places = np.random.default_rng(0).normal(size=(300, 2)) + labels[:, None]
    exact, sampled = (silhouettes(places.repeat(times, axis=0), labels.repeat(times)) for times in (60, 120))
    assert (exact.error, len(sampled.rows) < 36_000) == (0, True)
    assert abs(sampled.mean - exact.mean) < 3 * sampled.error < 0.02

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacetime_clustering.core.points import Points
from spacetime_clustering.core.rdmd import event_clusters
from spacetime_clustering.core.rdmd.paper import axis_weights
from spacetime_clustering.core.settings.events import RdmdSettings
from spacetime_clustering.core.types import InputError
from spacetime_clustering.tests.reference.stdpcrdmd import st_dpc_rdmd
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import paper_indices, same_partition
from spacetime_clustering.tests.support.strategies import point_sets


@given(point_sets(least=8), st.integers(1, 12), st.sampled_from([0.5, 2, 4, 20]), st.integers(1, 3))
def test_equals_the_literal_reference(points, neighbours, window, count):
    points = points[points.content_order()]
    count = min(count, len(np.unique(np.column_stack([points.coords, points.time]), axis=0)))
    labels, rho, delta, lof = st_dpc_rdmd(points.coords, points.time, neighbours, window, count, 1.37)
    found = event_clusters(
        points,
        RdmdSettings(neighbours=neighbours, window=window, lof_threshold=1.37, cluster_count=count, published=True),
    )
    np.testing.assert_allclose(found.scores["rho"], rho)
    np.testing.assert_allclose(found.scores["delta"], delta, atol=1e-7)
    np.testing.assert_allclose(found.scores["lof"], lof, rtol=1e-6)
    assert same_partition(found.labels, labels)


@pytest.mark.realdata
def test_gives_the_known_values_on_d1():
    points, truth = datasets.d1()
    values = np.column_stack([points.coords, points.time])
    weights = axis_weights((values - values.min(axis=0)) / np.ptp(values, axis=0))
    assert weights == pytest.approx([-0.174, 0.517, 0.657], abs=5e-4)
    window = 0.1 * np.ptp(points.time)
    found = event_clusters(
        points, RdmdSettings(neighbours=40, window=window, lof_threshold=1.5, cluster_count=4, published=True)
    )
    noise, *sizes = np.bincount(found.labels + 1)
    assert (noise, sorted(sizes)) == (42, [47, 62, 63, 100])
    assert paper_indices(truth, found.labels) == pytest.approx([0.9246, 0.9318, 0.9466], abs=5e-5)


@pytest.mark.realdata
def test_the_count_is_automatic_when_blank():
    assert event_clusters(datasets.d1()[0], RdmdSettings(published=True)).labels.max() + 1 == 4


def test_too_many_ties_are_refused():
    with pytest.raises(InputError, match="share a place"):
        event_clusters(Points.of(np.zeros((30000, 2)), np.zeros(30000)), RdmdSettings(published=True))

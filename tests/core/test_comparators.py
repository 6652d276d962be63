"""CFSFDP and STSNN-DPC."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacetime_clustering.core.cfsfdp import density_peaks
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.events import CfsfdpSettings, SnnSettings
from spacetime_clustering.core.snn import shared_neighbour_peaks
from spacetime_clustering.tests.reference import peaks
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, same_partition
from spacetime_clustering.tests.support.strategies import point_sets, seeds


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

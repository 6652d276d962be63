"""The stay finders against their literal references."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacetime_clustering.core.numerics.runs import runs
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.stays import AgnesSettings, Settings, StayPointSettings
from spacetime_clustering.core.stays import agnes_stays, peak_stays, stay_points
from spacetime_clustering.tests.reference import stays as reference
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, paper_indices
from spacetime_clustering.tests.support.strategies import seeds, walks

distances, durations = st.sampled_from([1, 2, 3.5, 8]), st.sampled_from([1, 4, 10, 25])


def spans(labels, rows):
    own = labels[rows]
    return [(run.start, run.stop - 1) for run in runs(own) if own[run.start] >= 0]


def shuffled(method, fixes, seed, *arguments, **options):
    """The result for the fixes in another order, with the order that puts it back."""
    order = np.random.default_rng(seed).permutation(len(fixes))
    return method(fixes[order], *arguments, **options), np.argsort(order)


@given(walks(), distances, durations, st.integers(1, 6))
def test_published_stcfsfdp(fixes, distance, window, count):
    count = min(count, np.bincount(fixes.group).max())
    found = peak_stays(
        fixes, Settings(distance=distance, window=window, max_gap=1000000000.0, cluster_count=count, published=True)
    )
    for rows in runs(fixes.group):
        stays, rho, delta = reference.stcfsfdp(fixes[rows], distance, window, count)
        assert spans(found.labels, rows) == stays
        np.testing.assert_array_equal([found.scores["rho"][rows], found.scores["delta"][rows]], [rho, delta])


@given(walks(), distances, durations, durations)
def test_stay_points(fixes, distance, min_duration, max_gap):
    found = stay_points(fixes, StayPointSettings(distance, min_duration, max_gap, published=True))
    for rows in runs(fixes.group):
        assert spans(found.labels, rows) == reference.staypoints(fixes[rows], distance, min_duration, max_gap)
    for stay, middle in enumerate(found.middle):
        np.testing.assert_allclose(middle, fixes.coords[found.labels == stay].mean(axis=0), atol=1e-9)


@given(walks(), distances, durations, durations)
def test_published_stagnes(fixes, distance, min_duration, max_gap):
    found = agnes_stays(
        fixes, AgnesSettings(distance=distance, min_duration=min_duration, max_gap=max_gap, published=True)
    )
    for rows in runs(fixes.group):
        assert spans(found.labels, rows) == reference.stagnes(fixes[rows], distance, min_duration, max_gap)


@pytest.mark.parametrize("method", [peak_stays, stay_points, agnes_stays])
@given(walks(), seeds, st.none() | distances, st.none() | durations)
def test_stays_are_long_enough_unbroken_and_free_of_row_order(method, fixes, seed, distance, min_duration):
    given = Settings(distance, None, min_duration, 20)
    found = method(fixes, given)
    again, back = shuffled(method, fixes, seed, given)
    assert sorted(zip(fixes.time, again.labels[back], strict=True)) == sorted(
        zip(fixes.time, found.labels, strict=True)
    )
    for stay in range(found.count):
        rows = np.flatnonzero(found.labels == stay)
        assert np.ptp(rows) + 1 == len(rows)
        assert np.ptp(fixes.group[rows]) == 0
        assert np.ptp(fixes.time[rows]) >= found.settings.min_duration
        assert np.diff(fixes.time[rows]).max() <= 20


@given(walks(), distances, durations)
def test_a_track_does_not_affect_the_others(fixes, distance, min_duration):
    given = Settings(distance, None, min_duration, 20)
    together = peak_stays(fixes, given).labels
    for rows in runs(fixes.group):
        alone = peak_stays(Points.of(fixes.coords[rows], fixes.time[rows]), given).labels
        assert spans(together, rows) == spans(alone, slice(None))


@pytest.mark.realdata
def test_the_known_values_on_d1():
    fixes, truth = datasets.d1()
    found = peak_stays(fixes, Settings(distance=2, window=200, cluster_count=5, published=True))
    assert np.flatnonzero(found.roles["centre"]).tolist() == [37, 155, 213, 272]
    assert spans(found.labels, slice(None)) == [(0, 108), (109, 184), (185, 242), (246, 313)]
    assert ari(truth, found.labels) == pytest.approx(0.7745, abs=1e-4)
    labels = agnes_stays(fixes, AgnesSettings(distance=8, published=True)).labels
    assert [first for first, _ in spans(labels, slice(None))] == [0, 111, 190, 246]
    assert paper_indices(truth, labels) == pytest.approx((0.7283, 0.7645, 0.8249), abs=1e-4)

import numpy as np
import pytest

from spacetime_clustering.core.globe import Ellipsoid, flatten
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.summary import find_peaks, summarise

POINTS = Points.of([[0, 0], [9, 9], [4, 0], [2, 0], [7, 7]], [3, 0, 1, 2, 5])
LABELS = np.array([0, -1, 0, 0, 1])


def test_summary():
    summary = summarise(POINTS, LABELS)
    assert summary.size.tolist() == [3, 1]
    assert (summary.start.tolist(), summary.end.tolist()) == ([1, 5], [3, 5])
    assert (summary.middle.tolist(), summary.radius.tolist()) == ([[2, 0], [7, 7]], [2, 0])


def test_the_earliest_of_equal_values_is_the_peak_and_a_cluster_may_have_none():
    peaks = find_peaks(POINTS, LABELS, np.array([6, 9, np.nan, 6, np.nan]))
    assert (peaks.row.tolist(), peaks.before[0], peaks.after[0]) == ([3, -1], 1, 1)
    np.testing.assert_array_equal(peaks.phase, [1, np.nan, -1, 0, np.nan])


def test_the_globe_measures_metres_across_the_antimeridian():
    lonlat = np.array([[179.9995, 60], [-179.9995, 60], [179.9995, 60.001]])
    coords = Ellipsoid().to_geocentric(lonlat)
    np.testing.assert_allclose(Ellipsoid().to_degrees(coords), lonlat)
    east, north = flatten(coords)[1:] - flatten(coords)[0]
    assert [*east, *north] == pytest.approx([55.8, 0, 0, 111.4], abs=0.1)

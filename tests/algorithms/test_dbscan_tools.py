"""What only the ST-DBSCAN and ST-OPTICS tools do."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException, QgsVectorLayer

from spacetime_clustering.tests.support.datasets import DATA
from spacetime_clustering.tests.support.layers import burst_layer, bursts, csv_layer, make_layer, run, utc
from spacetime_clustering.tests.support.scores import ari, same_partition

XY, SECONDS, TRUTH = bursts()


@pytest.fixture(params=["stdbscan", "stoptics"])
def tool(request):
    return request.param


@pytest.mark.parametrize("seed", range(6))
def test_core_points_and_noise_are_those_of_qgis(tool, seed):
    rng = np.random.default_rng(seed)
    # On a lattice, so that many pairs lie right at the thresholds.
    layer = make_layer(rng.integers(30, size=(500, 2)) * 10 + [5e5, 5e6], time=utc(rng.integers(20, size=500) * 60))
    size = int(rng.integers(2, 9))
    ours = run(tool, layer, DISTANCE=30, WINDOW="2 min", MIN_SIZE=size)
    theirs, their_cores = (
        run("native:stdbscanclustering", layer, EPS=30, EPS2=120_000, MIN_SIZE=size, **{"DBSCAN*": cores_only}).labels
        for cores_only in (False, True)
    )
    np.testing.assert_array_equal(ours.labels < 0, theirs < 0)
    assert same_partition(np.where(np.array(ours.column("CLUSTER_ROLE")) == "member", ours.labels, -1), their_cores)


def test_at_60_north_a_step_east_is_shorter_than_a_step_north(tool):
    layer = make_layer([(10, 60), (10.001, 60), (10, 60.001)], "EPSG:4326", time=utc([0, 0, 0]))
    assert run(tool, layer, DISTANCE=80, WINDOW="1 h", MIN_SIZE=2).labels.tolist() == [0, 0, -1]


def test_with_no_time_field_only_places_count(tool):
    layer = burst_layer(strength=np.arange(240.0))
    found = run(tool, layer, DATETIME_FIELD=None, PEAK_FIELD="strength", CLUSTERS="memory:", REPORT="TEMPORARY_OUTPUT")
    assert ari(np.where(TRUTH == 2, 0, TRUTH), found.labels) > 0.9
    assert found["WINDOW"] is None
    assert found.column("START_TIME", "CLUSTERS") == found.column("NUM_BEFORE", "CLUSTERS") == [None, None]
    assert set(found.column("PEAK_PHASE")) == {"peak", None}


def test_the_attribute_parts_neighbours_and_rows_without_it_are_marked(tool):
    layer = make_layer([(5e5, 5e6)] * 5, time=utc([0] * 5), depth=["1,5", "2", "9", "9,5", "NA"])
    found = run(tool, layer, DISTANCE=1, MIN_SIZE=2, ATTRIBUTE_FIELD="depth", ATTRIBUTE_TOLERANCE=0.5)
    assert found.labels.tolist() == [0, 0, 1, 1, -1]
    assert (found.column("CLUSTER_ROLE")[-1], found["NUM_NOISE"], len(found.warnings)) == ("no readings", 0, 1)


@pytest.mark.parametrize(("crs", "place", "metre"), [("EPSG:4326", "10 60", 1), ("EPSG:2263", "1e6 2e5", 3.28)])
def test_z_counts_in_metres_when_asked(tool, crs, place, metre):
    layer = make_layer([f"POINT Z({place} {z * metre})" for z in (0, 9, 20)], crs, "PointZ", time=utc([0] * 3))
    assert run(tool, layer, DISTANCE=10, MIN_SIZE=2).labels.tolist() == [0, 0, 0]
    assert run(tool, layer, DISTANCE=10, MIN_SIZE=2, USE_Z=True).labels.tolist() == [0, 0, -1]


@pytest.mark.parametrize(
    ("parameters", "cure"),
    [
        ({"USE_Z": True}, "no Z"),
        ({"ATTRIBUTE_TOLERANCE": 1}, "ATTRIBUTE_FIELD"),
        ({"DATETIME_FIELD": None, "WINDOW": "1 d"}, "DATETIME_FIELD"),
    ],
)
def test_a_setting_that_cannot_work_is_named(tool, parameters, cure):
    with pytest.raises(QgsProcessingException, match=cure):
        run(tool, burst_layer(), **parameters)


def test_optics_writes_its_ordering():
    found = run("stoptics", burst_layer(), STEEPNESS=0.5, REPORT="TEMPORARY_OUTPUT")
    assert ari(TRUTH, found.labels) > 0.9
    assert sorted(found.column("ORDER")) == list(range(1, len(XY) + 1))
    assert found.column("REACHABILITY")[found.column("ORDER").index(1)] is None


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("file", "x", "y", "time"),
    [
        ("dc_crime_30days_2019.csv", "X", "Y", "START_DATE"),
        ("Chicago_Crime_Data.csv", "LONGITUDE", "LATITUDE", "DATE"),
        ("chicago_homicides_2001_2018.csv.gz", "Longitude", "Latitude", "Date"),
    ],
)
def test_crimes_give_several_clusters(tmp_path, file, x, y, time):
    found = run("stdbscan", csv_layer(DATA / "events" / file, tmp_path, x, y), DATETIME_FIELD=time)
    assert found["NUM_CLUSTERS"] > 1
    assert np.bincount(found.labels + 1).max() < 0.7 * len(found.labels)


@pytest.mark.realdata
def test_the_log_explains_the_one_cluster_of_the_burkitt_cases():
    found = run("stdbscan", QgsVectorLayer(str(DATA / "events/burkitt/burkitt.shp")), DATETIME_FIELD="T")
    assert found["NUM_CLUSTERS"] == 1
    assert "one concentration" in found.warnings[-1]

"""What only the hot-region tools do."""

import numpy as np
import pytest
from qgis.core import QgsDistanceArea, QgsGraduatedSymbolRenderer, QgsProcessingException
from sklearn.metrics import silhouette_score

from spacetime_clustering.tests.support.datasets import DATA
from spacetime_clustering.tests.support.layers import MARCH_2021, csv_layer, make_layer, run, utc

TRUTH = np.repeat([0, 1], [90, 60])
XY = np.random.default_rng(0).normal(0, 100, (150, 2)) + 3000 * TRUTH[:, None] + [5e5, 5e6]
OUTPUTS = {"CLUSTERS": "memory:", "AREAS": "memory:", "REPORT": "TEMPORARY_OUTPUT"}


def test_regions_have_their_totals_and_a_style_by_rank():
    times = utc(MARCH_2021 + 3600 * (8 + 9 * TRUTH))
    layer = make_layer(XY, time=times, who=np.arange(150) % 7 * (1 - TRUTH), DURATION=60.0 + 600 * TRUTH)
    found = run("hrmksc", layer, VISITOR_FIELD="who", TIME_ZONE="asia/shanghai", **OUTPUTS)
    totals = [found.column(name, "AREAS") for name in ("RANK", "VISITS", "TIME_SPENT", "VISITORS", "BUSIEST_HOUR")]
    assert totals == [[1, 2], [90, 60], [5400, 39_600], [7, 1], [16, 1]]
    assert found["SILHOUETTE"] == pytest.approx(silhouette_score(XY - XY[0], TRUTH))
    assert isinstance(found.layer("AREAS").renderer(), QgsGraduatedSymbolRenderer)
    assert run("hrmksc", layer, WEIGHT_FIELD="DURATION").labels.tolist() == (1 - TRUTH).tolist()


@pytest.mark.parametrize("crs", ["EPSG:32633", "EPSG:4326", "EPSG:3857"])
def test_areas_do_not_overlap_and_are_measured_on_the_ground(crs):
    layer = run("native:reprojectlayer", make_layer(XY), TARGET_CRS=crs).layer()
    found = run("kmedoids", layer, DATETIME_FIELD=None, CLUSTER_COUNT=6, **OUTPUTS)
    areas, measure = [row.geometry() for row in found.layer("AREAS").getFeatures()], QgsDistanceArea()
    measure.setSourceCrs(layer.crs(), layer.transformContext())
    measure.setEllipsoid("WGS84")
    np.testing.assert_allclose(
        found.column("AREA_KM2", "AREAS"), [measure.measureArea(area) / 1e6 for area in areas], 0.01
    )
    assert all(
        one.intersection(other).area() <= 1e-9 * one.area() for at, one in enumerate(areas) for other in areas[:at]
    )
    assert all(
        label < 0 or areas[label].intersects(row.geometry())
        for label, row in zip(found.labels, layer.getFeatures(), strict=True)
    )


def test_tracks_give_the_regions_of_their_stay_points():
    fixes = run("simulate", KIND="indoor tracks", SIZE=20_000).layer()
    direct = run("hrmksc", fixes, INPUT_KIND="tracks", VISITOR_FIELD="track", CLUSTER_COUNT=4, **OUTPUTS)
    stays = run("staypoints", fixes, GROUP_FIELDS=["track"], CLUSTERS="memory:").layer("CLUSTERS")
    chained = run("hrmksc", stays, DATETIME_FIELD=None, VISITOR_FIELD="track", CLUSTER_COUNT=4, **OUTPUTS)
    for name in ("VISITS", "TIME_SPENT", "VISITORS", "BUSIEST_HOUR"):
        assert direct.column(name, "CLUSTERS") == chained.column(name, "CLUSTERS")
    with pytest.raises(QgsProcessingException, match="VISITOR_FIELD"):
        run("hrmksc", fixes, INPUT_KIND="tracks")


def test_an_unknown_time_zone_is_named():
    with pytest.raises(QgsProcessingException, match="TIME_ZONE is 'Mars'"):
        run("hrmksc", make_layer(XY, time=utc(np.arange(150))), TIME_ZONE="Mars")


@pytest.mark.realdata
def test_geolife_has_several_regions_all_in_beijing(tmp_path):
    fixes = csv_layer(DATA / "tracks/geolife_11_users.csv.gz", tmp_path, "lon", "lat")
    found = run("hrmksc", fixes, INPUT_KIND="tracks", VISITOR_FIELD="user", CLUSTERS="memory:")
    extent, visits = found.layer("CLUSTERS").extent(), found.column("VISITS", "CLUSTERS")
    assert 115.9 < extent.xMinimum() < extent.xMaximum() < 116.7
    assert 39.7 < extent.yMinimum() < extent.yMaximum() < 40.2
    assert (len(visits) > 3 and visits[-1] >= 8, visits[0] < 0.6 * sum(visits)) == (True, True)


def flows_of(found):
    return list(
        zip(
            *(found.column(name, "FLOWS") for name in ("FROM_REGION", "TO_REGION", "MOVES", "MEDIAN_DURATION")),
            strict=True,
        )
    )


def test_flows_follow_each_visitor_and_profiles_the_local_clock():
    # Sixty visitors go from the first region to the second, on a Monday.
    layer = make_layer(
        XY, time=utc(MARCH_2021 + 3600 * (8 + 2 * TRUTH)), who=np.arange(150) % 90, DURATION=[600.0] * 150
    )
    found = run("hrmksc", layer, VISITOR_FIELD="who", TIME_ZONE="Europe/Paris", FLOWS="memory:", PROFILES="memory:")
    assert flows_of(found) == [(1, 2, 60, 6600)]
    assert found.layer("FLOWS").renderer().symbol().symbolLayer(0).layerType() == "ArrowLine"
    profiles = [row.attributes() for row in found.layer("PROFILES").getFeatures()]
    assert (len(profiles), [row for row in profiles if row[-1]]) == (2 * 168, [[1, 1, 9, 90], [2, 1, 11, 60]])


@pytest.mark.parametrize("names", [("to_x", "to_y"), ("dropoff_longitude", "dropoff_latitude")])
def test_flows_lead_to_a_destination_in_the_same_row(names):
    ends = make_layer(XY[::-1])
    ends = ends if names[0] == "to_x" else run("native:reprojectlayer", ends, TARGET_CRS="EPSG:4326").layer()
    x, y = np.transpose([tuple(row.geometry().asPoint()) for row in ends.getFeatures()])
    found = run("hrmksc", make_layer(XY, **{names[0]: x, names[1]: y}), DATETIME_FIELD=None, FLOWS="memory:")
    assert flows_of(found) == [(1, 2, 60, None), (2, 1, 60, None)]


def test_flows_and_profiles_say_what_they_lack():
    found = run("hrmksc", make_layer(XY), DATETIME_FIELD=None, FLOWS="memory:", PROFILES="memory:")
    assert [found.layer(name).featureCount() for name in ("FLOWS", "PROFILES")] == [0, 0]
    assert ["VISITOR_FIELD" in found.warnings[0], "DATETIME_FIELD" in found.warnings[1]] == [True, True]


@pytest.mark.realdata
def test_one_week_of_stays_and_shared_coordinates():
    week = run(
        "hrmksc", str(DATA.parent / "cases/one_week_of_stays.csv"), DATETIME_FIELD=None, FLOWS="memory:", **OUTPUTS
    )
    assert week.column("VISITS", "CLUSTERS") == [6, 5]
    assert [flow[:3] for flow in flows_of(week)] == [(1, 2, 5), (2, 1, 5)]
    assert run("hrmksc", str(DATA.parent / "cases/shared_coordinates.csv"), DATETIME_FIELD=None)["NUM_CLUSTERS"] == 3

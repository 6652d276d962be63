import numpy as np
import pytest
from qgis.core import QgsProcessingException

from spacetime_clustering.algorithms.inputs.numbers import read_numbers
from spacetime_clustering.algorithms.inputs.table import Values
from spacetime_clustering.core.types import InputError
from spacetime_clustering.tests.support.layers import burst_layer, bursts, make_layer, run, utc
from spacetime_clustering.tests.support.scores import ari

XY, SECONDS, TRUTH = bursts()
TIME = utc(SECONDS)
US_FEET = "PROJ:+proj=utm +zone=33 +datum=WGS84 +units=us-ft"


@pytest.fixture(scope="module")
def clean():
    return run("stdpcrdmd", burst_layer(), CLUSTERS="memory:")


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", US_FEET, "EPSG:4807"])
def test_the_crs_plays_no_part(crs, clean):
    moved = run("native:reprojectlayer", INPUT=burst_layer(), TARGET_CRS=crs)["OUTPUT"]
    found = run("stdpcrdmd", moved, CLUSTERS="memory:")
    np.testing.assert_array_equal(found.labels, clean.labels)
    assert found.column("RADIUS", "CLUSTERS") == pytest.approx(clean.column("RADIUS", "CLUSTERS"), rel=0.005)
    assert found.layer("CLUSTERS").crs() == moved.crs()
    assert moved.extent().contains(found.layer("CLUSTERS").extent())


@pytest.mark.parametrize(("other", "metres"), [((10.001, 60), 55.8), ((10, 60.001), 111.4)], ids=["east", "north"])
def test_at_60_north_a_degree_east_is_half_a_degree_north(other, metres):
    layer = make_layer([(10, 60), other], "EPSG:4326", time=TIME[:1] * 2)
    found = run("stdpcrdmd", layer, CLUSTER_COUNT=1)
    assert found.column("DELTA") == pytest.approx([metres] * 2, abs=0.1)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
def test_a_cluster_across_180_degrees_is_one_and_narrow(crs):
    lonlat = (XY - XY[TRUTH == 1].mean(axis=0)) / 1e5 + [180, -20]
    lonlat[:, 0] = (lonlat[:, 0] + 180) % 360 - 180
    layer = run("native:reprojectlayer", INPUT=make_layer(lonlat, "EPSG:4326", time=TIME), TARGET_CRS=crs)["OUTPUT"]
    found = run("stdpcrdmd", layer, CLUSTERS="memory:", AREAS="memory:")
    assert set(found.labels[TRUTH == 1]) == {1}
    degree = 1 if crs == "EPSG:4326" else 111_319.5
    assert abs(found.layer("CLUSTERS").getFeature(2).geometry().asPoint().x()) / degree > 179.99
    area = found.layer("AREAS").getFeature(2).geometry()
    assert area.isGeosValid()
    assert sum(part.boundingBox().width() for part in area.parts()) / degree < 0.1
    assert all(area.contains(row.geometry()) for row in found.layer().getFeatures('"CLUSTER_ID" = 2'))


@pytest.mark.parametrize(
    ("kind", "wkt"),
    [
        ("MultiPoint", "MULTIPOINT(({x} {y}))"),
        ("PointZM", "POINT ZM({x} {y} 7 8)"),
        ("LineString", "LINESTRING({w} {y}, {e} {y})"),
        ("Polygon", "POLYGON(({w} {s}, {e} {s}, {e} {n}, {w} {n}, {w} {s}))"),
    ],
)
def test_other_geometries_are_accepted_and_kept(kind, wkt, clean):
    layer = make_layer([wkt.format(x=x, y=y, w=x - 1, e=x + 1, s=y - 1, n=y + 1) for x, y in XY], kind=kind, time=TIME)
    found = run("stdpcrdmd", layer)
    np.testing.assert_array_equal(found.labels, clean.labels)
    assert [row.geometry().asWkt() for row in found.layer().getFeatures()] == [
        row.geometry().asWkt() for row in layer.getFeatures()
    ]


def test_rows_with_no_place_are_marked_with_one_warning(tmp_path):
    places = [None, "POINT EMPTY", "POINT(nan nan)", (10, 95), *(XY[4:] / 1e5)]
    found = run("stdpcrdmd", make_layer(places, "EPSG:4326", time=TIME), OUTPUT=tmp_path / "out.gpkg")
    assert found.column("CLUSTER_ROLE")[:4] == ["no geometry"] * 4
    assert ari(TRUTH[4:], found.labels[4:]) > 0.95
    (warning,) = found.warnings
    assert "4 of 240" in warning


def test_an_empty_multipoint_among_points_has_no_place():
    found = run("stdpcrdmd", make_layer(["MULTIPOINT EMPTY", *(XY[1:] - XY[0])], time=TIME))
    assert found.column("CLUSTER_ROLE")[0] == "no geometry"


def test_metres_labelled_as_degrees_stop_the_run():
    with pytest.raises(QgsProcessingException, match="Check the layer's CRS"):
        run("stdpcrdmd", make_layer(XY, "EPSG:4326", time=TIME))


def test_without_a_crs_possible_degrees_stop_the_run(clean):
    with pytest.raises(QgsProcessingException, match="PLANAR"):
        run("stdpcrdmd", make_layer(XY / 1e5, "", time=TIME))
    assert ari(clean.labels, run("stdpcrdmd", make_layer(XY / 1e5, "", time=TIME), PLANAR=True).labels) > 0.98
    assert "layer units" in run("stdpcrdmd", make_layer(XY, "", time=TIME)).log


def test_a_table_is_told_how_to_become_points():
    with pytest.raises(QgsProcessingException, match="Give X_FIELD and Y_FIELD"):
        run("stdpcrdmd", make_layer([None] * len(TIME), kind="None", time=TIME))


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["4.5", " 6 ", "NA", None], [4.5, 6, np.nan, np.nan]),
        (["4,5", "1.200,25"], [4.5, 1200.25]),
        (["1,200.5", "1,000"], [1200.5, 1000]),
    ],
)
def test_numbers_as_text(texts, numbers):
    np.testing.assert_array_equal(read_numbers(Values(make_layer([], value=[]).fields().at(0), texts)), numbers)


def test_a_comma_that_could_be_either_is_refused():
    with pytest.raises(InputError, match="thousands"):
        read_numbers(Values(make_layer([], value=[]).fields().at(0), ["1,234", "5"]))

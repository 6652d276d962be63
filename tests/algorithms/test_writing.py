import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from spacetime_clustering.tests.support.layers import burst_layer, bursts, column, make_layer, run, save, utc

XY, SECONDS, TRUTH = bursts()


def table_in(path, table):
    return f"ogr:dbname='{path}' table=\"{table}\" (geom)"


def tables(path):
    dataset = gdal.OpenEx(str(path))
    return {dataset.GetLayer(at).GetName(): len(dataset.GetLayer(at)) for at in range(dataset.GetLayerCount())}


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson", "fgb", "csv", "xlsx", "sqlite"])
def test_every_format_keeps_every_row_in_order(tmp_path, suffix):
    layer = make_layer([None, *XY[1:]], time=utc(SECONDS), row=np.arange(len(XY)))
    found = run("stdpcrdmd", layer, OUTPUT=tmp_path / f"résultat final.{suffix}")
    assert [int(row) for row in found.column("row")] == list(range(len(XY)))
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


@pytest.mark.parametrize("fid", [np.arange(240) % 7, np.arange(240)[::-1], np.arange(240) * 2 + 5, ["x"] * 240])
@pytest.mark.parametrize("first", [True, False])
def test_any_fid_reaches_a_geopackage_untouched(tmp_path, fid, first):
    layer = make_layer(XY, fid=fid, time=utc(SECONDS)) if first else burst_layer(fid=fid)
    found = run("stdpcrdmd", layer, OUTPUT=tmp_path / "out.gpkg")
    assert found.column("fid") == list(fid)


def test_a_new_table_leaves_the_others_intact(tmp_path):
    path = tmp_path / "all.gpkg"
    source = save(burst_layer(), path, "events")
    for count in (3, 2):
        outputs = {"OUTPUT": table_in(path, "clustered"), "CLUSTERS": table_in(path, "summary")}
        found = run("stdpcrdmd", source, CLUSTER_COUNT=count, **outputs)
        assert tables(path) == {"events": 240, "clustered": 240, "summary": count, "layer_styles": 2}
        assert len(found.layer().renderer().categories()) == count + 1


def test_two_tables_may_share_a_new_file(tmp_path):
    path = tmp_path / "new.gpkg"
    run("stdpcrdmd", burst_layer(), OUTPUT=table_in(path, "a"), CLUSTERS=table_in(path, "b"))
    assert tables(path) == {"a": 240, "b": 3, "layer_styles": 2}


def test_an_output_never_overwrites_the_input_or_another_output(tmp_path):
    path = tmp_path / "events.gpkg"
    source = save(burst_layer(), path)
    (tmp_path / "link.gpkg").symlink_to(path)
    before = path.read_bytes()
    for output in (path, tmp_path / "link.gpkg", table_in(path, "Events")):
        with pytest.raises(QgsProcessingException, match="would overwrite INPUT"):
            run("stdpcrdmd", source, OUTPUT=output)
    with pytest.raises(QgsProcessingException, match="would overwrite OUTPUT"):
        run("stdpcrdmd", source, OUTPUT=tmp_path / "a.gpkg", AREAS=tmp_path / "a.gpkg")
    assert path.read_bytes() == before


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(QgsProcessingException, match="does not exist"):
        run("stdpcrdmd", burst_layer(), REPORT=tmp_path / "nowhere/report.html")


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_a_file_that_is_open_in_the_project_can_be_written_again(tmp_path, project, suffix):
    path = tmp_path / f"out.{suffix}"
    shown = project.addMapLayer(run("stdpcrdmd", burst_layer(), OUTPUT=path).layer())
    assert max(filter(None, column(shown, "CLUSTER_ID"))) == 3
    again = run("stdpcrdmd", burst_layer(), OUTPUT=path, CLUSTER_COUNT=2)
    assert again.labels.max() == 1
    assert len(again.layer().renderer().categories()) == 3


@pytest.mark.parametrize("name", ["TEMPORARY_OUTPUT", "out.gpkg"])
def test_a_layer_for_the_project_arrives_styled_and_timed(tmp_path, project, name):
    from qgis import processing

    context = QgsProcessingContext()
    destination = QgsProcessingOutputLayerDefinition(str(tmp_path / name) if "." in name else name, project)
    parameters = {"INPUT": burst_layer(), "DATETIME_FIELD": "time", "OUTPUT": destination}
    processing.run("spacetime:stdpcrdmd", parameters, context=context, is_child_algorithm=True)
    ((key, details),) = context.layersToLoadOnCompletion().items()
    layer = QgsProcessingUtils.mapLayerFromString(key, context)
    assert isinstance(layer, QgsVectorLayer)
    assert (details.name, layer.renderer().classAttribute()) == ("Clustered", "CLUSTER_ID")
    assert layer.temporalProperties().isActive()


@pytest.mark.parametrize(
    "points",
    [[(5, 5)], [(5, 5), (5, 5)], [(0, 0), (9, 1)], [(0, 0), (1, 1), (2, 2), (7, 7)], XY[:60].tolist()],
    ids=["one", "repeated", "two", "collinear", "many"],
)
def test_an_area_is_valid_and_holds_its_points(points):
    found = run("stdbscan", make_layer(points), DATETIME_FIELD=None, DISTANCE=1e6, MIN_SIZE=1, AREAS="memory:")
    (area,) = (row.geometry() for row in found.layer("AREAS").getFeatures())
    assert area.isGeosValid()
    assert all(area.contains(row.geometry()) for row in make_layer(points).getFeatures())

"""The columnar route gives what the feature route gives, or steps aside."""

import sqlite3
from contextlib import closing
from threading import Event, current_thread

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from osgeo import gdal, ogr, osr
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QMetaType

from spacetime_clustering.algorithms.inputs import columnar, opening, sources
from spacetime_clustering.algorithms.outputs import columnar as columnar_output
from spacetime_clustering.algorithms.outputs.formats import driver_of
from spacetime_clustering.tests.support.layers import Feedback, burst_layer, bursts, run, save
from spacetime_clustering.tests.support.strategies import seeds

pytestmark = pytest.mark.skipif(
    int(gdal.VersionInfo()) < columnar._FIRST_GDAL, reason="this GDAL has no columnar route"
)

XY, SECONDS, _ = bursts(size=20, noise=10)
STAMPS = np.datetime_as_string((1000 * SECONDS + 250).astype("datetime64[ms]")).tolist()
FIELDS = {
    "flag": (ogr.OFTInteger, ogr.OFSTBoolean, [0, 1]),
    "small": (ogr.OFTInteger, ogr.OFSTInt16, [-3, 7]),
    "whole": (ogr.OFTInteger, ogr.OFSTNone, [0, 2**31 - 1]),
    "big": (ogr.OFTInteger64, ogr.OFSTNone, [2**60 + 1, 2**60]),
    "single": (ogr.OFTReal, ogr.OFSTFloat32, [0.1, 3.0]),
    "real": (ogr.OFTReal, ogr.OFSTNone, [1e300, -0.1]),
    "it's text": (ogr.OFTString, ogr.OFSTNone, ["", " é", "é", "中\n'文"]),
    "day": (ogr.OFTDate, ogr.OFSTNone, ["1600-02-29", "2021-03-04"]),
    "when": (ogr.OFTDateTime, ogr.OFSTNone, ["2021-03-28T02:30:00", "1969-12-31T23:59:59.999Z"]),
    "CLUSTER_ID": (ogr.OFTString, ogr.OFSTNone, ["taken"]),
    "blob": (ogr.OFTBinary, ogr.OFSTNone, [b"\x00\xff"]),
}
TIMES = {"zoned": ogr.OFTDateTime, "text": ogr.OFTString, "epoch": ogr.OFTReal}


def write_file(path, rng, axes, odd):
    reference = osr.SpatialReference(epsg=32633)
    with ogr.GetDriverByName(driver_of(path)).CreateDataSource(str(path)) as file:
        kind = ogr.CreateGeometryFromWkt(f"POINT {axes} EMPTY").GetGeometryType()
        layer = file.CreateLayer("rows", reference, kind, ["SPATIAL_INDEX=NO"])
        for name, (kind, subtype, _) in (FIELDS | {name: (kind, 0, []) for name, kind in TIMES.items()}).items():
            (field := ogr.FieldDefn(name, kind)).SetSubType(subtype * (name != "single" or odd == "single"))
            layer.CreateField(field)
        for row, ((x, y), stamp) in enumerate(zip(XY, STAMPS, strict=True)):
            feature, zone = ogr.Feature(layer.GetLayerDefn()), rng.choice(["", "Z", "+02:00", "-03:30"])
            feature.SetFID(3 * row + 5)
            values = {name: options[rng.integers(len(options))] for name, (_, _, options) in FIELDS.items()}
            for name, value in (values | {"zoned": stamp + zone, "text": stamp + zone, "epoch": SECONDS[row]}).items():
                if rng.random() > 0.1:
                    feature.SetFieldBinaryFromHexString(name, value.hex()) if name == "blob" else feature.SetField(
                        name, value
                    )
            if rng.random() > 0.05:
                place = "EMPTY" if odd == "empty" and row % 9 == 0 else f"({x} {y}{f' {row}' * len(axes)})"
                feature.SetGeometry(ogr.CreateGeometryFromWkt(f"POINT {axes} {place}"))
            layer.CreateFeature(feature)
        if odd == "junk" and path.suffix == ".gpkg":
            file.ExecuteSQL("update rows set zoned = 'junk', day = 'junk', whole = 'junk' where fid = 8")


def stored(path):
    """Everything in a GeoPackage's table, and its index."""
    with closing(sqlite3.connect(path)) as file:
        queries = ("pragma table_info(out)", "select * from out", "select * from rtree_out_geom order by id")
        return [file.execute(query).fetchall() for query in queries]


def both_routes(folder, layer, tool="stdbscan", **parameters):
    """The two routes' outputs and logs, and whether the columnar one was taken."""
    outcomes, reads, read = [], [], columnar.PlainFile.read
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columnar.PlainFile, "read", lambda *given: reads.append(found := read(*given)) or found)
        for least in (0, 10**9):
            patch.setattr(sources, "_WORTH_COLUMNS", least)
            (own := folder / str(least)).mkdir()
            found = run(tool, layer, OUTPUT=own / "out.gpkg", CLUSTERS="memory:", **parameters)
            clusters = [row.attributes() for row in found.layer("CLUSTERS").getFeatures()]
            outcomes.append((stored(own / "out.gpkg"), clusters, found.warnings, found.feedback.lines[:-1]))
    return *outcomes, any(reads)


@settings(max_examples=40, phases=["generate"])
@given(
    seeds,
    st.sampled_from(["gpkg", "fgb"]),
    st.sampled_from(["", "Z", "M", "ZM"]),
    st.sampled_from([*TIMES, "day"]),
    st.sampled_from(list(FIELDS)[:-1]),
    st.sampled_from([None, None, None, "single", "empty", "junk"]),
)
def test_both_routes_give_identical_outputs(tmp_path_factory, seed, suffix, axes, time, group, odd):
    folder = tmp_path_factory.mktemp("routes")
    write_file(path := folder / f"in.{suffix}", np.random.default_rng(seed), axes, odd)
    given = {"DISTANCE": 300, "WINDOW": "1 d", "MIN_SIZE": 2, "USE_Z": "Z" in axes, "PEAK_FIELD": "single"}
    fast, slow, was_taken = both_routes(folder, str(path), DATETIME_FIELD=time, GROUP_FIELDS=[group], **given)
    assert was_taken or odd in ("single", "junk")
    for ours, theirs in zip(fast, slow, strict=True):
        assert ours == theirs


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "unstated"])
def test_both_routes_read_a_shapefile_alike(tmp_path, encoding):
    notes, days = ["été", "", None, " b"] * 60, [QDate(2021, 3, 4), None] * 120
    source = save(burst_layer(note=notes, day=days, share=[0.1, None] * 120), tmp_path / "utf.shp")
    options = ["ENCODING=" + encoding.replace("unstated", "UTF-8")]
    gdal.VectorTranslate(path := str(tmp_path / "in.shp"), source, layerCreationOptions=options)
    if encoding == "unstated":
        (tmp_path / "in.cpg").unlink()
    with gdal.OpenEx(path, gdal.OF_UPDATE, open_options=["AUTO_REPACK=NO"]) as file:
        file.GetLayer(0).DeleteFeature(7)
    fast, slow, was_taken = both_routes(tmp_path, path, DISTANCE=300, WINDOW="1 d", GROUP_FIELDS=["note"])
    assert (fast, was_taken) == (slow, True)


def _selected(layer):
    layer.selectByIds(list(range(1, 100)))
    return QgsProcessingFeatureSourceDefinition(layer.id(), True)


@pytest.mark.parametrize(
    ("change", "is_plain"),
    [
        (lambda layer: None, True),
        (lambda layer: layer.setCrs(QgsCoordinateReferenceSystem("EPSG:2263")), True),
        (lambda layer: layer.setSubsetString("fid > 60"), False),
        (lambda layer: layer.startEditing() and layer.deleteFeature(1), False),
        (lambda layer: layer.addExpressionField("1", QgsField("virtual", QMetaType.Type.Int)), False),
        (_selected, False),
    ],
    ids=["as it is", "CRS", "filter", "edits", "virtual field", "selection"],
)
def test_what_is_set_in_qgis_counts(tmp_path, project, change, is_plain):
    layer = project.addMapLayer(QgsVectorLayer(save(burst_layer(), tmp_path / "in.gpkg")))
    source = changed if isinstance(changed := change(layer), QgsProcessingFeatureSourceDefinition) else layer
    fast, slow, was_taken = both_routes(tmp_path, source, DISTANCE=300, WINDOW="1 d")
    assert (fast == slow, was_taken) == (True, is_plain)


def test_a_layer_too_large_for_the_machine_is_refused_with_the_estimate(monkeypatch):
    monkeypatch.setattr(opening, "_BYTES_IN_A_VALUE", 2**40)
    with pytest.raises(QgsProcessingException, match=r"240 rows would need about 245,760.0 GB"):
        run("stdbscan", burst_layer())


def test_cancelling_while_the_file_is_written_leaves_the_earlier_one(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_WORTH_COLUMNS", 0)
    source, feedback, is_over = save(burst_layer(), tmp_path / "in.gpkg"), Feedback(), Event()
    (folder := tmp_path / "out").mkdir()
    (folder / "out.gpkg").write_text("earlier")
    table_like, workers = columnar_output._table_like, []

    def slowly(*arguments):
        layer = table_like(*arguments)
        workers.append(current_thread())
        feedback.cancel()
        is_over.wait(30)
        return layer

    monkeypatch.setattr(columnar_output, "_table_like", slowly)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("stdbscan", source, feedback, OUTPUT=folder / "out.gpkg")
    is_over.set()
    workers[0].join(30)
    assert [path.read_text() for path in folder.iterdir()] == ["earlier"]

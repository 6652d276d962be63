"""The same data in each format that users bring or ask for."""

import json
import os
import resource
import signal
import subprocess
import tempfile

import numpy as np
import pytest
from qgis.core import (
    QgsProcessingException,
    QgsVectorFileWriter,
    QgsVectorLayer,
    QgsVectorLayerExporter,
)

from spacetime_clustering.algorithms.inputs import sources
from spacetime_clustering.tests.support.layers import burst_layer, bursts, csv_layer, make_layer, run, save, utc

XY, SECONDS, _ = bursts()
LONLAT = (XY - XY.min(axis=0)) / [70_000, 111_000] + [14, 50]


@pytest.fixture
def layer():
    return make_layer(
        LONLAT, "EPSG:4326", time=utc(SECONDS), lon=LONLAT[:, 0], lat=LONLAT[:, 1], row=np.arange(len(XY))
    )


@pytest.fixture
def expected(layer):
    return run("stdpcrdmd", layer).labels


@pytest.fixture(scope="module")
def database():
    """A PostGIS server of its own, on a socket in a temporary folder."""
    # It will not run as root, so root gives it another user id in a namespace.
    as_user = ["unshare", "--user", "--map-user=1000"] * (os.geteuid() == 0)
    if as_user and subprocess.run([*as_user, "true"]).returncode:
        pytest.skip("PostgreSQL will not run as root, and this machine has no user namespaces")
    with tempfile.TemporaryDirectory() as folder:

        def call(*command):
            subprocess.run([*as_user, *command], cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "data")
        call("pg_ctl", "start", "--wait", "--pgdata=data", "--log=log", f"--options=-k {folder} -h ''")
        try:
            call("psql", f"--host={folder}", "--username=test", "--command=create extension postgis", "postgres")
            yield f"host={folder} dbname=postgres user=test"
        finally:
            call("pg_ctl", "stop", "--mode=immediate", "--pgdata=data")


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson", "fgb", "csv", "xlsx"])
def test_every_file_format_gives_the_same_clusters(layer, expected, tmp_path, suffix):
    source = save(layer, tmp_path / f"in.{suffix}")
    if suffix == "csv":
        source = csv_layer(tmp_path / "in.csv", tmp_path, "lon", "lat")
    elif suffix == "xlsx":
        source = run(
            "native:createpointslayerfromtable", source, XFIELD="lon", YFIELD="lat", TARGET_CRS="EPSG:4326"
        ).layer()
    found = run("stdpcrdmd", source)
    np.testing.assert_array_equal(found.labels, expected[np.array(found.column("row"), int)])


@pytest.mark.parametrize("output", ["out.gpkg", None])
def test_a_polygon_among_points_is_clustered_and_kept(tmp_path, output):
    shapes = [{"type": "Point", "coordinates": [10, 50]}] * 3
    shapes.append({"type": "Polygon", "coordinates": [[[10, 50], [10.0001, 50], [10, 50.0001], [10, 50]]]})
    rows = [{"type": "Feature", "geometry": shape, "properties": {"time": 1}} for shape in shapes]
    (source := tmp_path / "in.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": rows}))
    given = {"DISTANCE": 50, "WINDOW": "1", "MIN_SIZE": 3, "OUTPUT": tmp_path / output if output else "memory:"}
    found = run("stdbscan", str(source), **given)
    assert found.labels.tolist() == [0] * 4
    assert [row.geometry().area() > 0 for row in found.layer().getFeatures()] == [False] * 3 + [True]


def test_gpx_gives_the_same_clusters(expected, tmp_path):
    stamps = np.datetime_as_string(SECONDS.astype("datetime64[s]"))
    points = "".join(
        f'<wpt lon="{x}" lat="{y}"><time>{time}Z</time></wpt>' for (x, y), time in zip(LONLAT, stamps, strict=True)
    )
    (tmp_path / "in.gpx").write_text(f'<?xml version="1.0"?><gpx version="1.1">{points}</gpx>')
    np.testing.assert_array_equal(run("stdpcrdmd", str(tmp_path / "in.gpx")).labels, expected)


def test_postgis_gives_the_same_clusters_and_takes_the_output(layer, expected, database):
    uri = f'{database} table="public"."events" (geom)'
    assert not QgsVectorLayerExporter.exportLayer(layer, uri, "postgres", layer.crs())[0]
    source = QgsVectorLayer(uri, "events", "postgres")
    found = run("stdpcrdmd", source, OUTPUT=f'postgres://{database} table="public"."clustered" (geom)')
    written = QgsVectorLayer(uri.replace("events", "clustered"), "clustered", "postgres")
    assert (found["NUM_CLUSTERS"], written.isValid()) == (3, True)
    assert {row["row"]: (row["CLUSTER_ID"] or 0) - 1 for row in written.getFeatures()} == dict(enumerate(expected))
    with pytest.raises(QgsProcessingException, match="would overwrite INPUT"):
        run("stdpcrdmd", source, OUTPUT=f"postgres://{uri}")


@pytest.mark.parametrize("suffix", QgsVectorFileWriter.supportedFormatExtensions())
def test_every_output_format_keeps_every_row_or_is_refused(tmp_path, suffix):
    source, path = make_layer([*LONLAT[:30], None], "EPSG:4326", time=utc(SECONDS[:31])), tmp_path / f"out.{suffix}"
    try:
        found = run("stdbscan", source, DISTANCE=300, WINDOW="1 d", OUTPUT=path)
    except QgsProcessingException as error:
        assert "Traceback" not in str(error)  # noqa: PT017
        assert suffix not in ("gpkg", "shp", "geojson", "fgb", "csv", "xlsx", "ods", "sqlite", "gml", "tab", "parquet")
        assert not list(tmp_path.iterdir())
    else:
        assert sum(1 for _ in found.layer().getFeatures()) == 31


@pytest.mark.parametrize(
    ("name", "worth_columns"), [("out.gpkg", 0), ("out.gpkg", 10**9), ("out.shp", 0), ("out.csv", 0)]
)
def test_a_full_disk_leaves_the_earlier_output(tmp_path, monkeypatch, name, worth_columns):
    monkeypatch.setattr(sources, "_WORTH_COLUMNS", worth_columns)
    source = save(
        burst_layer(note=["x" * 250] * 240, **{f"more{at}": ["y" * 250] * 240 for at in range(9)}), tmp_path / "in.gpkg"
    )
    (folder := tmp_path / "out").mkdir()
    (folder / name).write_text("earlier")
    # A limit on the size of files fails writes as a full disk does.
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, limits[1]))
    try:
        with pytest.raises(QgsProcessingException, match="room") as failure:
            run("stdbscan", source, DISTANCE=300, WINDOW="1 d", OUTPUT=folder / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert "Traceback" not in str(failure.value)
    assert [path.read_text() for path in folder.iterdir()] == ["earlier"]


def test_a_folder_that_cannot_be_written_is_named():
    with pytest.raises(QgsProcessingException, match="writable"):
        run("stdbscan", burst_layer(), OUTPUT="/proc/out.gpkg")

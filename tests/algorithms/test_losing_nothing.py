"""A run changes only the layers that it was asked to write, and either all of them or none."""

import os
import sqlite3
from contextlib import closing, nullcontext, suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingContext, QgsProcessingException, QgsVectorLayer

from spacetime_clustering.algorithms.bulk import collector_paused
from spacetime_clustering.algorithms.inputs import sources
from spacetime_clustering.algorithms.outputs import containers, landing, safeguards, writer
from spacetime_clustering.algorithms.outputs.formats import COLLECTIONS, DATABASES, driver_of, offered_suffixes
from spacetime_clustering.tests.support.layers import burst_layer, bursts, column, make_layer, run, save, utc

XY, SECONDS, _ = bursts(size=6, noise=4)
GIVEN = {"DISTANCE": 400, "WINDOW": "2 d", "MIN_SIZE": 3}
LAYERS = ("OUTPUT", "CLUSTERS", "AREAS")
# A database, a layer in several files and a plain file stand for the rest on the oldest QGIS.
SUFFIXES = [
    pytest.param(suffix, marks=() if suffix in ("gpkg", "shp", "csv") else pytest.mark.once)
    for suffix in offered_suffixes()
]
# Every call that writes, moves or commits.
STEPS = [
    (writer, "write_file"),
    (writer, "check_arrived"),
    (os, "replace"),
    (containers, "copy_table"),
    (landing, "check_is_unlocked"),
    (Path, "write_text"),
]


def events(**columns):
    return make_layer(XY, time=utc(SECONDS), **columns)


def content(path):
    """A database's rows by table, with its schema. Any other file's bytes."""
    if driver_of(path) not in DATABASES:
        return path.read_bytes()
    with closing(sqlite3.connect(path)) as file:
        schema = file.execute("select tbl_name, type, name, sql from sqlite_master").fetchall()
        tables = [name for name, kind, _, sql in schema if kind == "table" and "VIRTUAL" not in sql]
        rows = {name: sorted(map(repr, file.execute(f'select * from "{name}"'))) for name in tables}
    return rows | {"schema": sorted(map(repr, schema))}


def snapshot(folder):
    return {path.name: content(path) for path in folder.iterdir()}


def fail_at(patch, failing):
    steps = count()

    def faulty(call):
        def step(*given, **named):
            if next(steps) == failing:
                raise OSError("injected")
            return call(*given, **named)

        return step

    for owner, name in STEPS:
        patch.setattr(owner, name, faulty(getattr(owner, name)))


@pytest.mark.parametrize("suffix", [each for each in SUFFIXES if each.values != ("gdb",)])
def test_a_failure_at_any_step_changes_nothing_and_success_only_the_outputs(tmp_path, suffix):
    rng = np.random.default_rng(list(suffix.encode()))
    paths = {name: tmp_path / f"{name.lower()}.{suffix}" for name in LAYERS} | {"REPORT": tmp_path / "report.html"}
    run("stdbscan", events(earlier=rng.random(len(XY))), **GIVEN | {"MIN_SIZE": 1}, **paths)
    is_database = driver_of(paths["OUTPUT"]) in DATABASES
    shared = [paths[name] for name in rng.permutation(LAYERS)[:2] if is_database]
    for path in shared:
        save(events(other=rng.random(len(XY))), path, "other")
    for name in ("output.md", "notes.qml", "output-2.gpkg.bak"):
        (tmp_path / name).write_bytes(rng.bytes(50))
    before, outputs = snapshot(tmp_path), {path.stem for path in paths.values()}

    for failing in count():
        with pytest.MonkeyPatch.context() as patch, suppress(QgsProcessingException):
            fail_at(patch, failing)
            found = run("stdbscan", events(), **GIVEN, **paths)
            break
        assert snapshot(tmp_path) == before, failing
        assert failing < 80

    after = snapshot(tmp_path)
    assert failing > 10
    assert [len(list(found.layer(name).getFeatures())) for name in LAYERS] == [len(XY), 3, 3]
    for name in before:
        assert Path(name).stem in outputs or after[name] == before[name]
    assert after["output.md"] == before["output.md"]
    assert all(after[path.name]["other"] == before[path.name]["other"] for path in shared)


@pytest.mark.parametrize("suffix", ["gpkg", "sqlite"])
def test_the_path_of_a_container_adds_one_table_named_for_it(tmp_path, suffix):
    source = save(events(), path := tmp_path / f"project.{suffix}", "events")
    before = content(path)["events"]
    for _ in range(2):
        found = run("stdbscan", source, **GIVEN, OUTPUT=path)
        assert found["OUTPUT"] == f"{path}|layername=project"
        assert "the table 'project'" in found.log
        assert (content(path)["events"], len(content(path)["project"])) == (before, len(XY))


def test_a_file_with_one_table_is_returned_as_its_bare_path(tmp_path):
    for _ in range(2):
        assert run("stdbscan", events(), **GIVEN, OUTPUT=tmp_path / "out.gpkg")["OUTPUT"] == str(tmp_path / "out.gpkg")


@pytest.mark.parametrize("name", ["heights", "out"])
def test_a_raster_in_a_geopackage_survives(tmp_path, name):
    path = tmp_path / "out.gpkg"
    with gdal.GetDriverByName("GPKG").Create(str(path), 4, 4, options=[f"RASTER_TABLE={name}"]) as raster:
        raster.SetGeoTransform([0, 1, 0, 0, 0, -1])
        raster.SetProjection("EPSG:32633")
        raster.GetRasterBand(1).Fill(7)
    before = content(path)[name]
    with pytest.raises(QgsProcessingException, match="raster") if name == "out" else nullcontext():
        run("stdbscan", events(), **GIVEN, OUTPUT=path)
    assert content(path)[name] == before != []


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "gml", "kml"])
def test_a_file_that_cannot_be_edited_is_refused_if_it_holds_anything_else(tmp_path, suffix):
    path = tmp_path / f"book.{suffix}"
    assert driver_of(path) in COLLECTIONS
    save(events(), path, "budget")
    before = snapshot(tmp_path)
    with pytest.raises(QgsProcessingException, match="also holds 'budget'"):
        run("stdbscan", events(), **GIVEN, OUTPUT=path)
    assert snapshot(tmp_path) == before


def test_a_geodatabase_is_written_only_if_it_is_new(tmp_path):
    assert run("stdbscan", events(), **GIVEN, OUTPUT=tmp_path / "a.gdb").layer().featureCount() == len(XY)
    before = snapshot(tmp_path / "a.gdb")
    with pytest.raises(QgsProcessingException, match="may hold other layers"):
        run("stdbscan", events(), **GIVEN, OUTPUT=tmp_path / "a.gdb")
    assert snapshot(tmp_path / "a.gdb") == before


def test_the_style_of_another_file_is_left_alone(tmp_path):
    source = save(events(), tmp_path / "data.geojson")
    QgsVectorLayer(source).saveNamedStyle(str(style := tmp_path / "data.qml"))
    before = style.read_bytes()
    found = run("stdbscan", source, **GIVEN, OUTPUT=tmp_path / "data.shp")
    assert style.read_bytes() == before
    assert "data.geojson" in found.warnings[-1]


def test_a_locked_second_output_leaves_the_first(tmp_path):
    paths = {"OUTPUT": tmp_path / "first.shp", "CLUSTERS": f"{tmp_path / 'second.gpkg'}|layername=clusters"}
    run("stdbscan", events(), **GIVEN | {"MIN_SIZE": 1}, **paths)
    before = snapshot(tmp_path)
    with closing(sqlite3.connect(tmp_path / "second.gpkg")) as other, gdal.config_option("SQLITE_BUSY_TIMEOUT", "50"):
        other.execute("begin immediate")
        with pytest.raises(QgsProcessingException, match="locked"):
            run("stdbscan", events(), **GIVEN, **paths)
    assert snapshot(tmp_path) == before


def test_a_file_that_the_project_holds_open_is_refused_by_its_layers_name(tmp_path, project, monkeypatch):
    project.addMapLayer(QgsVectorLayer(save(events(), path := tmp_path / "out.shp"), "Last week"))
    # As on Windows.
    monkeypatch.setattr(safeguards, "is_held_open", lambda _path: True)
    (context := QgsProcessingContext()).setProject(project)
    with pytest.raises(QgsProcessingException, match="Remove the layer 'Last week'"):
        run("stdbscan", events(), context=context, OUTPUT=path)


def open_in(folder):
    return [path for handle in Path("/proc/self/fd").iterdir() if folder in (path := handle.resolve()).parents]


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="needs the list of open files")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_output_is_open_when_it_is_moved_or_after_the_run(tmp_path, monkeypatch, suffix):
    """Windows could not move it."""
    source, replace, held = save(events(), tmp_path / "in.gpkg"), os.replace, []
    (folder := tmp_path / "out").mkdir()
    monkeypatch.setattr(sources, "_WORTH_COLUMNS", 0)
    monkeypatch.setattr(os, "replace", lambda *paths: held.extend(open_in(folder)) or replace(*paths))
    with collector_paused():
        for _ in range(1 if suffix == "gdb" else 2):
            run("stdbscan", source, **GIVEN, **{name: folder / f"{name}.{suffix}" for name in LAYERS})
        assert held == open_in(folder) == []


def test_points_in_a_csv_have_their_coordinates(tmp_path):
    found = run("stdbscan", events(), **GIVEN, OUTPUT=tmp_path / "a.csv", CLUSTERS=tmp_path / "b.csv")
    rows, middles = (np.array([found.column(axis, name) for axis in "XY"], float).T for name in LAYERS[:2])
    np.testing.assert_allclose(rows, XY, rtol=1e-14)
    np.testing.assert_allclose(middles[0], XY[:6].mean(axis=0))


def test_json_is_written_and_gpx_is_neither_offered_nor_blamed_on_the_disk(tmp_path, plugin):
    assert run("stdbscan", events(), **GIVEN, OUTPUT=tmp_path / "a.json").layer().featureCount() == len(XY)
    assert "gpx" not in plugin.provider.supportedOutputVectorLayerExtensions()
    with pytest.raises(QgsProcessingException, match="would not keep its fields"):
        run("stdbscan", events(), OUTPUT=tmp_path / "a.gpx")


@pytest.mark.parametrize("worth_columns", [0, 10**9])
@pytest.mark.parametrize("output", ["out.gpkg", "out.geojson", None])
def test_text_that_is_wider_than_its_field_arrives_whole(tmp_path, monkeypatch, worth_columns, output):
    monkeypatch.setattr(sources, "_WORTH_COLUMNS", worth_columns)
    source = save(events(), tmp_path / "in.gpkg")
    with gdal.OpenEx(source, gdal.OF_UPDATE) as file:
        file.ExecuteSQL("""alter table "in" add column note TEXT(3) default 'too long'""")
    found = run("stdbscan", source, **GIVEN, OUTPUT=tmp_path / output if output else "memory:")
    assert column(found.layer(), "note") == ["too long"] * len(XY)


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_validity_asks_which_of_two_clusterings_to_score(tmp_path, suffix):
    first = run("stdbscan", burst_layer(), **GIVEN).layer()
    assert run("validity", first)["SILHOUETTE"] > 0.5
    second = run("stdbscan", first, **GIVEN, OUTPUT=tmp_path / f"second.{suffix}")["OUTPUT"]
    with pytest.raises(QgsProcessingException, match="Give LABEL_FIELD: CLUSTER_ID or CLUSTER_"):
        run("validity", second)

"""Tables by their path, as people save them."""

import gzip
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from osgeo import ogr
from qgis.core import QgsProcessingException, QgsProcessingFeatureSourceDefinition, QgsVectorLayer

from spacetime_clustering.algorithms.inputs import sources
from spacetime_clustering.tests.support.layers import csv_layer, make_layer, run, three_stays

# Two clusters of six at one place, twelve hours apart.
ROWS = [
    (f"10.0000{at % 7 + 1}", f"49.9999{at % 5 + 1}", f"2021-03-25 {9 + at // 6 * 12:02}:{at % 6 * 5:02}:00")
    for at in range(12)
]
LABELS = [0] * 6 + [1] * 6
GIVEN = {"DISTANCE": 100, "WINDOW": "1 h", "MIN_SIZE": 3}


def text_of(header=("lon", "lat", "time"), rows=ROWS, separator=","):
    return "".join(separator.join(row) + "\n" for row in (header, *rows))


def clustered(path, content=None, **parameters):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return run("stdbscan", str(path), **GIVEN | parameters)


def write_book(path, **sheets):
    with ogr.GetDriverByName(path.suffix[1:].upper()).CreateDataSource(str(path)) as book:
        for name, rows in sheets.items():
            sheet = book.CreateLayer(name)
            sheet.CreateFields([ogr.FieldDefn(f"Field{at + 1}") for at in range(max(map(len, rows)))])
            for row in rows:
                feature = ogr.Feature(sheet.GetLayerDefn())
                for at, cell in enumerate(row):
                    feature.SetField(at, cell)
                sheet.CreateFeature(feature)


@settings(max_examples=80, phases=["generate"])
@given(
    separator=st.sampled_from(",;\t| "),
    decimal_mark=st.sampled_from(".,"),
    title=st.sampled_from(
        [
            "",
            "Export\n\n",
            "# Made on Monday, 29 March\n# by the town\n",
            "sep=;\n",
            "Time,09:00\nTime;09:00\n",
            "Calls;;\n;;\n",
        ]
    ),
    header=st.sampled_from(["lon lat", "LONGITUDE LATITUDE", "#lng lat", "BEGIN_LON BEGIN_LAT", "经度(°) 纬度(°)"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    name=st.sampled_from(["a.csv", "a.TXT", "a b.tsv", "a.csv.gz", "a.txt.gz"]),
    worth_columns=st.sampled_from([0, 10**9]),
)
def test_text_is_read_however_it_was_saved(
    tmp_path_factory, separator, decimal_mark, title, header, line_end, encoding, name, worth_columns
):
    notes = ["007", 'a "b";,|\t c', "é"] * 4
    rows = [(x.replace(".", decimal_mark), y.replace(".", decimal_mark), *rest) for x, y, *rest in ROWS]
    cells = [(*header.split(), "Time", "note"), *((*row, note) for row, note in zip(rows, notes, strict=True))]
    quoted = [['"' + cell.replace('"', '""') + '"' if separator in cell else cell for cell in row] for row in cells]
    content = (title + text_of(quoted[0], quoted[1:], separator)).replace("\n", line_end).encode(encoding)
    folder = tmp_path_factory.mktemp("text")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "_WORTH_COLUMNS", worth_columns)
        found = clustered(folder / name, gzip.compress(content) if name.endswith("gz") else content)
    assert (found.labels.tolist(), found.column("note"), found.warnings) == (LABELS, notes, [])
    assert found.layer().crs().authid() == "EPSG:4326"
    assert [row.geometry().asPoint().x() for row in found.layer().getFeatures()] == [float(row[0]) for row in ROWS]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-20", ""], [1, -20, None]),
        (["1", "2.5", "1e3"], [1.0, 2.5, 1000.0]),
        (["1,5", "2", "0,125"], [1.5, 2.0, 0.125]),
        (["007", "7", "8"], None),
        (["1,5", "2.5", "3"], None),
        (["9007199254740993", "1.5", "1"], None),
        (["9007199254740993", "1", "1"], None),
        (["999999999999999", "1", "1"], [10**15 - 1, 1, 1]),
        (["1", "NA", "3"], None),
    ],
)
def test_a_field_is_numeric_only_if_that_loses_nothing(tmp_path, cells, values):
    rows = [(*row, cell) for row, cell in zip(ROWS, cells * 4, strict=True)]
    found = clustered(tmp_path / "a.csv", text_of(("lon", "lat", "time", "value"), rows, ";"))
    assert list(map(repr, found.column("value"))) == list(map(repr, (values or cells) * 4))


@pytest.mark.parametrize("selected", [False, True])
@pytest.mark.parametrize(
    "spell",
    [
        lambda at, time: time,
        lambda at, time: time.replace(" 09", " 9") if at == 0 else time,
        lambda at, time: time.replace(" 21", " 09") + (" AM" if at < 6 else " PM"),
    ],
    ids=["clean", "unpadded", "PM"],
)
def test_a_loaded_text_layer_loses_no_part_of_its_times(tmp_path, project, spell, selected):
    rows = [(x, y, spell(at, time)) for at, (x, y, time) in enumerate(ROWS)]
    (path := tmp_path / "a.csv").write_text(text_of(rows=rows))
    layer = project.addMapLayer(csv_layer(path, tmp_path, "lon", "lat"))
    layer.selectByIds(sorted(layer.allFeatureIds())[1:])
    found = run("stdbscan", QgsProcessingFeatureSourceDefinition(layer.id(), selected), **GIVEN)
    assert found.labels.tolist() == LABELS[selected:]


def test_a_loaded_text_layer_keeps_its_own_fields_and_values(tmp_path):
    header = ("lon", "lat", "time", "flag", "count", "day", "note")
    rows = [(*row, ["true", "false"][at % 2], f"0{at}", "2021-03-04", " a" * (at % 2)) for at, row in enumerate(ROWS)]
    (path := tmp_path / "a.csv").write_text(text_of(header, rows))
    layer = csv_layer(path, tmp_path, "lon", "lat")
    written = run("stdbscan", layer, **GIVEN).layer()
    assert [field.type() for field in written.fields()][:7] == [field.type() for field in layer.fields()]
    assert [row.attributes()[:7] for row in written.getFeatures()] == [row.attributes() for row in layer.getFeatures()]


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
@pytest.mark.parametrize("title", [[], [("Calls in March",), ("",)]])
def test_a_workbook_is_read_from_the_sheet_that_has_the_fields(tmp_path, suffix, title):
    write_book(path := tmp_path / f"a.{suffix}", Notes=[("Read me",)], Data=[*title, ("lon", "lat", "time"), *ROWS])
    assert clustered(path).labels.tolist() == LABELS


def test_a_workbook_that_counts_from_1904_is_named(tmp_path):
    write_book(tmp_path / "plain.xlsx", Data=[("lon", "lat", "time"), *ROWS])
    with ZipFile(tmp_path / "plain.xlsx") as plain, ZipFile(tmp_path / "mac.xlsx", "w") as mac:
        for name in plain.namelist():
            mac.writestr(name, plain.read(name).replace(b"<sheets>", b'<workbookPr date1904="1"/><sheets>'))
    with pytest.raises(QgsProcessingException, match="1904 date system"):
        clustered(tmp_path / "mac.xlsx")


@pytest.mark.parametrize(
    ("header", "parameters", "crs"),
    [
        (("a", "b", "time"), {"X_FIELD": "A", "Y_FIELD": "b", "CRS": "EPSG:4258"}, "EPSG:4258"),
        (("lon", "lat", "time"), {"CRS": "EPSG:4269"}, "EPSG:4269"),
        (("X", "Y", "time"), {"CRS": "EPSG:4326"}, "EPSG:4326"),
        (("decimalLongitude", "decimalLatitude", "time"), {}, "EPSG:4326"),
        (
            ROWS[0],
            {"X_FIELD": "field_1", "Y_FIELD": "field_2", "DATETIME_FIELD": "field_3", "CRS": "EPSG:4326"},
            "EPSG:4326",
        ),
    ],
)
def test_coordinates_are_found_or_given(tmp_path, header, parameters, crs):
    found = clustered(tmp_path / "a.csv", text_of(header), **parameters)
    assert (found.labels.tolist()[-12:], found.layer().crs().authid()) == (LABELS, crs)


def test_any_table_may_have_coordinates_and_any_layer_may_be_given_a_crs():
    x, y, time = map(list, zip(*ROWS, strict=True))
    table = make_layer([None] * 12, kind="None", lon=["n/a", *x[1:]], lat=y, time=time)
    assert run("stdbscan", table, **GIVEN).column("CLUSTER_ROLE")[0] == "no geometry"
    unplaced = make_layer(zip(x, y, strict=True), crs="", time=time)
    assert run("stdbscan", unplaced, CRS="EPSG:4326", **GIVEN).labels.tolist() == LABELS
    assert not unplaced.crs().isValid()


@pytest.mark.parametrize(
    ("name", "content", "parameters", "said"),
    [
        ("a.csv", text_of(("a", "b", "time")), {}, "Give X_FIELD and Y_FIELD"),
        ("a.csv", text_of(("x", "y", "time")), {}, "could be degrees"),
        ("a.csv", text_of(), {"X_FIELD": "lat", "Y_FIELD": "lon"}, "Swap"),
        ("a.csv", text_of(), {"X_FIELD": "lon"}, "must both be"),
        ("a.csv", "from_lon,from_lat,to_lon,to_lat,time\n1,2,3,4,5\n", {}, "Give X_FIELD and Y_FIELD"),
        ("a.csv", text_of().replace(".", ","), {}, "more values than the header"),
        ("a.csv", text_of().replace(",2021", ',"2021', 1), {}, "quotation mark"),
        ("a.csv", text_of(("lon", "lat", "time", "année")).encode("cp1252"), {}, "ENCODING"),
        ("a.csv", "lon,lat,time\n10.5 E,50.1 N,2021-03-25\n", {}, "'10.5 E' in 'lon'"),
        ("a.csv", "\n", {}, "is empty"),
        ("a.csv.gz", gzip.compress(text_of().encode())[:-20], {}, "exists but cannot be read"),
        ("a.gpkg", "no database", {}, "exists but cannot be read"),
        ("a.xlsx", "no workbook", {}, "exists but cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, parameters, said):
    with pytest.raises(QgsProcessingException, match=said):
        clustered(tmp_path / name, content, **parameters)


@pytest.mark.parametrize(("mark", "peak"), [(",", 1200), (".", 950)])
def test_a_dot_between_thousands_follows_the_files_decimal_mark(tmp_path, mark, peak):
    rows = [
        (x.replace(".", mark), y.replace(".", mark), time, size)
        for (x, y, time), size in zip(ROWS, ["1.200", "950"] * 6, strict=True)
    ]
    content = text_of(("lon", "lat", "time", "size"), rows, ";")
    found = clustered(tmp_path / "a.csv", content, PEAK_FIELD="size", CLUSTERS="memory:")
    assert found.column("PEAK_VALUE", "CLUSTERS") == [peak, peak]


def test_a_header_alone_gives_an_empty_output(tmp_path):
    assert clustered(tmp_path / "a.csv", text_of(rows=[])).layer().fields().names()[:3] == ["lon", "lat", "time"]


def test_another_encoding_can_be_given(tmp_path):
    content = text_of(("lon", "lat", "time", "année"), [(*row, "été") for row in ROWS]).encode("cp1252")
    assert clustered(tmp_path / "a.csv", content, ENCODING="windows-1252").column("année") == ["été"] * 12


def test_a_table_by_its_path_is_not_overwritten(tmp_path):
    with pytest.raises(QgsProcessingException, match="would overwrite INPUT"):
        clustered(tmp_path / "a.csv", "Title\n" + text_of(), OUTPUT=tmp_path / "a.csv")


def walk():
    xy, seconds, _ = three_stays()
    order = np.argsort(seconds)
    lonlat = (xy[order] - xy.min(axis=0)) / [70_000, 111_000] + [14, 50]
    return zip(*lonlat.T.tolist(), np.datetime_as_string(seconds[order].astype("datetime64[s]")), strict=True)


@pytest.mark.parametrize("kind", ["kml", "kmz", "loaded kml", "plt", "measures"])
def test_tracks_may_be_lines_with_times_or_geolife_files(tmp_path, kind):
    whens = "".join(f"<when>{time}Z</when>" for *_, time in walk())
    coords = "".join(f"<gx:coord>{x} {y} 0</gx:coord>" for x, y, _ in walk())
    kml = (
        '<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">'
        f"<Placemark><name>walk</name><gx:Track>{whens}{coords}</gx:Track></Placemark></kml>"
    )
    (tmp_path / "a.kml").write_text(kml)
    with ZipFile(tmp_path / "a.kmz", "w") as archive:
        archive.writestr("doc.kml", kml)
    fixes = "".join(f"{y},{x},0,492,0,{time.replace('T', ',')}\n" for x, y, time in walk())
    (tmp_path / "a.plt").write_text("Geolife trajectory\nWGS 84\n" + "0\n" * 4 + fixes)
    vertices = ", ".join(f"{x} {y} {np.datetime64(time).astype(np.int64)}" for x, y, time in walk())
    source = {
        "loaded kml": QgsVectorLayer(str(tmp_path / "a.kml")),
        "measures": make_layer([f"LINESTRING M({vertices})"], "EPSG:4326", "LineStringM", time=["Monday"]),
    }.get(kind, str(tmp_path / f"a.{kind}"))
    found = run("stcfsfdp", source, DATETIME_FIELD=None)
    assert (found["NUM_CLUSTERS"], len(found.labels)) == (3, 240)
    assert "2021-03-01" in found.log

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from spacetime_clustering.tests.support.layers import make_layer, run
from spacetime_clustering.tests.support.scores import same_partition

ROW = [(0, 0), (100, 0), (200, 0), (900, 0)]


def links(places, kind="Point", **parameters):
    found = run(
        "adjacency",
        make_layer(places, kind=kind, site=list("abcd")[: len(places)]),
        ID_FIELD="site",
        PLANAR=True,
        **parameters,
    )
    return " ".join(
        sorted("".join(sorted(pair)) for pair in zip(found.column("FROM_ID"), found.column("TO_ID"), strict=True))
    )


def roads(*lines):
    return make_layer([f"LINESTRING({line})" for line in lines], kind="LineString")


@pytest.mark.parametrize(
    ("rule", "expected"), [({}, "ab bc cd"), ({"NEIGHBOURS": 2}, "ab ac bc bd cd"), ({"DISTANCE": 200}, "ab ac bc")]
)
def test_points(rule, expected):
    assert links(ROW, **rule) == expected


def test_lines_meet_where_one_ends_and_not_where_they_cross():
    lines = [f"LINESTRING({line})" for line in ("0 0, 9 0", "9 0, 9 9", "4 -4, 4 4", "9.5 5, 20 5")]
    assert links(lines, "LineString") == "ab"
    assert links(lines, "LineString", TOLERANCE=1) == "ab bd"


def test_polygons_as_rook_and_queen():
    squares = [
        f"POLYGON(({x} {y}, {x + 9} {y}, {x + 9} {y + 9}, {x} {y + 9}, {x} {y}))" for x in (0, 9) for y in (0, 9)
    ]
    assert links(squares, "Polygon") == "ab ac bd cd"
    assert links(squares, "Polygon", CONTIGUITY="queen") == "ab ac ad bc bd cd"


def test_roads_keep_opposite_carriageways_apart():
    assert links([(100, 1), (500, -1), (100, 19), (500, 21)], NETWORK=roads("0 0, 900 0", "0 20, 900 20")) == "ab cd"


def test_a_sensor_on_a_junction_stands_between_the_others():
    network = roads("0 0, 900 0", "400 0, 400 500")
    assert links([(100, 0), (800, 0), (400, 300)], NETWORK=network) == "ab ac bc"
    assert links([(100, 0), (800, 0), (400, 300), (400, 0)], NETWORK=network) == "ad bd cd"


@pytest.mark.parametrize(
    ("parameter", "name", "text"),
    [
        ("MATRIX", "bare.csv", "1,0,0.5,0\n0,1,0,0\n0.5,0,1,1\n0,0,1,1\n"),
        ("MATRIX", "headed.csv", "id,d,c,b,a\nd,0,1,0,0\nc,1,0,0,1\nb,0,0,0,0\na,0,1,0,0\n"),
        ("GAL_FILE", "ids.gal", "0 4 sites site\na 1\nc\nb 0\n\nc 2\na d\nd 1\nc\n"),
        ("GAL_FILE", "positions.gal", "4\n0 1\n2\n1 0\n\n2 2\n0 3\n3 1\n2\n"),
        ("EDGES", "pairs.csv", "FROM_ID;TO_ID\nA;c\nd;c\nc;d\n"),
    ],
)
def test_links_from_files(tmp_path, parameter, name, text):
    (tmp_path / name).write_text(text)
    assert links(ROW, **{parameter: tmp_path / name}) == "ac cd"


def test_a_matrix_in_an_unknown_order_is_refused(tmp_path):
    np.savetxt(tmp_path / "chain.csv", np.eye(40, k=1), "%d", ",")
    layer = make_layer(
        [(5e5 + 10 * east, 5e6) for east in np.random.default_rng(0).permutation(40)], site=np.arange(40)
    )
    with pytest.raises(QgsProcessingException, match="far apart"):
        run("adjacency", layer, ID_FIELD="site", MATRIX=tmp_path / "chain.csv")


def test_islands_are_reported():
    found = run("adjacency", make_layer(ROW, site=list("abcd")), ID_FIELD="site", DISTANCE=150, PLANAR=True)
    assert (found["NUM_PARTS"], found["NUM_ISLANDS"]) == (2, 1)
    assert "'d'" in found.warnings[0]


def test_fdca_takes_the_links_or_the_roads_in_another_crs():
    made = run("simulate", KIND="traffic sensors", SIZE=100, STREETS="memory:")
    streets = run("native:reprojectlayer", made.layer("STREETS"), TARGET_CRS="EPSG:4326").layer()
    edges = run("adjacency", made.layer(), ID_FIELD="site", NETWORK=streets).layer()
    assert edges.featureCount() == streets.featureCount()
    for rule in ({"EDGES": edges}, {"NETWORK": streets}):
        assert same_partition(run("fdca", made.layer(), ID_FIELD="site", **rule).labels, made.column("label"))

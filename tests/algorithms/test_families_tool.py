"""The tool that finds aftershocks and repeats, from a simulated layer to its own outputs."""

import numpy as np
import pytest

from spacetime_clustering.tests.support.layers import DAY, burst_layer, column, make_layer, run, save, utc


@pytest.fixture(scope="module")
def quakes():
    return run("simulate", KIND="aftershocks", SIZE=600, DURATION="10 y").layer()


@pytest.mark.once
@pytest.mark.parametrize("method", ["etas", "nearest neighbour", "windows"])
def test_the_outputs_agree_with_each_other(quakes, method):
    outputs = dict.fromkeys(["DECLUSTERED", "LINKS", "KNOX"], "memory:") | {"REPORT": "TEMPORARY_OUTPUT"}
    found = run("families", quakes, PEAK_FIELD="magnitude", METHOD=method, **outputs)
    rows = {row["EVENT_ID"]: row for row in found.layer().getFeatures()}
    is_background = np.array([parent is None for parent in found.column("PARENT_ID")])
    assert np.mean(is_background == column(quakes, "background")) > 0.8
    assert found["NUM_BACKGROUND"] == is_background.sum() == found["NUM_CLUSTERS"] + found["NUM_NOISE"]

    kept = [key for key, row in rows.items() if row["CLUSTER_ROLE"] == "noise" or row["PEAK_PHASE"] == "peak"]
    assert found.column("EVENT_ID", "DECLUSTERED") == kept
    assert found.column("magnitude", "DECLUSTERED") == [rows[key]["magnitude"] for key in kept]
    assert sum(found.column("CLUSTER_SIZE", "DECLUSTERED")) == len(rows)

    assert found.layer("LINKS").featureCount() == np.sum(~is_background)
    for link in found.layer("LINKS").getFeatures():
        parent, child = rows[link["PARENT_ID"]], rows[link["EVENT_ID"]]
        assert link.geometry().asPolyline() == [parent.geometry().asPoint(), child.geometry().asPoint()]
        assert (child["PARENT_ID"], child["GENERATION"]) == (parent["EVENT_ID"], parent["GENERATION"] + 1)

    nearest = found.layer("KNOX").getFeature(6)
    assert (nearest["FROM_DISTANCE"], nearest["TO_DISTANCE"], nearest["FROM_DELAY"]) == (0, found["DISTANCE"], 0)
    assert nearest["RATIO"] == pytest.approx(nearest["OBSERVED"] / nearest["EXPECTED"])
    assert nearest["P_VALUE"] < 0.001
    with open(found["REPORT"], encoding="utf-8") as file:
        report = file.read()
    for title in ("Families", "Magnitude against", "Events so far", "Distance to the", "Decay of", "Near repeats"):
        assert f"<h2>{title}" in report


def test_declustering_a_file_leaves_out_bad_rows_and_adds_nothing_to_the_other_output(tmp_path):
    layer = burst_layer(note=[f"row {row}" for row in range(240)])
    layer.dataProvider().changeAttributeValues({240: {0: None}})
    outputs = {"OUTPUT": tmp_path / "all.gpkg", "DECLUSTERED": tmp_path / "kept.shp"}
    found = run("families", save(layer, tmp_path / "in.gpkg"), **outputs)
    roles = dict(zip(found.column("note"), found.column("CLUSTER_ROLE"), strict=True))
    assert roles["row 239"] == "no time"
    assert found.column("note", "DECLUSTERED") == [name for name in roles if roles[name] in ("centre", "noise")]
    assert found.layer().fields().names()[3:5] == ["CLUSTER_ID", "CLUSTER_SIZE"]
    assert found.layer("DECLUSTERED").renderer().type() == "graduatedSymbol"


def test_a_layer_with_no_triggering_says_so():
    rng = np.random.default_rng(0)
    layer = make_layer(5e5 + 1e4 * rng.random((300, 2)), time=utc(1.6e9 + 100 * DAY * rng.random(300)))
    found = run("families", layer, LINKS="memory:", REPORT="TEMPORARY_OUTPUT")
    assert found.warnings[0].startswith("No triggering was found")
    assert (found["PRODUCTIVITY"], found["OMORI_P"], set(found.column("P_BACKGROUND"))) == (0, None, {1})

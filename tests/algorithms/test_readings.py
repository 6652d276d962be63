"""Sites and their series, in the layouts and spellings that people have."""

import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsProcessingException, QgsVectorLayer

from spacetime_clustering.core.simulate.sensors import simulate_sensors
from spacetime_clustering.tests.support.datasets import DATA
from spacetime_clustering.tests.support.layers import csv_layer, make_layer, run
from spacetime_clustering.tests.support.scores import same_partition

GRID = simulate_sensors(same_mean=True, sites=25, regions=2, times=40)
XY, IDS = np.add(GRID.xy, [5e5, 5e6]), [f"{site + 101:04}" for site in range(25)]
TIMES = pd.date_range("2021-03-01", periods=40).strftime("%Y-%m-%d")
WIDE = pd.DataFrame(GRID.series, pd.Index(IDS, name="site"), pd.Index(TIMES, name="day"))
LONG = WIDE.stack().rename("speed").reset_index()
AS_LONG = {"DATETIME_FIELD": "day", "VALUE_FIELD": "speed"}
LAYOUTS = {
    "long": (LONG.sample(frac=1, random_state=0), AS_LONG),
    "site columns": (WIDE.T.reset_index(), {"DATETIME_FIELD": "day"}),
    "site columns with no time": (WIDE.T, {"TIME_STEP": "1 d"}),
    "date fields": (WIDE.reset_index(), {}),
    "year fields": (WIDE.set_axis(range(1970, 2010), axis=1).reset_index(), {}),
}


@pytest.fixture(params=["fdca", "spatimeclus"])
def tool(request):
    return request.param


def cluster(tool, folder, table, ids=IDS, **parameters):
    (folder / "readings.csv").write_text(table if isinstance(table, str) else table.to_csv(index=False))
    return run(tool, make_layer(XY, site=ids), ID_FIELD="site", READINGS=folder / "readings.csv", **parameters)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("saved", ["plainly", "by a spreadsheet"])
def test_every_layout_gives_the_regions(tmp_path, layout, saved):
    table, parameters = LAYOUTS[layout]
    if saved != "plainly":
        lines = table.to_csv(index=False, sep=";", decimal=",").splitlines()
        table = "\ufeff" + "\r\n".join([*lines[:5], "", *lines[5:], ";" * lines[0].count(";"), ""])
    assert same_partition(cluster("fdca", tmp_path, table, **parameters).labels, GRID.labels)


@pytest.mark.parametrize("ids", [{"ID_FIELD": "site"}, {}])
def test_one_layer_may_repeat_each_site_for_each_reading(tool, ids):
    layer = make_layer(XY.repeat(40, axis=0), **{name: LONG[name].tolist() for name in LONG})
    found = run(tool, layer, READINGS=layer, CLUSTERS="memory:", **AS_LONG, **ids)
    assert same_partition(found.labels, GRID.labels.repeat(40))
    assert sum(found.column("NUM_SITES", "CLUSTERS")) == 25


def test_the_simulators_layer_runs_as_it_is_and_the_values_used_repeat_it(tool):
    made = run("simulate", KIND="sensors with one mean", SIZE=64, CLUSTER_COUNT=2)
    found = run(tool, made.layer(), AREAS="memory:", REPORT="TEMPORARY_OUTPUT")
    assert same_partition(found.labels, made.column("label"))
    one, other = (area.geometry() for area in found.layer("AREAS").getFeatures())
    assert one.intersection(other).area() < 1e-6 * one.area()
    used = {key: value for key, value in found.results.items() if key not in ("OUTPUT", "AREAS", "REPORT")}
    np.testing.assert_array_equal(run(tool, made.layer(), **used).labels, found.labels)


@pytest.mark.parametrize("spelt", [int, float, " {} ".format])
def test_ids_join_however_they_are_spelt(tmp_path, spelt):
    found = cluster("fdca", tmp_path, LONG.assign(site=LONG.site.map(spelt)), **AS_LONG)
    assert same_partition(found.labels, GRID.labels)
    assert not found.warnings


def test_ids_that_differ_only_in_spelling_stay_apart(tmp_path):
    ids = ["007", "7", *IDS[2:]]
    table = LONG.assign(site=np.repeat(ids, 40))[40:]
    assert cluster("fdca", tmp_path, table, ids, **AS_LONG).column("CLUSTER_ROLE")[:2] == ["no readings", "member"]


def test_unknown_ids_gaps_and_empty_sites_are_counted(tool, tmp_path):
    table = LONG.astype({"speed": str})
    table.loc[:39, "site"], table.loc[100:102, "speed"] = "elsewhere", "NA"
    found = cluster(tool, tmp_path, table, **AS_LONG)
    assert same_partition(found.labels[1:], GRID.labels[1:])
    assert (found.column("CLUSTER_ROLE")[0], found["NUM_NOISE"]) == ("no readings", 0)
    assert [warning.split()[0] for warning in found.warnings] == ["1", "3", "1"]


@pytest.mark.parametrize(
    ("table", "parameters", "cause"),
    [
        (LONG.assign(site="x"), AS_LONG, "No id in the readings matches"),
        (LONG, {"VALUE_FIELD": "speed"}, "DATETIME_FIELD"),
        (LONG, {}, "give VALUE_FIELD"),
        (LONG, AS_LONG | {"CLUSTER_COUNT": 30}, "30 .* only 25"),
    ],
)
def test_what_cannot_work_is_named(tool, tmp_path, table, parameters, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        cluster(tool, tmp_path, table, **parameters)


def test_an_empty_layer_gives_empty_outputs(tool):
    found = run(tool, make_layer([], t1=[], t2=[]), CLUSTERS="memory:", AREAS="memory:", REPORT="TEMPORARY_OUTPUT")
    assert found["NUM_CLUSTERS"] == found.layer().featureCount() == 0


def test_the_order_of_the_sites_plays_no_part(tool):
    order, series = np.random.default_rng(0).permutation(25), np.random.default_rng(1).normal(size=(25, 12))
    one, other = (
        run(
            tool, make_layer(XY[rows], **{f"t{at}": each for at, each in enumerate(series[rows].T)}), CLUSTER_COUNT=4
        ).labels
        for rows in (np.arange(25), order)
    )
    np.testing.assert_array_equal(one[order], other)


def test_parts_of_given_links_never_merge_and_the_log_says_why(tmp_path):
    chain = [(IDS[site], IDS[site + 1]) for site in range(24) if site not in (7, 15)]
    edges = make_layer([None] * 22, kind="None", FROM_ID=[one for one, _ in chain], TO_ID=[other for _, other in chain])
    found = cluster("fdca", tmp_path, LONG, EDGES=edges, CLUSTER_COUNT=2, TREE="memory:", **AS_LONG)
    assert same_partition(found.labels, np.repeat([0, 1, 2], [8, 8, 9]))
    assert "3 parts" in found.warnings[0]
    assert found.column("PARENT", "TREE").count(None) == 3


@pytest.mark.realdata
def test_pm10_and_us_income_give_a_few_regions_of_real_size(tmp_path):
    stations = csv_layer(DATA / "sensors/pm10/stations.csv", tmp_path, "lon", "lat")
    daily = csv_layer(DATA / "sensors/pm10/pm10_daily_wide.csv.gz", tmp_path)
    states = QgsVectorLayer(str(DATA / "sensors/us_income/us48.shp"))
    states.setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    for found in (
        run("fdca", stations, ID_FIELD="station", READINGS=daily, DATETIME_FIELD="date"),
        run("fdca", states, ID_FIELD="STATE_FIPS", READINGS=DATA / "sensors/us_income/usjoin.csv"),
    ):
        sizes = np.bincount(found.labels)
        assert (2 <= len(sizes) <= 8, sizes.max() < 0.7 * sizes.sum(), sizes.min() > 1) == (True, True, True)
    assert found["TREND"] == "remove"

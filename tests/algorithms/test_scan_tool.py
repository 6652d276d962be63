"""The scan statistic as a tool: what it reads, and what it says."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from spacetime_clustering.tests.support.datasets import DATA
from spacetime_clustering.tests.support.layers import DAY, MARCH_2021, make_layer, run, utc

SITE, STEP = np.divmod(np.arange(12 * 20), 20)
PLACES = np.column_stack([500_000 + 1000 * SITE, np.full(len(SITE), 5_500_000)])
IS_OUTBREAK = (SITE < 2) & (STEP >= 18)
CASES = 1 + 29 * IS_OUTBREAK
COUNTED = {"COUNT_FIELD": "cases", "CLUSTERS": "memory:"}


def clinics(places=PLACES, crs="EPSG:32633", kind="Point", **columns):
    usual = {"time": utc(MARCH_2021 + DAY * STEP), "cases": CASES, "people": [1000] * len(SITE)}
    return make_layer(places, crs, kind, **usual | columns)


@pytest.mark.parametrize(
    ("fields", "model", "expected"),
    [
        ({}, "space-time permutation", 156 * 140 / 356),
        ({"POPULATION_FIELD": "people"}, "Poisson", 356 * 4 / 240),
        ({"CONTROL_FIELD": "people"}, "Bernoulli", 356 * 4120 / 240_356),
    ],
)
def test_the_fields_choose_the_model(fields, model, expected):
    found = run("scan", clinics(), **COUNTED, **fields)
    [cluster] = found.layer("CLUSTERS").getFeatures()
    assert (found.labels == 0).tolist() == IS_OUTBREAK.tolist()
    assert (cluster["OBSERVED"], cluster["EXPECTED"]) == (120, pytest.approx(expected))
    assert cluster["RELATIVE_RISK"] == pytest.approx(120 / expected / (236 / (356 - expected)))
    assert cluster["P_VALUE"] == found["P_VALUE"] == 1 / 40
    assert f"1 significant cluster was found among 356 cases ({model} scan" in found.log


def test_an_ongoing_cluster_across_the_antimeridian_has_its_circle_and_its_sentence(tmp_path):
    places, report = np.column_stack([(359.995 + SITE / 100) % 360 - 180, 0 * SITE]), tmp_path / "report.html"
    found = run("scan", clinics(places, "EPSG:4326"), **COUNTED, MODE="ongoing", AREAS="memory:", REPORT=report)
    [area] = found.layer("AREAS").getFeatures()
    assert (area["RADIUS"], area["RECURRENCE"]) == (pytest.approx(1113.2, 1e-4), 40)
    assert area["AREA_KM2"] == pytest.approx(np.pi * 1.1132**2, 0.01)
    for row in found.layer().getFeatures():
        assert row["CLUSTER_ROLE"] == "noise" or area.geometry().contains(row.geometry())
    text = report.read_text("utf-8")
    assert "120 cases within 1.11 km of (179.99500, 0.00000) from 2021-03-19 to 2021-03-20, where 61.3 were" in text
    assert "once in at least 40 d" in text


def test_no_finding_is_stated_too_and_the_best_can_be_listed(tmp_path):
    layer, report = clinics(cases=1 + IS_OUTBREAK, sort=["<b>"] * len(SITE)), tmp_path / "report.html"
    found = run("scan", layer, **COUNTED, GROUP_FIELDS=["sort"], REPORT=report)
    assert (found["NUM_CLUSTERS"], found["P_VALUE"]) == (0, 1)
    text = report.read_text("utf-8")
    assert "No significant cluster was found among 244 cases" in text
    assert "8 cases with sort &#39;&lt;b&gt;&#39; within 1 km" in text
    assert run("scan", layer, **COUNTED, SIGNIFICANCE=1).column("OBSERVED", "CLUSTERS") == [8]


def test_districts_in_space_alone_and_blank_counts():
    squares = [f"POLYGON(({x} {y}, {x + 1000} {y}, {x + 1000} {y + 1000}, {x} {y + 1000}, {x} {y}))" for x, y in PLACES]
    layer = clinics(squares, kind="Polygon", cases=["9" if each else None for each in IS_OUTBREAK[:-1]] + ["NA"])
    found = run("scan", layer, **COUNTED, DATETIME_FIELD=None, POPULATION_FIELD="people", AREAS="memory:")
    [area] = found.layer("AREAS").getFeatures()
    assert (area["OBSERVED"], area["EXPECTED"], area.geometry().area()) == (36, pytest.approx(6), 2e6)
    assert found.warnings == ["1 rows have no number for COUNT_FIELD, such as 'NA'. They count as blank."]


def test_a_place_with_no_case_and_no_date_is_still_at_risk():
    dates = [None if site == 11 else date for site, date in zip(SITE, utc(MARCH_2021 + DAY * STEP), strict=True)]
    layer = clinics(time=dates, cases=CASES * (SITE < 11))
    layer.dataProvider().deleteFeatures(list(range(222, 241)))
    found = run("scan", layer, **COUNTED, POPULATION_FIELD="people")
    assert found.column("EXPECTED", "CLUSTERS") == [pytest.approx(336 * 4 / 240)]


def test_days_start_at_local_midnight_and_months_can_be_passed_back():
    evenings = clinics(time=utc(MARCH_2021 + DAY * STEP + 3600 * (SITE % 2 * 2 - 1)))
    assert "from 2021-03-18 to 2021-03-19" in run("scan", evenings, **COUNTED, TIME_ZONE="America/Chicago").log
    monthly = clinics(time=np.datetime_as_string(np.datetime64("2020-01") + STEP, "D").tolist())
    first = run("scan", monthly, **COUNTED)
    assert (first["TIME_STEP"], first["WINDOW"]) == ("1 mo", "10 mo")
    assert "from 2021-07-01 to 2021-08-01" in run("scan", monthly, **COUNTED, TIME_STEP="1 mo", WINDOW="10 mo").log


@pytest.mark.parametrize(
    ("columns", "given", "message"),
    [
        ({"people": [20] * 240}, {}, "Row 19 has more cases than its population, 30 against 20, and 3 more"),
        ({"people": [5, 0] + [99] * 238}, {}, "Row 2 has a population of zero, but a count of 1"),
        ({"cases": [1, 1, -3] + [1] * 237}, {}, "Row 3 has a negative count, -3, in COUNT_FIELD"),
        ({"cases": [0.5] * 240}, {}, "Give whole counts"),
        ({"cases": ["many"] * 240}, {}, "COUNT_FIELD needs numbers"),
        ({}, {"DATETIME_FIELD": None, "POPULATION_FIELD": None}, "need something to be compared with"),
        ({}, {"DATETIME_FIELD": None, "MODE": "ongoing"}, "Ongoing clusters need times"),
    ],
)
def test_what_cannot_be_right_is_named(columns, given, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("scan", clinics(**columns), **COUNTED | {"POPULATION_FIELD": "people"} | given)


@pytest.mark.realdata
@pytest.mark.once
@pytest.mark.parametrize(
    ("path", "given", "known"),
    [
        (
            "dc_crime_30days_2019.csv",
            {"DATETIME_FIELD": "REPORT_DAT", "X_FIELD": "XBLOCK", "Y_FIELD": "YBLOCK", "DISTANCE": 400, "PLANAR": True},
            (10, 0.654, 17.937, 0.005),
        ),
        (
            "scan/nyc_fever.csv",
            {"DATETIME_FIELD": "date", "COUNT_FIELD": "cases", "MODE": "ongoing", "DISTANCE": 3000, "WINDOW": "7 d"},
            (4, 0.670, 3.845, 0.24),
        ),
        (
            "burkitt/burkitt.shp",
            {"DATETIME_FIELD": "T", "TIME_STEP": "30", "WINDOW": "360", "PLANAR": True},
            (6, 0.691, 7.731, 0.3),
        ),
        (
            "scan/humberside.csv",
            {"DATETIME_FIELD": None, "COUNT_FIELD": "cases", "CONTROL_FIELD": "controls", "PLANAR": True},
            # A quarter of the random layers tie with it, and count against it.
            (4, 1.222, 4.8365, 0.66),
        ),
        (
            "scan/new_mexico.csv",
            {"DATETIME_FIELD": "year", "COUNT_FIELD": "cases", "POPULATION_FIELD": "population"},
            (232, 170.809, 11.749, 0.007),
        ),
    ],
)
def test_the_known_values(path, given, known):
    settings = {"PUBLISHED": True, "SIGNIFICANCE": 1, "REPLICATIONS": 199, "CLUSTERS": "memory:"}
    found = run("scan", str(DATA / "events" / path), **settings, **given)
    best = max(found.layer("CLUSTERS").getFeatures(), key=lambda cluster: cluster["LLR"])
    *values, p = known
    assert [best["OBSERVED"], best["EXPECTED"], best["LLR"]] == pytest.approx(values, abs=1e-3)
    assert best["P_VALUE"] == pytest.approx(p, abs=3 * np.sqrt(p * (1 - p) / 199))

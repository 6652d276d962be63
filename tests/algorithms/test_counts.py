"""Counts in the event tools, and what the background says of each cluster."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from spacetime_clustering.tests.support.datasets import DATA
from spacetime_clustering.tests.support.known_events import held_and_purity
from spacetime_clustering.tests.support.layers import burst_layer, column, run

CASES = DATA.parent / "cases"


@pytest.mark.parametrize("tool", ["stdpcrdmd", "stsnndpc", "stdbscan", "stoptics", "densitypeaks"])
def test_a_row_with_no_count_is_marked_and_one_that_counts_nothing_is_noise(tool, tmp_path):
    layer = burst_layer(cases=[2] * 237 + [0, -3, None])
    found = run(tool, layer, COUNT_FIELD="cases", CLUSTERS="memory:", REPORT=tmp_path / "report.html")
    assert found.column("CLUSTER_ROLE")[-3:] == ["noise", "no readings", "no readings"]
    assert "2 of 240 rows have no usable count" in found.feedback.warnings[0]
    assert found["NUM_CLUSTERS"] == run(tool, layer)["NUM_CLUSTERS"] > 1
    assert found.column("OBSERVED", "CLUSTERS") == [2 * size for size in found.column("CLUSTER_SIZE", "CLUSTERS")]


def test_a_rate_is_refused():
    with pytest.raises(QgsProcessingException, match=r"A count is 0\.25"):
        run("stdpcrdmd", burst_layer(rate=[0.25] * 240), COUNT_FIELD="rate")


@pytest.mark.parametrize("tool", ["stdpcrdmd", "stsnndpc"])
def test_the_findings_reach_the_outputs(tool, tmp_path):
    found = run(tool, burst_layer(), CLUSTERS="memory:", AREAS="memory:", REPORT=tmp_path / "report.html")
    assert [value is None for value in found.column("CONFIDENCE")] == list(found.labels < 0)
    assert max(found.column("P_VALUE", "CLUSTERS")) < 1e-6
    assert max(found.column("EXPECTED", "CLUSTERS")) < 6
    assert found.column("TREND", "CLUSTERS")[0] == "ended"
    assert "<td>ended</td>" in (tmp_path / "report.html").read_text("utf-8")
    outlines = [feature.geometry().area() / 1e6 for feature in found["AREAS"].getFeatures()]
    np.testing.assert_allclose(column(found["AREAS"], "AREA_KM2"), outlines, 1e-3)


@pytest.mark.realdata
def test_a_table_of_daily_counts():
    assert "look like counts" in " ".join(run("stdpcrdmd", str(CASES / "daily_counts.csv")).feedback.warnings)
    found = run("stdpcrdmd", str(CASES / "daily_counts.csv"), COUNT_FIELD="cases")
    assert found["NUM_CLUSTERS"] == 1
    assert min(held_and_purity(found.labels, np.array(found.column("truth")) != "usual")) >= 0.9


@pytest.mark.realdata
@pytest.mark.parametrize("tool", ["stdpcrdmd", "stdbscan"])
def test_repeated_rows_make_no_cluster(tool):
    found = run(tool, str(CASES / "repeated_rows.csv"))
    assert found["NUM_CLUSTERS"] == 0
    assert "900 of 1,200 rows repeat" in found.feedback.warnings[0]

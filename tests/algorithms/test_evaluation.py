"""The tools that compare, score and sweep."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException
from sklearn.metrics import silhouette_score

from spacetime_clustering.algorithms.evaluation import sweep as sweep_tool
from spacetime_clustering.core.evaluate import sweep
from spacetime_clustering.tests.support.layers import burst_layer, bursts, make_layer, run, three_stays, utc
from spacetime_clustering.tests.support.scores import ari

XY, SECONDS, TRUTH = bursts()
LABELS = [None if label < 0 else int(label) for label in TRUTH]


def test_compare_counts_null_as_a_class_or_leaves_it_out():
    table = make_layer([None] * 6, kind="None", a=[1, 1, 2, 2, None, None], b=["x", "x", "y", "y", "y", ""])
    found = run("compare", table, FIELD_A="a", FIELD_B="b")
    assert found["ARI"] == pytest.approx(ari([1, 1, 2, 2, 0, 0], [1, 1, 2, 2, 2, 0]))
    rows = set(zip(*map(found.column, ("LABEL_A", "LABEL_B", "COUNT")), strict=True))
    assert rows == {("1", "x", 2), ("2", "y", 2), (None, "y", 1), (None, None, 1)}
    without = run("compare", table, FIELD_A="a", FIELD_B="b", NOISE="left out")
    assert [without[name] for name in ("RAND", "ARI", "AMI", "FMI")] == [1] * 4
    assert run("compare", make_layer([], a=[], b=[]), FIELD_A="a", FIELD_B="b")["ARI"] is None


def test_validity_in_space_and_in_time():
    layer = burst_layer(CLUSTER_ID=LABELS)
    in_space, in_time = run("validity", layer, DATETIME_FIELD=None), run("validity", layer)
    assert in_space["SILHOUETTE"] == pytest.approx(silhouette_score(XY[:180] - XY[0], TRUTH[:180]))
    assert in_space["SILHOUETTE"] < 0.5 < 0.9 < in_time["SILHOUETTE"]
    assert in_time["NOISE_SHARE"] == 0.25
    assert run("validity", layer, DISTANCE=in_time["DISTANCE"], WINDOW=in_time["WINDOW"]).results == in_time.results
    assert run("validity", burst_layer(CLUSTER_ID=[1] * 240))["DUNN"] is None


def test_the_sweep_offers_the_cores_methods():
    assert tuple(sweep.METHODS) == sweep_tool.METHODS


@pytest.mark.parametrize("truth", ["label", None])
def test_a_sweep_of_blank_ranges_finds_the_bursts(truth):
    methods = list(sweep_tool.METHODS[:5])
    found = run(
        "sweep",
        burst_layer(label=LABELS),
        METHODS=methods,
        STEPS=3,
        TRUE_FIELD=truth,
        TABLE="memory:",
        REPORT="TEMPORARY_OUTPUT",
    )
    assert set(found.column("METHOD", "TABLE")) == set(methods)
    assert found["SCORE"] == max(found.column("SCORE", "TABLE"))
    assert ari(TRUTH, found.labels) > 0.97


def test_the_best_run_is_the_tools_own_at_those_settings():
    layer = burst_layer()
    found = run("sweep", layer, DISTANCES="10 to 1000", WINDOWS="1 h, 1 d", SIZES="5", STEPS=3, TABLE="memory:")
    assert found.column("DISTANCE", "TABLE") == [10, 10, 100, 100, 1000, 1000]
    assert found.column("SCORE", "TABLE")[0] == 0
    again = run(found["METHOD"], layer, DISTANCE=found["DISTANCE"], WINDOW=found["WINDOW"], MIN_SIZE=found["SIZE"])
    np.testing.assert_array_equal(again.labels, found.labels)


def test_stays_are_swept_by_precision_and_recall():
    xy, seconds, truth = three_stays()
    layer = make_layer(xy, time=utc(seconds), label=truth)
    found = run(
        "sweep", layer, METHODS=["stcfsfdp", "staypoints"], TRUE_FIELD="label", STEPS=2, DISTANCES="20", TABLE="memory:"
    )
    assert (found["SCORE"], max(found.column("RECALL", "TABLE")), found["NUM_CLUSTERS"]) == (1, 1, 3)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"METHODS": ["stdbscan", "stagnes"]}, "mixes"),
        ({"DISTANCES": "near"}, "DISTANCES is 'near'"),
        ({"WINDOWS": "1 to 5"}, "unit"),
    ],
)
def test_a_sweep_that_cannot_work_is_named(parameters, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        run("sweep", burst_layer(), **parameters)

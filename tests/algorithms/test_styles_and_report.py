import re

import numpy as np
import pytest
from qgis.core import (
    QgsApplication,
    QgsDateTimeRange,
    QgsExpressionContextUtils,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsRenderContext,
    QgsVectorLayerTemporalContext,
)
from qgis.PyQt.QtCore import QEventLoop

from spacetime_clustering.algorithms.evaluation.simulate import SHAPES
from spacetime_clustering.algorithms.outputs.colours import colour_clusters
from spacetime_clustering.algorithms.outputs.styles import Legend, style_rows
from spacetime_clustering.core.numerics.neighbours import nearest, tree_of
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.simulate.events import KINDS
from spacetime_clustering.core.summary import summarise
from spacetime_clustering.tests.support.layers import DAY, MARCH_2021, burst_layer, bursts, make_layer, run, utc

XY, SECONDS, TRUTH = bursts()


def drawn_colours(layer):
    context = QgsRenderContext()
    context.expressionContext().appendScopes(QgsExpressionContextUtils.globalProjectLayerScopes(layer))
    renderer = layer.renderer().clone()
    renderer.startRender(context, layer.fields())
    colours = [renderer.symbolForFeature(row, context).symbolLayer(0).color().name() for row in layer.getFeatures()]
    renderer.stopRender(context)
    return colours


def shown_in_the_first_month(layer):
    context = QgsVectorLayerTemporalContext()
    context.setLayer(layer)
    month = QgsDateTimeRange(*utc([MARCH_2021, MARCH_2021 + 20 * DAY]))
    return len(list(layer.getFeatures(layer.temporalProperties().createFilterString(context, month))))


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson"])
@pytest.mark.parametrize("time", [utc(SECONDS), SECONDS], ids=["dates", "epoch"])
def test_files_reopen_styled_and_timed(tmp_path, suffix, time):
    names = ("OUTPUT", "CLUSTERS", "AREAS")
    found = run("stdpcrdmd", make_layer(XY, time=time), **{name: tmp_path / f"{name}.{suffix}" for name in names})
    colours = drawn_colours(found.layer())
    assert len(set(zip(found.labels, colours, strict=True))) == len(set(colours)) == 4
    by_cluster = [colours[found.labels.tolist().index(label)] for label in range(3)]
    assert drawn_colours(found.layer("CLUSTERS")) == drawn_colours(found.layer("AREAS")) == by_cluster
    for name in names:
        found.layer(name).loadDefaultStyle()
    assert shown_in_the_first_month(found.layer()) == np.sum(SECONDS < MARCH_2021 + 20 * DAY)
    assert shown_in_the_first_month(found.layer("AREAS")) == 1


@pytest.mark.parametrize("name", ["memory:", "twice.gpkg", "twice.shp"])
def test_an_output_fed_back_is_styled_on_the_new_field(tmp_path, name):
    first = run("stdpcrdmd", burst_layer())
    second = run("stdpcrdmd", first["OUTPUT"], CLUSTER_COUNT=2, OUTPUT=tmp_path / name if "." in name else name)
    assert second.column("CLUSTER_ID") == first.column("CLUSTER_ID")
    assert second.layer().renderer().classAttribute() != "CLUSTER_ID"
    assert len(set(drawn_colours(second.layer()))) == 3


def test_users_text_stays_text(tmp_path):
    script, odd_name = "<script>alert(1)</script>", 'it\'s "odd"'
    layer = make_layer(XY, name=script, **{odd_name: utc(SECONDS), "who": [script] * len(XY)})
    report = tmp_path / "rapport d'été.html"
    found = run(
        "stdpcrdmd", layer, DATETIME_FIELD=odd_name, GROUP_FIELDS=["who"], FIELD_NAME='a "b" + 1', REPORT=report
    )
    assert script not in report.read_text()
    assert report.read_text().count("&lt;script&gt;alert(1)") >= 4
    assert len(set(drawn_colours(found.layer()))) == 4
    assert shown_in_the_first_month(found.layer()) == np.sum(SECONDS < MARCH_2021 + 20 * DAY)


def test_ten_thousand_clusters_have_a_short_legend_and_unlike_neighbours():
    xy, labels = np.random.default_rng(0).random((10_000, 2)), np.arange(10_000)
    summary = summarise(Points.of(xy, labels), labels)
    colours = colour_clusters(summary)
    layer = make_layer(xy, id=labels + 1)
    style_rows(layer, {"id": "id"}, legend=Legend("id", colours, summary.size), time=None)
    assert len(layer.renderer().categories()) < 70
    assert drawn_colours(layer) == colours
    around = np.array(colours)[nearest(tree_of(xy), xy, 4)[1]]
    assert not np.any(around[:, 1:] == around[:, :1])


def test_the_report_is_whole_offline_and_light(tmp_path):
    events = run("simulate", SIZE=60_000)["OUTPUT"]
    run("stdpcrdmd", events, REPORT=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    titles = ["Clusters", "Space-time cube", "Timeline", "Decision graph", "Sorted gamma", "Settings used"]
    assert re.findall("<h2>(.*)</h2>", page) == titles
    assert not re.search(r"<(script|link|img)[^>]* (src|href)=", page[: page.index("<script>")])
    assert len(page[page.rindex("<script>") :]) < 1_200_000


def test_the_simulator_is_seeded_and_offers_every_kind():
    assert SHAPES == KINDS
    one, again, other = (run("simulate", SIZE=300, CLUSTER_COUNT=4, SEED=seed) for seed in (1, 1, 2))
    assert one.column("time") == again.column("time") != other.column("time")
    assert set(one.column("label")) == {None, 1, 2, 3, 4}
    assert one.column("label").count(None) == 75


@pytest.mark.parametrize("to_file", [False, True])
def test_a_run_in_the_background_as_from_a_dialog_is_styled(tmp_path, project, to_file):
    tool = QgsApplication.processingRegistry().algorithmById("spacetime:stdpcrdmd")
    output = str(tmp_path / "out.gpkg") if to_file else "TEMPORARY_OUTPUT"
    parameters = {"INPUT": burst_layer(), "DATETIME_FIELD": "time"}
    parameters["OUTPUT"] = QgsProcessingOutputLayerDefinition(output, project)
    context, feedback, loop, results = QgsProcessingContext(), QgsProcessingFeedback(), QEventLoop(), {}
    task = QgsProcessingAlgRunnerTask(tool, parameters, context, feedback)
    task.executed.connect(lambda _succeeded, outputs: (results.update(outputs), loop.quit()))
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    assert QgsProcessingUtils.mapLayerFromString(results["OUTPUT"], context).renderer().type() == "categorizedSymbol"

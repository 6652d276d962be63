"""Every tool as a step of a model."""

import numpy as np
import pytest
from qgis import processing
from qgis.core import QgsProcessingContext, QgsProcessingModelOutput, QgsProcessingUtils

from spacetime_clustering.algorithms.provider import TOOLS
from spacetime_clustering.tests.support.layers import model_of, run, save_raster

KINDS = {"tracks": "indoor tracks", "regions": "city", "networks": "traffic sensors", "scorestays": "indoor tracks"}
GIVEN = {
    "DATETIME_FIELD": "time",
    "ID_FIELD": "site",
    "STEPS": 2,
    "REPLICATIONS": 19,
    "REGIMES": 1,
    **dict.fromkeys(["FIELD_A", "FIELD_B", "LABEL_FIELD", "FOUND_FIELD", "TRUE_FIELD"], "label"),
}


@pytest.mark.parametrize("name", [tool().name() for tool in TOOLS])
def test_runs_in_a_model_and_styles_its_layers(plugin, tmp_path, name):
    tool = plugin.provider.algorithm(name)
    kind = KINDS.get(name) or KINDS.get(tool.groupId(), "events")
    source = run("simulate", KIND=kind, SIZE=64 if "sensors" in kind else 700, OUTPUT=tmp_path / "in.gpkg")["OUTPUT"]
    if name == "rasterregions":
        source = save_raster(np.random.default_rng(0).normal(np.arange(8) // 4 * 9, 1, (6, 8, 8)), tmp_path / "in.tif")
    given = GIVEN | {"INPUT": source} | ({"DATETIME_FIELD": None} if "sensors" in kind else {})
    model = model_of(name, {key: value for key, value in given.items() if value and tool.parameterDefinition(key)})
    [step] = model.childAlgorithms()
    outputs = {key: QgsProcessingModelOutput(key) for key in ("OUTPUT", "CLUSTERS") if tool.parameterDefinition(key)}
    for key, output in outputs.items():
        output.setChildOutputName(key)
    model.childAlgorithm(step).setModelOutputs(outputs)
    model.updateDestinationParameters()
    wanted = {each.name(): "TEMPORARY_OUTPUT" for each in model.destinationParameterDefinitions()}
    results = processing.run(model, wanted, context=(context := QgsProcessingContext()), is_child_algorithm=True)

    assert {each.name() for each in tool.outputDefinitions() if each.type() == "outputNumber"} <= set(
        results["CHILD_RESULTS"][step]
    )
    assert len(wanted) == len(outputs)
    for key in wanted:
        layer = QgsProcessingUtils.mapLayerFromString(results[key], context)
        assert layer.renderer().type() == "paletted" if name == "rasterregions" else layer.featureCount() > 0
        assert "CLUSTERS" not in outputs or layer.renderer().type() != "singleSymbol"

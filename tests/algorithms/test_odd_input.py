"""Odd layers and settings give a result with every row, or a message. Never a traceback."""

import numpy as np
import pytest
from hypothesis import given, settings
from qgis.core import QgsApplication, QgsProcessingException

from spacetime_clustering.algorithms.provider import TOOLS
from spacetime_clustering.tests.support.layers import MARCH_2021, column, make_layer, run, save_raster, utc
from spacetime_clustering.tests.support.strategies import seeds

DURATIONS = ["1 ms", "90 s", "2 h", "100 y", "5", "soon"]


def odd_layer(rng):
    size = rng.choice([0, 1, 2, 5, 20, 70])
    crs, middle, scale = [
        ("EPSG:32633", (5e5, 5e6), 10 ** rng.uniform(-3, 4)),
        ("EPSG:4326", (179, 88), rng.choice([1e-4, 1])),
    ][rng.integers(2)]
    xy = np.round(rng.normal(size=(size, 2)) * rng.choice([0, 1, 1, 1], 2), rng.choice([0, 9])) * scale + middle
    shapes = ["POINT({0} {1})"] * 3 + ["LINESTRING({0} {1}, {2} {1})", "POLYGON(({0} {1}, {2} {1}, {0} {3}, {0} {1}))"]
    shape, seconds = (
        rng.choice(shapes),
        MARCH_2021 + np.round(rng.exponential(size=size) * rng.choice([0, 3, 1e3, 1e7])),
    )
    times = [
        utc(seconds),
        (seconds - MARCH_2021).tolist(),
        np.datetime_as_string(seconds.astype("datetime64[s]")).tolist(),
    ][rng.integers(3)]
    columns = {
        "time": times,
        "id": np.arange(size),
        "sort": rng.choice(["a", "B", " a", ""], size),
        "CLUSTER_ID": rng.integers(-1, 3, size=size),
    }
    columns |= {f"t{at}": rng.normal(size=size).round(rng.choice([-3, 0, 5])) for at in range(rng.choice([2, 9]))}
    missing = rng.choice([0, 0, 0.2])

    def with_gaps(values):
        return [None if rng.random() < missing else value for value in np.array(values, object).tolist()]

    places = with_gaps([shape.format(x, y, x + scale, y + scale) for x, y in xy])
    return make_layer(
        places, crs, shape.split("(")[0].title(), **{name: with_gaps(values) for name, values in columns.items()}
    )


def odd_raster(rng, path):
    values = rng.normal(size=(rng.choice([1, 2, 9]), *rng.choice([1, 2, 7], 2))).round(rng.choice([-3, 0, 5]))
    return save_raster(np.where(rng.random(values.shape) < rng.choice([0, 0.2, 0.9]), np.nan, values), path)


def odd_value(rng, parameter, layer):
    kind = parameter.type()
    if kind == "number":
        is_whole = isinstance(parameter.toVariantMap()["data_type"], int) and parameter.toVariantMap()["data_type"] == 0
        return float(
            np.clip(
                rng.choice([0, 1, 2, 7, 150] if is_whole else [0, 1e-9, 0.5, 30, 1e12]),
                parameter.minimum(),
                parameter.maximum(),
            )
        )
    options = {"field": layer.fields().names(), "string": DURATIONS, "boolean": [True]}.get(kind) or (
        kind == "enum" and parameter.options()
    )
    return options[rng.integers(len(options))] if options else None


@pytest.mark.parametrize("name", [tool().name() for tool in TOOLS])
@settings(max_examples=25, phases=["generate"])
@given(seed=seeds)
def test_no_traceback_and_no_lost_row(name, tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    tool, layer = QgsApplication.processingRegistry().algorithmById(f"spacetime:{name}"), odd_layer(rng)
    given = {"FIELD_A": "sort", "FIELD_B": "CLUSTER_ID", "ID_FIELD": "id", "TRUE_FIELD": "sort", "STEPS": 2, "SIZE": 50}
    if name == "rasterregions":
        given["INPUT"] = odd_raster(rng, tmp_path_factory.mktemp("odd") / "bands.tif")
    for parameter in tool.parameterDefinitions():
        if parameter.isDestination():
            is_wanted = parameter.name() != "REPORT" or rng.random() < 0.4
            given[parameter.name()] = "TEMPORARY_OUTPUT" if is_wanted else None
        elif (
            parameter.name() != "STEPS"
            and rng.random() < 0.15
            and (value := odd_value(rng, parameter, layer)) is not None
        ):
            given[parameter.name()] = value
    try:
        found = run(name, layer, **given)
    except QgsProcessingException as error:
        assert "Traceback" not in str(error), given  # noqa: PT017
    else:
        if name == "movingregions":
            assert set(found.column("id")) == set(column(layer, "id")) or given["ID_FIELD"] != "id"
        elif tool.parameterDefinition("CLUSTERS"):
            assert found.layer().featureCount() == layer.featureCount()

"""Values that mean "unknown", and rows that are an accident of the export."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from spacetime_clustering.tests.support.layers import bursts, make_layer, run, utc

XY, SECONDS, _ = bursts()
GIVEN = {"DISTANCE": 300, "WINDOW": "1 d", "MIN_SIZE": 5}
ANGLES = np.linspace(0, 6, 2000)
COASTS = np.column_stack([150 * np.cos(ANGLES), 20 * np.sin(ANGLES)])
GRID = np.mgrid[-10:11:2.5, -10:11:2.5].reshape(2, -1).T


@pytest.mark.parametrize(
    ("places", "crs", "is_unknown"),
    [
        (XY, "EPSG:32633", True),
        (XY / 1e5, "EPSG:4326", True),
        (COASTS, "EPSG:4326", True),
        (XY - XY.min(axis=0) + 1, "", False),
        (GRID[GRID.any(axis=1)], "EPSG:4326", False),
    ],
    ids=["projected", "degrees", "world", "local", "grid"],
)
def test_a_pile_at_the_origin_is_unknown_only_far_from_the_rest(places, crs, is_unknown):
    found = run("stdbscan", make_layer([*[(0, 0)] * 6, *places], crs), DATETIME_FIELD=None, DISTANCE=300, MIN_SIZE=5)
    assert (found.column("CLUSTER_ROLE")[:6] == ["no geometry"] * 6) == is_unknown
    assert any("(0, 0), far from" in warning for warning in found.warnings) == is_unknown


def test_repeated_rows_are_counted_and_kept():
    found = run("stdbscan", make_layer(np.tile(XY, (2, 1)), time=utc(np.tile(SECONDS, 2))), **GIVEN)
    assert [warning[:26] for warning in found.warnings] == ["240 of 480 rows repeat the"]
    assert len(found.labels) == 480


def test_one_crowded_address_is_named():
    found = run("stdbscan", make_layer([*[(495_000, 5_501_000)] * 40, *XY[40:]], time=utc(SECONDS)), **GIVEN)
    assert [warning[:32] for warning in found.warnings] == ["40 rows are at (495000, 5501000)"]


def means_of(west, east, **parameters):
    """Of two regions of four sites, each of which has the given series."""
    columns = {f"t_{at}": [one] * 4 + [other] * 4 for at, (one, other) in enumerate(zip(west, east, strict=True))}
    layer = make_layer([(490_000 + 100 * at, 5_500_000) for at in range(8)], **columns)
    found = run("fdca", layer, CLUSTER_COUNT=2, CLUSTERS="memory:", **parameters)
    return sorted(found.column("MEAN", "CLUSTERS")), found.log


@pytest.mark.parametrize(
    ("code", "no_data", "is_gap"),
    [
        (-9999.0, None, True),
        (-99.0, None, True),
        (999.9, None, True),
        (float(np.float32(-3.4e38)), None, True),
        (99.0, None, False),
        (-9999.0, "none", False),
        (-1.0, "-1 -2", True),
    ],
)
def test_a_code_far_from_the_readings_is_a_gap(code, no_data, is_gap):
    means, log = means_of([10.0, 12.0, 14.0, code], [100.0, 102.0, 104.0, 106.0], NO_DATA=no_data)
    assert means == pytest.approx([12 if is_gap else (36 + code) / 4, 103])
    assert ("taken as gaps" in log) == is_gap


def test_no_data_must_be_numbers():
    with pytest.raises(QgsProcessingException, match="NO_DATA is 'blank'"):
        means_of([1.0, 2.0], [3.0, 4.0], NO_DATA="blank")


def test_a_reading_beyond_a_limit_has_a_stated_value():
    means, log = means_of(["<0.5", "< 0.5", "1"], ["10", ">20", "30"])
    assert means == pytest.approx([0.5, 20])
    assert "<0.5 counts as 0.25" in log


def test_a_dot_between_thousands_follows_the_decimal_commas():
    assert means_of(["1,5", "2,5", "2"], ["1.200", "1.100,5", "999,5"])[0] == pytest.approx([2, 1100])

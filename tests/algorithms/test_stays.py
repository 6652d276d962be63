"""Awkward tracks, and the outputs that only the stay tools have."""

import numpy as np
import pytest
from qgis.core import QgsGraduatedSymbolRenderer, QgsProcessingException
from qgis.PyQt.QtCore import Qt

from spacetime_clustering.tests.support.datasets import DATA
from spacetime_clustering.tests.support.layers import DAY, MARCH_2021, make_layer, run, three_stays, utc

XY, SECONDS, TRUTH = three_stays()
GIVEN = {"DISTANCE": 50, "MIN_DURATION": "5 min"}


@pytest.fixture(params=["stcfsfdp", "staypoints", "stagnes"])
def tool(request):
    return request.param


@pytest.fixture(params=[{}, GIVEN], ids=["blank", "given"])
def thresholds(request):
    return request.param


def track(east, minutes=None, **columns):
    minutes = np.arange(len(east)) if minutes is None else np.array(minutes)
    return make_layer([(5e5 + each, 5e6) for each in east], time=utc(MARCH_2021 + 60 * minutes), **columns)


@pytest.mark.parametrize(
    ("east", "minutes", "labels"),
    [
        pytest.param([-900, -600, -300] + [0, 2] * 5, None, [-1] * 3 + [0] * 10, id="ends at rest"),
        pytest.param([0, 2, 1, 3] * 5, None, [0] * 20, id="never moves"),
        pytest.param([0] * 20, None, [0] * 20, id="one exact position"),
        pytest.param([0] * 10 + [500] * 10, None, [0] * 10 + [1] * 10, id="no fix between two stays"),
        pytest.param([0] * 7 + [3000, 3500], [*range(7), 23, 24], [0] * 7 + [-1] * 2, id="next fix far away"),
        pytest.param([0] * 8, [0, 1, 2, 3, 600, 601, 602, 603], [0] * 8, id="a silence that ends where it began"),
        pytest.param(range(0, 6000, 300), None, [-1] * 20, id="no stop"),
        pytest.param([0] * 20, np.arange(20) // 2, [0] * 20, id="repeated timestamps"),
    ],
)
def test_awkward_tracks(tool, thresholds, east, minutes, labels):
    assert run(tool, track(east, minutes), TRIPS="memory:", **thresholds).labels.tolist() == labels


@pytest.mark.parametrize(("before", "labels"), [(1, [-1] + [0] * 19), (10, [0] * 10 + [1] * 10), (19, [0] * 19 + [-1])])
def test_no_stay_spans_a_gap_of_years(tool, thresholds, before, labels):
    minutes = np.arange(20) + (np.arange(20) >= before) * 4 * 365 * DAY / 60
    assert run(tool, track([0] * 20, minutes), **thresholds).labels.tolist() == labels


def test_a_spike_does_not_split_a_stay_or_widen_it(thresholds):
    found = run("stcfsfdp", track([0, 2] * 5 + [900] + [0, 2] * 5), CLUSTERS="memory:", **thresholds)
    assert found.labels.tolist() == [0] * 21
    assert found.column("CLUSTER_ROLE")[10] == "border"
    assert found.column("RADIUS", "CLUSTERS")[0] < 2


def test_a_track_of_one_fix_leaves_the_others_alone(tool):
    found = run(tool, track([0] * 11, who=["a"] * 10 + ["b"]), GROUP_FIELDS=["who"])
    assert found.labels.tolist() == [0] * 10 + [-1]


@pytest.mark.parametrize(("people", "step"), [(2, 0), (2, 0.5), (30, 0)])
def test_mixed_tracks_are_refused(tool, people, step):
    who, minute = np.divmod(np.arange(30 * people), 30)
    east = np.random.default_rng(0).uniform(0, 3000, people)[who] + minute
    with pytest.raises(QgsProcessingException, match="GROUP_FIELDS"):
        run(tool, track(east, minute + step * who))


def test_mixed_offsets_give_the_same_stays(tool):
    hours = np.random.default_rng(0).integers(3, size=len(XY))
    written = np.datetime_as_string((SECONDS + 3600 * hours).astype("datetime64[s]"))
    texts = [f"{text}+0{hour}:00" for text, hour in zip(written, hours, strict=True)]
    expected = run(tool, make_layer(XY, time=utc(SECONDS))).labels
    np.testing.assert_array_equal(run(tool, make_layer(XY, time=texts)).labels, expected)


def test_lines_with_no_times_are_refused_with_the_cure(tool):
    with pytest.raises(QgsProcessingException, match="lines have no times"):
        run(tool, make_layer(["LINESTRING(0 0, 5 5)"], kind="LineString", time=[1]))


def test_stays_have_a_turn_and_a_place_and_trips_join_them(tool, tmp_path):
    layer = track([0] * 10 + [400] + [800] * 20 + [0] * 10, who=["<b>"] * 41)
    outputs = {"CLUSTERS": tmp_path / "stays.gpkg", "TRIPS": "memory:", "REPORT": tmp_path / "report.html"}
    found = run(tool, layer, GROUP_FIELDS=["who"], **outputs)
    stays = [found.column(name, "CLUSTERS") for name in ("STAY_ORDER", "PLACE_ID", "DURATION")]
    assert stays == [[1, 2, 3], [1, 2, 1], [540, 1140, 540]]
    assert isinstance(found.layer("CLUSTERS").renderer(), QgsGraduatedSymbolRenderer)
    trips = [found.column(name, "TRIPS") for name in ("FROM_STAY", "TO_STAY", "DURATION", "LENGTH", "who")]
    assert trips == [[1, 2], [2, 3], [120, 60], [800, 800], ["<b>"] * 2]
    assert [trip.geometry().length() for trip in found.layer("TRIPS").getFeatures()] == [800, 800]
    assert "\\u003cb\\u003e" not in outputs["REPORT"].read_text()


def test_places_trips_and_gaps_have_their_fields_and_styles(tool, tmp_path):
    # From 21:00 in Berlin: a silent night at home, a drive, a silence, and an hour at work.
    east = [0] * 20 + [600, 1200] + [9000] * 61
    minutes = np.array([*range(10), *range(591, 603), *range(660, 721)]) + 20 * 60 - MARCH_2021 % DAY / 60
    outputs = {name: tmp_path / f"{name}.gpkg" for name in ("CLUSTERS", "PLACES", "TRIPS", "GAPS")}
    found = run(tool, track(east, minutes), TIME_ZONE="Europe/Berlin", REPORT=tmp_path / "r.html", **outputs)

    def columns(output, *names):
        return [found.column(name, output) for name in names]

    assert columns("CLUSTERS", "UNSEEN", "MIN_DURATION") == [[582 * 60, 0], [180, 180]]
    assert columns("CLUSTERS", "DISTANCE") == [[found["DISTANCE"]] * 2]
    assert columns("PLACES", "RANK", "VISITS", "VISITORS") == [[1, 2], [1, 1], [1, 1]]
    assert columns("PLACES", "TIME_SPENT", "NIGHT_SHARE") == [[36_000, 3600], [0.8, 0]]
    assert columns("PLACES", "FIRST_VISIT", "LAST_VISIT") == columns("CLUSTERS", "START_TIME", "END_TIME")
    assert columns("TRIPS", "FROM_STAY", "TO_STAY", "LENGTH", "SPEED") == [[1], [None], [1200], [10]]
    assert columns("GAPS", "FROM_STAY", "TO_STAY", "LENGTH", "DURATION") == [[None], [2], [7800], [58 * 60]]
    assert found.layer("GAPS").renderer().symbol().symbolLayer(0).penStyle() == Qt.PenStyle.DashLine
    assert found.layer("PLACES").renderer().classAttribute() == "VISITS"
    assert all(f'"{bar} 1' in (tmp_path / "r.html").read_text() for bar in ("Stay", "Trip", "Gap", "Place"))


def test_the_log_names_a_track_with_no_stay_and_says_why(tool):
    layer = track([0] * 10 + [*range(0, 5000, 500)], [*range(10)] + [0] * 10, who=["fine"] * 10 + ["stuck"] * 10)
    found = run(tool, layer, GROUP_FIELDS=["who"], PLACES="memory:", GAPS="memory:")
    assert any("'stuck' has no stay: all its fixes have one time" in warning for warning in found.warnings)


def test_a_trip_across_the_antimeridian_is_short():
    layer = make_layer([(179.995, 0)] * 10 + [(-179.995, 0)] * 10, "EPSG:4326", time=utc(60 * np.arange(20)))
    assert run("stcfsfdp", layer, TRIPS="memory:").layer("TRIPS").extent().width() == pytest.approx(0.01)


def test_the_path_of_a_gpx_file_gives_its_track(tmp_path):
    fixes = "".join(f'<trkpt lat="45" lon="14"><time>2021-03-04T05:{at:02}:00Z</time></trkpt>' for at in range(20))
    path = tmp_path / "walk.gpx"
    path.write_text(
        f'<?xml version="1.0"?><gpx version="1.1"><wpt lat="1" lon="1"/><trk><trkseg>{fixes}</trkseg></trk></gpx>'
    )
    assert run("stcfsfdp", str(path)).labels.tolist() == [0] * 20


@pytest.mark.parametrize(
    "way", ['<rte><rtept lat="1" lon="1"/></rte>', '<trk><trkseg><trkpt lat="1" lon="1"/></trkseg></trk>']
)
def test_a_planned_route_is_refused_for_its_lack_of_times(way, tmp_path):
    (path := tmp_path / "plan.gpx").write_text(f'<?xml version="1.0"?><gpx version="1.1">{way}</gpx>')
    with pytest.raises(QgsProcessingException, match="planned route"):
        run("stcfsfdp", str(path))


@pytest.mark.realdata
@pytest.mark.parametrize("name", ["cerknicko-jezero", "korita-zbevnica"])
def test_real_gpx_files_run(tool, name):
    assert 0 < run(tool, str(DATA / f"tracks/gpx/{name}.gpx"))["NUM_CLUSTERS"] < 25


@pytest.mark.parametrize("truth", [[0, -1, 1], [1, 0, 1], ["Stop", "Trip", "stop"], [5, None, 6], None])
def test_stays_are_scored_against_labels_flags_or_a_diary(truth):
    columns = {
        "CLUSTER_ID": [1] * 10 + [None] * 15,
        "truth": np.repeat(np.array(truth or [0] * 3, object), [10, 5, 10]),
    }
    given = {"TRUE_FIELD": "truth"}
    if truth is None:
        start, end = (utc(MARCH_2021 + 60 * np.array(minutes)) for minutes in ([0, 15], [9, 24]))
        diary = make_layer([None] * 2, kind="None", start=start, end=end, who=["7", "7"])
        given = {"DIARY": diary, "START_FIELD": "start", "END_FIELD": "end"}
    scored = run("scorestays", track([0] * 25, who=[7] * 25, **columns), GROUP_FIELDS=["who"], **given)
    assert [scored[name] for name in ("PRECISION", "RECALL", "ACCURACY")] == [1, 0.5, 0.6]
    assert scored.column("VERDICT") == ["correct", "missed"]


@pytest.mark.parametrize(
    ("names", "tracks", "said"),
    [
        (("Anna", "ANNA"), 1, "as one"),
        (("night bus", "Night  bus."), 1, "as one"),
        (("abc123", "ABC123"), 2, "as different"),
        (("Zo\u00eb", "Zoe\u0308"), 1, "as one"),
        (("b", "B"), 2, "as different"),
        (("xQ7f", "Xq7F"), 2, "as different"),
    ],
)
def test_a_track_name_may_be_typed_in_several_ways(names, tracks, said):
    xy, seconds, _ = three_stays()
    layer = make_layer(xy, time=utc(seconds), who=list(names) * (len(xy) // 2))
    found = run("stcfsfdp", layer, GROUP_FIELDS=["who"])
    assert found["NUM_CLUSTERS"] == 3 * tracks
    assert said in found.warnings[0]


def test_a_spreadsheets_day_numbers_are_not_taken_for_seconds():
    xy, seconds, _ = three_stays()
    layer = make_layer(xy, time=seconds / 86_400 + 25_569)
    with pytest.raises(QgsProcessingException, match="TIME_UNIT to 'spreadsheet days'"):
        run("stcfsfdp", layer)
    np.testing.assert_array_equal(
        run("stcfsfdp", layer, TIME_UNIT="days").labels, run("stcfsfdp", make_layer(xy, time=utc(seconds))).labels
    )

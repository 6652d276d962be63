from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from qgis.core import QgsProcessingException
from qgis.PyQt.QtCore import QDate, QDateTime, QTime

from spacetime_clustering.tests.support.layers import DAY, burst_layer, bursts, make_layer, run, utc

XY, SECONDS, TRUTH = bursts()
SECONDS = SECONDS // 60 * 60
MOMENTS = [datetime.fromtimestamp(each, timezone.utc) for each in SECONDS]


def cluster(time, **parameters):
    columns = {"clock": parameters.pop("clock")} if "clock" in parameters else {}
    return run("stdpcrdmd", make_layer(XY, time=time, **columns), CLUSTERS="memory:", **parameters)


def spelt(layout):
    return [moment.strftime(layout) for moment in MOMENTS]


@pytest.fixture(scope="module")
def clean():
    return cluster(utc(SECONDS))


def assert_same(found, clean):
    assert found["NUM_CLUSTERS"] == 3
    np.testing.assert_array_equal(found.labels, clean.labels)
    assert found.column("START_TIME", "CLUSTERS") == clean.column("START_TIME", "CLUSTERS")
    assert not found.warnings


@pytest.mark.parametrize(
    "layout",
    [
        *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.000+00:00", "%Y-%-m-%d %-H:%M", "%Y/%m/%d %H:%M:%S"),
        *("%-m/%-d/%y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M", "%d %b %Y %H:%M", "%Y%m%d%H%M%S", "%s"),
    ],
)
def test_text_gives_the_same_clusters_as_a_date_time_field(layout, clean):
    assert_same(cluster([f"{each:.0f}" for each in SECONDS] if layout == "%s" else spelt(layout)), clean)


def test_mixed_offsets_are_instants(clean):
    zones = [timezone(timedelta(minutes=30 * (row % 40 - 20))) for row in range(len(MOMENTS))]
    assert_same(
        cluster([moment.astimezone(zone).isoformat() for moment, zone in zip(MOMENTS, zones, strict=True)]), clean
    )
    assert_same(cluster([each.toOffsetFromUtc(1800 * (row % 9)) for row, each in enumerate(utc(SECONDS))]), clean)


def test_day_and_month_that_no_row_settles_stop_the_run():
    texts = [f"{1 + row % 12:02}/04/2021" for row in range(len(XY))]
    with pytest.raises(QgsProcessingException, match="DATE_ORDER"):
        cluster(texts)
    assert "from 2021-04-01" in cluster(texts, DATE_ORDER="DMY").log
    assert "from 2021-01-04" in cluster(texts, DATE_ORDER="MDY").log


@pytest.mark.parametrize(
    "clock",
    [
        spelt("%H:%M:%S"),
        spelt("%-I:%M %p"),
        [int(text) for text in spelt("%H%M")],
        spelt("%H%M%S"),
        SECONDS % DAY / DAY,
        spelt("%H.%M"),
        spelt("1899-12-30 %H:%M:%S"),
        [QTime(moment.hour, moment.minute) for moment in MOMENTS],
    ],
)
@pytest.mark.parametrize("day", [spelt("%Y-%m-%d"), [QDate(moment.date()) for moment in MOMENTS]])
def test_date_and_time_in_two_fields(day, clock, clean):
    assert_same(cluster(day, clock=clock, TIME_OF_DAY_FIELD="clock"), clean)


def test_dates_alone_with_a_short_window_get_a_warning():
    assert "TIME_OF_DAY_FIELD" in cluster(spelt("%Y-%m-%d"), WINDOW="6 h").warnings[0]
    assert not cluster(spelt("%Y-%m-%d"), WINDOW="2 d").warnings


@pytest.mark.parametrize(("factor", "unit"), [(1, "seconds"), (1000, "milliseconds")])
def test_epoch_numbers_are_recognised_and_logged(factor, unit, clean):
    found = cluster((SECONDS * factor).astype(int))
    assert_same(found, clean)
    assert f"as {unit} since 1970" in found.log
    assert "from 2021-03-01" in found.log


def test_seconds_mixed_with_milliseconds_stop_the_run():
    with pytest.raises(QgsProcessingException, match="mix seconds"):
        cluster(SECONDS * np.where(np.arange(len(SECONDS)) % 3, 1, 1000))


def test_other_numbers_stay_plain():
    days = (SECONDS - SECONDS.min()) / DAY
    found = cluster(days, WINDOW="0.25")
    assert found["WINDOW"] == "0.25"
    assert found.column("START_TIME", "CLUSTERS")[0] == days[found.labels == 0].min()
    with pytest.raises(QgsProcessingException, match="bare number"):
        cluster(days, WINDOW="6 h")
    in_days = cluster(days, WINDOW="6 h", TIME_UNIT="days")
    assert in_days.column("START_TIME", "CLUSTERS") == pytest.approx(found.column("START_TIME", "CLUSTERS"))


def test_integers_that_spell_dates_are_dates():
    assert "from 2021-03-01" in cluster([int(text) for text in spelt("%Y%m%d")]).log


@pytest.mark.parametrize(
    ("typed", "used"),
    [("90 s", "1.5 min"), ("15min", "15 min"), ("1,5 H", "1.5 h"), ("1 d 12 h", "1.5 d"), ("2 weeks", "14 d")],
)
def test_durations(typed, used):
    assert run("stdpcrdmd", burst_layer(), WINDOW=typed)["WINDOW"] == used


@pytest.mark.parametrize("typed", ["90", "5 m", "0 s", "-1 h", "1,000 s", "soon"])
def test_unclear_durations_are_refused(typed):
    with pytest.raises(QgsProcessingException, match=r"WINDOW .* with a unit"):
        run("stdpcrdmd", burst_layer(), WINDOW=typed)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "UTC"])
@pytest.mark.parametrize("as_text", [True, False])
def test_times_with_no_zone_are_taken_as_written(machine_zone, zone, as_text):
    machine_zone(zone)
    written = [QDateTime(QDate(2021, 3, 28), QTime(*clock)) for clock in ((1, 59), (3, 0))]
    time = [each.toString("yyyy-MM-dd HH:mm") for each in written] if as_text else written
    assert "from 2021-03-28 01:59:00 to 2021-03-28 03:00:00" in run("stdpcrdmd", make_layer(XY[:2], time=time)).log


def test_unreadable_times_are_marked_with_one_warning():
    found = cluster(["soon", None, "", *spelt("%Y-%m-%d %H:%M")[3:]])
    assert found.column("CLUSTER_ROLE")[:3] == ["no time"] * 3
    assert found["NUM_NOISE"] == found.column("CLUSTER_ROLE").count("noise")
    (warning,) = found.warnings
    assert "3 of 240" in warning
    assert "soon" in warning


def test_no_readable_time_stops_the_run():
    with pytest.raises(QgsProcessingException, match=r"No row has a usable time.*soon"):
        cluster(["soon"] * len(XY))


def test_the_log_gives_the_formats_and_the_period():
    found = cluster(
        [moment.strftime("%m/%d/%Y %I:%M %p" if moment.day > 12 else "%m-%d-%y %H:%M") for moment in MOMENTS]
    )
    assert "%m/%d/%Y %I:%M %p" in found.log
    assert "%m-%d-%y %H:%M" in found.log
    assert f"from {min(MOMENTS):%Y-%m-%d %H:%M:%S} to {max(MOMENTS):%Y-%m-%d %H:%M:%S}" in found.log


@pytest.mark.parametrize(
    ("parts", "pattern"),
    [
        (["%Y", "%-m", "%-d", "%-H", "%-M"], None),
        (["%y", "%m", "%d", "%H", "%M", "%S.0"], None),
        (["%-d", "%B", "%Y", "%H:%M"], None),
        (["%F", "%T"], None),
        (["%Y", "%m", "%d", "%H%M"], None),
        (["%Y", "%-j", "%-H", "%-M"], "%Y %j %H %M"),
    ],
)
@pytest.mark.parametrize("as_numbers", [False, True])
def test_a_date_in_parts(parts, pattern, as_numbers, clean):
    columns = {f"part{at}": spelt(part) for at, part in enumerate(parts)}
    if as_numbers:
        columns = {name: np.array(texts, float) if texts[0].isdigit() else texts for name, texts in columns.items()}
    layer = make_layer(XY, **columns)
    given = {"DATETIME_FIELD": None, "DATE_FIELDS": list(columns), "TIME_FORMAT": pattern}
    assert_same(run("stdpcrdmd", layer, CLUSTERS="memory:", **given), clean)


def test_a_tool_that_needs_times_asks_for_them():
    with pytest.raises(QgsProcessingException, match=r"DATETIME_FIELD .* DATE_FIELDS"):
        run("stdpcrdmd", burst_layer(), DATETIME_FIELD=None)


def test_time_format_reads_what_is_not_recognised(clean):
    odd = "day %j of %Y (%Hh, %M min)"
    with pytest.raises(QgsProcessingException, match="TIME_FORMAT"):
        cluster(spelt(odd))
    assert_same(cluster(spelt(odd), TIME_FORMAT=odd), clean)
    with pytest.raises(QgsProcessingException, match=r"TIME_FORMAT is '%Y-%m', but no time .* 'day "):
        cluster(spelt(odd), TIME_FORMAT="%Y-%m")


@pytest.mark.parametrize("pattern", ["%Y %d %m", "%Y %d %m %M past %H"])
def test_time_format_may_take_in_the_time_of_day(pattern, clean):
    clock = spelt("%M past %H" if "%H" in pattern else "%H:%M")
    assert_same(cluster(spelt("%Y %d %m"), clock=clock, TIME_OF_DAY_FIELD="clock", TIME_FORMAT=pattern), clean)


def test_a_spreadsheets_days_are_dates_when_told(clean):
    days = SECONDS / DAY + 25_569
    assert "such as 'spreadsheet days'" in cluster(days).log
    assert_same(cluster(days, TIME_UNIT="spreadsheet days"), clean)
    mixed = [text if row % 3 else str(days[row]) for row, text in enumerate(spelt("%Y/%m/%d %H:%M:%S"))]
    assert_same(cluster(mixed, TIME_UNIT="spreadsheet days"), clean)


def test_a_window_of_a_month_joins_one_month_to_the_next():
    layer = make_layer(np.zeros((12, 2)), time=[f"2021-{month:02}" for month in range(1, 13)])
    found = run("stdbscan", layer, DISTANCE=1, WINDOW="1 month", MIN_SIZE=2)
    assert (found["NUM_CLUSTERS"], found["NUM_NOISE"], found["WINDOW"]) == (1, 0, "31 d")


@pytest.mark.parametrize("unknown", ["1900-01-01", "1899-12-30 17:06", "1970-01-01T00:00:00Z", "9999-12-31 23:59:59"])
def test_placeholder_dates_are_no_time(unknown):
    found = cluster([unknown] * 12 + ["soon"] + spelt("%Y-%m-%d %H:%M")[13:])
    assert found.column("CLUSTER_ROLE")[:13] == ["no time"] * 13
    placeholders, unreadable = found.warnings
    assert f"12 of 240 times in 'time' are on {unknown[:10]}" in placeholders
    assert "1 of 240" in unreadable

from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from qgis.core import QgsProcessingException
from qgis.PyQt.QtCore import QDate, QDateTime, QTime

from spacetime_clustering.algorithms.inputs.date_text import read_date_text
from spacetime_clustering.core.types import InputError, silent
from spacetime_clustering.tests.support.layers import DAY, burst_layer, bursts, make_layer, run, utc

XY, SECONDS, TRUTH = bursts()
SECONDS = SECONDS // 60 * 60
MOMENTS = [datetime.fromtimestamp(each, timezone.utc) for each in SECONDS]


def cluster(time, **parameters):
    columns = {"clock": parameters.pop("clock")} if "clock" in parameters else {}
    return run("stdpcrdmd", make_layer(XY, time=time, **columns), CLUSTERS="memory:", **parameters)


def spelt(layout):
    return [moment.strftime(layout) for moment in MOMENTS]


def read(*texts, order=None):
    day, clock, offset = read_date_text(list(texts), order, "time", silent)
    instants = day + clock - np.nan_to_num(offset)
    return [None if np.isnan(each) else str(np.datetime64(round(each * 1000), "ms")) for each in instants]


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


@pytest.mark.parametrize(
    ("text", "instant"),
    [
        ("2021-03-04 05:06:07.250+02:00", "2021-03-04T03:06:07.250"),
        ("2021-03-04t05:06:07,5z", "2021-03-04T05:06:07.500"),
        ("2021-03-04 05:06:07 -0330", "2021-03-04T08:36:07.000"),
        ("2021/03/04 05:06:07+00", "2021-03-04T05:06:07.000"),
        ("2010-1-01", "2010-01-01T00:00:00.000"),
        ("9/22/08 23:24", "2008-09-22T23:24:00.000"),
        ("08/28/2004 05:50:56 PM", "2004-08-28T17:50:56.000"),
        ("08/28/2004 12:10 a.m.", "2004-08-28T00:10:00.000"),
        ("1980-11-23T24:00:00", "1980-11-24T00:00:00.000"),
        ("2016-12-31T23:59:60", "2017-01-01T00:00:00.000"),
        ("1600-02-29 01:00", "1600-02-29T01:00:00.000"),
        ("1969-12-31 23:59:59", "1969-12-31T23:59:59.000"),
        ("20210304T050607Z", "2021-03-04T05:06:07.000"),
        ("Thu, 04 Mar 2021 05:06:07 GMT", "2021-03-04T05:06:07.000"),
        ("Thu Mar 4 05:06:07 EST 2021", "2021-03-04T10:06:07.000"),
        ("March 4, 2021 5 PM", "2021-03-04T17:00:00.000"),
        ("04-MAR-69", "1969-03-04T00:00:00.000"),
        ("24.03.2021 05.06.07", "2021-03-24T05:06:07.000"),
        ("05:06 24-03-2021", "2021-03-24T05:06:00.000"),
        ("2021年3月4日 5:06", "2021-03-04T05:06:00.000"),
        (" 2021-03 ", "2021-03-01T00:00:00.000"),
        *((bad, None) for bad in ("", "NA", "now", "May", "12:30", "2021-02-30", "2021-03-04 27:00", "44259.5")),
    ],
)
def test_spellings(text, instant):
    assert read(text) == [instant]


def test_day_and_month_that_no_row_settles_stop_the_run():
    texts = [f"{1 + row % 12:02}/04/2021" for row in range(len(XY))]
    with pytest.raises(QgsProcessingException, match="DATE_ORDER"):
        cluster(texts)
    assert "from 2021-04-01" in cluster(texts, DATE_ORDER="DMY").log
    assert "from 2021-01-04" in cluster(texts, DATE_ORDER="MDY").log


def test_one_row_settles_the_order_for_the_column():
    assert read("03/04/2021", "13/04/2021")[0].startswith("2021-04-03")
    assert read("03/04/2021", "04/13/2021")[0].startswith("2021-03-04")


@pytest.mark.parametrize("texts", [("13/04/2021", "04/13/2021"), ("21/03/04", "21/03/25")])
def test_conflicting_orders_and_a_possible_leading_year_stop_the_run(texts):
    with pytest.raises(InputError, match="DATE_ORDER"):
        read(*texts)


@pytest.mark.parametrize(
    "clock",
    [
        spelt("%H:%M:%S"),
        spelt("%-I:%M %p"),
        [int(text) for text in spelt("%H%M")],
        spelt("%H%M%S"),
        SECONDS % DAY / DAY,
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

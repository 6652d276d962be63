from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from spacetime_clustering.algorithms.inputs.zones import Zone
from spacetime_clustering.tests.support.layers import make_layer, run

BERLIN = ZoneInfo("Europe/Berlin")


def stamps(*texts, **parameters):
    layer = make_layer(np.zeros((len(texts), 2)), time=list(texts))
    found = run("stdbscan", layer, **({"DISTANCE": 1, "WINDOW": "1 d", "MIN_SIZE": 2} | parameters))
    return found, [each.toUTC().toString("MM-dd HH:mm") for each in found.column("EVENT_TIME")]


def night_of_three_stays():
    """Each of 50 minutes, from 01:30 summer time. Twice as many minutes are in the hour from 02:00."""
    minutes = np.arange(0, 170, 2)
    east = np.interp(minutes, [0, 50, 60, 110, 120, 170], [0, 0, 5000, 5000, 10_000, 10_000])
    start = datetime(2021, 10, 30, 23, 30, tzinfo=timezone.utc)
    wall = [f"{(start + timedelta(minutes=int(each))).astimezone(BERLIN):%F %T}" for each in minutes]
    return np.column_stack([east, 0 * east]) + np.random.default_rng(0).normal(0, 3, (len(east), 2)), np.array(wall)


@pytest.mark.parametrize("name", ["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Shanghai"])
def test_offsets_are_those_of_zoneinfo(name):
    zone, oracle = Zone.named(name), ZoneInfo(name)
    times = np.append(1_609_459_200 + 1800.0 * np.arange(17_520), np.random.default_rng(0).uniform(0, 2e9, 500) // 1)
    moments = [datetime.fromtimestamp(each, timezone.utc) for each in times]
    assert zone.offsets_at(times).tolist() == [each.astimezone(oracle).utcoffset().total_seconds() for each in moments]
    on_wall = [each.replace(tzinfo=oracle).utcoffset().total_seconds() for each in moments]
    assert zone.offsets_on_wall(times).tolist() == on_wall


@pytest.mark.parametrize(("typed", "hours"), [("UTC", 0), ("utc+8", 8), ("-03:30", -3.5), ("america/new york", -5)])
def test_zones_as_people_type_them(typed, hours):
    assert Zone.named(typed).offsets_at(np.zeros(1)) == 3600 * hours


def test_a_mistyped_zone_gets_the_nearest_name():
    with pytest.raises(QgsProcessingException, match="such as Asia/Shanghai"):
        stamps("2021-03-25 11:00", TIME_ZONE="Shanghai")


def test_times_with_no_zone_are_on_the_wall_clock():
    found, instants = stamps("2021-03-28 01:59", "2021-03-28 03:00", "2021-03-28 03:00Z", TIME_ZONE="Europe/Berlin")
    assert instants == ["03-28 00:59", "03-28 01:00", "03-28 03:00"]
    assert "from 2021-03-28 01:59:00 to 2021-03-28 05:00:00 in Europe/Berlin" in found.log


@pytest.mark.parametrize(("suffix", "hour"), [("", 11), ("Z", 6)])
def test_the_busiest_hour_is_local(suffix, hour):
    xy = np.random.default_rng(0).normal(0, 10, (30, 2))
    layer = make_layer(xy, time=[f"2021-01-{day + 1:02} 11:30{suffix}" for day in range(30)])
    found = run("hrmksc", layer, TIME_ZONE="America/New_York", CLUSTER_COUNT=1, CLUSTERS="memory:")
    assert found.column("BUSIEST_HOUR", "CLUSTERS") == [hour]


def test_dates_stay_a_day_apart():
    found, instants = stamps("2021-10-31", "2021-11-01", TIME_ZONE="Europe/Berlin")
    assert (found["NUM_CLUSTERS"], instants) == (1, ["10-31 00:00", "11-01 00:00"])


@pytest.mark.parametrize("step", [1, -1])
def test_the_order_of_a_track_settles_the_repeated_hour(step):
    xy, wall = night_of_three_stays()
    layer = make_layer(xy[::step], time=wall[::step].tolist())
    found = run("staypoints", layer, TIME_ZONE="Europe/Berlin")
    assert found["NUM_CLUSTERS"] == 3
    assert set(np.diff([each.toSecsSinceEpoch() for each in found.column("EVENT_TIME")])) == {120 * step}
    with pytest.raises(QgsProcessingException, match="TIME_ZONE"):
        run("staypoints", layer)


def test_each_track_has_its_own_repeated_hour():
    xy, wall = night_of_three_stays()
    layer = make_layer(np.repeat(xy, 2, axis=0), time=np.repeat(wall, 2).tolist(), who=["a", "b"] * len(xy))
    assert run("staypoints", layer, GROUP_FIELDS=["who"], TIME_ZONE="Europe/Berlin")["NUM_CLUSTERS"] == 6
    assert "TIME_ZONE" in run("staypoints", layer, GROUP_FIELDS=["who"]).warnings[0]


def test_a_name_of_several_zones_is_not_guessed():
    found, instants = stamps("2021-03-25 11:00 CST")
    assert instants == ["03-25 11:00"]
    assert "TIME_ZONE" in found.warnings[0]
    assert stamps("2021-03-25 11:00 CST", TIME_ZONE="Asia/Shanghai")[1] == ["03-25 03:00"]
    assert stamps("2021-03-01 11:00 CST", "2021-03-25 11:00 CDT")[1] == ["03-01 17:00", "03-25 16:00"]
    with pytest.raises(QgsProcessingException, match=r"IST.*TIME_ZONE"):
        stamps("2021-03-25 11:00 GMT", "2021-04-25 11:00 IST")


def test_times_with_no_zone_among_others_get_a_warning():
    found, _ = stamps("2021-03-25 11:00", "2021-03-25 11:00+08:00")
    assert "1 of 2 times in 'time' have no zone" in found.warnings[0]

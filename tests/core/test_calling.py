"""What holds for every method when it is called from a notebook."""

import pickle
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

from spacetime_clustering.core.adjacency import triangulated
from spacetime_clustering.core.cfsfdp import density_peaks
from spacetime_clustering.core.dbscan import Thresholds, dbscan, optics
from spacetime_clustering.core.evaluate.stays import rests, score_stays
from spacetime_clustering.core.evaluate.sweep import sweep
from spacetime_clustering.core.families import event_families
from spacetime_clustering.core.fdca import FdcaSettings, similar_regions
from spacetime_clustering.core.fdca.moving import moving_regions
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.rdmd import RdmdSettings, event_clusters
from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.simulate.city import simulate_city
from spacetime_clustering.core.simulate.events import simulate_events
from spacetime_clustering.core.simulate.sensors import simulate_sensors
from spacetime_clustering.core.simulate.tracks import simulate_tracks
from spacetime_clustering.core.snn import shared_neighbour_peaks
from spacetime_clustering.core.spatimeclus import model_clusters
from spacetime_clustering.core.spectral import hot_regions, medoid_regions, njw_regions
from spacetime_clustering.core.stays import Settings, agnes_stays, peak_stays, stay_points
from spacetime_clustering.core.types import InputError

MADE, WALKED = simulate_events(size=600, clusters=3), simulate_tracks(indoor=True, size=1500)
EVENTS, FIXES = Points.of(MADE.xy, MADE.time), Points.of(WALKED.xy, WALKED.time, WALKED.track)
GRID = simulate_sensors(same_mean=False, sites=25, times=40)
READINGS = Readings.of_series(GRID.series)
DATA = {
    **dict.fromkeys([event_clusters, shared_neighbour_peaks, density_peaks, dbscan, optics], (EVENTS,)),
    event_families: (EVENTS,),
    # Each track has its own settings, so only those of one track repeat a run.
    **dict.fromkeys([peak_stays, stay_points, agnes_stays], (FIXES[FIXES.group == 0],)),
    **dict.fromkeys([hot_regions, njw_regions, medoid_regions], (Points.of(simulate_city(size=500, regions=3).xy),)),
    similar_regions: (READINGS, GRID.links),
    moving_regions: (READINGS, GRID.links),
    model_clusters: (READINGS,),
}
NOON = datetime(2020, 1, 2, 12)
XY = np.eye(2)


@pytest.mark.parametrize("method", DATA)
def test_a_result_can_be_pickled_and_its_settings_give_it_again(method):
    first = method(*DATA[method])
    assert first.count > 1
    for found in (first, method(*DATA[method], replace(first.settings, **published(first.settings)))):
        kept = pickle.loads(pickle.dumps(found))
        has_local_widths = hasattr(kept.settings, "sigma") and not kept.settings.published
        again = method(*DATA[method], given=replace(kept.settings, sigma=None) if has_local_widths else kept.settings)
        np.testing.assert_array_equal(again.labels, found.labels)
        assert again.settings == found.settings
        assert all(len(values) == len(found.labels) for values in (kept.scores | kept.roles).values())
        assert all(len(values) == found.count for values in kept.table.values())


def published(settings):
    return {"published": True} if hasattr(settings, "published") else {}


@pytest.mark.parametrize(
    "times",
    [
        *(np.array([NOON, NOON], f"datetime64[{unit}]") for unit in ("h", "s", "ms", "ns")),
        [NOON, NOON],
        [NOON.replace(hour=14, tzinfo=timezone(timedelta(hours=2))), NOON.replace(tzinfo=timezone.utc)],
        pd.Series([NOON, NOON]),
        pd.DatetimeIndex([NOON, NOON], tz="UTC").tz_convert("Asia/Shanghai"),
        pd.Series([NOON, NOON]).dt.tz_localize("UTC").dt.tz_convert("America/Chicago"),
        pd.Series([NOON, NOON]) - pd.Timestamp(0),
        [NOON - datetime(1970, 1, 1)] * 2,
        pd.Series([1_577_966_400] * 2, dtype="Int64"),
    ],
)
def test_times_of_any_type_are_seconds(times):
    assert Points.of(XY, times).time.tolist() == [1_577_966_400] * 2
    assert Readings.of([0, 1], times, [1, 2]).time.tolist() == [1_577_966_400] * 2


def test_a_table_with_degrees_dates_and_names():
    table = pd.DataFrame({"lon": [179.9995, -179.9995], "lat": 0, "day": date(1970, 1, 2), "who": ["b", "a"]})
    points = Points.of_lonlat(table.lon, table.lat, table.day, group=table.who)
    assert np.linalg.norm(np.subtract(*points.coords)) == pytest.approx(111.3, abs=0.1)
    assert (points.time.tolist(), points.group.tolist()) == ([86_400] * 2, [1, 0])


@pytest.mark.parametrize("window", [timedelta(hours=2), np.timedelta64(2, "h"), pd.Timedelta("2h"), np.float32(7200)])
def test_a_duration_of_any_type_is_seconds(window):
    assert Thresholds(window=window) == Thresholds(window=7200)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Points.of(XY, ["2020", "2021"]), "text"),
        (lambda: Points.of(XY, [NOON, 5]), "all dates"),
        (lambda: Points.of(XY, [5, NOON]), "times must be"),
        (lambda: Points.of(XY, pd.to_datetime([NOON, None])), "time must be known"),
        (lambda: Points.of(XY, np.ma.masked_equal([1, 2], 2)), "time must be known"),
        (lambda: Points.of(XY, [1, 2, 3]), "one time for each"),
        (lambda: Points.of(XY, group=["a", None]), "groups"),
        (lambda: Points.of(XY, wieght=[1, 2]), "wieght"),
        (lambda: Points.of([1, 2]), "row for each place"),
        (lambda: Points.of([[0, np.nan]]), "finite"),
        (lambda: Points.of([["east", "north"]]), "numbers"),
        (lambda: Points.of([[0, 0, 1], [500, 200, 3]]), "height"),
        (lambda: Points.of_lonlat([40], [116]), "longitude first"),
        (lambda: Readings.of(["a", "b"], [1, 2], [1, 2]), "Number the sites"),
        (lambda: Readings.of_series([1, 2]), "row of values"),
        (lambda: similar_regions(READINGS, GRID.links.T), "two rows"),
        (lambda: similar_regions(READINGS, GRID.links + 1), "0 to 24"),
        (lambda: event_clusters(MADE.xy), r"Points\.of"),
        (lambda: event_clusters(EVENTS, {"neighbours": 5}), "RdmdSettings"),
        (lambda: stay_points(FIXES, Settings(window=60)), "no setting WINDOW"),
        (lambda: dbscan(EVENTS, Thresholds(attribute_tolerance=1)), "needs an attribute"),
        (lambda: FdcaSettings(criterion="gaps"), "drop, balance, gap"),
        (lambda: RdmdSettings(cluster_count=0), "from 1"),
        (lambda: RdmdSettings(neighbours=2.5), "whole number"),
        (lambda: RdmdSettings(published="no"), "True or False"),
        (lambda: Thresholds(distance=-1), "above zero"),
        (lambda: Thresholds(distance=np.nan), "above zero"),
        (lambda: Thresholds(window="2 h"), "Give a number"),
        (lambda: simulate_events(kind="curvy"), "curved"),
        (lambda: sweep(EVENTS, ["dbscan"]), "stdbscan"),
    ],
)
def test_the_rest_is_refused_with_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_setting_that_plays_no_part_is_pointed_out_and_not_reported_as_used():
    found = event_clusters(EVENTS, RdmdSettings(distance=100, published=True))
    assert (found.settings.distance, found.notices) == (None, ("DISTANCE plays no part with these settings.",))
    assert event_clusters(EVENTS).settings.lof_threshold is None


def test_links_may_come_in_any_order_and_direction():
    links = triangulated(pd.DataFrame(GRID.xy))
    jumbled = np.hstack([links[::-1], links])[:, ::-1].tolist()
    np.testing.assert_array_equal(similar_regions(READINGS, jumbled).labels, similar_regions(READINGS, links).labels)


def test_rests_are_about_the_true_stays_and_are_no_finders_result():
    found = rests(FIXES)
    assert score_stays(FIXES, found, WALKED.labels).f1 > 0.9
    assert not np.array_equal(found < 0, peak_stays(FIXES).labels < 0)

"""Tracks that jump, go silent, swing at anchor or are sampled sparsely, and their places, trips and gaps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacetime_clustering.core.evaluate.stays import score_stays
from spacetime_clustering.core.numerics.runs import quantile_of_each, runs
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.stays import MatchSettings, Settings
from spacetime_clustering.core.stays import agnes_stays, peak_stays, stay_points
from spacetime_clustering.core.stays.mixing import check_is_one_track
from spacetime_clustering.core.stays.places import places_of, summarise_places
from spacetime_clustering.core.stays.reasons import why_no_stay
from spacetime_clustering.core.stays.trips import trips_and_gaps
from spacetime_clustering.core.summary import summarise
from spacetime_clustering.core.types import InputError
from spacetime_clustering.tests.reference import stays as reference
from spacetime_clustering.tests.support import datasets, journeys
from spacetime_clustering.tests.support.journeys import HOUR, commute, journey
from spacetime_clustering.tests.support.strategies import seeds, walks

pytestmark = pytest.mark.once
FINDERS = [peak_stays, stay_points, agnes_stays]
each_finder = pytest.mark.parametrize("find", FINDERS)


def periods(fixes, stays):
    each = summarise(fixes, stays.labels)
    return np.column_stack([each.start, each.end]) / 60


def assert_is_the_commute(fixes, stays):
    trips, gaps = trips_and_gaps(fixes, stays)
    np.testing.assert_allclose(periods(fixes, stays), [[0, 60], [80, 300], [320, 360]], atol=1.5)
    np.testing.assert_allclose(trips.length, [5000, 5000], rtol=0.05)
    assert not len(gaps.first)


@each_finder
@pytest.mark.parametrize("rows", [[140], [300, 301, 302], [*range(400, 410)], [*range(200, 400, 2)]])
def test_jumps_are_set_aside_in_stays_and_trips(find, rows):
    fixes = commute()
    fixes.coords[rows] += [3000, 40_000]
    stays = find(fixes)
    assert np.flatnonzero(stays.scores["set_aside"]).tolist() == rows
    assert_is_the_commute(fixes, stays)
    check_is_one_track(fixes)


@pytest.mark.parametrize("share", [0.05, 0.2, 0.3])
@pytest.mark.parametrize("to_masts", [False, True])
def test_one_jumpy_phone_is_not_refused(share, to_masts):
    fixes, rng = commute(every=10), np.random.default_rng(1)
    rows = rng.random(len(fixes)) < share
    masts = np.round(fixes.coords[rows] / 3000) * 3000 + [400, 900]
    fixes.coords[rows] = masts if to_masts else rng.normal(fixes.coords[rows], 800)
    check_is_one_track(fixes)
    assert peak_stays(fixes).count == 3


@each_finder
def test_a_second_device_is_set_aside_or_refused(find):
    def mixed(every):
        one, other = commute(), commute(every)
        return Points.of(np.vstack([one.coords, other.coords[:, ::-1] + 3000]), np.append(one.time, other.time + 15))

    assert_is_the_commute(mixed(300), find(mixed(300)))
    assert "GROUP_FIELDS" in find(mixed(300)).notices[0]
    for every in (30, 90):
        with pytest.raises(InputError, match="GROUP_FIELDS"):
            check_is_one_track(mixed(every))


@each_finder
@pytest.mark.parametrize("every", [5, 30, 60])
def test_a_drive_out_and_back_is_a_trip(find, every):
    fixes = journey({0: 0, 30: 0, 32: 1500, 34: 0, 60: 0}, every)
    stays = find(fixes)
    assert stays.table["place_id"].tolist() == [0, 0]
    assert trips_and_gaps(fixes, stays)[0].length == pytest.approx([3000], rel=0.1)


@each_finder
def test_a_boat_that_is_off_for_the_night_has_one_stay(find):
    fixes = journeys.boat_in_port()
    stays = find(fixes)
    np.testing.assert_allclose(periods(fixes, stays), [[60, 700]], atol=2)
    assert stays.table["unseen"] == pytest.approx([10 * HOUR], rel=0.01)


@each_finder
def test_a_silence_that_ends_elsewhere_is_a_gap(find):
    fixes = journey({0: 0, 30: 0, 40: 4000, 640: 9000, 650: 13_000, 680: 13_000}, silent=(40, 640))
    trips, gaps = trips_and_gaps(fixes, find(fixes))
    assert trips.duration == pytest.approx([600, 600], abs=60)
    assert gaps.duration.tolist() == [10 * HOUR]


@each_finder
def test_a_ship_a_collar_and_a_phone_share_a_layer(find):
    collar = journey({0: 0, 1500: 0, 1980: 9000, 3900: 9000}, 4 * HOUR)
    tracks = [journeys.ship_at_anchor(), collar, commute()]
    fixes, _ = datasets.as_tracks((track, track.time) for track in tracks)
    stays = find(fixes)
    track = fixes.group[summarise(fixes, stays.labels).first]
    assert np.bincount(track).tolist() == [1, 2, 3]
    for index, alone in enumerate(map(find, tracks)):
        assert set(stays.table["distance"][track == index]) == {alone.settings.distance}
        assert set(stays.table["min_duration"][track == index]) == {alone.settings.min_duration}
    assert stays.settings.distance == np.median(stays.workings.distance)
    assert set(find(fixes, Settings(distance=75)).table["distance"]) == {75}


def test_long_stays_survive_the_loss_of_nine_fixes_in_ten():
    fixes, truth = journeys.thinned(seed=5)
    assert score_stays(fixes, peak_stays(fixes).labels, truth, MatchSettings(min_duration=600)).recall > 0.9


def test_places_do_not_chain_along_a_street():
    doors = np.column_stack([np.arange(0, 2000.0, 10), np.zeros(200)])
    place = places_of(doors, 50)
    assert max(np.ptp(doors[place == each, 0]) for each in set(place)) <= 100


def test_each_track_with_no_stay_has_its_reason():
    east = np.column_stack([np.arange(0, 20_000.0, 1000), np.zeros(20)])
    tracks = {
        "one fix": Points.of(east[:1], [0]),
        "one time": Points.of(east, np.zeros(20)),
        "briefer": Points.of(east[:3] / 100, np.arange(3)),
        "sparse": Points.of(east, HOUR * np.arange(20)),
        "never keeps": Points.of(east, 60 * np.arange(20)),
    }
    fixes, _ = datasets.as_tracks((track, track.time) for track in [*tracks.values(), commute()])
    reasons = why_no_stay(fixes, peak_stays(fixes))
    assert [fixes.group[rows].tolist() for rows in reasons.values()] == [[0], [1], [2], [3], [4]]
    assert all(words in reason for words, reason in zip(tracks, reasons, strict=True))


@each_finder
@given(walks(), st.sampled_from([1, 30, 1000]), st.sampled_from([1, 60]))
def test_each_track_has_the_stays_that_it_has_alone(find, fixes, metres, seconds):
    fixes, given = Points.of(metres * fixes.coords, seconds * fixes.time, fixes.group), Settings(min_duration=120)
    together = find(fixes, given)
    for rows in runs(fixes.group):
        alone = find(fixes[rows], given)
        np.testing.assert_array_equal(together.scores["set_aside"][rows], alone.scores["set_aside"])
        np.testing.assert_array_equal(
            *(np.unique(each, return_inverse=True)[1] for each in (together.labels[rows], alone.labels))
        )


@given(walks(), st.sampled_from(FINDERS))
def test_trips_gaps_and_places_are_as_their_definitions(walk, find):
    fixes = Points.of(walk.coords, 60 * walk.time + np.arange(len(walk)) + 21 * HOUR, walk.group)
    stays = find(fixes, Settings(distance=2))
    found = trips_and_gaps(fixes, stays)
    for rows, silence in zip(runs(fixes.group), stays.workings.silence, strict=True):
        for ways, expected in zip(found, reference.ways(fixes[rows], stays.labels[rows], silence), strict=True):
            ends = np.column_stack([ways.first, ways.last])[(ways.first >= rows.start) & (ways.first < rows.stop)]
            assert list(map(tuple, ends - rows.start)) == expected
    places = summarise_places(fixes, stays)
    totals = np.column_stack(
        [places.visits, places.time_spent, places.visitors, places.night_share * places.time_spent]
    )
    for place, total in enumerate(totals):
        own = np.flatnonzero(stays.table["place_id"] == place)
        assert total == pytest.approx(reference.place_totals(fixes, stays.labels, own))
    assert np.all(np.diff(places.time_spent[np.argsort(places.rank)]) <= 0)


@given(seeds, st.sampled_from([0.25, 0.5, 0.75]))
def test_each_owner_has_its_own_quantile(seed, share):
    rng = np.random.default_rng(seed)
    owner, values = rng.integers(9, size=30), rng.integers(8, size=30) / 2
    for weights in (None, rng.random(30)):
        own = np.ones(30) if weights is None else weights
        expected = [reference.quantile(values[owner == each], own[owner == each], share) for each in range(10)]
        assert quantile_of_each(owner, values, share, 10, weights).tolist() == expected


@pytest.mark.realdata
def test_ships_at_suez_lie_at_anchor():
    fixes, spells = datasets.ships()
    assert score_stays(fixes, peak_stays(fixes).labels, spells, MatchSettings(min_duration=3 * HOUR)).f1 >= 0.8


@pytest.mark.realdata
def test_kestrels_return_to_their_nests_and_pumas_to_sites():
    fixes, nests = datasets.kestrels()
    stays = peak_stays(fixes)
    middle = summarise_places(fixes, stays).middle
    assert max(journeys.nest_errors(fixes, stays.labels, stays.table["place_id"], middle, nests)) < 50
    assert peak_stays(datasets.pumas()).table["distance"].max() <= 200


@pytest.mark.realdata
@each_finder
def test_the_trips_of_geolife_were_seen(find):
    fixes = datasets.geolife()[::3]
    trips = trips_and_gaps(fixes, find(fixes))[0]
    assert journeys.silent_share(fixes.time[trips.rows], trips.way) <= 0.05

"""How well the default stay finder does with nothing set."""

import numpy as np
import pytest

from spacetime_clustering.core.evaluate.stays import score_stays
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.stays import MatchSettings
from spacetime_clustering.core.simulate.tracks import simulate_tracks
from spacetime_clustering.core.stays import Settings, peak_stays
from spacetime_clustering.core.stays.mixing import check_is_one_track
from spacetime_clustering.tests.support import datasets


def scores(tracks):
    fixes, truth = datasets.as_tracks(tracks)
    return score_stays(
        fixes, np.concatenate([peak_stays(each).labels for each, _ in tracks]), truth, MatchSettings(min_duration=120)
    )


@pytest.mark.parametrize(("indoor", "radii"), [(True, (5, 15)), (False, (25, 60))])
@pytest.mark.parametrize("seed", range(3))
def test_simulated_stays_are_found_at_their_own_scale(indoor, radii, seed):
    made = simulate_tracks(indoor=indoor, size=12_000, rng=seed)
    found = peak_stays(fixes := Points.of(made.xy, made.time, made.track))
    scored = score_stays(fixes, found.labels, made.labels, MatchSettings(min_duration=120))
    assert (scored.f1 > 0.95, scored.correlation > 0.88) == (True, True)
    assert radii[0] < found.settings.distance < radii[1]
    check_is_one_track(fixes[fixes.group == 0])


@pytest.mark.parametrize("scatter", [0.5, 5, 300])
def test_a_track_that_only_scatters_is_one_stay(scatter):
    found = peak_stays(Points.of(np.random.default_rng(0).normal(0, scatter, (600, 2)), 20.0 * np.arange(600)))
    assert found.labels.max() == 0
    assert np.mean(found.labels == 0) > 0.98


def test_slow_straight_travel_is_no_stay():
    time = np.arange(0, 20_000.0, 5)
    assert peak_stays(Points.of(np.column_stack([0.2 * time, 0 * time]), time), Settings(40)).labels.max() == -1


def test_a_fix_an_hour_is_enough():
    east = np.repeat([0, 2500, 5000, 0], [8, 1, 8, 7]) + np.random.default_rng(0).normal(0, 5, 24)
    found = peak_stays(Points.of(np.column_stack([east, 0 * east]), 3600.0 * np.arange(24)))
    assert found.labels.tolist() == np.repeat([0, -1, 1, 2], [8, 1, 8, 7]).tolist()
    assert found.table["place_id"].tolist() == [0, 1, 0]


def test_scores_match_stays_one_to_one():
    fixes = Points.of(np.zeros((12, 2)), np.arange(12))
    found, true = np.array([0] * 5 + [1, 1, -1, -1, 2, 2, 2]), np.array([7] * 7 + [-1] * 5)
    scored = score_stays(fixes, found, true, MatchSettings(min_overlap=0.1))
    assert (scored.precision, scored.recall, scored.f1, scored.accuracy) == (1 / 3, 1, 0.5, 0.75)
    assert scored.correlation == pytest.approx(np.corrcoef(found >= 0, true >= 0)[0, 1])


@pytest.mark.realdata
def test_the_frozen_tracks_and_the_diaries():
    indoors, diaries = scores(list(datasets.simulated("tracks").values())), scores(datasets.diaries())
    assert (indoors.f1 >= 0.95, indoors.correlation >= 0.85) == (True, True)
    assert (diaries.f1 >= 0.65, diaries.correlation >= 0.7) == (True, True)


@pytest.mark.realdata
def test_buses_travel_and_people_return():
    assert np.mean(peak_stays(datasets.buses()).labels < 0) > 0.85
    found = peak_stays(fixes := datasets.geolife())
    first = np.unique(found.labels, return_index=True)[1][1:]
    visits = np.unique([fixes.group[first], found.table["place_id"], fixes.time[first] // 86_400], axis=1)
    (user, _), days = np.unique(visits[:2], axis=1, return_counts=True)
    assert len(set(user[days > 1])) >= 8


@pytest.mark.realdata
def test_no_real_track_is_taken_for_several():
    for fixes in (datasets.geolife(), datasets.buses(), datasets.as_tracks(datasets.diaries())[0]):
        for track in np.unique(fixes.group):
            check_is_one_track(fixes[fixes.group == track])

"""How well the lesser tools do with nothing set. The main tools have such cases in their own files."""

import pytest

from spacetime_clustering.core.cfsfdp import density_peaks
from spacetime_clustering.core.dbscan import optics
from spacetime_clustering.core.evaluate.stays import score_stays
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.stays import MatchSettings
from spacetime_clustering.core.simulate.city import simulate_city
from spacetime_clustering.core.simulate.events import simulate_events
from spacetime_clustering.core.simulate.tracks import simulate_tracks
from spacetime_clustering.core.snn import shared_neighbour_peaks
from spacetime_clustering.core.stays import agnes_stays, stay_points
from spacetime_clustering.tests.support.scores import ari


@pytest.mark.parametrize("method", [optics, shared_neighbour_peaks])
@pytest.mark.parametrize("kind", ["uneven", "revisited"])
def test_bursts_are_found(method, kind):
    made = simulate_events(kind=kind, size=1500, clusters=5, rng=0)
    assert ari(made.labels, method(Points.of(made.xy, made.time)).labels) > 0.95


@pytest.mark.parametrize("seed", range(2))
def test_density_peaks_finds_the_regions_of_a_city(seed):
    city = simulate_city(size=1000, regions=5, scattered=0, rng=seed)
    assert ari(city.labels, density_peaks(Points.of(city.xy)).labels) > 0.95


@pytest.mark.parametrize(
    ("method", "indoor", "least_f1", "least_correlation"),
    [
        (agnes_stays, True, 0.95, 0.8),
        (agnes_stays, False, 0.95, 0.95),
        # Spikes split its stays, as the published rule has it.
        (stay_points, True, 0.6, 0.55),
        (stay_points, False, 0.5, 0.9),
    ],
)
def test_stays_are_found(method, indoor, least_f1, least_correlation):
    made = simulate_tracks(indoor=indoor, size=12_000, rng=0)
    fixes = Points.of(made.xy, made.time, made.track)
    scored = score_stays(fixes, method(fixes).labels, made.labels, MatchSettings(min_duration=120))
    assert scored.f1 > least_f1
    assert scored.correlation > least_correlation

"""The background: what is no cluster, what counts mean, and what is said of each cluster."""

import numpy as np
import pytest

from spacetime_clustering.core.cfsfdp import density_peaks
from spacetime_clustering.core.dbscan import Thresholds, dbscan, optics
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.rdmd import RdmdSettings, event_clusters
from spacetime_clustering.core.snn import shared_neighbour_peaks
from spacetime_clustering.core.structure.background.cells import GRIDS, Cells
from spacetime_clustering.core.structure.background.rhythm import Rhythm
from spacetime_clustering.core.structure.background.seeds import Seeds
from spacetime_clustering.core.structure.cloud import cloud_of
from spacetime_clustering.core.types import InputError, silent
from spacetime_clustering.tests.reference.seeds import searches
from spacetime_clustering.tests.support import rhythms
from spacetime_clustering.tests.support.bursts import bursts
from spacetime_clustering.tests.support.catalogues import DAY
from spacetime_clustering.tests.support.known_events import false_alarms, held_and_purity
from spacetime_clustering.tests.support.scores import same_partition

XY, SECONDS, TRUTH = bursts()
METHODS = [event_clusters, shared_neighbour_peaks, dbscan, optics, density_peaks]


def with_burst(days, seed=0, spread=100):
    """A year of 1,500 events on 10 km, and after them a burst on the given days."""
    rng = np.random.default_rng(seed)
    xy = np.vstack([rng.random((1500, 2)) * 10_000, rng.normal(5000, spread, (len(days), 2))])
    return Points.of(xy, np.append(rng.random(1500) * 365, days) * DAY)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_for_seeds_agrees_with_the_literal_one(seed):
    rng = np.random.default_rng(seed)
    values = np.vstack([rng.random((120, 3)), 0.4 + 0.15 * rng.random((12, 3))])
    # Rounding gives repeated places and tied times.
    events = Points.of(values[:, :2].round(1 + seed % 2 * 9), values[:, 2].round(2 + seed // 2 * 9))
    cloud = cloud_of(events, 16)
    rhythm = Rhythm(cloud, 16)
    seeds = Seeds(cloud, [Cells(cloud.on_a_plane, grid) for grid in range(GRIDS)], rhythm, least=8)
    best = seeds.evidence(np.zeros(len(events), int), rhythm.steady, silent)
    literal = list(searches(cloud.on_a_plane, cloud.time, rhythm.steady, 8))
    for row, found in enumerate(best):
        assert np.isclose(found, [runs.get(row, 0) for _, runs in literal], atol=1e-6).any()
    # Of every few runs in a row, one is tried.
    for length, runs in literal:
        is_covered = [best[row] > evidence - 1e-6 for row, evidence in runs.items()]
        assert np.diff(np.flatnonzero([True, *is_covered, True])).max() <= length // GRIDS


@pytest.mark.parametrize("rhythm", rhythms.RHYTHMS)
def test_a_rhythm_on_patchy_places_is_no_cluster(rhythm):
    assert not false_alarms(event_clusters, [rhythms.rhythmic(rhythm, seed) for seed in range(4)])


def test_the_log_names_the_rhythm_and_a_tool_to_try():
    rng = np.random.default_rng(0)
    office_hours = rng.integers(60, size=2000) * DAY + rng.uniform(9, 17, 2000) * 3600
    nothing, rhythm = event_clusters(Points.of(rng.random((2000, 2)), office_hours)).notices
    assert "Find hot regions" in nothing
    assert "6 of the 24 hours of the day" in rhythm


def test_a_cluster_that_is_most_of_the_layer_is_not_taken_for_a_season():
    for points, is_member in map(rhythms.long_cluster, range(3)):
        assert min(held_and_purity(event_clusters(points).labels, is_member)) > 0.9


def test_an_outbreak_is_found_in_a_table_of_counts():
    tables = map(rhythms.daily_counts, range(8))
    held, purity = np.mean([held_and_purity(event_clusters(rows).labels, truth) for rows, truth in tables], axis=0)
    assert min(held, purity) > 0.7


def test_counts_that_only_vary_are_no_cluster():
    tables = [rhythms.daily_counts(seed, outbreak=False)[0] for seed in range(4)]
    rng = np.random.default_rng(0)
    skewed = [rng.zipf(2, 2000), rng.zipf(3, 2000), *np.ceil(rng.lognormal(0, 1, (3, 2000)))]
    tolls = [Points.of(rng.random((2000, 2)), rng.random(2000), count=count) for count in skewed]
    assert not false_alarms(event_clusters, tables + tolls)


@pytest.mark.parametrize("method", METHODS)
def test_counted_rows_are_clustered_as_repeated_ones_are(method):
    count = np.random.default_rng(0).integers(4, size=len(XY))
    rows = np.repeat(np.arange(len(XY)), count)
    counted = method(Points.of(XY, SECONDS, count=count)).labels
    assert counted.max() > 0
    assert set(counted[count == 0]) == {-1}
    np.testing.assert_array_equal(counted[rows], method(Points.of(XY[rows], SECONDS[rows])).labels)


@pytest.mark.parametrize("method", [event_clusters, shared_neighbour_peaks, dbscan])
def test_the_same_count_everywhere_adds_nothing(method):
    counted = method(Points.of(XY, SECONDS, count=np.full(len(XY), 7)))
    assert same_partition(counted.labels, method(Points.of(XY, SECONDS)).labels)


@pytest.mark.parametrize("method", METHODS)
def test_a_table_of_zeros_has_no_clusters(method):
    assert method(Points.of(XY, SECONDS, count=np.zeros(len(XY)))).count == 0


def test_counts_make_a_core_point():
    rows = Points.of([[0, 0], [10, 0], [900, 0]], count=[3, 2, 4])
    assert dbscan(rows, Thresholds(distance=20, min_size=5)).labels.tolist() == [0, 0, -1]


@pytest.mark.parametrize("count", [-1, 0.5, 1e19])
def test_what_is_no_count_is_refused(count):
    with pytest.raises(InputError, match="whole numbers of events"):
        Points.of([[0, 0]], count=[count])


def test_expected_and_confidence_tell_how_much_of_a_cluster_is_background():
    chance, doubt, expected = 0, 0, 0
    for seed in range(8):
        found = event_clusters(with_burst(np.linspace(100, 130, 300), seed, spread=700))
        chance += np.count_nonzero(found.labels[:1500] >= 0)
        doubt += np.nansum(1 - found.scores["confidence"])
        expected += found.table["expected"].sum()
    assert 1 / 2 < doubt / chance < 2
    assert 1 / 2 < expected / chance < 2


def test_a_cluster_is_kept_as_long_as_its_p_value_is_within_the_significance():
    events = with_burst(np.linspace(100, 106, 14), spread=300)
    (p_value,) = event_clusters(events, RdmdSettings(significance=0.5)).table["p_value"]
    assert event_clusters(events, RdmdSettings(significance=p_value * 1.01)).count == 1
    assert event_clusters(events, RdmdSettings(significance=p_value * 0.99)).count == 0


SHARES = np.linspace(0, 1, 200)


@pytest.mark.parametrize(
    ("days", "trend"),
    [
        (100 + 20 * SHARES, "ended"),
        (355 + 10 * SHARES, "new"),
        (305 + 60 * SHARES, "steady"),
        (305 + 60 * SHARES**0.5, "growing"),
        (305 + 60 * SHARES**2, "fading"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_trend_is_as_of_the_last_time(days, trend):
    assert event_clusters(with_burst(days)).table["trend"].tolist() == [trend]

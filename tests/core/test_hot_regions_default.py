"""Hot regions with nothing set, and their flows, profiles and trends."""

from collections import Counter, defaultdict
from datetime import datetime, timezone
from itertools import pairwise

import numpy as np
import pytest

from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.stays import SpectralSettings
from spacetime_clustering.core.simulate.city import simulate_city
from spacetime_clustering.core.spectral import hot_regions, medoid_regions, njw_regions
from spacetime_clustering.core.spectral.flows import flows_of_visitors, flows_to_destinations
from spacetime_clustering.core.spectral.local import Sites, embed_locally
from spacetime_clustering.core.spectral.visits import Visits
from spacetime_clustering.core.stays import peak_stays
from spacetime_clustering.tests.reference.hrmksc import local_eigenvalues
from spacetime_clustering.tests.support import datasets, known_regions
from spacetime_clustering.tests.support.known_events import held_and_purity
from spacetime_clustering.tests.support.scores import ari, same_partition

METHODS = [hot_regions, njw_regions, medoid_regions]


def clouds(*shapes, seed=0):
    """Visits and their labels, from each cloud's size, east and spread."""
    rng = np.random.default_rng(seed)
    xy = np.vstack([rng.normal((east, 0), spread, (size, 2)) for size, east, spread in shapes])
    return xy, np.repeat(np.arange(len(shapes)), [size for size, _, _ in shapes])


@pytest.mark.parametrize("size", [60, 400])
@pytest.mark.parametrize("seed", range(3))
def test_the_local_embedding_has_the_dense_ones_eigenvalues(size, seed):
    rng = np.random.default_rng(seed)
    places, counts = rng.normal(size=(size, 2)), rng.integers(1, 4, size).astype(float)
    found = embed_locally(Sites(places, counts, np.full(size, 12)), 5)
    np.testing.assert_allclose(found.eigenvalues, local_eigenvalues(places, counts, 12)[:5], atol=1e-6)


@pytest.mark.parametrize("method", METHODS[:2])
@pytest.mark.parametrize("seed", range(3))
def test_regions_of_very_different_size_and_density_stand_side_by_side(method, seed):
    xy, truth = clouds((5000, 0, 1000), (60, 9000, 15), (120, -12_000, 400), (60, 30_000, 0), seed=seed)
    labels = method(Points.of(xy)).labels
    assert labels.max() == 3
    assert all(min(held_and_purity(labels, truth == region)) > 0.9 for region in range(4))


@pytest.mark.parametrize("repeats", ["none", "even", "uneven"])
def test_even_points_are_one_region(repeats):
    for rng in map(np.random.default_rng, range(10)):
        size = int(10 ** rng.uniform(1.6, 3.3))
        copies = {"none": 1, "even": 4, "uneven": rng.geometric(0.3, size)}[repeats]
        assert hot_regions(Points.of(rng.random((size, 2)).repeat(copies, axis=0))).count == 1


@pytest.mark.parametrize("method", METHODS)
def test_a_few_stays_and_a_single_pile(method):
    assert method(Points.of(np.ones((50, 2)))).labels.tolist() == [0] * 50
    for apart in (0, 3):
        stays = Points.of([[0, 0], [5000, 0], [apart, 0]])
        assert method(stays, SpectralSettings(cluster_count=2)).labels.tolist() == [0, 1, 0]


@pytest.mark.parametrize("spread", [0, 5])
def test_one_visitors_few_stays_give_their_places(spread):
    xy, truth = clouds((12, 0, spread), (9, 5000, spread), (5, 2000, spread))
    np.testing.assert_array_equal(hot_regions(Points.of(xy, visitor=np.zeros(len(xy)))).labels, truth)


def test_one_visitors_many_rows_make_no_region_and_no_rank():
    xy, truth = clouds((500, 0, 200), (300, 4000, 200), (400, 4000, 200), (400, -6000, 30))
    visitor = np.where(truth < 2, np.arange(len(xy)) % 250, 1000 + truth)
    assert hot_regions(Points.of(xy)).count == 3
    labels = hot_regions(Points.of(xy, visitor=visitor)).labels
    assert ari(np.array([0, 1, 1, -1])[truth], labels) > 0.95
    assert np.median(labels[truth == 0]) == 0


def test_one_more_in_the_count_splits_one_region():
    visits = Points.of(simulate_city(size=2000, regions=4).xy)
    cuts = [hot_regions(visits, SpectralSettings(cluster_count=count)).labels for count in range(1, 8)]
    for coarse, fine in pairwise(cuts):
        shared = Counter(zip(coarse, fine, strict=True)).most_common(len(set(fine)))
        assert len(set(fine)) == len(set(coarse)) + 1
        assert sum(size for _, size in shared) > 0.97 * len(visits)


def test_a_blank_sigma_is_the_median_of_the_local_widths():
    near, far = (hot_regions(Points.of(clouds((500, 0, spread))[0])).settings.sigma for spread in (100, 1000))
    assert 10 < near < 100
    assert far == pytest.approx(10 * near)


def as_dict(flows):
    return {(one, other): (moves, median) for one, other, moves, median in zip(*vars(flows).values(), strict=True)}


def literal_flows(moves):
    durations = defaultdict(list)
    for one, other, duration in moves:
        if one != other and min(one, other) >= 0:
            durations[one, other].append(duration)
    return {pair: (len(each), np.median(each)) for pair, each in durations.items()}


@pytest.mark.parametrize("seed", range(3))
def test_flows_and_profiles_equal_a_literal_count(seed):
    city = simulate_city(size=1500, regions=4, rng=seed)
    time = city.time + np.random.default_rng(seed).random(1500) - 10 * 86_400
    points = Points.of(city.xy, time, visitor=city.visitor)
    moves = [
        (city.labels[one], city.labels[other], max(time[other] - (time[one] + city.duration[one]), 0))
        for visitor in set(city.visitor)
        for one, other in pairwise(sorted(np.flatnonzero(city.visitor == visitor), key=time.__getitem__))
    ]
    assert as_dict(flows_of_visitors(points, city.labels, city.duration)) == literal_flows(moves)

    goes_to = np.random.default_rng(seed).permutation(1500)
    journeys = flows_to_destinations(points, city.labels, city.xy[goes_to] + 1e-3, city.duration)
    assert as_dict(journeys) == literal_flows(zip(city.labels, city.labels[goes_to], city.duration, strict=True))

    stamps = [datetime(1970, 1, 1, tzinfo=timezone.utc) + np.timedelta64(int(each // 1), "s").item() for each in time]
    counts = Counter((label, stamp.weekday(), stamp.hour) for label, stamp in zip(city.labels, stamps, strict=True))
    profiles = Visits(points, arrival=time).profiles(city.labels)
    assert all(visits == counts[cell] for cell, visits in np.ndenumerate(profiles))


def test_a_trend_is_that_of_the_regions_share():
    even = np.linspace(0, 1, 600)
    shares = [np.linspace(0, 1, 20_000), even**0.6, even**1.6, 0.6 * even, 1 - 0.05 * even, even]
    labels = np.repeat(np.arange(-1, 5), [len(each) for each in shares])
    # All visits grow fourfold, which is no region's trend.
    points = Points.of(np.zeros((len(labels), 2)), 1e7 * np.log1p(3 * np.concatenate(shares)))
    assert Visits(points).totals(labels)["trend"].tolist() == ["growing", "fading", "ended", "new", "steady"]


@pytest.mark.realdata
def test_the_airports_are_regions_and_manhattan_is_several():
    pick_ups = datasets.taxi_pick_ups()
    labels = [method(pick_ups).labels for method in METHODS]
    assert all(known_regions.in_own_region(pick_ups, labels[0], *at) > 0.8 for at in known_regions.AIRPORTS.values())
    assert np.bincount(labels[0] + 1).max() < 0.6 * len(pick_ups)
    assert not any(same_partition(one, other) for one, other in pairwise(labels))


@pytest.mark.realdata
@pytest.mark.once
@pytest.mark.parametrize(
    "read",
    [datasets.taxi_pick_ups, datasets.crime_places, lambda: Points.of(peak_stays(datasets.geolife()).middle)],
    ids=["taxis", "crimes", "stays"],
)
def test_real_regions_keep_the_dense_spots_and_are_stable(read):
    labels = hot_regions(visits := read()).labels
    assert known_regions.densest_lost(visits, labels) <= 0.05
    assert known_regions.stability(visits, labels, lambda some: hot_regions(some).labels) >= 0.7

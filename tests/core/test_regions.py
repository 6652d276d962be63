"""FDCA's counts, sizes, variables, weights and profiles, and regions that move."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from spacetime_clustering.core.adjacency import bridges, of_cells
from spacetime_clustering.core.fdca import similar_regions
from spacetime_clustering.core.fdca.moving import moving_regions
from spacetime_clustering.core.numerics.graphs import components, tidy
from spacetime_clustering.core.series.periods import Periods
from spacetime_clustering.core.series.profiles import profiles_of, trait_of
from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.series.variables import Variables
from spacetime_clustering.core.settings.series import FdcaSettings, MovingSettings
from spacetime_clustering.core.simulate.sensors import simulate_moving_patch, simulate_sensors
from spacetime_clustering.core.structure.merge_tree import ward_tree
from spacetime_clustering.core.types import InputError
from spacetime_clustering.tests.reference import fdca as reference
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.known_series import no_regions, separated_groups
from spacetime_clustering.tests.support.scores import ari, moving_scores, same_partition
from spacetime_clustering.tests.support.strategies import seeds

LINKS = of_cells(np.ones((10, 10), bool))
ROW, COLUMN = np.divmod(np.arange(100), 10)


def are_connected(labels, links):
    return same_partition(components(len(labels), *links[:, labels[links[0]] == labels[links[1]]]), labels)


@pytest.mark.parametrize(("times", "levels"), [(12, 0), (12, 3), (60, 1)])
def test_a_map_with_no_regions_gives_one(times, levels):
    layers = (Readings.of_series(no_regions(100, times, levels=levels, seed=seed)) for seed in range(20))
    assert sum(similar_regions(readings, LINKS).count == 1 for readings in layers) >= 19


def test_noise_that_neighbours_share_is_no_region():
    grid = simulate_sensors(same_mean=False, regions=1)
    assert similar_regions(Readings.of_series(grid.series), grid.links).count == 1


def test_regions_are_found_among_random_levels():
    series = no_regions(100, 12, levels=0.7, seed=0) + 5 * (ROW[:, None] < 4)
    assert same_partition(similar_regions(Readings.of_series(series), LINKS).labels, ROW < 4)


@pytest.mark.parametrize(("count", "fewest"), [(4, 25), (3, 33), (7, 13), (None, 40)])
def test_min_sites_is_met_where_it_barely_can_be(count, fewest):
    series = no_regions(100, 12, levels=0, seed=0) + 5 * (ROW[:, None] // 3)
    found = similar_regions(Readings.of_series(series), LINKS, FdcaSettings(cluster_count=count, min_sites=fewest))
    assert (found.count, found.notices) == (count or 2, ())
    assert np.bincount(found.labels).min() >= fewest
    assert are_connected(found.labels, LINKS)


def test_min_sites_that_cannot_be_met_is_named():
    readings = Readings.of_series(no_regions(100, 12, levels=1, seed=0))
    found = similar_regions(readings, LINKS, FdcaSettings(cluster_count=3, min_sites=40))
    assert (found.count, "Lower MIN_SITES" in found.notices[0]) == (3, True)


@settings(max_examples=30)
@given(seeds, st.integers(2, 30))
def test_bridges_are_the_shortest_links_that_join_all_parts(seed, sites):
    rng = np.random.default_rng(seed)
    coords, links = rng.random((sites, 2)), tidy(sites, *rng.integers(sites, size=(2, sites // 2)))
    added, lengths = bridges(coords, links), cdist(coords, coords)
    assert not components(sites, *np.hstack([links, added])).any()
    lengths[tuple(links)] = 1e-7
    assert lengths[tuple(added)].sum() == pytest.approx(minimum_spanning_tree(lengths).sum(), rel=0.05, abs=1e-4)
    assert np.bincount(components(sites, *np.hstack([links, bridges(coords, links, 3)]))).min() >= min(3, sites)


@settings(max_examples=30)
@given(seeds, st.integers(2, 12))
def test_weighted_merging_is_the_reference_where_all_sites_are_linked(seed, sites):
    rng = np.random.default_rng(seed)
    scores, weights = rng.normal(size=(sites, 3)), rng.lognormal(size=sites)
    tree = ward_tree(scores, np.array(np.triu_indices(sites, 1)), weights=weights)
    assert all(same_partition(tree.cut(count), each) for count, each in reference.ward(scores, weights).items())


def test_heavy_sites_decide_where_the_border_is():
    series = no_regions(100, 30, levels=0, seed=0) + np.select([ROW < 2, ROW < 4], [0, 3], 9)[:, None]
    for weights, truth in ((None, ROW < 4), (np.where(ROW < 4, 1000, 1), ROW < 2)):
        found = similar_regions(Readings.of_series(series), LINKS, FdcaSettings(cluster_count=2), weights=weights)
        assert same_partition(found.labels, truth)
    with pytest.raises(InputError, match="weight"):
        similar_regions(Readings.of_series(series), LINKS, weights=-ROW)


@pytest.mark.parametrize("kind", ["level", "phase", "spread"])
def test_unconnected_sites_group_by_their_series(kind):
    series, truth = separated_groups(kind)
    found = similar_regions(Readings.of_series(series), None, FdcaSettings(connected=False))
    assert same_partition(found.labels, truth)
    assert same_partition(found.workings.tree.cut(3), truth)


def test_unconnected_noise_is_one_group():
    readings = Readings.of_series(no_regions(100, 30, levels=0, seed=0))
    assert similar_regions(readings, None, FdcaSettings(connected=False)).count == 1


def test_variables_count_equally_whatever_their_units():
    north = (no_regions(100, 30, levels=0, seed=0) + 4 * (ROW[:, None] < 5)) * 1e-3
    west = (no_regions(100, 30, levels=0, seed=1) + 4 * (COLUMN[:, None] < 5)) * 1e6
    # The first site has no reading of the second variable.
    named = {"north": Readings.of_series(north), "west": Readings.of_series(west[1:]).among(np.arange(1, 100), 100)}
    found = similar_regions(Variables.of(named | {"fixed": Readings.of_series(np.full((100, 30), 0.1))}), LINKS)
    assert same_partition(found.labels, ROW // 5 * 2 + COLUMN // 5)


def test_a_site_unlike_its_region_fits_badly():
    series = no_regions(100, 30, levels=0, seed=0) + 5 * (ROW[:, None] < 5)
    series[11] -= 5
    fit = similar_regions(Readings.of_series(series), LINKS, FdcaSettings(cluster_count=2)).scores["fit"]
    assert fit[11] < 0 < 0.5 < np.delete(fit, 11).min()


@settings(max_examples=20)
@given(seeds)
def test_profiles_are_the_quartiles_at_each_time(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"site": np.arange(90) % 9, "time": rng.integers(8, size=90), "value": rng.integers(9, size=90)}
    )
    labels = rng.permutation(9) % 3
    profiles = profiles_of(Readings.of(table.site, table.time, table.value), labels)
    cells = table.groupby([labels[table.site], table.time]).value
    for share, found in ((0.25, profiles.lower), (0.5, profiles.median), (0.75, profiles.upper)):
        np.testing.assert_allclose(found, cells.quantile(share).unstack())


@pytest.mark.parametrize(
    ("kind", "traits"), [("level", ["lower", "higher"]), ("spread", ["narrower", "wider"]), ("phase", ["timing"] * 2)]
)
def test_what_sets_a_region_apart(kind, traits):
    series, labels = separated_groups(kind)
    if kind == "phase":
        series, labels = series[labels < 2], labels[labels < 2]
    profiles = profiles_of(Readings.of_series(series), labels)
    assert [trait_of(profiles, region).kind for region in (0, labels.max())] == traits


def test_periods_start_on_the_hour_or_the_month():
    def starts(times, length):
        readings = Readings.of([0] * len(times), np.array(times, "datetime64[s]"), [0] * len(times))
        return Periods.of(Variables.of(readings), length).start.astype("datetime64[s]").astype(str).tolist()

    assert starts(["2021-03-04T05:40", "2021-03-04T09:00"], 1800) == ["2021-03-04T05:30:00", "2021-03-04T09:00:00"]
    assert starts(["2021-02-28", "2021-03-01"], 365.25 * 7200) == ["2021-02-01T00:00:00", "2021-03-01T00:00:00"]


@pytest.mark.parametrize("window", [6, None])
def test_a_slow_patch_is_followed(window):
    made = simulate_moving_patch(side=15, periods=12)
    found = moving_regions(Readings.of_series(made.series), made.links, MovingSettings(window=window))
    by_reading = found.labels.reshape(225, -1)[:, found.workings.periods.holding(np.arange(72))]
    assert ari(made.labels.repeat(6, axis=1).ravel(), by_reading.ravel()) > 0.9


def test_random_levels_do_not_move():
    assert moving_regions(Readings.of_series(no_regions(100, 24, levels=2, seed=0)), LINKS).count == 1


@pytest.mark.realdata
def test_los_loops_first_day_in_half_hours():
    links, speeds = datasets.los_loop()
    found = moving_regions(Readings.of_series(speeds[:, :288]), links, MovingSettings(cluster_count=10, window=6))
    explained, kept = moving_scores(speeds[:, :288].reshape(207, 48, 6).mean(axis=2), found.labels.reshape(207, 48))
    assert (explained > 0.9, kept > 0.8) == (True, True)

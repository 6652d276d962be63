import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacetime_clustering.core.adjacency import through, triangulated
from spacetime_clustering.core.fdca import similar_regions
from spacetime_clustering.core.fdca.bandwidths import cross_validate
from spacetime_clustering.core.numerics.graphs import components, tidy
from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.series.smoothing import conditional_cdfs
from spacetime_clustering.core.settings.series import FdcaSettings
from spacetime_clustering.core.simulate.sensors import simulate_sensors
from spacetime_clustering.tests.reference import fdca as reference
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.scores import ari, same_partition, share_explained
from spacetime_clustering.tests.support.strategies import point_sets, seeds


@st.composite
def networks(draw, most=25):
    """Readings on unequal clocks, some pooled, at sites whose graph may fall into parts."""
    rng, sites = np.random.default_rng(draw(seeds)), draw(st.integers(1, most))
    site = np.repeat(np.arange(sites), rng.integers(40, 60, sites))
    time = (np.arange(len(site)) * 0.618 % 1 * 30 * (scale := draw(st.sampled_from([1, 100])))).round() / scale
    value = rng.normal(size=sites)[site] * np.sin(time / 9) * 3 + rng.normal(size=len(site))
    return Readings.of(site, time, value), tidy(sites, *rng.integers(sites, size=(2, 2 * sites)))


@given(networks(), st.sampled_from([0.3, 1]), st.sampled_from([2, 3, 6]))
def test_the_distribution_functions_are_within_a_hundredth(network, in_values, in_time):
    curves = conditional_cdfs(*network, in_values, in_time)
    error = np.abs(curves.values - reference.cdfs(network[0], curves.times, curves.levels, in_values, in_time))
    assert (error.mean() < 0.002, np.quantile(error, 0.99) < 0.01) == (True, True)


@settings(max_examples=15)
@given(networks(most=10))
def test_cross_validation_picks_bandwidths_that_the_reference_finds_good(network):
    surface = cross_validate(network[0], None, None)
    literal = [
        [reference.cross_validation(network[0], x, t) for x in surface.value_bandwidths]
        for t in surface.time_bandwidths
    ]
    assert np.ravel(literal)[surface.errors.argmin()] < 0.95 * np.min(literal) < 0


@given(networks())
def test_published_is_the_reference(network):
    rows = conditional_cdfs(*network, 0.5, 3).rows.astype(float)
    partitions = reference.partitions(rows, network[1])
    found = similar_regions(*network, FdcaSettings(value_bandwidth=0.5, time_bandwidth=3, published=True))
    assert all(same_partition(found.workings.tree.cut(count), labels) for count, labels in partitions.items())
    best = min(found.workings.criterion.counts, key=lambda count: reference.balance(rows, partitions[count], 0.5))
    assert same_partition(found.labels, partitions[best])


@settings(max_examples=40)
@given(networks(most=50), st.none() | st.integers(1, 9), st.sampled_from(["drop", "balance", "gap"]))
def test_every_region_is_connected_and_a_cut_of_the_tree(network, count, criterion):
    readings, links = network
    count = count and min(count, readings.sites)
    found = similar_regions(readings, links, FdcaSettings(cluster_count=count, criterion=criterion))
    labels, parts = found.labels, components(readings.sites, *links).max() + 1
    assert same_partition(components(len(labels), *links[:, labels[links[0]] == labels[links[1]]]), labels)
    assert labels.max() + 1 == max(count or found.workings.criterion.count, parts)
    assert same_partition(found.workings.tree.cut(labels.max() + 1), labels)
    assert np.all(np.diff(np.bincount(labels)) <= 0)
    np.testing.assert_array_equal(similar_regions(readings, links, found.settings).labels, labels)


@given(point_sets())
def test_a_triangulation_is_connected_whatever_the_points(points):
    assert not components(len(points), *triangulated(points.coords)).any()


def test_a_square_grid_has_no_diagonals():
    grid = simulate_sensors(same_mean=True, sites=49)
    np.testing.assert_array_equal(triangulated(grid.xy), grid.links)


def test_sites_on_a_graph_are_linked_where_no_site_is_between():
    star_with_a_tail = np.array([[0, 0, 0, 3, 4], [1, 2, 3, 4, 5]])
    assert through(6, star_with_a_tail, np.ones(5), np.array([1, 2, 3, 5])).T.tolist() == [
        [0, 1],
        [0, 2],
        [1, 2],
        [2, 3],
    ]


@pytest.mark.parametrize(
    ("same_mean", "sites", "regions"), [(1, 36, 1), (1, 400, 1), (1, 64, 2), (1, 900, 6), (0, 256, 3)]
)
def test_simulated_regions_are_found_with_nothing_set(same_mean, sites, regions):
    grids = [simulate_sensors(same_mean=same_mean, sites=sites, regions=regions, rng=seed) for seed in range(5)]
    scores = [ari(grid.labels, similar_regions(Readings.of_series(grid.series), grid.links).labels) for grid in grids]
    # In the traffic process, half a region can be jammed throughout, and then rightly looks like another.
    assert (min if same_mean else np.median)(scores) > 0.95


def test_gaps_wild_values_and_a_stray_date_change_nothing():
    grid, rng = simulate_sensors(same_mean=True, regions=3), np.random.default_rng(0)
    series = np.where(rng.random(grid.series.shape) < 0.3, np.nan, grid.series)
    series[::5, 120:], series[7, 7] = np.nan, 9999
    readings = Readings.of_series(series, [-1e9, *range(1, 240)])
    assert ari(grid.labels, similar_regions(readings, grid.links).labels) > 0.95


def test_constant_series_are_one_region_or_split_by_their_level():
    grid = simulate_sensors(same_mean=True, regions=2)
    assert not similar_regions(Readings.of_series(0 * grid.series + 7), grid.links).labels.any()
    found = similar_regions(Readings.of_series(0 * grid.series + grid.labels[:, None]), grid.links)
    assert same_partition(found.labels, grid.labels)


def test_shapes_ignore_levels_and_a_period_folds_time():
    grid, rng, hour = simulate_sensors(same_mean=True, regions=2), np.random.default_rng(0), np.arange(24 * 7)
    rhythm = np.cos(2 * np.pi * (hour / 24 + grid.labels[:, None] / 3)) + rng.normal(0, 0.3, (196, len(hour)))
    readings = Readings.of_series((rhythm + 5) * rng.uniform(1, 30, (196, 1)))
    found = similar_regions(readings, grid.links, FdcaSettings(shape=True, period=24))
    assert same_partition(found.labels, grid.labels)
    assert found.workings.variables.first.time.max() == 23


@pytest.mark.parametrize("kind", ["raw series", "averages over time", "spline coefficients", "principal components"])
def test_the_other_representations_see_means(kind):
    grid = simulate_sensors(same_mean=False, regions=2)
    assert (
        ari(
            grid.labels,
            similar_regions(
                Readings.of_series(grid.series), grid.links, FdcaSettings(cluster_count=2, representation=kind)
            ).labels,
        )
        > 0.9
    )


@pytest.mark.realdata
def test_the_papers_simulation_and_the_frozen_grids():
    links, origin, truth = datasets.san_francisco()
    for series in datasets.paper_simulation(range(5)):
        assert ari(truth, similar_regions(datasets.pooled(origin, series), links).labels) > 0.95
    for xy, series, truth in datasets.sensor_grids():
        assert ari(truth, similar_regions(Readings.of_series(series), triangulated(xy)).labels) > 0.95


@pytest.mark.realdata
def test_los_loop_is_well_explained():
    links, speeds = datasets.los_loop()
    labels = similar_regions(
        (readings := Readings.of_series(speeds)),
        links,
        FdcaSettings(value_bandwidth=5, time_bandwidth=6, cluster_count=5),
    ).labels
    assert share_explained(conditional_cdfs(readings, links, 5, 6).rows, labels) > 0.29

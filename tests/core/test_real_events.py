"""The defaults of the event methods on public layers."""

import pytest

from spacetime_clustering.core.dbscan import dbscan
from spacetime_clustering.core.rdmd import event_clusters
from spacetime_clustering.tests.support import catalogues, known_events
from spacetime_clustering.tests.support.rhythms import dealt_afresh

pytestmark = [pytest.mark.realdata, pytest.mark.once]


def test_times_that_are_dealt_out_afresh_give_no_cluster():
    layers = [
        dealt_afresh(each, seed) for each in (catalogues.crimes(), catalogues.calls("rodents")) for seed in (0, 1)
    ]
    assert not known_events.false_alarms(event_clusters, layers)


@pytest.mark.parametrize("method", [event_clusters, dbscan])
def test_fires_are_clusters_and_satellite_passes_are_not(method):
    local, held = known_events.fire_shares(method, "viirs_usa")
    assert local >= 0.95
    assert held >= 0.8
    assert known_events.fire_shares(method, "modis_australia")[0] >= 0.95


def test_oklahomas_main_shocks_are_apart():
    clusters, largest = known_events.oklahoma_shocks(event_clusters)
    assert clusters == 3
    assert largest < 0.25


def test_a_storm_is_a_cluster_and_a_summer_is_not():
    assert min(known_events.storm_shares(event_clusters)) >= 0.7
    assert known_events.rodents_clustered(event_clusters) < 0.2


def test_twenty_cases_are_found_among_the_crimes():
    assert known_events.outbreaks_found(event_clusters, trials=10) >= 0.8


def test_a_file_of_one_sequence_has_its_cluster():
    assert known_events.wenchuan_held(event_clusters) >= 0.9

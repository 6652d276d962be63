"""Every method on so many rows that a key made of two row numbers outgrows 32 bits.

`scripts/test-windows` runs this file twice: on Linux as a program, which saves the labels, and under Wine as tests.
"""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from spacetime_clustering.core import adjacency
from spacetime_clustering.core.cfsfdp import density_peaks
from spacetime_clustering.core.dbscan import Thresholds, dbscan, optics
from spacetime_clustering.core.families import FamilySettings, event_families
from spacetime_clustering.core.fdca import similar_regions
from spacetime_clustering.core.fdca.moving import moving_regions
from spacetime_clustering.core.numerics.agreement import Overlaps
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.rdmd import event_clusters
from spacetime_clustering.core.scan import ScanSettings, scan
from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.settings.events import CfsfdpSettings, RdmdSettings, SnnSettings
from spacetime_clustering.core.settings.series import FdcaSettings, ModelSettings, MovingSettings
from spacetime_clustering.core.settings.stays import AgnesSettings, Settings, SpectralSettings
from spacetime_clustering.core.simulate.city import simulate_city
from spacetime_clustering.core.simulate.events import simulate_events
from spacetime_clustering.core.simulate.sensors import simulate_sensors
from spacetime_clustering.core.simulate.tracks import simulate_tracks
from spacetime_clustering.core.snn import shared_neighbour_peaks
from spacetime_clustering.core.spatimeclus import model_clusters
from spacetime_clustering.core.spectral import hot_regions, medoid_regions, njw_regions
from spacetime_clustering.core.stays import agnes_stays, peak_stays, stay_points

ROWS = 200_000
LINUX_LABELS = Path(os.environ["LINUX_LABELS"])
THRESHOLDS = Thresholds(distance=1000, window=86_400, min_size=10)


@cache
def events():
    made = simulate_events(size=ROWS, clusters=70)
    return Points.of(made.xy, made.time)


@cache
def fixes():
    made = simulate_tracks(indoor=False, size=ROWS)
    return Points.of(made.xy, made.time, made.track)


@cache
def visits():
    return Points.of(simulate_city(size=ROWS).xy)


@cache
def sensors():
    return simulate_sensors(same_mean=True, sites=ROWS, times=12)


def readings():
    return Readings.of_series(sensors().series)


def published_regions():
    """The paper's merging takes quadratic time, so here the rows are readings, not sites."""
    made = simulate_sensors(same_mean=True, sites=ROWS // 40, times=40)
    return similar_regions(Readings.of_series(made.series), made.links, FdcaSettings(published=True)).labels


def fine_labels():
    """Two labellings with tens of thousands of clusters each, in 32 bits as scipy gives them."""
    return np.random.default_rng(0).integers(ROWS // 2, size=(2, ROWS), dtype=np.int32)


# Each method once. Settings are given where choosing them would take most of the time.
CASES = {
    "stdbscan": lambda: dbscan(events(), THRESHOLDS).labels,
    "stoptics": lambda: optics(events(), THRESHOLDS).labels,
    "stdpcrdmd": lambda: event_clusters(events()).labels,
    "stsnndpc": lambda: shared_neighbour_peaks(events(), SnnSettings(neighbours=10)).labels,
    "densitypeaks": lambda: density_peaks(visits()).labels,
    "stcfsfdp": lambda: peak_stays(fixes()).labels,
    "staypoints": lambda: stay_points(fixes()).labels,
    "stagnes": lambda: agnes_stays(fixes()).labels,
    "hrmksc": lambda: hot_regions(visits()).labels,
    "njw": lambda: njw_regions(visits()).labels,
    "kmedoids": lambda: medoid_regions(visits()).labels,
    "fdca": lambda: similar_regions(readings(), sensors().links).labels,
    "spatimeclus": lambda: model_clusters(readings(), ModelSettings(cluster_count=3, regimes=2, degree=1)).labels,
    "adjacency": lambda: adjacency.triangulated(visits().coords),
    "compare": lambda: Overlaps.of(*fine_labels()).one,
}
if not os.environ.get("QUICK"):
    CASES |= {
        "families": lambda: event_families(events(), FamilySettings("nearest neighbour")).labels,
        "scan": lambda: scan(events(), ScanSettings(distance=500, time_step=30 * 86_400, replications=19)).labels,
        "stdbscan-blank": lambda: dbscan(events()).labels,
        "stoptics-blank": lambda: optics(events()).labels,
        "stsnndpc-blank": lambda: shared_neighbour_peaks(events()).labels,
        "movingregions": lambda: moving_regions(readings(), sensors().links, MovingSettings(3, window=6)).labels,
        "spatimeclus-blank": lambda: model_clusters(readings()).labels,
        "stdpcrdmd-published": lambda: event_clusters(events(), RdmdSettings(published=True)).labels,
        "stsnndpc-published": lambda: shared_neighbour_peaks(events(), SnnSettings(published=True)).labels,
        "densitypeaks-published": lambda: density_peaks(visits(), CfsfdpSettings(published=True)).labels,
        "stcfsfdp-published": lambda: peak_stays(fixes(), Settings(published=True)).labels,
        "stagnes-published": lambda: agnes_stays(fixes(), AgnesSettings(published=True)).labels,
        "hrmksc-published": lambda: hot_regions(visits(), SpectralSettings(published=True)).labels,
        "fdca-published": published_regions,
    }


def test_the_default_integer_has_32_bits():
    assert np.arange(1).dtype == np.int32


@pytest.mark.parametrize("name", CASES)
def test_the_labels_are_those_of_linux(name):
    expected = np.load(LINUX_LABELS / f"{name}.npy")
    assert expected.max() > 0, "One cluster or none proves nothing."
    np.testing.assert_array_equal(CASES[name](), expected)


if __name__ == "__main__":
    for name, case in CASES.items():
        np.save(LINUX_LABELS / f"{name}.npy", case())

"""What a default makes of the known events, and how that changes when its constants move."""

import sys
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np

from spacetime_clustering.core.rdmd import RdmdSettings, event_clusters
from spacetime_clustering.tests.support import catalogues, datasets, rhythms
from spacetime_clustering.tests.support import known_events as known
from spacetime_clustering.tests.support.scores import ari, mainshock_shares

STRUCTURE = "spacetime_clustering.core.structure."
CONSTANTS = {
    "Significance": "background.seeds.SIGNIFICANCE",
    "Neighbours": "bursts._NEIGHBOURS",
    "Neighbours in a small layer": "bursts._FEWEST_BURSTS",
    "Least ratio to the background": "density.LEAST_RATIO",
    "Share of the time that makes a rate rhythm": "background.rhythm._LASTING",
    "Distinct times that make a history": "cloud._FEWEST_TIMES",
    "Share of places that may be strays": "cloud._STRAYS",
    "Tries for each event": "background.seeds._TRIES",
    "Shifted grids": "background.cells.GRIDS",
    "Rounds of thinning": "background.even.ROUNDS",
    "Probes": "cloud.PROBES",
    "Events used to fit the scale": "background.scale._MOST_EVENTS",
    "Step between the speeds tried": "background.scale._STEP",
    "Share of neighbourhoods that stand for the cores": "background.scale._CORES",
    "Height of a mode over its saddle": "modes._STANDARD_ERRORS",
    "Gap between two clouds": "modes._SEPARATION",
    "Depth of a valley": "modes._ROUGHNESS",
    "Share of a burst that marks its onset": "modes._ONSET",
    "Onsets that are together": "modes._TOGETHER",
    "A valley that parts any two": "modes._DEEP",
}


def scorecard(method, trials=40):
    with_rhythms = [rhythms.rhythmic(name, seed) for name in rhythms.RHYTHMS for seed in range(trials // 2)]
    real = (catalogues.crimes(), catalogues.calls("rodents"))
    dealt = [rhythms.dealt_afresh(layer, seed) for layer in real for seed in range(trials // 2)]
    local, held = known.fire_shares(method, "viirs_usa")
    shocks, largest = known.oklahoma_shocks(method)
    storm, purity = known.storm_shares(method)
    quakes, magnitude = datasets.california()
    return {
        "Simulated rhythms with no burst that get a cluster": known.false_alarms(method, with_rhythms),
        "Crimes and rodent calls, with their times dealt out afresh, that get one": known.false_alarms(method, dealt),
        "Clustered VIIRS detections (NASA FIRMS) in local clusters": local,
        "The 20 largest short fires in those": held,
        "Clustered MODIS detections in local clusters": known.fire_shares(method, "modis_australia")[0],
        "Oklahoma's three main shocks (USGS) with a cluster of their own": shocks / 3,
        "Oklahoma's earthquakes in the largest cluster": largest,
        "The tree calls of Boston's storm in one cluster": storm,
        "That cluster that is the storm's": purity,
        "Boston's rodent calls in clusters": known.rodents_clustered(method),
        "Trials in which 20 cases are found among DC's crimes": known.outbreaks_found(method, 40),
        "The month after California's M 7.2 (SCEDC), within 60 km, in its cluster": mainshock_shares(
            quakes, magnitude, method(quakes).labels
        )[0],
        "Wenchuan's first two days (CENC) in one cluster": known.wenchuan_held(method),
    }


def largest_changes():
    sets = [list(datasets.simulated("events").values()), [datasets.stacked_sequences()], [datasets.d1()]]

    def measure():
        given = RdmdSettings(significance=sys.modules[STRUCTURE + "background.seeds"].SIGNIFICANCE)
        indices = [np.mean([ari(truth, event_clusters(each, given).labels) for each, truth in own]) for own in sets]
        return np.array(indices), scorecard(lambda points: event_clusters(points, given), trials=8)

    indices, shares = measure()
    for name, constant in CONSTANTS.items():
        moved = [_with_moved(constant, factor, measure) for factor in (0.7, 1.3)]
        index = max(np.abs(each - indices).max() for each, _ in moved)
        share, line = max((abs(card[line] - shares[line]), line) for _, card in moved for line in shares)
        if index >= 0.01 or share >= 0.05:
            yield [name, index, f"{100 * share:.0f} points", line]


def _with_moved(constant, factor, measure):
    home, _, name = (STRUCTURE + constant).rpartition(".")
    value = getattr(sys.modules[home], name)
    moved = round(value * factor) if isinstance(value, int) else value * factor
    with ExitStack() as patches:
        for key, module in list(sys.modules.items()):
            if key.startswith(STRUCTURE) and getattr(module, name, None) is value:
                patches.enter_context(patch.object(module, name, moved))
        return measure()

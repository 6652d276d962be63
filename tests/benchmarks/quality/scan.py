import numpy as np

from spacetime_clustering.core.scan import ScanSettings, scan
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.support import outbreaks
from spacetime_clustering.tests.support.rhythms import RHYTHMS, rhythmic

LAYERS, TRIALS = 80, 70


def scan_samples():
    yield """The best cluster with `PUBLISHED`, beside that of SaTScan 10.3.2. SaTScan interpolates New Mexico's
    population in its own way. In Humberside a quarter of the random layers tie with the data, and we count those
    against the cluster: without them our p-value would be 0.42."""
    rows = []
    for name, (sample, theirs) in outbreaks.SAMPLES.items():
        best = sample().workings.best
        rows.append([name, best.observed, best.expected, best.llr, best.p_value, *theirs])
    yield table(["Data", "Cases", "Expected", "LLR", "p", "SaTScan's LLR", "Its p"], rows)


def scan_false_alarms():
    yield """Layers of 200 to 500 cases in patchy places, whose times follow a rhythm but have nothing to do with the
    places. With 19 replications, 5% should have a cluster at the level 0.05."""
    rows = []
    for at, name in enumerate(RHYTHMS):
        seeds = range(at * LAYERS, (at + 1) * LAYERS)
        alarms = sum(scan(rhythmic(name, seed)[:500], ScanSettings(replications=19)).count > 0 for seed in seeds)
        rows.append([name, LAYERS, alarms])
    rows.append(["all", LAYERS * len(RHYTHMS), sum(row[2] for row in rows)])
    yield table(["Rhythm", "Layers", "With a cluster"], rows)


def _is_found(layer, seed, published):
    rows, added = outbreaks.with_outbreak(layer, seed)
    found = scan(rows, ScanSettings(distance=1000, replications=39, published=published))
    return np.any(found.labels[-added:] >= 0)


def scan_power():
    yield """Each trial deals a real layer's times afresh, and adds 10 to 25 cases within 200 to 1,000 m and 1 to 7
    days. Power is the share of trials in which a significant cluster holds some of them. Both searches have a
    `DISTANCE` of 1,000 m and the same 39 replications."""
    layers = {
        "Crimes in Washington, 30 days †": outbreaks.crimes(),
        "Burglaries in Chicago, 60 days": outbreaks.first_days(outbreaks.burglaries(), 60),
        "Street lights in Boston, 30 days": outbreaks.first_days(outbreaks.calls("street_lights"), 30),
    }
    rows = []
    for name, layer in layers.items():
        # The ladder was chosen on the first hundred seeds.
        found = [[_is_found(layer, seed, full) for full in (False, True)] for seed in range(100, 100 + TRIALS)]
        rows.append([name, len(layer), TRIALS, *np.mean(found, axis=0)])
    rows.append(["All", "", TRIALS * len(layers), *np.mean([row[3:] for row in rows], axis=0)])
    yield table(["Layer", "Cases", "Trials", "Power of the ladder", "Of `PUBLISHED`"], rows)

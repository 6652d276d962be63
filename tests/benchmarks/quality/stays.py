from itertools import product

import numpy as np

from spacetime_clustering.core.dbscan import Thresholds, dbscan, optics
from spacetime_clustering.core.evaluate.stays import score_stays
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.events import OpticsSettings
from spacetime_clustering.core.settings.stays import AgnesSettings, MatchSettings, Settings
from spacetime_clustering.core.simulate.tracks import simulate_tracks
from spacetime_clustering.core.stays import agnes_stays, peak_stays, stay_points
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import trackintel_labels
from spacetime_clustering.tests.support import datasets

UNTUNED = {
    "`stcfsfdp`": lambda fixes: peak_stays(fixes).labels,
    "`stcfsfdp`, `PUBLISHED`": lambda fixes: peak_stays(fixes, Settings(published=True)).labels,
    "`staypoints`": lambda fixes: stay_points(fixes).labels,
    "`stagnes`": lambda fixes: agnes_stays(fixes).labels,
}
TRACKINTEL = [(10, 2), (20, 2), (50, 2), (50, 3), (100, 2), (100, 5), (200, 5)]


def scored(tracks, method):
    fixes, truth = datasets.as_tracks(tracks)
    return score_stays(
        fixes, np.concatenate([method(each) for each, _ in tracks]), truth, MatchSettings(min_duration=120)
    )


def simulated(indoor):
    made = simulate_tracks(indoor=indoor, size=30_000, rng=1000)
    return [
        (Points.of(made.xy[own], made.time[own]), made.labels[own])
        for own in (made.track == each for each in range(made.track[-1]))
    ]


def stays():
    frozen = list(datasets.simulated("tracks").values())
    sets = {
        "20 frozen indoor tracks": frozen,
        "Simulator, indoor": simulated(True),
        "Simulator, outdoor": simulated(False),
        "Four GPS diaries": datasets.diaries(),
    }
    yield f"""Untuned, as stay F1 / Matthews correlation by fix, as in [scoring stays](scorestays.md), for stays of 2
    minutes or more. trackintel has its best F1 and its best correlation over {len(TRACKINTEL)} settings. The diaries
    were kept by the tracks' carriers, and published by Statistics Netherlands with Utrecht University and by Spang
    and others. They hold only 23 stays, so one stay moves F1 by 0.03, and they were in view when the defaults were
    set."""
    rows = []
    for name, tracks in sets.items():
        ours = [scored(tracks, method) for method in UNTUNED.values()]
        theirs = [scored(tracks, lambda fixes, each=each: trackintel_labels(fixes, *each)) for each in TRACKINTEL]
        best = max(each.f1 for each in theirs), max(each.correlation for each in theirs)
        rows.append(
            [
                name,
                *("{:.3f} / {:.3f}".format(*pair) for pair in [*((each.f1, each.correlation) for each in ours), best]),
            ]
        )
    yield table(["Data", *UNTUNED, "trackintel, tuned"], rows)

    yield """The ST-CFSFDP paper's comparison over distance and window, on the frozen indoor tracks, as precision /
    recall. The window is ST-AGNES's shortest stay. The paper's mall data are not public."""
    finders = {
        "ST-CFSFDP": lambda fixes, d, t: peak_stays(fixes, Settings(d, t)),
        "ST-CFSFDP, `PUBLISHED`": lambda fixes, d, t: peak_stays(fixes, Settings(distance=d, window=t, published=True)),
        "ST-DBSCAN": lambda fixes, d, t: dbscan(fixes, Thresholds(d, t, 10)),
        "ST-OPTICS": lambda fixes, d, t: optics(
            fixes, OpticsSettings(distance=d, window=t, min_size=10, steepness=0.5)
        ),
        "ST-AGNES, `PUBLISHED`": lambda fixes, d, t: agnes_stays(
            fixes, AgnesSettings(distance=d, min_duration=t, published=True)
        ),
    }
    (fixes, truth), rows = datasets.as_tracks(frozen), []
    for distance, window in product((3, 6, 12), (60, 120, 240)):
        scores = (
            score_stays(fixes, _bridged(find(fixes, distance, window).labels), truth, MatchSettings(min_duration=120))
            for find in finders.values()
        )
        rows.append([f"{distance} m, {window} s", *(f"{each.precision:.2f} / {each.recall:.2f}" for each in scores)])
    yield table(["", *finders], [*rows, ["The paper's best precision", "", 0.824, 0.772, 0.782, 0.748]])


def _bridged(labels):
    """Noise within a density cluster is part of its stay. The fixes are in time order."""
    bridged = labels.copy()
    for label in range(labels.max() + 1):
        rows = np.flatnonzero(labels == label)
        between = bridged[rows[0] : rows[-1]]
        between[between < 0] = label
    return bridged

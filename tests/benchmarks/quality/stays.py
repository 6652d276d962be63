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
from spacetime_clustering.tests.benchmarks.peers import trackintel_defaults, trackintel_grid
from spacetime_clustering.tests.support import datasets

UNTUNED = {
    "`stcfsfdp`": lambda fixes: peak_stays(fixes).labels,
    "`stcfsfdp`, `PUBLISHED`": lambda fixes: peak_stays(fixes, Settings(published=True)).labels,
    "`staypoints`": lambda fixes: stay_points(fixes).labels,
    "`stagnes`": lambda fixes: agnes_stays(fixes).labels,
}
HEADER = ["Data", *UNTUNED, "trackintel", "trackintel, tuned"]
# trackintel's grids, as metres and minutes.
INDOORS, OUTDOORS = ((5, 8, 12, 20), (0.5, 1, 2)), ((20, 35, 50, 100, 200), (1, 2, 3, 5))
AT_SEA = ((200, 400, 800, 1500, 3000), (30, 60, 180))


def row(name, layer, grid, shortest=120):
    fixes, truth = layer

    def scores(labels):
        scored = score_stays(fixes, labels, truth, MatchSettings(min_duration=shortest))
        return scored.f1, scored.correlation

    untuned = [scores(method(fixes)) for method in (*UNTUNED.values(), trackintel_defaults)]
    tuned = np.nanmax([untuned[-1], *map(scores, trackintel_grid(fixes, *grid))], axis=0)
    return [name, *("{:.3f} / {:.3f}".format(*pair) for pair in (*untuned, tuned))]


def frozen():
    return datasets.as_tracks(datasets.simulated("tracks").values())


def simulated(indoor):
    made = simulate_tracks(indoor=indoor, size=30_000, rng=1000)
    return Points.of(made.xy, made.time, made.track), made.labels


def real_stays():
    yield """Stay F1 / Matthews correlation by fix, as in [scoring stays](scorestays.md). Stays count from 2 minutes,
    and for ships from 3 hours. trackintel's grid has 12 to 20 pairs of thresholds that suit the data, each with and
    without its merging of stays at one location."""
    rows = [
        row("Ships at Suez (VesselsValue), model-labelled", datasets.ships(), AT_SEA, shortest=3 * 3600),
        row("Four GPS diaries †", datasets.as_tracks(datasets.diaries()), OUTDOORS),
    ]
    yield table(HEADER, rows)
    yield """The ships' 129 spells at anchor come from a rule: under 0.5 knots for 3 hours, within 1,500 m. The diaries
    were kept by the tracks' carriers, and published by Statistics Netherlands with Utrecht University and by Spang and
    others. They hold only 23 stays, so one stay moves F1 by 0.03. Our shortest outdoor stay of 3 minutes was chosen on
    them, so there our default is in effect tuned too. A wait for a train counts as a false stay."""


def simulated_stays():
    yield """Stay F1 / Matthews correlation, as for real tracks. Spikes split the stays of `staypoints` and of
    trackintel, until trackintel's merging joins them again."""
    rows = [
        row("20 frozen indoor tracks †", frozen(), INDOORS),
        row("Simulator, indoor †", simulated(indoor=True), INDOORS),
        row("Simulator, outdoor †", simulated(indoor=False), OUTDOORS),
    ]
    yield table(HEADER, rows)


def cfsfdp_paper():
    yield """The paper's comparison over distance and window, on the frozen indoor tracks †, as precision /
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
    (fixes, truth), rows = frozen(), []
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

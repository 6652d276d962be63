from itertools import product

import numpy as np

from spacetime_clustering.core.dbscan import Thresholds, dbscan, optics
from spacetime_clustering.core.evaluate.stays import score_stays
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.settings.events import OpticsSettings
from spacetime_clustering.core.settings.stays import AgnesSettings, MatchSettings, Settings
from spacetime_clustering.core.simulate.tracks import simulate_tracks
from spacetime_clustering.core.stays import agnes_stays, peak_stays, stay_points
from spacetime_clustering.core.stays.places import summarise_places
from spacetime_clustering.core.stays.trips import trips_and_gaps
from spacetime_clustering.core.summary import summarise
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.benchmarks.peers import (
    trackintel_defaults,
    trackintel_grid,
    trackintel_places,
    trackintel_trips,
)
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.journeys import boat_in_port, nest_errors, silent_share, thinned

UNTUNED = {
    "`stcfsfdp`": lambda fixes: peak_stays(fixes).labels,
    "`stcfsfdp`, `PUBLISHED`": lambda fixes: peak_stays(fixes, Settings(published=True)).labels,
    "`staypoints`": lambda fixes: stay_points(fixes).labels,
    "`stagnes`": lambda fixes: agnes_stays(fixes).labels,
}
HEADER = ["Data", *UNTUNED, "trackintel", "trackintel, tuned"]
# trackintel's grids, as metres and minutes.
INDOORS, OUTDOORS = ((5, 8, 12, 20), (0.5, 1, 2)), ((20, 35, 50, 100, 200), (1, 2, 3, 5))
ANIMALS = ((25, 50, 100, 200, 400), (5, 15, 60, 240))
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
        row("Ships at Suez (VesselsValue), model-labelled †", datasets.ships(), AT_SEA, shortest=3 * 3600),
        row("Four GPS diaries †", datasets.as_tracks(datasets.diaries()), OUTDOORS),
    ]
    yield table(HEADER, rows)
    yield """The ships' 129 spells at anchor come from a rule: under 0.5 knots for 3 hours, within 1,500 m. A track's
    blank radius was developed on them, on the animals below, and on other ships and collars. The diaries were kept by
    the tracks' carriers, and published by Statistics Netherlands with Utrecht University and by Spang and others. They
    hold only 23 stays, so one stay moves F1 by 0.03. Our shortest outdoor stay of 3 minutes was chosen on them, so
    there our default is in effect tuned too. A wait for a train counts as a false stay."""


def our_places(fixes, stays):
    return stays.labels, stays.table["place_id"], summarise_places(fixes, stays).middle


def our_trips(fixes, stays):
    trips = trips_and_gaps(fixes, stays)[0]
    return fixes.time[trips.rows], trips.way


def figures(fixes, score, best, grid, ours=our_places, theirs=trackintel_places):
    untuned = [score(*ours(fixes, find(fixes))) for find in (peak_stays, stay_points, agnes_stays)]
    peer = [score(*theirs(fixes, *pair)) for pair in [(), *product(*grid)]]
    return [f"{value:,.10g}" if np.isfinite(value) else "none" for value in (*untuned, peer[0], best(peer))]


def places_and_trips():
    yield """trackintel's places are its locations, and its trips are its trip legs. Tuned, it has the best of 20 pairs
    of thresholds for each figure, with locations as wide as its stays."""
    (birds, nests), pumas, (sparse, truth) = datasets.kestrels(), datasets.pumas(), thinned(seed=1000)

    def from_nest(*places):
        return np.round(max(nest_errors(birds, *places, nests)))

    def widest(labels, place, _middle):
        inside = labels >= 0
        places = np.unique(place[labels[inside]], return_inverse=True)[1]
        return np.round(summarise(pumas[inside], places).radius.max()) if inside.any() else np.inf

    def unseen(time, trip):
        return round(100 * silent_share(time, trip), 1)

    def recall(labels, *_places):
        return round(score_stays(sparse, labels, truth, MatchSettings(min_duration=600)).recall, 3)

    def nearest_to_one(counts):
        return min(counts, key=lambda count: abs(count - 1))

    rows = {
        "Kestrels †: metres from the nest to the nearest of the three most visited places, for the worse bird": figures(
            birds, from_nest, min, ANIMALS
        ),
        "Pumas †: radius of the widest place, in metres": figures(pumas, widest, min, ANIMALS),
        "GeoLife †: per cent of the time in trips that is silences of over 30 minutes": figures(
            datasets.geolife(), unseen, min, OUTDOORS, our_trips, trackintel_trips
        ),
        "A simulated boat † that is off for a night, and comes on 250 m away: stays": figures(
            boat_in_port(), lambda _labels, place, _middle: len(place), nearest_to_one, ANIMALS
        ),
        "Simulator, outdoor †, with nine fixes in ten dropped: recall of stays of 10 minutes or more": figures(
            sparse, recall, np.nanmax, OUTDOORS
        ),
    }
    header = ["Data and figure", "`stcfsfdp`", "`staypoints`", "`stagnes`", "trackintel", "trackintel, tuned"]
    yield table(header, [[name, *cells] for name, cells in rows.items()])
    yield """The pumas have no truth, so their row shows only that places are sites and not ranges. The kestrels are
    those of Picardi and others, the pumas those of Clapp and others, and GeoLife is by Zheng and others."""


def simulated_stays():
    yield """Stay F1 / Matthews correlation, as for real tracks. Spikes split the stays of trackintel, until its
    merging joins them again."""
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

"""Other tools, called as their users would. Each imports its library only when it is used."""

import tempfile
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from spacetime_clustering.core.evaluate.stays import diary_labels
from spacetime_clustering.core.globe import Ellipsoid
from spacetime_clustering.core.numerics.graphs import as_matrix
from spacetime_clustering.tests.support.datasets import seconds


def _hdbscan_axes(points, time_weight=1):
    """A map as it is. With times, which have another unit, each axis runs from 0 to 1."""
    from sklearn.preprocessing import minmax_scale

    if not np.ptp(points.time):
        return points.coords
    xy = points.coords if points.coords.shape[1] == 2 else Ellipsoid().to_degrees(points.coords)
    return minmax_scale(np.column_stack([xy, points.time])) * [1, 1, time_weight]


def hdbscan(points, **options):
    from sklearn.cluster import HDBSCAN

    return HDBSCAN(copy=True, **options).fit_predict(_hdbscan_axes(points))


def hdbscan_grid(points):
    """The labels at each of a grid of settings, its own defaults among them. Small layers can afford a finer grid."""
    from sklearn.cluster import HDBSCAN

    # Private, but it cuts one tree in many ways, where the public call would build the tree for each.
    from sklearn.cluster._hdbscan._tree import tree_to_labels

    time_weights, neighbours, sizes = (0.2, 1, 5, 25), (2, 5, 15, 40), (5, 15, 40, 100, 250)
    if len(points) < 1000:
        time_weights, neighbours, sizes = (*time_weights, 125), (*neighbours, 3, 8, 10), (*sizes, 2, 10, 25, 60)
    for time_weight, min_samples in product(time_weights if np.ptp(points.time) else [1], neighbours):
        tree = HDBSCAN(min_samples=min_samples, copy=True).fit(_hdbscan_axes(points, time_weight))._single_linkage_tree_
        for min_size, selection in product(sizes, ("eom", "leaf")):
            yield tree_to_labels(tree, min_size, selection)[0]


def position_fixes(fixes):
    """In degrees, which trackintel needs. Planar metres are put on the equator."""
    import geopandas
    import trackintel

    degrees = (
        (fixes.coords - fixes.coords[0]) / 111_195
        if fixes.coords.shape[1] == 2
        else Ellipsoid().to_degrees(fixes.coords)
    )
    columns = {"user_id": fixes.group, "tracked_at": pd.to_datetime(fixes.time, unit="s", utc=True)}
    return trackintel.Positionfixes(
        geopandas.GeoDataFrame(columns, geometry=geopandas.points_from_xy(*degrees.T), crs=4326)
    )


def trackintel_stays(table, metres, minutes):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        options = {"gap_threshold": 1440, "include_last": True, "exclude_duplicate_pfs": False}
        return table.generate_staypoints(dist_threshold=metres, time_threshold=minutes, **options)


def _trackintel_labels(fixes, stays):
    """The stay whose period holds each fix. A period runs up to the first fix outside, which is left out."""
    start, end = seconds(stays.started_at), seconds(stays.finished_at)
    return diary_labels(fixes, stays.user_id.to_numpy(int), start - 0.001, end - 0.001)


def trackintel_defaults(fixes):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _trackintel_labels(fixes, position_fixes(fixes).generate_staypoints()[1])


def trackintel_grid(fixes, distances, durations):
    """The labels at each setting: as found, and with stays merged that follow one another at one location."""
    table = position_fixes(fixes)
    for metres, minutes in product(distances, durations):
        stays = trackintel_stays(table, metres, minutes)[1]
        yield _trackintel_labels(fixes, stays)
        if len(stays):
            located = stays.generate_locations(epsilon=metres)[0]
            for gap in (minutes, 5 * minutes):
                # Its merging fails on the Arrow strings of pandas 3.
                with pd.option_context("mode.string_storage", "python"):
                    merged = located.merge_staypoints(pd.DataFrame(), f"{gap}min")
                yield _trackintel_labels(fixes, merged)


def _trackintel_run(fixes, metres, minutes):
    """With its own defaults if no thresholds are given."""
    table = position_fixes(fixes)
    return trackintel_stays(table, metres, minutes) if metres else table.generate_staypoints()


def trackintel_places(fixes, metres=None, minutes=None):
    """Each fix's stay, each stay's place, and each place's middle."""
    with warnings.catch_warnings(action="ignore"):
        stays = _trackintel_run(fixes, metres, minutes)[1]
        if not len(stays):
            return np.full(len(fixes), -1), np.zeros(0, int), fixes.coords[:0]
        located = stays.generate_locations(**{"epsilon": metres} if metres else {})[0].sort_index()
    place, labels = (
        np.unique(located.location_id.to_numpy(int), return_inverse=True)[1],
        _trackintel_labels(fixes, stays),
    )
    middles = pd.DataFrame(fixes.coords).groupby(labels).mean().reindex(range(len(stays)))
    return labels, place, middles.groupby(place).mean().to_numpy()


def trackintel_trips(fixes, metres=None, minutes=None):
    """The times of the fixes in its trip legs, and the leg of each."""
    from trackintel import Positionfixes

    with warnings.catch_warnings(action="ignore"):
        table, stays = _trackintel_run(fixes, metres, minutes)
        legs = Positionfixes(table).generate_triplegs(stays)[0].dropna(subset="tripleg_id")
    legs = legs.sort_values(["tripleg_id", "tracked_at"])
    return seconds(legs.tracked_at), legs.tripleg_id.to_numpy(int)


def ward(rows, links, count):
    from sklearn.cluster import AgglomerativeClustering

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return AgglomerativeClustering(count, connectivity=as_matrix(len(rows), links)).fit_predict(rows)


def _geoda_weights(sites, links):
    import pygeoda

    matrix = as_matrix(sites, links)
    lists = np.split(matrix.indices, matrix.indptr[1:-1])
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"{site} {len(others)}\n{' '.join(map(str, others))}" for site, others in enumerate(lists)]
        Path(folder, "links.gal").write_text("\n".join([f"0 {sites} sites id", *lines, ""]))
        return pygeoda.read_gal(f"{folder}/links.gal", list(map(str, range(sites))))


def _by_geoda(method, rows, links, count, *arguments, **options):
    """pygeoda refuses islands, so each is made a region beforehand."""
    linked = np.bincount(links.ravel(), minlength=len(rows)) > 0
    weights = _geoda_weights(linked.sum(), (np.cumsum(linked) - 1)[links])
    rest = int(count - np.count_nonzero(~linked))
    found = method(rest, weights, rows[linked].T.tolist(), *arguments, scale_method="raw", cpu_threads=1, **options)
    labels = rest + np.cumsum(~linked) - 1
    labels[linked] = np.unique(found["Clusters"], return_inverse=True)[1]
    return labels


def redcap_grid(rows, links, count):
    """The labels by each linkage."""
    import pygeoda

    for linkage in ("ward", "complete", "average", "single"):
        yield _by_geoda(pygeoda.redcap, rows, links, count, f"fullorder-{linkage}linkage")


def azp(rows, links, count):
    """A local search that moves borders, from the best of many seeded starts."""
    import pygeoda

    return _by_geoda(pygeoda.azp_greedy, rows, links, count, inits=50)


def spectral_grid(points, count):
    """scikit-learn's labels at each of a grid of affinities. The first is its default."""
    from sklearn.cluster import SpectralClustering

    grid = [{"gamma": gamma} for gamma in (1, 0.1, 0.3, 3)]
    grid += [{"affinity": "nearest_neighbors", "n_neighbors": neighbours} for neighbours in (5, 10, 20)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [SpectralClustering(count, random_state=0, **each).fit_predict(points.coords) for each in grid]

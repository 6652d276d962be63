"""Other tools, called as their users would. Each imports its library only when it is used."""

import tempfile
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from spacetime_clustering.core.globe import Ellipsoid
from spacetime_clustering.core.numerics.graphs import as_matrix


def _hdbscan_axes(points, time_weight=1):
    """A map as it is. With times, which have another unit, each axis runs from 0 to 1."""
    from sklearn.preprocessing import minmax_scale

    if not np.ptp(points.time):
        return points.coords
    xy = points.coords if points.coords.shape[1] == 2 else Ellipsoid().to_degrees(points.coords)
    return minmax_scale(np.column_stack([xy, points.time])) * [1, 1, time_weight]


def hdbscan(points):
    """With its own defaults."""
    from sklearn.cluster import HDBSCAN

    return HDBSCAN(copy=True).fit_predict(_hdbscan_axes(points))


def hdbscan_grid(points):
    """The labels at each of a grid of settings, its own defaults among them."""
    from sklearn.cluster import HDBSCAN

    # Private, but it cuts one tree in many ways, where the public call would build the tree for each.
    from sklearn.cluster._hdbscan._tree import tree_to_labels

    time_weights = (0.2, 1, 5, 25) if np.ptp(points.time) else (1,)
    for time_weight, min_samples in product(time_weights, (2, 5, 15, 40)):
        tree = HDBSCAN(min_samples=min_samples, copy=True).fit(_hdbscan_axes(points, time_weight))._single_linkage_tree_
        for min_size, selection in product((5, 15, 40, 100, 250), ("eom", "leaf")):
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


def trackintel_labels(fixes, metres, minutes):
    return (
        trackintel_stays(position_fixes(fixes), metres, minutes)[0].sort_index().staypoint_id.fillna(-1).to_numpy(int)
    )


def ward(rows, links, count):
    from sklearn.cluster import AgglomerativeClustering

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return AgglomerativeClustering(count, connectivity=as_matrix(len(rows), links)).fit_predict(rows)


def redcap(rows, links, count):
    """The labels by each of three linkages, on raw and on standardised series. Each island is a region."""
    import pygeoda

    linked = np.bincount(links.ravel(), minlength=len(rows)) > 0
    matrix, rest = as_matrix(linked.sum(), (np.cumsum(linked) - 1)[links]), count - np.count_nonzero(~linked)
    lists = np.split(matrix.indices, matrix.indptr[1:-1])
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"{site} {len(others)}\n{' '.join(map(str, others))}" for site, others in enumerate(lists)]
        Path(folder, "links.gal").write_text("\n".join([f"0 {len(lists)} sites id", *lines, ""]))
        weights = pygeoda.read_gal(f"{folder}/links.gal", list(map(str, range(len(lists)))))
    for linkage in ("ward", "complete", "average"):
        for scaling in ("raw", "standardize"):
            found = pygeoda.redcap(
                int(rest), weights, rows[linked].T.tolist(), f"fullorder-{linkage}linkage", scale_method=scaling
            )
            labels = rest + np.cumsum(~linked) - 1
            labels[linked] = np.unique(found["Clusters"], return_inverse=True)[1]
            yield labels

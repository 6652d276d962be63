"""Regions of sites as the shared outputs, and the links and the merge tree behind them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from qgis.core import Qgis

from ...core.clustering import Clustering
from ...core.numerics.graphs import Links, components
from ...core.structure.merge_tree import Tree
from ..inputs.readings import SiteSeries
from ..inputs.sites import Sites
from ..job import Job, Results
from .charts.figure import Chart
from .clustering import Look, write_clustering
from .columns import Column
from .lines import lines_through
from .profiles import RegionProfiles
from .styles import Words, style_lines
from .writer import Writer

Charts = Callable[[Clustering, RegionProfiles, list[str]], list[Chart]]


def write_regions(job: Job, writer: Writer, series: SiteSeries, found: Clustering, charts: Charts) -> Results:
    """The clustering is one of the sites with readings."""
    layer, site = series.sites.layer, np.searchsorted(series.known, series.sites.of_point)
    has_readings = np.isin(series.sites.of_point, series.known)
    unread = np.isin(np.arange(len(layer.table)), layer.usable[~has_readings])
    layer = replace(
        layer,
        usable=layer.usable[has_readings],
        points=layer.points[has_readings],
        faults=layer.faults | {"no readings": unread},
    )
    profiles = RegionProfiles(series.variables, found.labels, series.clock, getattr(found.settings, "period", None))
    profiles.write(writer, job.raw("FIELD_NAME").strip())
    own_charts = partial(charts, found, profiles)
    words = Words("region", "rows", None, "size")
    look = Look(own_charts, words, sentences=profiles.sentences, are_regions=True, clock=series.clock)
    return write_clustering(job, writer, layer, found.at(site[has_readings]), look)


def write_tree(writer: Writer, series: SiteSeries, found: Clustering) -> None:
    """A row for each site and each merge, with the merge that takes it in."""
    tree = found.workings.tree if found.workings else Tree(0, found.labels, found.labels, np.zeros(0))
    merges, nodes = tree.linkage(), np.arange(tree.sites + len(tree.cost))
    parent = np.zeros(len(nodes), int)
    parent[merges[:, :2].astype(int)] = nodes[tree.sites :, None] + 1
    ids = [series.sites.ids[site] or None for site in series.known.tolist()]
    columns = [
        Column("NODE", nodes + 1),
        Column("PARENT", np.ma.masked_equal(parent, 0)),
        Column("SITE_ID", np.array(ids + [None] * len(merges), object)),
        Column("NUM_SITES", np.append(np.ones(tree.sites), merges[:, 3]).astype(int)),
        Column("COST", np.append(np.full(tree.sites, np.nan), merges[:, 2])),
    ]
    writer.table("TREE", columns)


def write_links(job: Job, writer: Writer, sites: Sites, links: Links) -> Results:
    layer, part = sites.layer, components(len(sites), *links)
    ids, rows = layer.others["ID_FIELD"], layer.usable[sites.first]
    names = ids.at(rows)
    columns = [
        Column("FROM_ID", names[links[0]], ids.field),
        Column("TO_ID", names[links[1]], ids.field),
        Column("LENGTH", np.linalg.norm(np.subtract(*sites.coords[links]), axis=1)),
        Column("PART", part[links[0]] + 1),
    ]
    lines = lines_through(layer, sites.first[links.T.ravel()], np.arange(links.size) // 2)
    crs = layer.table.source.sourceCrs()
    writer.create("OUTPUT", lines, Qgis.WkbType.LineString, crs, columns, style_lines, job.progress(0.5, 1))
    sizes = np.bincount(part)
    islands = [f"'{sites.ids[site]}'" for site in np.flatnonzero(sizes[part] == 1)]
    if some := ", ".join(islands[:10]) + " and more" * (len(islands) > 10):
        job.warn(f"Islands, with no link ({len(islands):,} of {len(sites):,} sites): {some}.")
    if len(sizes) > len(islands) + 1:
        job.warn(f"The linked sites fall into {len(sizes) - len(islands):,} parts, which the field PART tells apart.")
    return {"NUM_LINKS": links.shape[1], "NUM_PARTS": len(sizes), "NUM_ISLANDS": len(islands)}

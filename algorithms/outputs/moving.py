"""Regions that move: a row for each site in each period, and a point for each region."""

from dataclasses import replace
from functools import partial

import numpy as np
from qgis.core import Qgis, QgsExpression, QgsVectorLayer

from ...core.clustering import Clustering
from ...core.numerics.runs import first_alike, place_in_run
from ...core.points import Points
from ...core.summary import summarise
from ...core.types import NOISE, Floats, Ints
from ..inputs.clock import DAY, Clock
from ..inputs.readings import SiteSeries
from ..job import Job, Results
from .charts.moving import moving_charts
from .colours import colour_clusters
from .columns import Column, cluster_ids, point_geometries
from .report import Subject, render_report
from .settings import state_outcome
from .styles import Legend, Words, set_period, style_clusters, style_rows
from .writer import Style, Writer


def write_moving_regions(job: Job, writer: Writer, series: SiteSeries, found: Clustering) -> Results:
    layer, clock = series.sites.layer, series.clock
    starts, ends = (found.workings.periods.start, found.workings.periods.end) if found.workings else np.zeros((2, 0))
    site, period = np.divmod(np.flatnonzero(found.labels != NOISE), max(len(starts), 1))
    nodes = Points(series.sites.coords[series.known[site]], starts[period], np.zeros(len(site), int))
    summary = summarise(nodes, found.labels[found.labels != NOISE])
    words = Words("region", "rows", None, "size")
    settings = state_outcome(job, layer.frame.unit, found, clock)
    legend = Legend(job.raw("FIELD_NAME").strip(), colour_clusters(summary), summary.size, words)

    rows, node, roles = _rows_in_periods(series, len(starts))
    labels, period = np.append(found.labels, NOISE)[node], np.where(node < 0, -1, node % max(len(starts), 1))
    roles[(labels == NOISE) & (node >= 0)] = "no readings"
    by_row = [
        Column("START_TIME", _stamps(clock, np.append(starts, np.nan))[period]),
        Column("END_TIME", _stamps(clock, np.append(ends, np.nan))[period]),
        Column(legend.column, cluster_ids(labels)),
        Column("CLUSTER_ROLE", roles),
    ]
    style = partial(_playing, partial(style_rows, legend=legend, time=None, shown=len(series.sites)), clock)
    writer.repeat("OUTPUT", layer.table, rows, by_row, style, job.progress(0.7, 0.95))

    by_region = [Column(legend.column, np.arange(1, found.count + 1)), Column("CLUSTER_SIZE", summary.size)]
    for name, values in found.table.items():
        by_region.append(Column(name.upper(), _stamps(clock, values) if name.endswith("_time") else values))
    if writer.wants("CLUSTERS"):
        points, crs = point_geometries(layer.frame.to_layer(summary.middle)), layer.table.source.sourceCrs()
        style = partial(_playing, partial(style_clusters, legend=legend, dated=False), clock)
        writer.create("CLUSTERS", points, Qgis.WkbType.Point, crs, by_region, style, job.progress(0.95, 0.97))
    if writer.wants("REPORT"):
        # The periods are times on the wall clock already.
        charts = moving_charts(found.workings, replace(clock, zone=None), legend.colours) if found.workings else []
        subject = replace(Subject.of(layer, 0, []), clock=clock)
        writer.text("REPORT", render_report(job, subject, legend, by_region, settings, charts))
    return {"NUM_CLUSTERS": found.count, "NUM_NOISE": 0} | {setting.name: setting.value for setting in settings}


def _rows_in_periods(series: SiteSeries, periods: int) -> tuple[Ints, Ints, np.ndarray]:
    """For each row of the output: the input's row, its node or -1, and its role.

    Each of a site's shapes is repeated for each period. A row that is of no use stands once.
    """
    sites, layer = series.sites, series.sites.layer
    is_first = first_alike(np.column_stack([sites.of_point, layer.table.xy[layer.usable]])) == np.arange(
        len(layer.usable)
    )
    repeats, site = np.ones(len(layer.table), int), np.full(len(layer.table), -1)
    roles = np.full(len(layer.table), "no readings", object)
    for role, marked in layer.faults.items():
        roles[marked] = role
    has_readings = np.isin(sites.of_point, series.known)
    repeats[layer.usable] = is_first * np.where(has_readings, periods, 1)
    site[layer.usable[has_readings]] = np.searchsorted(series.known, sites.of_point[has_readings])
    roles[site >= 0] = "member"
    rows = np.repeat(np.arange(len(site)), repeats)
    return rows, np.where(site[rows] < 0, -1, site[rows] * periods + place_in_run(rows)), roles[rows]


def _stamps(clock: Clock, on_the_wall: Floats) -> np.ndarray:
    known = np.nan_to_num(on_the_wall)
    return clock.stamps(on_the_wall - clock.offsets(known - clock.offsets(known)))


def _playing(style: Style, clock: Clock, layer: QgsVectorLayer, names: dict[str, str]) -> None:
    """Styles a layer, and shows one period at a time. Times with no date are played from the start of 2000."""
    style(layer, names)
    set_period(layer, names["START_TIME"], names["END_TIME"])
    temporal = layer.temporalProperties()
    temporal.setLimitMode(Qgis.VectorTemporalLimitMode.IncludeBeginExcludeEnd)
    if not clock.dated:
        seconds = (
            f"{QgsExpression.quotedColumnRef(names[name])} * {clock.unit or DAY}" for name in ("START_TIME", "END_TIME")
        )
        start, end = (f"make_datetime(2000, 1, 1, 0, 0, 0) + make_interval(seconds:={each})" for each in seconds)
        temporal.setStartExpression(start)
        temporal.setEndExpression(end)

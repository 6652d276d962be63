"""A clustering of points as the outputs that all tools share: OUTPUT, CLUSTERS, AREAS, REPORT and the values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from qgis.core import Qgis

from ...core.clustering import Clustering
from ...core.settings import MethodSettings
from ...core.summary import Peaks, Summary, find_peaks, summarise
from ...core.types import NOISE, Floats, Ints
from ..inputs.clock import Clock
from ..inputs.points import PointLayer
from ..job import Job, Results
from .areas import areas_of, square_kilometres
from .charts.figure import Chart
from .charts.overview import space_and_time
from .colours import colour_clusters
from .columns import Column, cluster_ids, point_geometries, wkb_geometries
from .report import Subject, render_report
from .settings import state_settings
from .styles import Legend, Words, style_clusters, style_rows
from .writer import Style, Writer

# The core counts these from 0.
_COUNTED_FROM_ONE = ("order", "stay_order", "place_id")
_ROLE_NAMES = {"stray": "border"}


@dataclass(frozen=True)
class Look:
    """How one method's clusters are shown. `charts` makes its own charts from the clusters' colours."""

    charts: Callable[[list[str]], list[Chart]] = lambda _colours: []
    words: Words = Words()
    # What sets each of the first clusters apart.
    sentences: Callable[[], list[str]] = list
    # These take the place of the usual ones.
    overview: Callable[[PointLayer, Ints, Summary, list[str]], list[Chart]] = space_and_time
    style: Style | None = None
    areas: list[bytes] | None = None
    # Whether clusters share out the map, so that their areas must not overlap.
    are_regions: bool = False
    # Spells the settings, if the layer has no times.
    clock: Clock | None = None
    # Those of a step that came before the method.
    earlier_settings: MethodSettings = MethodSettings()
    # Sentences that head the report.
    findings: Sequence[str] = ()


def write_clustering(job: Job, writer: Writer, layer: PointLayer, found: Clustering, look: Look) -> Results:
    strays, words = found.roles.get("stray"), look.words
    summary = summarise(layer.points, found.labels, found.middle, strays)
    count, noise = found.count, int(np.count_nonzero(found.labels == NOISE))
    for notice in found.notices:
        job.warn(notice)
    used = found.settings
    # The count is for each group, so only an ungrouped run has one to hand back.
    if getattr(used, "cluster_count", 0) is None and count and not layer.groups:
        used = replace(used, cluster_count=count)
    settings = state_settings(job, layer.frame.unit, look.earlier_settings, layer.clock)
    settings += state_settings(job, layer.frame.unit, used, look.clock or layer.clock)
    rest = f" {noise:,} of {len(layer.points):,} {words.points} are {words.noise}." if words.noise else ""
    job.log(f"Found {count:,} {words.cluster if count == 1 else words.clusters}.{rest}")
    strength = layer.numbers.get("PEAK_FIELD")
    peaks = None if strength is None else find_peaks(layer.points, found.labels, strength)
    colours = colour_clusters(summary, job.progress(0.69, 0.7))
    legend = Legend(job.raw("FIELD_NAME").strip(), colours, summary.size, words)

    by_row = _row_columns(layer, found, summary, peaks, legend.column)
    time = time_of_rows(layer)
    writer.extend("OUTPUT", layer.table, by_row, partial(style_rows, legend=legend, time=time), job.progress(0.7, 0.9))

    own = {column.name: column for column in _own_columns(found.table)}
    # The method's own column takes the place of a usual one of its name.
    identity, *usual = _cluster_columns(layer, summary, peaks, legend.column)
    by_cluster = [identity, *(own.pop(column.name, column) for column in usual), *own.values()]
    by_cluster += group_columns(layer, summary.first)
    style = look.style or partial(style_clusters, legend=legend, dated=layer.clock.dated)
    crs, middles = layer.table.source.sourceCrs(), layer.frame.to_layer(summary.middle)
    if writer.wants("CLUSTERS"):
        points = point_geometries(middles)
        writer.create("CLUSTERS", points, Qgis.WkbType.Point, crs, by_cluster, style, job.progress(0.9, 0.92))
    if writer.wants("AREAS"):
        inside = found.labels if strays is None else np.where(strays, NOISE, found.labels)
        areas = look.areas or areas_of(layer, inside, middles, job.progress(0.92, 0.97), apart=look.are_regions)
        shapes, columns = wkb_geometries(areas), by_cluster
        if "area_km2" not in found.table:
            columns = [*by_cluster, Column("AREA_KM2", square_kilometres(layer.frame, areas, middles))]
        writer.create("AREAS", shapes, Qgis.WkbType.MultiPolygon, crs, columns, style, job.progress(0.97, 0.98))
    if writer.wants("REPORT"):
        figures = []
        if len(layer.points):
            figures = [*look.overview(layer, found.labels, summary, colours), *look.charts(colours)]
        subject = Subject.of(layer, noise, look.sentences())
        writer.text("REPORT", render_report(job, subject, legend, by_cluster, settings, figures, look.findings))
    return {"NUM_CLUSTERS": count, "NUM_NOISE": noise} | {setting.name: setting.value for setting in settings}


def group_columns(layer: PointLayer, points: Ints) -> list[Column]:
    """The group fields, with the values that these points have."""
    rows = layer.usable[points]
    return [Column(group.field.name(), group.at(rows), group.field) for group in layer.groups]


def time_of_rows(layer: PointLayer) -> str | None:
    """The field by which the Temporal Controller plays the rows."""
    return layer.time_field or ("EVENT_TIME" if layer.clock.dated else None)


def time_columns(layer: PointLayer) -> list[Column]:
    """That field, if the input does not have it."""
    if layer.time_field or not layer.clock.dated:
        return []
    return [Column("EVENT_TIME", layer.for_all_rows(layer.clock.stamps(layer.points.time)))]


def _own_columns(columns: dict[str, np.ndarray]) -> list[Column]:
    return [
        Column(name.upper(), values + 1 if name in _COUNTED_FROM_ONE else values) for name, values in columns.items()
    ]


def _row_columns(
    layer: PointLayer, found: Clustering, summary: Summary, peaks: Peaks | None, name: str
) -> list[Column]:
    for_all_rows = layer.for_all_rows
    roles = np.array(["member", "noise"], object)[(found.labels == NOISE).astype(int)]
    for role, marked in found.roles.items():
        roles[marked] = _ROLE_NAMES.get(role, role)
    roles = for_all_rows(roles)
    for role, marked in layer.faults.items():
        roles[marked] = role
    columns = [
        Column(name, for_all_rows(cluster_ids(found.labels))),
        Column("CLUSTER_SIZE", for_all_rows(np.ma.masked_equal(np.append(summary.size, 0)[found.labels], 0))),
        Column("CLUSTER_ROLE", roles),
        *(Column(score.name, for_all_rows(score.values)) for score in _own_columns(found.scores)),
    ]
    if peaks:
        names = ["before", "peak", "after", None] if layer.clock.known else [None, "peak", None, None]
        phases = np.array(names, object)[np.nan_to_num(peaks.phase + 1, nan=3).astype(int)]
        columns.append(Column("PEAK_PHASE", for_all_rows(phases)))
    return columns + time_columns(layer)


def _cluster_columns(layer: PointLayer, summary: Summary, peaks: Peaks | None, name: str) -> list[Column]:
    clock = layer.clock
    unknown = 0 if clock.known else np.nan

    def stamps(time: Floats) -> np.ndarray:
        return clock.stamps(time + unknown)

    columns = [
        Column(name, np.arange(1, len(summary.size) + 1)),
        Column("CLUSTER_SIZE", summary.size),
        Column("START_TIME", stamps(summary.start)),
        Column("END_TIME", stamps(summary.end)),
        Column("DURATION", clock.lengths(summary.end - summary.start + unknown)),
        Column("RADIUS", summary.radius),
    ]
    if peaks:

        def at_peak(values: Floats) -> np.ndarray:
            return np.ma.masked_where(peaks.row < 0, values[peaks.row])

        x, y = layer.table.xy[layer.usable].T
        columns += [
            Column("PEAK_VALUE", at_peak(layer.numbers["PEAK_FIELD"])),
            Column("PEAK_TIME", at_peak(stamps(layer.points.time))),
            Column("PEAK_X", at_peak(x)),
            Column("PEAK_Y", at_peak(y)),
            Column("NUM_BEFORE", np.ma.masked_where((peaks.row < 0) | (not clock.known), peaks.before)),
            Column("NUM_AFTER", np.ma.masked_where((peaks.row < 0) | (not clock.known), peaks.after)),
        ]
    if layer.points.count is not None:
        columns.append(Column("OBSERVED", summary.observed))
    return columns

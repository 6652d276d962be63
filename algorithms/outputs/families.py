"""Families of events as the shared outputs, with the declustered layer, the links and the Knox table."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from qgis.core import Qgis

from ...core.clustering import Clustering
from ...core.families.knox import KnoxTable, knox_table
from ...core.types import NOISE, Ints
from ..inputs.points import PointLayer
from ..job import Job, Results
from .charts.families import family_charts
from .clustering import Look, time_columns, time_of_rows, write_clustering
from .columns import Column, cluster_ids
from .lines import lines_through
from .styles import Words, style_declustered, style_lines
from .writer import Writer


def write_families(job: Job, writer: Writer, layer: PointLayer, found: Clustering) -> Results:
    background = int(np.count_nonzero(found.scores["parent_id"] < 0))
    job.log(f"{background:,} events are background, and {len(layer.points) - background:,} were triggered.")
    knox = cache(lambda: job.compute(knox_table, layer.points, found.settings))
    if writer.wants("KNOX"):
        writer.table("KNOX", _knox_columns(layer, knox()))
    # Before OUTPUT, which adds its columns to the run's one copy of the rows.
    if writer.wants("DECLUSTERED"):
        _write_declustered(job, writer, layer, found)

    ids = {name: cluster_ids(found.scores[name]) for name in ("event_id", "parent_id")}
    look = Look(
        charts=lambda colours: family_charts(layer, found, job.compute(found.workings.log_eta), knox(), colours),
        words=Words("family", "events", "lone background", plural="families"),
    )
    results = write_clustering(job, writer, layer, replace(found, scores=found.scores | ids), look)
    if writer.wants("LINKS"):
        _write_links(job, writer, layer, found)
    return results | {"NUM_BACKGROUND": background}


def _write_declustered(job: Job, writer: Writer, layer: PointLayer, found: Clustering) -> None:
    is_lone = found.labels == NOISE
    sizes = np.where(is_lone, 1, np.bincount(found.labels + 1)[found.labels + 1])
    own = {
        job.raw("FIELD_NAME").strip(): cluster_ids(found.labels),
        "CLUSTER_SIZE": sizes,
        "EVENT_ID": found.scores["event_id"] + 1,
    }
    columns = [*(Column(name, layer.for_all_rows(values)) for name, values in own.items()), *time_columns(layer)]
    style = partial(style_declustered, largest=int(sizes.max(initial=1)), time=time_of_rows(layer))
    kept = layer.usable[is_lone | found.roles["centre"]]
    writer.extract("DECLUSTERED", layer.table, kept, columns, style, job.progress(0.65, 0.69))


def _write_links(job: Job, writer: Writer, layer: PointLayer, found: Clustering) -> None:
    by_id: Ints = np.argsort(found.scores["event_id"])
    child = by_id[found.scores["parent_id"][by_id] >= 0]
    parent, points, clock = by_id[found.scores["parent_id"][child]], layer.points, layer.clock
    columns = [
        Column(job.raw("FIELD_NAME").strip(), found.labels[child] + 1),
        Column("PARENT_ID", found.scores["parent_id"][child] + 1),
        Column("EVENT_ID", found.scores["event_id"][child] + 1),
        Column("GENERATION", found.scores["generation"][child]),
        Column("START_TIME", clock.stamps(points.time[parent])),
        Column("END_TIME", clock.stamps(points.time[child])),
        Column("DURATION", clock.lengths(points.time[child] - points.time[parent])),
        Column("LENGTH", np.linalg.norm(points.coords[child] - points.coords[parent], axis=1)),
    ]
    lines = lines_through(layer, np.column_stack([parent, child]).ravel(), np.arange(2 * len(child)) // 2)
    style, crs = partial(style_lines, dated=clock.dated, size=0.4), layer.table.source.sourceCrs()
    writer.create("LINKS", lines, Qgis.WkbType.LineString, crs, columns, style, job.progress(0.98, 1))


def _knox_columns(layer: PointLayer, knox: KnoxTable) -> list[Column]:
    row, column = np.indices(knox.observed.shape).reshape(2, -1)
    delay = layer.clock.lengths(np.append(0, knox.delay))
    return [
        Column("FROM_DISTANCE", np.append(0, knox.distance)[row]),
        Column("TO_DISTANCE", knox.distance[row]),
        Column("FROM_DELAY", delay[column]),
        Column("TO_DELAY", delay[column + 1]),
        # QGIS's whole numbers end at 2^31, and pairs do not.
        Column("OBSERVED", knox.observed.ravel().astype(float)),
        Column("EXPECTED", knox.expected.ravel()),
        Column("RATIO", knox.ratio.ravel()),
        Column("P_VALUE", knox.p_value.ravel()),
    ]

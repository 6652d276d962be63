"""A scan's clusters as the shared outputs, with their circles and the finding in words."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...core.clustering import Clustering
from ..inputs.clock import DAY
from ..inputs.points import PointLayer
from ..job import Job, Results
from .areas import circles_of, has_polygons
from .bulletin import bulletin
from .charts.scan import scan_charts
from .clustering import Look, write_clustering
from .styles import Words
from .writer import Writer


def write_scan(job: Job, writer: Writer, layer: PointLayer, found: Clustering) -> Results:
    clock, table, best = layer.clock, dict(found.table), found.workings.best
    if "recurrence" in table:
        table["recurrence"] = table["recurrence"] / DAY if clock.dated else clock.lengths(table["recurrence"])
    used = found.settings if clock.known else replace(found.settings, window=None, time_step=None)
    sentences = bulletin(layer, found)
    for sentence in sentences:
        job.log(sentence)
    is_circled = writer.wants("AREAS") and not has_polygons(layer)
    look = Look(
        words=Words(noise="background"),
        overview=partial(scan_charts, found.workings),
        areas=circles_of(layer, found.middle, table["radius"]) if is_circled and found.middle is not None else None,
        findings=sentences,
    )
    by_row = replace(found.at(np.arange(len(layer.points))), table=table, settings=used)
    return write_clustering(job, writer, layer, by_row, look) | {"P_VALUE": best.p_value if best else None}

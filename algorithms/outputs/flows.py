"""The moves between hot regions, as arrows."""

from dataclasses import replace
from functools import partial

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsArrowSymbolLayer,
    QgsExpression,
    QgsFeatureRequest,
    QgsLineSymbol,
    QgsProperty,
    QgsSingleSymbolRenderer,
    QgsSymbolLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core.spectral.flows import Flows, flows_of_visitors, flows_to_destinations
from ...core.types import NOISE, Floats, Ints
from ..inputs.visits import VisitLayer
from ..job import Job
from .columns import Column, wkb_geometries
from .writer import Writer

_NO_MOVES = (
    "FLOWS is empty, since nothing says who went where. Give VISITOR_FIELD and the time, or the destinations' "
    "TO_X_FIELD and TO_Y_FIELD."
)


def write_flows(job: Job, writer: Writer, read: VisitLayer, labels: Ints, middles: Floats) -> None:
    """`middles` are the regions' places in the layer's CRS."""
    flows = _flows(job, read, labels)
    start, end = middles[flows.origin], middles[flows.destination]
    if world := read.layer.frame.wraps_at:
        end[:, 0] -= world * np.round((end[:, 0] - start[:, 0]) / world)
    columns = [
        Column("FROM_REGION", flows.origin + 1),
        Column("TO_REGION", flows.destination + 1),
        Column("MOVES", flows.moves),
        Column("MEDIAN_DURATION", flows.median_duration),
    ]
    lines = wkb_geometries(shapely.to_wkb(shapely.linestrings(np.stack([start, end], axis=1))))
    style, crs = partial(_style, most=int(flows.moves.max(initial=1))), read.layer.table.source.sourceCrs()
    writer.create("FLOWS", lines, Qgis.WkbType.LineString, crs, columns, style, job.progress(0.98, 0.99))


def _flows(job: Job, read: VisitLayer, labels: Ints) -> Flows:
    visits, clock = read.visits, read.layer.clock
    if read.destinations is not None:
        return flows_to_destinations(visits.points, labels, read.destinations, visits.duration)
    points = replace(visits.points, time=clock.lengths(visits.points.time))
    if not (clock.known and replace(visits, points=points).has_sequences):
        job.warn(_NO_MOVES)
        labels = np.full(len(labels), NOISE)
    return flows_of_visitors(points, labels, visits.duration)


def _style(layer: QgsVectorLayer, names: dict[str, str], *, most: int) -> None:
    """Half arrows, so that the two directions lie side by side. The widest are drawn last."""
    moves = QgsExpression.quotedColumnRef(names["MOVES"])
    arrow, properties = QgsArrowSymbolLayer(), QgsSymbolLayer.Property
    arrow.setIsCurved(False)
    arrow.setArrowType(QgsArrowSymbolLayer.ArrowType.ArrowRightHalf)
    arrow.setOffset(0.3)
    arrow.subSymbol().setColor(QColor("#c02b5d8a"))
    arrow.subSymbol().symbolLayer(0).setStrokeColor(QColor("white"))
    arrow.subSymbol().symbolLayer(0).setStrokeWidth(0.1)
    sizes = {
        properties.ArrowWidth: (0.5, 6),
        properties.ArrowStartWidth: (0.5, 6),
        properties.ArrowHeadLength: (2, 4),
        properties.ArrowHeadThickness: (1, 5),
    }
    for size, (least, more) in sizes.items():
        arrow.setDataDefinedProperty(size, QgsProperty.fromExpression(f"{least} + {more} * {moves} / {most}"))
    renderer = QgsSingleSymbolRenderer(QgsLineSymbol([arrow]))
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([QgsFeatureRequest.OrderByClause(moves)]))
    renderer.setOrderByEnabled(True)
    layer.setRenderer(renderer)

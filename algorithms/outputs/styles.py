"""How layers look and behave in the Temporal Controller."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsExpression,
    QgsFillSymbol,
    QgsGradientColorRamp,
    QgsGraduatedSymbolRenderer,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRendererCategory,
    QgsRendererRange,
    QgsSimpleMarkerSymbolLayer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor

from ...core.types import Ints
from .colours import NOISE_COLOUR
from .containers import STYLE_NAME
from .formats import DATABASES, driver_of
from .namesakes import owner_of_style

_LISTED_CLUSTERS, _LISTED_RANKS = 40, 10
# Drawing levels, so that the large clusters lie on top, and the relative size of a dot in each.
_NOISE, _SMALLER, _LISTED = 0, 1, 3
_SIZES = {_NOISE: 0.6, _SMALLER: 0.8, _LISTED: 1.0}
_VISIT_CLASSES = [
    (0.5, 1.5, "#9ecae1", "1 visit"),
    (1.5, 4.5, "#5ba3d0", "2 to 4 visits"),
    (4.5, 19.5, "#2171b5", "5 to 19 visits"),
    (19.5, 1e30, "#08306b", "20 or more visits"),
]


@dataclass(frozen=True)
class Words:
    """What users call a cluster, its members and the rest, and what ranks the clusters if their start does not."""

    cluster: str = "cluster"
    points: str = "points"
    noise: str | None = "noise"
    ranked_by: str | None = None
    plural: str | None = None

    @property
    def clusters(self) -> str:
        return self.plural or f"{self.cluster}s"


@dataclass(frozen=True)
class Legend:
    """The name of the cluster column, and each cluster's colour and size."""

    column: str
    colours: list[str]
    sizes: Ints
    words: Words = Words()


def style_rows(
    layer: QgsVectorLayer, names: dict[str, str], *, legend: Legend, time: str | None, shown: int = 0
) -> None:
    """For a layer of the input's rows, or `shown` of them at once. `time` is an added column or an input's field."""
    # Small dots keep a large layer's structure visible.
    size = float(np.interp(np.log10(max(shown or layer.featureCount(), 1)), [3, 5], [2.0, 0.9]))

    def symbol(colour: str, level: int) -> QgsSymbol:
        made = _symbol(layer, colour, size * _SIZES[level])
        made.symbolLayer(0).setRenderingPass(level)
        if level != _NOISE and "CLUSTER_ROLE" in names and isinstance(made, QgsMarkerSymbol):
            made.appendSymbolLayer(_centre_mark(colour, names["CLUSTER_ROLE"], level))
        return made

    noise = QgsRendererCategory("", symbol(NOISE_COLOUR, _NOISE), f"In no {legend.words.cluster}")
    renderer = QgsCategorizedSymbolRenderer(names[legend.column], [*_categories(legend, symbol), noise])
    renderer.setUsingSymbolLevels(True)
    layer.setRenderer(renderer)
    if time:
        set_period(layer, names.get(time, time), None)


def style_clusters(layer: QgsVectorLayer, names: dict[str, str], *, legend: Legend, dated: bool) -> None:
    """For a layer with a point or an area for each cluster."""
    share = f"{QgsExpression.quotedColumnRef(names['CLUSTER_SIZE'])} / {legend.sizes.max(initial=1)}"

    def symbol(colour: str, _level: int) -> QgsSymbol:
        made = _disc(layer, colour, 3)
        if isinstance(made, QgsMarkerSymbol):
            made.setDataDefinedSize(QgsProperty.fromExpression(f"2 + 5 * sqrt({share})"))
        return made

    layer.setRenderer(QgsCategorizedSymbolRenderer(names[legend.column], _categories(legend, symbol)))
    if dated:
        set_period(layer, names["START_TIME"], names["END_TIME"])


def style_stays(layer: QgsVectorLayer, names: dict[str, str], *, classes: dict[float, str], dated: bool) -> None:
    """For a layer with a point or an area for each stay. `classes` names the durations from each bound on."""
    ramp, ranges = QgsGradientColorRamp(QColor("#fdb863"), QColor("#54278f")), []
    for step, ((low, label), high) in enumerate(zip(classes.items(), [*list(classes)[1:], 1e30], strict=True)):
        share = step / max(len(classes) - 1, 1)
        ranges.append(QgsRendererRange(low, high, _disc(layer, ramp.color(share).name(), 2 + 4 * share), label))
    layer.setRenderer(QgsGraduatedSymbolRenderer(names["DURATION"], ranges))
    if dated:
        set_period(layer, names["START_TIME"], names["END_TIME"])


def style_ranks(layer: QgsVectorLayer, names: dict[str, str], *, count: int) -> None:
    """For a layer with a point or an area for each region. The first are darkest and largest."""
    ramp, ranges = QgsGradientColorRamp(QColor("#a50f15"), QColor("#fdc97a")), []
    for step in range(steps := min(count, _LISTED_RANKS)):
        last, share = count if step == steps - 1 else step + 1, step / max(steps - 1, 1)
        label = f"{step + 1}" if last == step + 1 else f"{step + 1} to {last}"
        ranges.append(
            QgsRendererRange(step + 0.5, last + 0.5, _disc(layer, ramp.color(share).name(), 8 - 4 * share), label)
        )
    layer.setRenderer(QgsGraduatedSymbolRenderer(names["RANK"], ranges))
    if layer.geometryType() == Qgis.GeometryType.Point:
        _label(layer, QgsExpression.quotedColumnRef(names["RANK"]))


def style_places(layer: QgsVectorLayer, names: dict[str, str], *, longest: float) -> None:
    """Places grow with the time spent, up to the `longest`, and darken with their visits. The first show their rank."""
    rank, time_spent = (QgsExpression.quotedColumnRef(names[name]) for name in ("RANK", "TIME_SPENT"))
    ranges = []
    for level, (low, high, colour, label) in enumerate(_VISIT_CLASSES):
        disc = _disc(layer, colour, 3)
        disc.setDataDefinedSize(QgsProperty.fromExpression(f"1.8 + 7 * sqrt({time_spent} / {longest or 1})"))
        disc.symbolLayer(0).setRenderingPass(level)
        ranges.append(QgsRendererRange(low, high, disc, label))
    renderer = QgsGraduatedSymbolRenderer(names["VISITS"], ranges)
    renderer.setUsingSymbolLevels(True)
    layer.setRenderer(renderer)
    _label(layer, f"if({rank} <= {_LISTED_RANKS}, {rank}, NULL)")


def style_declustered(layer: QgsVectorLayer, names: dict[str, str], *, largest: int, time: str | None) -> None:
    """An event that stands for a family grows with that family's size, up to the `largest`."""
    lone, strongest = _symbol(layer, NOISE_COLOUR, 1.2), _disc(layer, "#d62728", 2)
    strongest.symbolLayer(0).setRenderingPass(1)
    if isinstance(strongest, QgsMarkerSymbol):
        share = f"{QgsExpression.quotedColumnRef(names['CLUSTER_SIZE'])} / {largest}"
        strongest.setDataDefinedSize(QgsProperty.fromExpression(f"1.4 + 6 * sqrt({share})"))
    ranges = [QgsRendererRange(0, 1.5, lone, "Lone"), QgsRendererRange(1.5, 1e30, strongest, "Stands for a family")]
    renderer = QgsGraduatedSymbolRenderer(names["CLUSTER_SIZE"], ranges)
    renderer.setUsingSymbolLevels(True)
    layer.setRenderer(renderer)
    if time:
        set_period(layer, names.get(time, time), None)


def style_lines(
    layer: QgsVectorLayer, names: dict[str, str], *, dated: bool = False, dashed: bool = False, size: float = 0.9
) -> None:
    symbol = _symbol(layer, "#9aa3ad" if dashed else "#56606b", size)
    symbol.symbolLayer(0).setPenStyle(Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    if dated:
        set_period(layer, names["START_TIME"], names["END_TIME"])


def save_style(layer: QgsVectorLayer, path: Path) -> str:
    """As the default style, in a database or beside any other file. Returns what stood in the way, if anything."""
    if driver_of(path) not in DATABASES:
        if owner := owner_of_style(path):
            return f"{path.stem}.qml would also be the style of {owner}. Give the output a name of its own."
        message, saved = layer.saveNamedStyle(str(path.with_suffix(".qml")))
        return "" if saved else message
    save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)
    outcome = save(STYLE_NAME, "Space-Time Clustering", True, "")
    return (outcome[-1] if isinstance(outcome, tuple) else outcome) or ""


def _categories(legend: Legend, symbol: Callable[[str, int], QgsSymbol]) -> list[QgsRendererCategory]:
    """One for each large cluster. The others share one for each colour, which keeps the legend quick."""
    listed = set(np.argsort(-legend.sizes, kind="stable")[:_LISTED_CLUSTERS].tolist())
    categories, others = [], defaultdict(list)
    for index, colour in enumerate(legend.colours):
        if index in listed:
            categories.append(
                QgsRendererCategory(index + 1, symbol(colour, _LISTED), f"{index + 1} ({legend.sizes[index]:,})")
            )
        else:
            others[colour].append(index + 1)
    return categories + [
        QgsRendererCategory(ids, symbol(colour, _SMALLER), f"{len(ids)} smaller") for colour, ids in others.items()
    ]


def _symbol(layer: QgsVectorLayer, colour: str, size: float) -> QgsSymbol:
    if layer.geometryType() == Qgis.GeometryType.Polygon:
        return QgsFillSymbol.createSimple(
            {"color": f"#50{colour[1:]}", "outline_color": colour, "outline_width": "0.3"}
        )
    if layer.geometryType() == Qgis.GeometryType.Line:
        return QgsLineSymbol.createSimple({"color": colour, "width": str(size / 3)})
    return QgsMarkerSymbol.createSimple({"color": colour, "size": str(size), "outline_style": "no"})


def _disc(layer: QgsVectorLayer, colour: str, size: float) -> QgsSymbol:
    made = _symbol(layer, colour, size)
    if isinstance(made, QgsMarkerSymbol):
        made.symbolLayer(0).setStrokeStyle(Qt.PenStyle.SolidLine)
        made.symbolLayer(0).setStrokeColor(QColor("white"))
        made.setOpacity(0.85)
    return made


def _centre_mark(colour: str, role: str, level: int) -> QgsSymbolLayer:
    size = 2.2 if level == _LISTED else 1.3
    mark = QgsSimpleMarkerSymbolLayer(Qgis.MarkerShape.Diamond, size, color=QColor(colour), strokeColor=QColor("black"))
    mark.setStrokeWidth(size / 9)
    is_centre = QgsProperty.fromExpression(f"{QgsExpression.quotedColumnRef(role)} = 'centre'")
    mark.setDataDefinedProperty(QgsSymbolLayer.Property.LayerEnabled, is_centre)
    mark.setRenderingPass(level + 1)
    return mark


def _label(layer: QgsVectorLayer, expression: str) -> None:
    settings, text = QgsPalLayerSettings(), QgsTextFormat()
    text.buffer().setEnabled(True)
    text.buffer().setSize(0.5)
    settings.fieldName, settings.isExpression, settings.placement = expression, True, Qgis.LabelPlacement.OverPoint
    settings.setFormat(text)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)


def set_period(layer: QgsVectorLayer, start: str, end: str | None) -> None:
    fields, modes, temporal = layer.fields(), Qgis.VectorTemporalMode, layer.temporalProperties()
    if fields.lookupField(start) < 0:
        return
    if fields.field(start).isDateOrTime():
        temporal.setMode(modes.FeatureDateTimeStartAndEndFromFields if end else modes.FeatureDateTimeInstantFromField)
        temporal.setStartField(start)
        temporal.setEndField(end or "")
    else:
        # Shapefiles keep times as text.
        temporal.setMode(modes.FeatureDateTimeStartAndEndFromExpressions)
        temporal.setStartExpression(f"to_datetime({QgsExpression.quotedColumnRef(start)})")
        temporal.setEndExpression(f"to_datetime({QgsExpression.quotedColumnRef(end or start)})")
    temporal.setLimitMode(Qgis.VectorTemporalLimitMode.IncludeBeginIncludeEnd)
    temporal.setIsActive(True)

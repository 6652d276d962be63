"""The parameters and outputs that tools share, so that each reads the same everywhere."""

from collections.abc import Iterable
from typing import TypeAlias

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingOutputDefinition,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterCrs,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

from ..core.settings import Declaration, MethodSettings
from .job import file_named

Parameter: TypeAlias = QgsProcessingParameterDefinition
Output: TypeAlias = QgsProcessingOutputDefinition

_LARGEST_NUMBER, _LARGEST_INTEGER = 1e300, 2**31 - 1
DATE_ORDERS = ("DMY", "MDY", "YMD")
TIME_UNITS = ("seconds", "milliseconds", "minutes", "hours", "days", "years", "spreadsheet days")


def explained(parameter: Parameter, tip: str) -> Parameter:
    parameter.setHelp(tip)
    return parameter


def label_of(parameter: Parameter) -> str:
    """Without its unit or its example."""
    return parameter.description().partition(" (")[0]


def advanced(*parameters: Parameter) -> list[Parameter]:
    for parameter in parameters:
        parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return list(parameters)


class _LayerOrFile(QgsProcessingParameterFeatureSource):
    """To QGIS, a file that it cannot open is "not found". We read more kinds, and say what ails the rest."""

    def checkValueIsAcceptable(self, value: object, context: QgsProcessingContext | None = None) -> bool:
        return file_named(value) is not None or super().checkValueIsAcceptable(value, context)


def layer(name: str, label: str, tip: str, *, optional: bool = False, kind: str = "Vector") -> Parameter:
    """`kind` names one of QGIS's source types. The default is any layer or table."""
    return explained(_LayerOrFile(name, label, [getattr(Qgis.ProcessingSourceType, kind)], optional=optional), tip)


def field(
    name: str, label: str, tip: str, *, optional: bool = True, many: bool = False, of: str = "INPUT"
) -> Parameter:
    return explained(QgsProcessingParameterField(name, label, None, of, allowMultiple=many, optional=optional), tip)


def number(
    name: str, label: str, tip: str, *, default: float | None = None, least: float = 0, most: float = _LARGEST_NUMBER
) -> Parameter:
    kind = Qgis.ProcessingNumberParameterType.Double
    return explained(QgsProcessingParameterNumber(name, label, kind, default, default is None, least, most), tip)


def integer(
    name: str, label: str, tip: str, *, default: int | None = None, least: int = 0, most: int = _LARGEST_INTEGER
) -> Parameter:
    kind = Qgis.ProcessingNumberParameterType.Integer
    return explained(QgsProcessingParameterNumber(name, label, kind, default, default is None, least, most), tip)


def text(name: str, label: str, tip: str, *, default: str | None = None) -> Parameter:
    return explained(QgsProcessingParameterString(name, label, default, optional=default is None), tip)


def choice(
    name: str, label: str, tip: str, options: Iterable[str], *, default: str | None = None, many: bool = False
) -> Parameter:
    parameter = QgsProcessingParameterEnum(
        name, label, list(options), many, defaultValue=default, optional=default is None, usesStaticStrings=True
    )
    return explained(parameter, tip)


def switch(name: str, label: str, tip: str, *, default: bool = False) -> Parameter:
    return explained(QgsProcessingParameterBoolean(name, label, defaultValue=default), tip)


def dated_points(*, timeless: bool = False, tracks: bool = False) -> list[Parameter]:
    """The layer, and how to read its places and times. A `timeless` tool runs without times too."""
    time_tip = "A date, a date and time, text or a number." + " Blank: time plays no part." * timeless
    layer_tip = "Points in any CRS, or a table with coordinates. A line or a polygon counts as a point on it."
    groups = "Cluster each group apart, by", "Rows that differ here never share a cluster."
    if tracks:
        layer_tip = "A point or a row for each fix, in any order. Or tracks in a GPX, KML or PLT file."
        groups = "Track fields", "What tells the tracks apart, such as a person or a vehicle. Blank: one track."
    time_field = field("DATETIME_FIELD", "Time field", time_tip)
    # QGIS must take it for optional in any case, since DATE_FIELDS can stand for it.
    time_field.setMetadata({"needs_times": not timeless})
    source = layer("INPUT", "Input layer", layer_tip)
    source.setMetadata({"tracks": tracks})
    return [
        source,
        time_field,
        field("GROUP_FIELDS", *groups, many=True),
        *advanced(*time_options("INPUT"), *table_options(), planar()),
    ]


def table_options() -> list[Parameter]:
    tip = "For a table with no geometry. Blank: the field that is named as such."
    crs = QgsProcessingParameterCrs("CRS", "CRS of the coordinates", optional=True)
    return [
        field("X_FIELD", "X or longitude field", tip),
        field("Y_FIELD", "Y or latitude field", tip),
        explained(crs, "For a table, or a layer that has none. Blank: WGS 84 for longitude and latitude."),
        encoding(),
    ]


def encoding() -> Parameter:
    return text("ENCODING", "Encoding of text files (such as windows-1252)", "Blank: UTF-8.")


def time_options(of: str) -> list[Parameter]:
    return [
        field("TIME_OF_DAY_FIELD", "Time of day field", "For a time that is kept apart from its date.", of=of),
        field(
            "DATE_FIELDS",
            "Fields of a date in parts",
            "In place of the time field: year, month, day, hour, minute and second, or the first few of them.",
            many=True,
            of=of,
        ),
        choice("DATE_ORDER", "Order of day, month and year", "For text such as 03/04/2021.", DATE_ORDERS),
        text("TIME_FORMAT", "Time format (such as %d.%m.%Y %H:%M)", "As for strptime. Blank: recognised."),
        choice(
            "TIME_UNIT",
            "Unit of numeric times",
            "Seconds and milliseconds count from 1970. Blank: recognised by their size, or else plain numbers.",
            TIME_UNITS,
        ),
        text(
            "TIME_ZONE",
            "Local time zone (such as Asia/Shanghai)",
            "Times with no zone are wall-clock times there, and hours of the day are told in it. Blank: as written.",
        ),
    ]


def planar() -> Parameter:
    return switch("PLANAR", "Take coordinates as they are", "Distances are then in layer units, not ground metres.")


def duration(name: str, label: str, tip: str, example: str = "2 h") -> Parameter:
    return text(name, f"{label} (such as {example})", f"{tip} With a unit, such as 90 s, 15 min, 2 h or 7 d.")


def declared(settings: type[MethodSettings]) -> list[Parameter]:
    """A parameter for each of a method's settings."""
    return [_parameter(name.upper(), setting) for name, setting in settings.declarations().items()]


def _parameter(name: str, setting: Declaration) -> Parameter:
    label, default = setting.label + " (metres)" * (setting.kind == "length"), setting.default
    tip = f"{setting.meaning} Blank: {setting.blank}" if setting.blank else setting.meaning
    if setting.kind == "switch":
        parameter = switch(name, label, tip, default=default)
    elif setting.kind == "choice":
        parameter = choice(name, label, tip, setting.options, default=default)
    elif setting.kind == "duration":
        parameter = duration(name, label, tip, setting.example)
    elif setting.kind == "count":
        least, most = int(setting.least or 0), int(min(setting.most, _LARGEST_INTEGER))
        parameter = integer(name, label, tip, default=default, least=least, most=most)
    else:
        lowest, highest = setting.least or 0, min(setting.most, _LARGEST_NUMBER)
        parameter = number(name, label, tip, default=default, least=lowest, most=highest)
    return advanced(parameter)[0] if setting.advanced else parameter


def count_field() -> Parameter:
    return field("COUNT_FIELD", "Count field", "How many events each row stands for. Leave it blank if each is one.")


def peak_field() -> Parameter:
    return field(
        "PEAK_FIELD",
        "Strength field (such as magnitude)",
        "Names each cluster's strongest event, and marks the others as before or after it. The clusters stay the same.",
    )


def noise_rule(default: str) -> Parameter:
    return choice("NOISE", "Noise is", "Rows labelled NULL or -1.", ["one class", "left out"], default=default)


def cluster_layers(
    rows: str = "Clustered",
    clusters: str = "Cluster summaries",
    areas: str | None = "Cluster areas",
    more: Iterable[Parameter] = (),
) -> list[Parameter]:
    point = Qgis.ProcessingSourceType.VectorPoint
    return [
        *advanced(
            text("FIELD_NAME", "Cluster field name", "A name that is taken gets a suffix.", default="CLUSTER_ID")
        ),
        QgsProcessingParameterFeatureSink("OUTPUT", rows),
        QgsProcessingParameterFeatureSink("CLUSTERS", clusters, point, optional=True),
        *([optional_areas(areas)] if areas else []),
        *more,
        report(),
    ]


def report() -> Parameter:
    return QgsProcessingParameterFileDestination("REPORT", "Report", "HTML files (*.html)", optional=True)


def optional_areas(label: str) -> Parameter:
    kind = Qgis.ProcessingSourceType.VectorPolygon
    return QgsProcessingParameterFeatureSink("AREAS", label, kind, optional=True, createByDefault=False)


def optional_table(name: str, label: str, *, by_default: bool = True) -> Parameter:
    kind = Qgis.ProcessingSourceType.Vector
    return QgsProcessingParameterFeatureSink(name, label, kind, optional=True, createByDefault=by_default)


def optional_rows(name: str, label: str) -> Parameter:
    """For some of the input's rows, whatever their geometry."""
    return QgsProcessingParameterFeatureSink(name, label, optional=True, createByDefault=False)


def optional_points(name: str, label: str) -> Parameter:
    kind = Qgis.ProcessingSourceType.VectorPoint
    return QgsProcessingParameterFeatureSink(name, label, kind, optional=True, createByDefault=False)


def optional_lines(name: str, label: str) -> Parameter:
    kind = Qgis.ProcessingSourceType.VectorLine
    return QgsProcessingParameterFeatureSink(name, label, kind, optional=True, createByDefault=False)


def numbers_out(**labels: str) -> list[Output]:
    return [QgsProcessingOutputNumber(name, label) for name, label in labels.items()]


def values_used(settings: type[MethodSettings]) -> list[Output]:
    """An output for each setting that is chosen when it is blank."""
    outputs = []
    for name, setting in settings.declarations().items():
        if setting.blank:
            kind = QgsProcessingOutputString if setting.kind in ("duration", "choice") else QgsProcessingOutputNumber
            outputs.append(kind(name.upper(), f"{setting.label}, as used"))
    return outputs


def counts() -> list[Output]:
    return numbers_out(NUM_CLUSTERS="Number of clusters", NUM_NOISE="Number of noise points")

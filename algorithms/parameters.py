"""The parameters and outputs that tools share, so that each reads the same everywhere."""

from collections.abc import Iterable
from typing import TypeAlias

from qgis.core import (
    Qgis,
    QgsProcessingOutputDefinition,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

Parameter: TypeAlias = QgsProcessingParameterDefinition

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


def layer(name: str, label: str, tip: str, *, optional: bool = False, kind: str = "Vector") -> Parameter:
    """`kind` names one of QGIS's source types. The default is any layer or table."""
    return explained(
        QgsProcessingParameterFeatureSource(name, label, [getattr(Qgis.ProcessingSourceType, kind)], optional=optional),
        tip,
    )


def field(
    name: str, label: str, tip: str, *, optional: bool = True, many: bool = False, of: str = "INPUT"
) -> Parameter:
    return explained(QgsProcessingParameterField(name, label, None, of, allowMultiple=many, optional=optional), tip)


def number(name: str, label: str, tip: str, *, default: float | None = None, most: float = 1e300) -> Parameter:
    kind = Qgis.ProcessingNumberParameterType.Double
    return explained(QgsProcessingParameterNumber(name, label, kind, default, default is None, 0, most), tip)


def integer(
    name: str, label: str, tip: str, *, default: int | None = None, least: int = 0, most: int = 2**31 - 1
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


def switch(name: str, label: str, tip: str) -> Parameter:
    return explained(QgsProcessingParameterBoolean(name, label, defaultValue=False), tip)


def dated_points(*, timeless: bool = False, tracks: bool = False) -> list[Parameter]:
    """The layer, and how to read its places and times. A `timeless` tool runs without times too."""
    time_tip = "A date, a date and time, text or a number." + " Blank: time plays no part." * timeless
    layer_tip = "Points in any CRS. A line or a polygon counts as a point on it."
    groups = "Cluster each group apart, by", "Rows that differ here never share a cluster."
    if tracks:
        layer_tip = "A point for each fix, in any CRS and any order. A GPX file gives its track points."
        groups = "Track fields", "What tells the tracks apart, such as a person or a vehicle. Blank: one track."
    time_field = field("DATETIME_FIELD", "Time field", time_tip)
    # QGIS must take it for optional in any case, since DATE_FIELDS can stand for it.
    time_field.setMetadata({"needs_times": not timeless})
    return [
        layer("INPUT", "Input layer", layer_tip, kind="VectorAnyGeometry"),
        time_field,
        field("GROUP_FIELDS", *groups, many=True),
        *advanced(*time_options("INPUT"), planar()),
    ]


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


def neighbourhood() -> list[Parameter]:
    """The thresholds of ST-DBSCAN and ST-OPTICS."""
    return [
        number("DISTANCE", "Distance (metres)", "Neighbours are at most this far apart. Blank: chosen from the data."),
        duration("WINDOW", "Time window", "Neighbours are at most this long apart. Blank: chosen from the data."),
        integer("MIN_SIZE", "Neighbours of a core point", "The least number, with the point itself.", least=1),
        *advanced(
            field("ATTRIBUTE_FIELD", "Attribute field", "Neighbours must also have similar numbers in this field."),
            number("ATTRIBUTE_TOLERANCE", "Attribute tolerance", "The most by which neighbours' numbers may differ."),
            switch("USE_Z", "Count height or depth", "Measures distances in three dimensions, with the geometry's Z."),
        ),
    ]


def stay_thresholds(distance_tip: str) -> list[Parameter]:
    return [
        number("DISTANCE", "Distance (metres)", f"{distance_tip} Blank: chosen from the data."),
        duration(
            "MIN_DURATION", "Shortest stay", "Blank: 2 minutes indoors and 3 outdoors, or more for rare fixes.", "5 min"
        ),
        *advanced(duration("MAX_GAP", "Longest silence in a stay", "No stay spans a longer gap. Blank: a day.")),
    ]


def stay_layers() -> list[Parameter]:
    return cluster_layers("Labelled fixes", "Stays", "Stay areas", more=[optional_lines("TRIPS", "Trips")])


def peak_field() -> Parameter:
    return field(
        "PEAK_FIELD",
        "Strength field (such as magnitude)",
        "Names each cluster's strongest event, and marks the others as before or after it. The clusters stay the same.",
    )


def cluster_count(what: str = "clusters", within: str = "group") -> Parameter:
    return integer("CLUSTER_COUNT", f"Number of {what}", f"In each {within}. Blank: as many as the data show.")


def decision_thresholds() -> list[Parameter]:
    tip = "Picks the centres from the report's decision graph, in place of the automatic choice."
    return [
        number("MIN_RHO", "Least density of a centre (rho)", tip),
        number("MIN_DELTA", "Least distance of a centre from a denser point (delta)", tip),
        number("MIN_GAMMA", "Least rho times delta of a centre (gamma)", tip),
    ]


def noise_rule(default: str) -> Parameter:
    return choice("NOISE", "Noise is", "Rows labelled NULL or -1.", ["one class", "left out"], default=default)


def published() -> Parameter:
    return switch("PUBLISHED", "Follow the paper to the letter", "For comparisons. It needs its thresholds tuned.")


def cluster_layers(
    rows: str = "Clustered",
    clusters: str = "Cluster summaries",
    areas: str = "Cluster areas",
    more: Iterable[Parameter] = (),
) -> list[Parameter]:
    point, polygon = Qgis.ProcessingSourceType.VectorPoint, Qgis.ProcessingSourceType.VectorPolygon
    return [
        *advanced(
            text("FIELD_NAME", "Cluster field name", "A name that is taken gets a suffix.", default="CLUSTER_ID")
        ),
        QgsProcessingParameterFeatureSink("OUTPUT", rows),
        QgsProcessingParameterFeatureSink("CLUSTERS", clusters, point, optional=True),
        QgsProcessingParameterFeatureSink("AREAS", areas, polygon, optional=True, createByDefault=False),
        *more,
        QgsProcessingParameterFileDestination("REPORT", "Report", "HTML files (*.html)", optional=True),
    ]


def optional_table(name: str, label: str, *, by_default: bool = True) -> Parameter:
    kind = Qgis.ProcessingSourceType.Vector
    return QgsProcessingParameterFeatureSink(name, label, kind, optional=True, createByDefault=by_default)


def optional_lines(name: str, label: str) -> Parameter:
    kind = Qgis.ProcessingSourceType.VectorLine
    return QgsProcessingParameterFeatureSink(name, label, kind, optional=True, createByDefault=False)


def numbers_out(**labels: str) -> list[QgsProcessingOutputDefinition]:
    return [QgsProcessingOutputNumber(name, label) for name, label in labels.items()]


def values_used(tool_inputs: list[Parameter], *names: str) -> list[QgsProcessingOutputDefinition]:
    """An output for each of the named parameters."""
    return [
        (QgsProcessingOutputString if parameter.type() in ("string", "enum") else QgsProcessingOutputNumber)(
            parameter.name(), f"{label_of(parameter)}, as used"
        )
        for parameter in tool_inputs
        if parameter.name() in names
    ]


def counts_and_settings(tool_inputs: list[Parameter], *names: str) -> list[QgsProcessingOutputDefinition]:
    """The outputs of a clustering: its counts, and the value used for each of the named parameters."""
    counts = numbers_out(NUM_CLUSTERS="Number of clusters", NUM_NOISE="Number of noise points")
    return [*counts, *values_used(tool_inputs, *names)]

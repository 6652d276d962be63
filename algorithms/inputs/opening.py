"""What an input parameter stands for: a layer as QGIS shows it, or a file that needs more to be a layer."""

from functools import partial
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...core.types import InputError
from ..job import Job, is_null
from . import delimited, track_files, workbooks
from .coordinates import located
from .sources import Source, is_as_stored

_BYTES_IN_A_VALUE = 40


def source_for(job: Job, parameter: str) -> Source:
    """It is opened once in a run."""
    if parameter not in job.sources:
        source = _opened(job, parameter)
        _check_memory(source.features, job.tool.bytes_in_a_row)
        if parameter == "INPUT" and job.tool.parameterDefinition("X_FIELD"):
            source = located(job, source)
        job.sources[parameter] = source
        job.closing.callback(source.close)
    return job.sources[parameter]


def _opened(job: Job, parameter: str) -> Source:
    layer = _whole_layer(job, parameter)
    path, table = _place_of(layer) if layer is not None else (job.file(parameter), None)
    wants_fixes = parameter == "INPUT" and _reads_tracks(job)
    if fixes := _gpx_track_points(job, parameter, wants_fixes=wants_fixes):
        return fixes
    if path and (fixes := track_files.fixes_in(job, path, wants_fixes=wants_fixes)):
        return fixes
    if path and (cells := workbooks.table_in(job, path, table, layer) or delimited.table_in(job, path, layer)):
        return cells
    source = _as_qgis_shows(job, parameter)
    is_lines = QgsWkbTypes.geometryType(source.features.wkbType()) == Qgis.GeometryType.Line
    return track_files.vertices_of(source.features) if wants_fixes and is_lines else source


def _gpx_track_points(job: Job, parameter: str, *, wants_fixes: bool) -> Source | None:
    """A bare path would open a GPX file's waypoints, even if it is all tracks."""
    path = job.raw(parameter)
    if not (isinstance(path, str) and path.lower().endswith(".gpx")):
        return None
    tracks, routes, waypoints = (
        QgsVectorLayer(f"{path}|layername={name}", Path(path).stem, "ogr")
        for name in ("track_points", "route_points", "waypoints")
    )
    if not wants_fixes:
        return Source.of_own(tracks) if any(tracks.getFeatures()) else None
    kinds = [points for points in (tracks, routes, waypoints) if any(points.getFeatures())]
    timed = (points for points in kinds if any(not is_null(point["time"]) for point in points.getFeatures()))
    if (points := next(timed, None)) is None and kinds:
        raise InputError(
            "No point in this GPX file has a time, as in a planned route. Stays need a track that was recorded."
        )
    return None if points is None else Source.of_own(points)


def _reads_tracks(job: Job) -> bool:
    return bool(job.tool.parameterDefinition("INPUT").metadata().get("tracks")) or job.text("INPUT_KIND") == "tracks"


def _whole_layer(job: Job, parameter: str) -> QgsVectorLayer | None:
    """The layer, unless only some of its rows are wanted."""
    value = job.raw(parameter)
    if isinstance(value, QgsProcessingFeatureSourceDefinition) and (
        value.selectedFeaturesOnly or value.featureLimit != -1 or value.filterExpression
    ):
        return None
    return job.layer(parameter)


def _place_of(layer: QgsVectorLayer) -> tuple[Path | None, str | None]:
    """The file and the table in it, if QGIS shows them with no change of its own."""
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    path = Path(parts.get("path") or "")
    is_file = path.is_file() and not parts.get("vsiSuffix")
    return (path, parts.get("layerName")) if is_file and is_as_stored(layer) else (None, None)


def _as_qgis_shows(job: Job, parameter: str) -> Source:
    features = job.tool.parameterAsSource(job.parameters, parameter, job.context)
    if features is None and (path := job.file(parameter)):
        raise InputError(
            f"{parameter}, {path}, exists but cannot be read as a layer or a table. Check that it is whole, that "
            "its suffix fits its format, and that any files that go with it, such as a .shx and a .dbf, are beside it."
        )
    if features is None:
        raise InputError(job.tool.invalidSourceError(job.parameters, parameter))
    features.setInvalidGeometryCheck(Qgis.InvalidGeometryCheck.NoCheck)
    source = Source(features, _whole_layer(job, parameter))
    if (layer := job.layer(parameter)) is not None:
        workbooks.check_dates(layer)
        if layer.providerType() == "delimitedtext":
            source.times_as_written = partial(delimited.as_written, layer, features)
    return source


def _check_memory(features: QgsFeatureSource, bytes_in_a_row: int) -> None:
    rows = features.featureCount()
    needed = rows * (bytes_in_a_row + _BYTES_IN_A_VALUE * features.fields().count()) / 2**30
    present = QgsApplication.systemMemorySizeMb() / 2**10
    if needed > present > 0:
        raise InputError(
            f"{rows:,} rows would need about {needed:,.1f} GB of memory, and this machine has {present:,.1f} GB. "
            "Run the tool on one area, period or set of tracks at a time."
        )

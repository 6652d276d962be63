"""The only way to read a layer: its columns and places as arrays."""

from dataclasses import dataclass

import numpy as np
from qgis.core import Qgis, QgsFeatureRequest, QgsFeatureSource, QgsField, QgsFields
from qgis.PyQt.QtCore import QMetaType

from ...core.types import Floats, InputError, Ints, Progress, part_of, silent
from ..job import Job, is_null
from .memory import read_field, read_places, read_shapes
from .opening import source_for
from .sources import Source
from .values import Values

CHANGED = "The input layer changed while the tool ran. Run it again."


@dataclass(frozen=True)
class Table:
    """A layer's rows in their own order. `xy` is in the layer's CRS, and NaN where a row has no place."""

    opened: Source
    xy: Floats
    z: Floats
    columns: dict[str, Values]
    # Whether the first field is a fid that rises from row to row. Only then does QGIS keep it as a primary key.
    fid_rises: bool
    # Each row's geometry as WKB, if that was asked for.
    shapes: list[bytes | None]
    # The features' ids, if the columnar route read them.
    ids: Ints | None

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def source(self) -> QgsFeatureSource:
        return self.opened.features


def open_source(job: Job, parameter: str) -> QgsFeatureSource:
    return source_for(job, parameter).features


def read_table(
    job: Job, parameter: str, names: list[str], progress: Progress = silent, *, shapes: bool = False
) -> Table:
    """The named fields of the layer that a parameter gives and, if asked for, its whole geometries."""
    source = source_for(job, parameter)
    present, expected = source.features.fields(), source.features.featureCount()
    fields = {name: field_named(present, name) for name in names}
    has_fid = present.lookupField("fid") == 0 and present.at(0).type() in (QMetaType.Type.Int, QMetaType.Type.LongLong)
    if has_fid:
        fields["fid"] = present.at(0)
    ids, wkb = None, []
    if source.file and not shapes and (read := source.file.read(fields, expected, progress)):
        ids, xyz, columns = read
    else:
        copy = source.copy(part_of(progress, 0, 0.5))
        xyz = read_places(copy, part_of(progress, 0.5, 0.8))
        columns = {name: _read_column(source, field, part_of(progress, 0.8, 1)) for name, field in fields.items()}
        wkb = read_shapes(copy) if shapes else []
    if not len(xyz) and expected > 0:
        raise InputError(
            f"{parameter} says that it has {expected:,} rows, but gives none. Check its file or its database."
        )
    fid_rises = has_fid and bool(np.all(np.diff(columns["fid"].numbers(), prepend=-1) > 0))
    return Table(source, xyz[:, :2], xyz[:, 2], columns, fid_rises, wkb, ids)


def field_named(fields: QgsFields, name: str) -> QgsField:
    if (index := fields.lookupField(name)) < 0:
        raise InputError(
            f"The layer has no field '{name}'. Its fields are: {', '.join(fields.names()[:40])}. "
            "If that looks wrong, skip any lines above the header, and check the separator."
        )
    return fields.at(index)


def _read_column(source: Source, field: QgsField, progress: Progress) -> Values:
    progress(0)
    if source.as_written is None or not field.isDateOrTime():
        return read_field(source.copy(progress), field.name())
    # Where one time in delimited text is spelt otherwise, QGIS keeps only the dates, and it drops any AM or PM.
    request = QgsFeatureRequest().setFlags(Qgis.FeatureRequestFlag.NoGeometry)
    written = {feature.id(): feature[field.name()] for feature in source.as_written.getFeatures(request)}
    texts = [written.get(feature.id()) for feature in source.features.getFeatures(request.setNoAttributes())]
    return Values(QgsField(field.name(), QMetaType.Type.QString), [None if is_null(text) else text for text in texts])

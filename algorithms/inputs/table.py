"""The only way to read a layer: its columns and places as arrays."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from qgis.core import QgsFeatureSource, QgsField, QgsFields
from qgis.PyQt.QtCore import QMetaType

from ...core.types import Floats, InputError, Progress, part_of, silent
from ..job import Job
from .memory import read_field, read_places, read_shapes
from .opening import source_for
from .sources import Source
from .values import Values

if TYPE_CHECKING:
    from .columnar import Batch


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
    # The whole rows, if they are to be written by columns.
    batches: "list[Batch] | None"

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
    wanted = present.names() if source.is_streamed else [field.name() for field in fields.values()]
    batches = source.file.read(wanted, expected, progress) if source.file and not shapes else None
    if batches and (read := _from_batches(batches, fields)):
        (xyz, columns), wkb = read, []
    else:
        batches = None
        copy = source.copy(part_of(progress, 0, 0.5))
        xyz = read_places(copy, part_of(progress, 0.5, 0.8))
        columns = {name: _read_column(source, field, part_of(progress, 0.8, 1)) for name, field in fields.items()}
        wkb = read_shapes(copy) if shapes else []
    if not len(xyz) and expected > 0:
        raise InputError(
            f"{parameter} says that it has {expected:,} rows, but gives none. Check its file or its database."
        )
    for column in columns.values():
        column.beside_decimal_commas = source.has_decimal_commas
    fid_rises = has_fid and bool(np.all(np.diff(columns["fid"].numbers(), prepend=-1) > 0))
    return Table(source, xyz[:, :2], xyz[:, 2], columns, fid_rises, wkb, batches if source.is_streamed else None)


def field_named(fields: QgsFields, name: str) -> QgsField:
    if (index := fields.lookupField(name)) < 0:
        raise InputError(
            f"The layer has no field '{name}'. Its fields are: {', '.join(fields.names()[:40])}. "
            "If that looks wrong, skip any lines above the header, and check the separator."
        )
    return fields.at(index)


def _from_batches(batches: "list[Batch]", fields: dict[str, QgsField]) -> tuple[Floats, dict[str, Values]] | None:
    from .columnar import places_in, values_in

    xyz = places_in(batches)
    return None if xyz is None else (xyz, {name: values_in(batches, field) for name, field in fields.items()})


def _read_column(source: Source, field: QgsField, progress: Progress) -> Values:
    progress(0)
    if source.times_as_written and field.isDateOrTime() and (written := source.times_as_written(field.name())):
        return written
    return read_field(source.copy(progress), field.name())

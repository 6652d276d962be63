"""Tables whose header may hold numbers, such as years or sensor ids."""

from dataclasses import replace

from qgis.core import QgsFeatureRequest

from ...core.types import Progress
from ..job import Job
from .table import Table, open_source, read_table
from .values import as_text


class Sheet:
    """GDAL takes such a header for a row of data, and numbers the fields. This takes it for a header again."""

    def __init__(self, job: Job, parameter: str, *, has_header: bool = True) -> None:
        source = open_source(job, parameter)
        self._job, self._parameter, fields = job, parameter, source.fields().names()
        first = next(source.getFeatures(QgsFeatureRequest().setLimit(1)), None)
        self.is_numbered = fields == [f"field_{at + 1}" for at in range(len(fields))]
        self._skips_header = has_header and self.is_numbered and first is not None
        header = first.attributes() if first and self._skips_header else []
        self.names = [as_text(value).removesuffix(".0") for value in header] or fields
        self._field_of = {name.lower(): field for name, field in zip(self.names, fields, strict=True)}

    def has(self, name: str | None) -> bool:
        return (name or "").lower() in self._field_of

    def field_of(self, name: str) -> str:
        return self._field_of.get(name.lower(), name)

    def read(self, names: list[str], progress: Progress) -> Table:
        table = read_table(self._job, self._parameter, list(map(self.field_of, names)), progress)
        rows = slice(int(self._skips_header), None)
        columns = {name: table.columns[self.field_of(name)][rows] for name in names}
        return replace(table, xy=table.xy[rows], z=table.z[rows], columns=columns)

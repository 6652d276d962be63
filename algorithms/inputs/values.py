"""A field's values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from qgis.core import QgsField
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime

from ...core.types import Floats, Ints
from ..job import is_null

_ISO = Qt.DateFormat.ISODateWithMs


class Values:
    """A field, and its value in each row. NULL is None. The columnar route has a faster kind of its own."""

    def __init__(self, field: QgsField, values: Sequence[Any], beside_decimal_commas: bool = False) -> None:
        self.field, self._values = field, values
        self.beside_decimal_commas = beside_decimal_commas

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, rows: slice) -> "Values":
        return type(self)(self.field, self._values[rows], self.beside_decimal_commas)

    def at(self, rows: Ints | list[int]) -> np.ndarray:
        """As QGIS gives them."""
        return np.fromiter((self._values[row] for row in rows), object, len(rows))

    def numbers(self) -> Floats:
        """Of a numeric field."""
        return np.array(self._values, float)

    def texts(self) -> list[str]:
        """Dates and times are in ISO 8601, with an offset only if they have a zone."""
        return list(self._values if set(map(type, self._values)) == {str} else map(as_text, self._values))

    def zoned(self) -> tuple[Floats, Floats] | None:
        """Seconds from 1970 and from UTC, if all are date-times with a zone. It spares spelling them out."""
        values = self._values
        if set(map(type, values)) != {QDateTime} or Qt.TimeSpec.LocalTime in set(map(QDateTime.timeSpec, values)):
            return None
        if not all(map(QDateTime.isValid, values)):
            return None
        ticks = np.fromiter(map(QDateTime.toMSecsSinceEpoch, values), float, len(values))
        return ticks / 1000, np.fromiter(map(QDateTime.offsetFromUtc, values), float, len(values))

    def keys(self) -> tuple[list[str], Ints]:
        """The distinct texts in their natural order, without spaces around them, and which each row has."""
        texts, which = self._distinct()
        keys = sorted({text.strip() for text in texts}, key=natural_order)
        number = {key: at for at, key in enumerate(keys)}
        return keys, np.array([number[text.strip()] for text in texts], int)[which]

    def _distinct(self) -> tuple[list[str], Ints]:
        number: dict[str, int] = {}
        which = np.array([number.setdefault(text, len(number)) for text in self.texts()], int)
        return list(number), which


def as_text(value: Any) -> str:
    if isinstance(value, QDateTime):
        # Part by part, since Qt would take a time with no zone through the machine's, where it may not exist.
        is_zoned = value.timeSpec() != Qt.TimeSpec.LocalTime
        return value.toString(_ISO) if is_zoned else f"{value.date().toString(_ISO)}T{value.time().toString(_ISO)}"
    if isinstance(value, QDate | QTime):
        return value.toString(_ISO)
    return "" if is_null(value) else str(value)


def natural_order(key: str) -> tuple[int, str]:
    """Sorts 9 before 10."""
    return len(key) * key.isdigit(), key

"""Times from a field of any type, never through the machine's time zone."""

from dataclasses import dataclass

import numpy as np
from qgis.PyQt.QtCore import QDateTime, QMetaType, Qt, QTimeZone

from ...core.types import Floats, InputError, Progress, silent
from ..job import Job
from .clock import DAY, UNITS, Clock
from .date_text import read_date_text, split_clocks
from .numbers import as_number, read_numbers
from .values import Values

# Epoch times of these sizes fall between 1973 and 2286.
_EPOCH_UNITS = {"seconds": 1.0, "milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}
_EPOCH_LOW, _EPOCH_HIGH = 1e8, 1e10
_YEAR_1, _YEAR_10000 = -62_135_596_800, 253_402_300_800
_MOST_SLIPS = 0.05


@dataclass(frozen=True)
class _Written:
    """A time as written: the day's start and the time into it, in seconds, and its zone's offset."""

    day: Floats
    clock: Floats
    offset: Floats | float = 0.0


@dataclass(frozen=True)
class Times:
    """Seconds from 1970, or plain numbers, as the clock says. NaN where a row has no readable time."""

    instants: Floats
    clock: Clock
    offset: Floats | float = 0.0

    def local(self, job: Job) -> Floats:
        """What a clock on the wall showed: in TIME_ZONE, or else as the times were written."""
        name = job.text("TIME_ZONE")
        if name is None or not self.clock.dated:
            return self.instants + self.offset
        zones = {bytes(zone).decode().lower(): zone for zone in QTimeZone.availableTimeZoneIds()}
        if name.strip().lower() not in zones:
            raise InputError(
                f"TIME_ZONE is '{name}'. Give a name such as Europe/Berlin, or an offset such as UTC+08:00."
            )
        zone = QTimeZone(zones[name.strip().lower()])
        hours, hour = np.unique(np.nan_to_num(self.instants) // 3600, return_inverse=True)
        moments = (QDateTime.fromSecsSinceEpoch(int(3600 * each), Qt.TimeSpec.UTC) for each in hours)
        return self.instants + np.array([zone.offsetFromUtc(moment) for moment in moments])[hour]


def read_times(job: Job, column: Values, time_of_day: Values | None, progress: Progress) -> Times:
    name, kind = column.field.name(), column.field.type()
    if kind == QMetaType.Type.QTime:
        raise InputError(
            f"The field '{name}' has no dates. Give the date as DATETIME_FIELD, and it as TIME_OF_DAY_FIELD."
        )
    if _holds_numbers(column):
        found = _from_numbers(job, name, read_numbers(column))
        if not isinstance(found, _Written):
            if time_of_day:
                raise InputError(f"The field '{name}' holds plain numbers, not dates. Leave TIME_OF_DAY_FIELD blank.")
            return found
        written = found
    else:
        written = _Written(*read_date_text(column.texts(), job.text("DATE_ORDER"), name, progress))
    if time_of_day:
        clock, offset = _time_of_day(time_of_day)
        written = _Written(written.day, clock, np.where(offset != 0, offset, written.offset))
    # To the millisecond, as in a date-time field, so that every spelling of a time gives the same number.
    time = np.round((written.day + written.clock - written.offset) * 1000) / 1000
    time[(time < _YEAR_1) | (time >= _YEAR_10000)] = np.nan
    return Times(time, Clock(dates_only=len(time) > 0 and not written.clock[~np.isnan(time)].any()), written.offset)


def _holds_numbers(column: Values) -> bool:
    if column.field.isNumeric():
        return True
    if column.field.isDateOrTime():
        return False
    filled = [text for text in column.texts() if text]
    sample = [text for text in filled[:: len(filled) // 1000 + 1] if any(map(str.isdigit, text))]
    return 2 * sum(not np.isnan(as_number(text.replace(",", ""))) for text in sample) > len(sample)


def _from_numbers(job: Job, name: str, numbers: Floats) -> _Written | Times:
    unit = job.text("TIME_UNIT")
    if unit is None and (packed := _packed_dates(numbers)):
        job.log(f"The numbers in '{name}' are read as dates, with the year first.")
        return packed
    unit = unit or _epoch_unit(name, numbers)
    if unit is None:
        job.log(f"The times in '{name}' are plain numbers. Set TIME_UNIT if they have a unit.")
        return Times(numbers, Clock(dated=False, unit=None))
    if unit not in _EPOCH_UNITS:
        return Times(numbers * UNITS[unit], Clock(dated=False, unit=UNITS[unit]))
    job.log(f"The numbers in '{name}' are read as {unit} since 1970.")
    days, clock = np.divmod(numbers * _EPOCH_UNITS[unit], DAY)
    return _Written(days * DAY, clock)


def _packed_dates(numbers: Floats) -> _Written | None:
    """For 20210304, 202103040506 and 20210304050607 throughout."""
    known = numbers[numbers > 0]
    digits = len(f"{np.median(known):.0f}") if len(known) else 0
    if digits not in (8, 12, 14) or np.any(known % 1):
        return None
    texts = [text if len(text := f"{number:.0f}") == digits and "15" <= text < "22" else "" for number in numbers]
    if texts.count("") > len(numbers) - (1 - _MOST_SLIPS) * len(known):
        return None
    written = _Written(*read_date_text(texts, "YMD", "", silent))
    return written if np.isfinite(written.day + written.clock).sum() >= (1 - _MOST_SLIPS) * len(known) else None


def _epoch_unit(name: str, numbers: Floats) -> str | None:
    size = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    fitting = {
        unit: size[(size * scale >= _EPOCH_LOW) & (size * scale < _EPOCH_HIGH)] for unit, scale in _EPOCH_UNITS.items()
    }
    seconds, milliseconds = fitting["seconds"], fitting["milliseconds"]
    if len(seconds) and len(milliseconds) and milliseconds.min() > 100 * size[size < 1e11].max():
        raise InputError(
            f"The field '{name}' seems to mix seconds ({seconds.min():.0f}) and milliseconds "
            f"({milliseconds.min():.0f}). Convert them to one unit, or set TIME_UNIT if they have one."
        )
    return next((unit for unit, fit in fitting.items() if 2 * len(fit) > len(size) and _is_epoch(unit, size)), None)


def _is_epoch(unit: str, size: Floats) -> bool:
    """Seconds that run up from near zero count from the start of a record, not from 1970."""
    return bool(unit != "seconds" or np.median(size) > 5 * _EPOCH_LOW or np.quantile(size, 0.05) > _EPOCH_LOW)


def _time_of_day(column: Values) -> tuple[Floats, Floats]:
    """Seconds into the day, and the zone's offset."""
    if _holds_numbers(column):
        return _packed_clocks(read_numbers(column)), np.zeros(len(column))
    days: dict[str, int] = {}
    texts = column.texts()
    day_of, clock, offset = split_clocks(texts, days, silent)
    remains = list(days)
    no_clock = [remains[at] == text.strip() for at, text in zip(day_of.tolist(), texts, strict=True)]
    return np.where(no_clock, np.nan, clock), offset


def _packed_clocks(numbers: Floats) -> Floats:
    """A spreadsheet's share of a day, hours, 1745 or 174530, going by the size of the column's numbers."""
    known = numbers[numbers >= 0]
    size = np.quantile(known, 1 - _MOST_SLIPS, method="higher") if len(known) else 0
    if size <= 24:
        clock = numbers * (DAY if size < 1 else 3600)
    else:
        hour, rest = np.divmod(numbers * (100 if size <= 2400 else 1), 10_000)
        minute, second = np.divmod(rest, 100)
        clock = np.where((minute < 60) & (second < 61), 3600 * hour + 60 * minute + second, np.nan)
    return np.where((clock >= 0) & (clock <= DAY), clock, np.nan)

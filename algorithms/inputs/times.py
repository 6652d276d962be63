"""Times from a field of any type, never through the machine's time zone."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone

import numpy as np
from qgis.PyQt.QtCore import QMetaType

from ...core.types import Bools, Floats, InputError, Ints, Progress, silent
from ..job import Job
from .clock import DAY, NO_CLOCK, UNITS, Clock
from .date_text import read_date_text, split_clocks
from .numbers import as_number, read_numbers
from .values import Values
from .zones import Zone, repeats_an_hour

CLOCKS_GO_BACK = (
    "A track's times step back by an hour at night, as when summer time ends. Give the local zone as TIME_ZONE, such "
    "as Europe/Berlin, so that the repeated hour is put in order."
)
# Epoch times of these sizes fall between 1973 and 2286.
_EPOCH_UNITS = {"seconds": 1.0, "milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}
_EPOCH_LOW, _EPOCH_HIGH = 1e8, 1e10
_YEAR_1, _YEAR_10000 = -62_135_596_800, 253_402_300_800
_MOST_SLIPS = 0.05
_SPREADSHEET_1970 = 25_569


@dataclass(frozen=True)
class _Written:
    """A time as written: the day's start and the time into it, in seconds, and any zone's offset."""

    day: Floats
    clock: Floats
    offset: Floats | float = np.nan


@dataclass(frozen=True)
class Times:
    """Seconds from 1970, or plain numbers, as the clock says. NaN where a row has no readable time."""

    instants: Floats
    clock: Clock
    offset: Floats | float = 0.0
    # Rows whose date stands for "unknown". They have had their warning.
    placeholders: Bools | bool = False
    # Whether a track seems to repeat an hour, with no TIME_ZONE to settle it.
    clocks_go_back: bool = False

    @classmethod
    def none(cls, size: int) -> "Times":
        """For a run in which time plays no part."""
        return cls(np.zeros(size), NO_CLOCK)

    @property
    def unreadable(self) -> Bools:
        return np.isnan(self.instants) & np.logical_not(self.placeholders)

    def local(self) -> Floats:
        """What a clock on the wall showed: in TIME_ZONE, or else as the times were written."""
        return self.instants + (self.clock.offsets(self.instants) if self.clock.zone else self.offset)


def time_fields(job: Job) -> list[str]:
    """The names of the fields that hold the times. There are none if time is to play no part."""
    whole, parts, time_of_day = job.text("DATETIME_FIELD"), job.texts("DATE_FIELDS"), job.text("TIME_OF_DAY_FIELD")
    if whole and parts:
        raise InputError("Give the times in one way: as DATETIME_FIELD, or in parts as DATE_FIELDS.")
    if whole or parts:
        return [name for name in (whole, *parts, time_of_day) if name]
    if time_of_day:
        raise InputError("TIME_OF_DAY_FIELD needs the date too. Give that as DATETIME_FIELD.")
    if job.tool.parameterDefinition("DATETIME_FIELD").metadata().get("needs_times"):
        raise InputError("This tool needs times. Give DATETIME_FIELD or, for a date in several fields, DATE_FIELDS.")
    return []


def read_times(job: Job, columns: list[Values], progress: Progress, *, tracks: Ints | None = None) -> Times:
    """From the columns that `time_fields` names. If the rows are fixes, `tracks` numbers the track of each."""
    time_of_day = columns[-1] if job.text("TIME_OF_DAY_FIELD") else None
    dates = columns[:-1] if time_of_day else columns
    found = _read(job, dates, progress)
    if isinstance(found, Times):
        if time_of_day:
            name = dates[0].field.name()
            raise InputError(f"The field '{name}' holds plain numbers, not dates. Leave TIME_OF_DAY_FIELD blank.")
        return found
    if time_of_day:
        clock, offset = _time_of_day(time_of_day)
        found = _Written(found.day, clock, np.where(np.isnan(offset), found.offset, offset))
    return _in_zone(job, found, tracks)


def read_time_column(job: Job, column: Values, *, beside: Clock | None = None) -> Times:
    """From a column that holds whole times, but is not the tool's time field. It takes the zone of times `beside`."""
    found = _read(job, [column], silent)
    return found if isinstance(found, Times) else _in_zone(job, found, None, beside.zone if beside else None)


def _read(job: Job, columns: list[Values], progress: Progress) -> _Written | Times:
    column = columns[0]
    name = column.field.name()
    if column.field.type() == QMetaType.Type.QTime:
        raise InputError(
            f"The field '{name}' has no dates. Give the date as DATETIME_FIELD, and it as TIME_OF_DAY_FIELD."
        )
    pattern = job.text("TIME_FORMAT") or " ".join(["%Y", "%m", "%d", "%H", "%M", "%S"][: len(columns)])
    if len(columns) > 1 or (job.text("TIME_FORMAT") and not column.field.isDateOrTime()):
        return _by_pattern([" ".join(row) for row in zip(*(each.texts() for each in columns), strict=True)], pattern)
    if _holds_numbers(column):
        return _from_numbers(job, name, read_numbers(column))
    return _Written(*read_date_text(column.texts(), job.text("DATE_ORDER"), name, progress))


def _by_pattern(texts: list[str], pattern: str) -> _Written:
    wall, offset = np.full((2, len(texts)), np.nan)
    for row, text in enumerate(texts):
        with suppress(ValueError):
            moment = datetime.strptime(text.strip(), pattern)
            wall[row] = moment.replace(tzinfo=timezone.utc).timestamp()
            offset[row] = wall[row] - moment.timestamp() if moment.tzinfo else np.nan
    return _Written(wall - wall % DAY, wall % DAY, offset)


def _in_zone(job: Job, written: _Written, tracks: Ints | None, zone: Zone | None = None) -> Times:
    # To the millisecond, as in a date-time field, so that every spelling of a time gives the same number.
    wall = np.round((written.day + written.clock) * 1000) / 1000
    wall[(wall < _YEAR_1) | (wall >= _YEAR_10000)] = np.nan
    dates_only = len(wall) > 0 and not written.clock[~np.isnan(wall)].any()
    local_zone = Zone.named(typed) if (typed := job.text("TIME_ZONE")) else None
    # Dates stay whole days apart, even where a day has 25 hours.
    zone = zone or (None if dates_only else local_zone)
    unzoned = np.where(np.isnan(written.offset), wall, np.nan)
    offset = np.where(np.isnan(written.offset), zone.offsets_on_wall(unzoned, tracks) if zone else 0, written.offset)
    goes_back = zone is None and tracks is not None and repeats_an_hour(unzoned, tracks)
    if goes_back:
        job.warn(CLOCKS_GO_BACK)
    return Times(wall - offset, Clock(dates_only=dates_only, zone=zone), offset, clocks_go_back=goes_back)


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
    if unit == "spreadsheet days":
        return _Written((numbers // 1 - _SPREADSHEET_1970) * DAY, numbers % 1 * DAY)
    if unit not in _EPOCH_UNITS:
        return Times(numbers * UNITS[unit], Clock(dated=False, unit=UNITS[unit]))
    job.log(f"The numbers in '{name}' are read as {unit} since 1970.")
    days, clock = np.divmod(numbers * _EPOCH_UNITS[unit], DAY)
    return _Written(days * DAY, clock, 0.0)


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
        return _packed_clocks(read_numbers(column)), np.full(len(column), np.nan)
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

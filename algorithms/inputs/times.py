"""Times from fields of any type, never through the machine's time zone or locale."""

from dataclasses import dataclass, replace
from itertools import chain, repeat

import numpy as np
from qgis.PyQt.QtCore import QMetaType

from ...core.types import Bools, Floats, InputError, Ints, Progress, silent
from ..job import Job
from .clock import DAY, NO_CLOCK, Clock
from .date_text import Written, read_by_pattern, read_clocks, read_dates
from .numbers import as_number, read_numbers
from .placeholder_dates import find_placeholders
from .time_numbers import SPREADSHEET_DAYS, clocks_in_numbers, dates_in_numbers, undated_clock
from .values import Values
from .zones import Zone, repeats_an_hour

CLOCKS_GO_BACK = (
    "A track's times step back by an hour at night, as when summer time ends. Give the local zone as TIME_ZONE, such "
    "as Europe/Berlin, so that the repeated hour is put in order."
)
_YEAR_1, _YEAR_10000 = -62_135_596_800, 253_402_300_800
# What comes after the year, the month, the day, the hour and the minute.
_BETWEEN_PARTS = "   ::"
_FORMATS_LOGGED = 6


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
    pattern = job.text("TIME_FORMAT")
    time_of_day = columns[-1] if job.text("TIME_OF_DAY_FIELD") else None
    dates = columns[:-1] if time_of_day else columns
    # TIME_FORMAT may take in the time of day.
    if pattern and time_of_day and (whole := read_by_pattern(_side_by_side(columns), pattern, progress)).formats:
        return _as_instants(job, _names(columns), whole, tracks)
    in_parts = len(dates) > 1 or bool(job.text("DATE_FIELDS"))
    found = _from_parts(job, dates, progress) if in_parts else _from_field(job, dates[0], pattern, progress)
    if isinstance(found, Times):
        if time_of_day:
            raise InputError(
                f"The field '{_names(dates)}' holds plain numbers, not dates. Leave TIME_OF_DAY_FIELD blank, or give "
                "the dates' TIME_UNIT or TIME_FORMAT."
            )
        return found
    if pattern and not found.formats and (example := next(filter(str.strip, _side_by_side(dates)), None)):
        raise InputError(
            f"TIME_FORMAT is '{pattern}', but no time in '{_names(dates)}' matches it in full. One is '{example[:80]}'."
        )
    if time_of_day:
        found = _at_time_of_day(job, found, time_of_day)
    return _as_instants(job, _names(dates), found, tracks)


def read_time_column(job: Job, column: Values, *, beside: Clock | None = None) -> Times:
    """From a column that holds whole times, but is not the tool's time field. It takes the zone of times `beside`."""
    pattern = job.text("TIME_FORMAT")
    fits = pattern and read_by_pattern(column.texts(), pattern).formats
    found = _from_field(job, column, pattern if fits else None, silent)
    if isinstance(found, Times):
        return found
    return _as_instants(job, column.field.name(), found, None, beside.zone if beside else None)


def _from_field(job: Job, column: Values, pattern: str | None, progress: Progress) -> Written | Times:
    """Numbers that are no dates are `Times` already."""
    name, order = column.field.name(), job.text("DATE_ORDER")
    if column.field.type() == QMetaType.Type.QTime:
        raise InputError(
            f"The field '{name}' has no dates. Give the date as DATETIME_FIELD, and it as TIME_OF_DAY_FIELD."
        )
    if column.field.isDateOrTime() and (zoned := column.zoned()):
        instants, offsets = zoned
        days, seconds = np.divmod(instants + offsets, DAY)
        return Written(days * DAY, seconds, offsets, ["stored"])
    if column.field.isDateOrTime():
        return replace(read_dates(column.texts(), None, name, progress), formats=["stored"])
    if pattern:
        return read_by_pattern(_side_by_side([column]), pattern, progress)
    texts = [] if column.field.isNumeric() else column.texts()
    if texts and job.text("TIME_UNIT") == SPREADSHEET_DAYS:
        return _days_among_dates(job, column, texts)
    if not _holds_numbers(column, texts):
        return read_dates(texts, order, name, progress)
    numbers = read_numbers(column)
    if written := dates_in_numbers(job, name, numbers):
        return written
    clock = undated_clock(job, name, numbers)
    return Times(numbers * (clock.unit or 1), clock)


def _days_among_dates(job: Job, column: Values, texts: list[str]) -> Written:
    """A spreadsheet shows the number in any cell that has lost its date format."""
    name = column.field.name()
    dates = read_dates(texts, job.text("DATE_ORDER"), name)
    days = dates_in_numbers(job, name, read_numbers(column)) or dates
    is_number = ~np.isnan(days.day)
    return replace(
        dates, day=np.where(is_number, days.day, dates.day), clock=np.where(is_number, days.clock, dates.clock)
    )


def _from_parts(job: Job, columns: list[Values], progress: Progress) -> Written:
    if pattern := job.text("TIME_FORMAT"):
        return read_by_pattern(_side_by_side(columns), pattern, progress)
    # After year, month and day, a last field may hold the whole time of day, such as 945.
    if len(columns) == 4:
        return _at_time_of_day(job, _from_parts(job, columns[:3], progress), columns[3])
    texts = _side_by_side(columns, _BETWEEN_PARTS)
    return read_dates(texts, job.text("DATE_ORDER") or "YMD", _names(columns), progress)


def _side_by_side(columns: list[Values], between: str = "") -> list[str]:
    """Each row's values as one text, with spaces between them unless other marks are given."""
    if len(columns) == 1 and not columns[0].field.isNumeric():
        return columns[0].texts()
    parts = [[text.strip().removesuffix(".0") for text in column.texts()] for column in columns]
    template = "".join("{}" + mark for mark, _ in zip(chain(between, repeat(" ")), columns, strict=False))
    return list(map(template[:-1].format, *parts))


def _at_time_of_day(job: Job, dates: Written, column: Values) -> Written:
    texts = [] if column.field.isNumeric() else column.texts()
    if _holds_numbers(column, texts):
        width = min((len(text.strip()) for text in texts if text.strip().isdecimal()), default=0)
        clocks = clocks_in_numbers(column.field.name(), read_numbers(column), width)
    else:
        clocks = read_clocks(texts)
    _log_formats(job, column.field.name(), ["stored"] if column.field.isDateOrTime() else clocks.formats)
    offset = np.where(np.isnan(clocks.offset), dates.offset, clocks.offset)
    return Written(dates.day, clocks.clock, offset, dates.formats, clocks.unclear_zones)


def _holds_numbers(column: Values, texts: list[str]) -> bool:
    if column.field.isNumeric():
        return True
    filled = list(filter(None, texts))
    sample = [text for text in filled[:: len(filled) // 500 + 1] if any(map(str.isdigit, text))]
    return 2 * sum("_" not in text and not np.isnan(as_number(text.replace(",", ""))) for text in sample) > len(sample)


def _as_instants(job: Job, name: str, written: Written, tracks: Ints | None, zone: Zone | None = None) -> Times:
    """Times with no zone are wall-clock times in `zone` or TIME_ZONE, or else stay as written."""
    _log_formats(job, name, written.formats)
    # To the millisecond, as in a date-time field, so that every spelling of a time gives the same number.
    wall = np.round((written.day + written.clock) * 1000) / 1000
    wall[(wall < _YEAR_1) | (wall >= _YEAR_10000)] = np.nan
    placeholders = _placeholders(job, name, np.where(np.isnan(wall), np.nan, written.day), written.clock)
    wall[placeholders] = np.nan

    dates_only = len(wall) > 0 and not written.clock[~np.isnan(wall)].any()
    local_zone = Zone.named(typed) if (typed := job.text("TIME_ZONE")) else None
    # Dates stay whole days apart, even where a day has 25 hours.
    zone = zone or (None if dates_only else local_zone)
    unzoned = np.where(np.isnan(written.offset), wall, np.nan)
    _check_zones(job, name, written, unzoned, zone)
    offset = np.where(np.isnan(written.offset), zone.offsets_on_wall(unzoned, tracks) if zone else 0, written.offset)
    goes_back = zone is None and tracks is not None and repeats_an_hour(unzoned, tracks)
    if goes_back:
        job.warn(CLOCKS_GO_BACK)
    return Times(wall - offset, Clock(dates_only=dates_only, zone=zone), offset, placeholders, goes_back)


def _log_formats(job: Job, name: str, formats: list[str]) -> None:
    if formats:
        more = ", and others" * (len(formats) > _FORMATS_LOGGED)
        job.log(f"The times in '{name}' are read as {' or '.join(formats[:_FORMATS_LOGGED])}{more}.")


def _placeholders(job: Job, name: str, day: Floats, clock: Floats) -> Bools:
    found = find_placeholders(day / DAY, dates_only=not np.any(clock > 0))
    if found.any():
        dates = " or ".join(np.datetime_as_string(np.unique(day[found]).astype("datetime64[s]"), "D"))
        job.warn(
            f"{np.count_nonzero(found):,} of {len(day):,} times in '{name}' are on {dates}, far from the rest. "
            "That is a placeholder for an unknown date, so they are marked 'no time'."
        )
    return found


def _check_zones(job: Job, name: str, written: Written, unzoned: Floats, zone: Zone | None) -> None:
    """Times with no clear zone compare rightly among themselves, but not with others."""
    if written.unclear_zones:
        which = f"The zone {' or '.join(sorted(written.unclear_zones)[:3])} in '{name}' has no one known offset."
        cure = "Give the local zone as TIME_ZONE, such as America/Chicago, Asia/Shanghai or Asia/Kolkata."
        if not zone and (len(written.unclear_zones) > 1 or np.isfinite(written.offset).any()):
            raise InputError(f"{which} {cure}")
        job.warn(f"{which} It is taken for {zone.name}." if zone else f"{which} Its times are taken as written. {cure}")
    elif not zone and (count := np.count_nonzero(~np.isnan(unzoned))) and np.nan_to_num(written.offset).any():
        job.warn(
            f"{count:,} of {len(unzoned):,} times in '{name}' have no zone, unlike the others, and are taken as UTC. "
            "If they are local times, give TIME_ZONE."
        )


def _names(columns: list[Values]) -> str:
    return ", ".join(column.field.name() for column in columns)

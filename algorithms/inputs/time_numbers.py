"""What numbers mean as times: dates written as digits, counts from 1970, a spreadsheet's days, or a time of day."""

import numpy as np

from ...core.types import Floats, InputError
from ..job import Job
from .clock import DAY, UNITS, Clock
from .date_text import Written, read_by_pattern

SPREADSHEET_DAYS = "spreadsheet days"
# A spreadsheet's numbers for 1970 and 2100.
_SPREADSHEET_1970, _SPREADSHEET_2100 = 25_569, 73_051
# Epoch times of these sizes fall between 1973 and 2286.
_EPOCH_UNITS = {"seconds": 1.0, "milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}
_EPOCH_LOW, _EPOCH_HIGH = 1e8, 1e10
_MOST_SLIPS, _SAMPLE = 0.05, 500

# By the count of digits. Of formats that fit equally well, the first is taken. A number has lost any leading zero.
_DIGIT_FORMATS = {
    6: ("%Y%m", "%G%V", "%y%m%d", "%d%m%y", "%m%d%y"),
    7: ("%Y%j", "%d%m%Y", "%m%d%Y"),
    8: ("%Y%m%d", "%d%m%Y", "%m%d%Y"),
    10: ("%Y%m%d%H", "%y%m%d%H%M"),
    12: ("%Y%m%d%H%M", "%y%m%d%H%M%S"),
    14: ("%Y%m%d%H%M%S",),
}
_YEAR_LAST = {"DMY": "%d%m%Y", "MDY": "%m%d%Y"}


def dates_in_numbers(job: Job, name: str, numbers: Floats) -> Written | None:
    """None if the numbers are no dates."""
    unit = job.text("TIME_UNIT")
    if unit == SPREADSHEET_DAYS:
        job.log(f"The numbers in '{name}' are read as a spreadsheet's days, from 1899-12-30.")
        return _split((numbers - _SPREADSHEET_1970) * DAY, np.nan)
    if unit is None and (pattern := _digit_format(name, numbers, job.text("DATE_ORDER"))):
        if epoch_unit := _epoch_unit(name, numbers):
            job.warn(
                f"The numbers in '{name}' are read as dates, {pattern}, but could be {epoch_unit} since 1970. "
                "To settle that, give TIME_FORMAT or TIME_UNIT."
            )
        return read_by_pattern(_as_digits(numbers), pattern)
    unit = unit or _epoch_unit(name, numbers)
    if unit not in _EPOCH_UNITS:
        return None
    job.log(f"The numbers in '{name}' are read as {unit} since 1970.")
    return _split(numbers * _EPOCH_UNITS[unit], 0.0)


def undated_clock(job: Job, name: str, numbers: Floats) -> Clock:
    """For numbers that count from any start."""
    if unit := job.text("TIME_UNIT"):
        return Clock(dated=False, unit=UNITS[unit])
    known = numbers[numbers > 0]
    are_days = len(known) and known.min() > _SPREADSHEET_1970 and known.max() < _SPREADSHEET_2100
    hint = f", such as '{SPREADSHEET_DAYS}'" if are_days else ""
    job.log(f"The times in '{name}' are plain numbers. Set TIME_UNIT if they have a unit{hint}.")
    return Clock(dated=False, unit=None)


def clocks_in_numbers(name: str, numbers: Floats, width: int) -> Written:
    """A share of a day, hours, 17.45, 1745 or 174530, going by the column's numbers and their least `width`."""
    known = numbers[(numbers >= 0) & ~np.isin(numbers, (99, 9999))]
    size = np.quantile(known, 1 - _MOST_SLIPS, method="higher") if len(known) else 0
    is_whole = not np.any(known % 1)
    hundredths = np.unique(np.round(known % 1 * 100, 6))
    if size > 2400 or (is_whole and width == 6):
        clock, meaning = _unpacked(numbers), "%H%M%S"
    elif size > 24 or (is_whole and width == 4):
        clock, meaning = _unpacked(100 * numbers), "%H%M"
    elif size < 1:
        clock, meaning = numbers * DAY, "a share of the day"
    # So many decimals would not all be under .60 by chance.
    elif len(hundredths) > 10 and hundredths.max() < 60 and not np.any(hundredths % 1):
        clock, meaning = _unpacked(np.round(10_000 * numbers)), "%H.%M"
    else:
        clock, meaning = numbers * 3600, "hours"
    clock = np.where((clock >= 0) & (clock <= DAY) & np.isin(numbers, known), clock, np.nan)
    misfits = np.setdiff1d(known, numbers[~np.isnan(clock)])
    if len(misfits) > max(2, _MOST_SLIPS * len(np.unique(known))):
        raise InputError(
            f"The times of day in '{name}' look like {meaning}, but many cannot be, such as {misfits[0]:g}. "
            "Convert them to text such as 17:06:00."
        )
    return Written(np.zeros(len(clock)), clock, formats=[meaning])


def _unpacked(numbers: Floats) -> Floats:
    hour, rest = np.divmod(numbers, 10_000)
    minute, second = np.divmod(rest, 100)
    return np.where((minute < 60) & (second < 61), 3600 * hour + 60 * minute + second, np.nan)


def _split(seconds: Floats, offset: float) -> Written:
    clock = seconds % DAY
    return Written(np.round(seconds - clock), clock, offset)


def _as_digits(numbers: Floats) -> list[str]:
    return [f"{number:.0f}" for number in numbers.tolist()]


def _digit_format(name: str, numbers: Floats, order: str | None) -> str | None:
    """The format of dates such as 20210325, if nearly all the numbers fit one."""
    known = np.sort(numbers[numbers > 0])
    # A date that starts with 9999 stands for "unknown".
    texts = [text for text in _as_digits(known[:: len(known) // _SAMPLE + 1]) if not text.startswith("9999")]
    if not texts or np.any(known % 1):
        return None
    example = texts[len(texts) // 2]
    fitting = {pattern: _count_dates(texts, pattern) for pattern in _DIGIT_FORMATS.get(len(example), ())}
    enough = max([(1 - _MOST_SLIPS) * len(texts), *fitting.values()])
    best = [pattern for pattern, count in fitting.items() if count >= enough]
    if _YEAR_LAST.get(order or "") in best:
        return _YEAR_LAST[order or ""]
    if best == list(_YEAR_LAST.values()):
        raise InputError(
            f"The dates in the field '{name}', such as {example}, do not settle which part is the day. "
            "Set DATE_ORDER to DMY or MDY."
        )
    if best and "%Y" not in best[0]:
        raise InputError(
            f"The numbers in '{name}', such as {example}, could be dates. If they are, give their TIME_FORMAT, "
            f"such as {' or '.join(best)}. If not, give their TIME_UNIT."
        )
    return best[0] if best else None


def _count_dates(texts: list[str], pattern: str) -> int:
    """The less a format asks of the digits, the narrower the years that count, lest other numbers fit by chance."""
    written = read_by_pattern(texts, pattern)
    if "%y" in pattern:
        years = ("1980", "2040")
    else:
        years = ("1500", "2200") if pattern in ("%Y%m%d", "%Y%m%d%H%M", "%Y%m%d%H%M%S") else ("1900", "2101")
    first, end = np.array(years, "datetime64[s]").astype(float)
    wall = written.day + written.clock
    return int(np.count_nonzero((wall >= first) & (wall < end)))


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

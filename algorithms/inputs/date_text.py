"""Dates and times of day from a column of text.

Rows of one shape have their digits in the same places. So each shape is matched once, and numpy reads all its rows.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...core.types import Floats, InputError, Ints, Progress, silent
from .clock import DAY
from .time_formats import TIMES_OF_DAY, USUAL, Formats, Layout
from .time_parts import Parts, days_from_1970, seconds_into_day, weekday_of
from .time_words import ZONE_HOURS, fold
from .zones import Zone

_DIGITS = b"0123456789"
_ZEROED = bytes.maketrans(_DIGITS, b"0" * 10)
_NOT_DIGITS = bytes(set(range(256)) - set(_DIGITS))
# How each order differs from DMY.
_SWAPS = {"DMY": "", "MDY": "dm", "YMD": "dy"}
# Usual dates, and the letters to swap for a rare format that looks the same.
_LOOKALIKES = {"Ym": "mV", "Ymd": "dm", "dby": "dy"}
# The share of ranges that may end after midnight.
_FEW = 0.1
_AMERICAN_ZONES = {"EST", "EDT", "CDT", "MST", "MDT", "PST", "PDT"}


@dataclass(frozen=True)
class Written:
    """Times as written, in seconds: from 1970 to the day, into the day, and any zone's offset. NaN is not known."""

    day: Floats
    clock: Floats
    offset: Floats | float = np.nan
    # The commonest first.
    formats: list[str] = field(default_factory=list)
    # Names of zones that give no offset, such as CST.
    unclear_zones: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class _Alike:
    """The rows of one shape, and a row of digits for each."""

    rows: Ints
    digits: Ints
    layout: Layout

    def swapped(self, letters: str) -> "_Alike":
        return replace(self, layout=self.layout.swapped(letters)) if letters else self

    @cached_property
    def zone_name(self) -> str:
        return next((text for letter, text in self.layout.pieces if letter == "Z"), "")

    @cached_property
    def parts(self) -> Parts:
        parts, start = {}, 0
        for letter, text in self.layout.pieces:
            digits = self.digits[:, start : start + text.count("0")]
            start += digits.shape[1]
            if letter in ("b", "p"):
                parts[letter] = np.full(len(self.rows), self._meaning(letter, text))
            elif letter == "f":
                parts[letter] = _number(digits[:, :9]) / 10 ** min(len(text), 9)
            elif letter == "z":
                parts[letter] = _offset(digits) * (-1 if text[0] == "-" else 1)
            elif letter and digits.size:
                parts[letter] = _number(digits)
        return parts

    @cached_property
    def days(self) -> Floats:
        """From 1970. A weekday must be the date's own."""
        days = np.broadcast_to(days_from_1970(self.parts), len(self.rows)).copy()
        for letter, text in self.layout.pieces:
            if letter == "a":
                days[~np.isin(weekday_of(days), list(self.layout.meanings["a", fold(text)]))] = np.nan
        return days

    @cached_property
    def seconds(self) -> Floats:
        """Into the day. Any offset must exist, and any digits in the format must be those of the text."""
        seconds = np.broadcast_to(seconds_into_day(self.parts), len(self.rows)).copy()
        for letter, text in self.layout.pieces:
            if letter == "z":
                seconds[np.isnan(self.parts["z"]) | self._are_ranges(text, seconds)] = np.nan
            elif letter.startswith("is"):
                seconds[self.parts[letter] != int(letter[2:])] = np.nan
        return seconds

    def _are_ranges(self, offset: str, seconds: Floats) -> bool:
        """10:00-11:00 has no offset, if nearly every row's would be a later time of day."""
        if not (offset == "-00:00" and self.layout.pattern.endswith(" %H:%M%z")):
            return False
        return bool(np.mean(-self.parts["z"] <= seconds) < _FEW)

    def _meaning(self, letter: str, word: str) -> int:
        meaning, *others = self.layout.meanings[letter, fold(word)]
        if others:
            raise InputError(
                f"'{word}' is not the same month or time of day in every language, and the other dates do not "
                "settle it. Replace it by its number or its English name."
            )
        return meaning


def read_dates(texts: list[str], order: str | None, name: str, progress: Progress = silent) -> Written:
    """Texts in any of the usual formats. `order` is DATE_ORDER, and `name` is the field's, for messages."""
    groups = _match(texts, USUAL, progress)
    # Mar-21 may be a day with no year.
    for group in groups:
        if group.layout.date_letters == "by":
            group.days[(group.parts["y"] >= 1) & (group.parts["y"] <= 31)] = np.nan
    open_order = [group for group in groups if group.layout.date_letters in ("dmY", "dmy")]
    settled = [
        group.swapped("dy" if order == "YMD" and group.layout.date_letters == "dby" else "")
        for group in groups
        if group.layout.date_letters not in ("dmY", "dmy")
    ]
    _check_lookalikes(settled, texts, name)
    if open_order:
        settled += _in_one_order(open_order, order, texts, name)
    return _written(settled, len(texts))


def read_by_pattern(texts: list[str], pattern: str, progress: Progress = silent) -> Written:
    """Texts in one strptime pattern."""
    return _written(_match(texts, Formats.typed(pattern), progress), len(texts))


def read_clocks(texts: list[str]) -> Written:
    """Times of day. Any date before them is left out, as spreadsheets write 1899-12-30 17:06."""
    return _written(_match(texts, TIMES_OF_DAY, silent), len(texts), with_days=False)


def _match(texts: list[str], formats: Formats, progress: Progress) -> list[_Alike]:
    """The rows that match one of the formats, by shape."""
    if not texts:
        return []
    joined = _joined(texts)
    shapes, shape_of = _shapes(joined, len(texts))
    digits = np.frombuffer(joined.translate(None, _NOT_DIGITS), np.uint8) - ord("0")
    widths = np.array([shape.count("0") for shape in shapes], np.int64)
    starts = np.cumsum(widths[shape_of]) - widths[shape_of]
    by_shape = np.argsort(shape_of, kind="stable")
    bounds = np.append(0, np.cumsum(np.bincount(shape_of)))
    groups = []
    for at, layout in enumerate(formats.layouts(shapes)):
        if at % 1000 == 0:
            progress(at / len(shapes))
        if layout:
            rows = by_shape[bounds[at] : bounds[at + 1]]
            groups.append(_Alike(rows, sliding_window_view(digits, widths[at])[starts[rows]], layout))
    return groups


def _joined(texts: list[str]) -> bytes:
    """With a NUL between the texts, and the digits of any script as 0 to 9."""
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", " ") for text in texts)
    if not joined.isascii():
        for digit in filter(str.isdecimal, set(joined)):
            joined = joined.replace(digit, str(int(digit)))
    return joined.encode(errors="replace")


def _shapes(joined: bytes, size: int) -> tuple[list[str], Ints]:
    """The distinct shapes, and which each row has."""
    zeroed = joined.translate(_ZEROED) + b"\0"
    first = zeroed[: zeroed.index(b"\0") + 1]
    # A program writes every row alike, and then there is no need to split them.
    if len(first) * size == len(zeroed) and first * size == zeroed:
        return [first[:-1].decode()], np.zeros(size, np.int32)
    number: dict[bytes, int] = defaultdict(count().__next__)
    shape_of = np.fromiter(map(number.__getitem__, zeroed.split(b"\0")), np.int32, size)
    return [shape.decode() for shape in number], shape_of


def _number(digits: Ints) -> Ints:
    number = np.zeros(len(digits), np.int32)
    for column in digits.T:
        number = 10 * number + column
    return number


def _offset(digits: Ints) -> Floats:
    """From the digits of +2, +0530 or +00:53:28."""
    hours, rest = np.divmod(_number(digits) * 100 ** ((6 - digits.shape[1]) // 2), 10_000)
    minutes, seconds = np.divmod(rest, 100)
    return np.where((hours <= 14) & (minutes < 60), 3600 * hours + 60 * minutes + seconds, np.nan)


def _days_of(groups: list[_Alike]) -> Floats:
    return np.concatenate([group.days for group in groups])


def _check_lookalikes(groups: list[_Alike], texts: list[str], name: str) -> None:
    """2021-11 is no month if 2021-40 is in the same column."""
    for letters, swap in _LOOKALIKES.items():
        alike = [group for group in groups if group.layout.date_letters == letters]
        is_main = 2 * sum(len(group.rows) for group in alike) > sum(len(group.rows) for group in groups)
        if not (is_main and (misfits := np.isnan(_days_of(alike))).any()):
            continue
        other = [group.swapped(swap) for group in alike]
        other_misfits = np.isnan(_days_of(other))
        if other_misfits.sum() < misfits.sum() and not misfits.all():
            row = np.concatenate([group.rows for group in alike])[np.argmax(misfits & ~other_misfits)]
            raise InputError(
                f"The dates in the field '{name}' look like {alike[0].layout.pattern}, but '{texts[row]}' cannot be. "
                f"Give that as TIME_FORMAT, or the format that they have, such as {other[0].layout.pattern}."
            )


def _in_one_order(groups: list[_Alike], given: str | None, texts: list[str], name: str) -> list[_Alike]:
    """With day, month and year in the order given, or else in the one order that the column allows."""
    orders = list(_SWAPS) if all(group.layout.date_letters == "dmy" for group in groups) else ["DMY", "MDY"]
    readings = {order: [group.swapped(_SWAPS[order]) for group in groups] for order in orders}
    if given in readings:
        return readings[given]
    days = {order: _days_of(reading) for order, reading in readings.items()}
    best, *others = sorted(days, key=lambda order: np.isnan(days[order]).sum())
    if not all(_rules_out(days[best], days[other], by_scatter=other == "YMD") for other in others):
        raise InputError(
            f"The dates in the field '{name}', such as '{texts[groups[0].rows[0]]}', do not settle which part is the "
            "day. Set DATE_ORDER to DMY, MDY or YMD."
        )
    return readings[best]


def _rules_out(days: Floats, other: Floats, *, by_scatter: bool) -> bool:
    """Whether one reading of the dates leaves no room for another."""
    fits, other_fits = ~np.isnan(days), ~np.isnan(other)
    # A few rows that fit only the other order are slips of the hand.
    if (fits & ~other_fits).sum() > 20 * (other_fits & ~fits).sum() or np.array_equal(days, other, equal_nan=True):
        return True
    # Nearly any date such as 25/03/21 could have its year first. Its days would then be years apart.
    return bool(by_scatter and other_fits.any() and np.ptp(other[other_fits]) > 1.1 * np.ptp(days[fits]))


def _written(groups: list[_Alike], size: int, *, with_days: bool = True) -> Written:
    day, clock, offset = np.full((3, size), np.nan)
    zone_names = {group.zone_name.upper() for group in groups}
    hours = ZONE_HOURS | ({"CST": -6} if zone_names & _AMERICAN_ZONES else {})
    formats: Counter[str] = Counter()
    unclear = set()
    for group in groups:
        days = group.days * DAY if with_days else np.zeros(len(group.rows))
        seconds = group.seconds
        if "z" in group.parts:
            offset[group.rows] = group.parts["z"]
        elif group.zone_name.upper() in hours:
            offset[group.rows] = 3600 * hours[group.zone_name.upper()]
        elif with_days and "/" in group.zone_name and (zone := Zone.find(group.zone_name)):
            offset[group.rows] = zone.offsets_on_wall(days + seconds)
        elif group.zone_name:
            unclear.add(group.zone_name)
        day[group.rows], clock[group.rows] = days, seconds
        formats[group.layout.pattern] += int(np.isfinite(days + seconds).sum())
    return Written(day, clock, offset, [pattern for pattern, rows in formats.most_common() if rows], unclear)

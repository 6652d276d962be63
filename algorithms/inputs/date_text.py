"""Dates and times of day from text, as people and programs write them.

A column has few layouts and few distinct days. So each layout is matched once, its digits are read
for all its rows together, and only the distinct days go through a date parser.
"""

import re
from contextlib import suppress
from datetime import date, datetime

import numpy as np
from dateutil import parser

from ...core.types import Floats, InputError, Ints, Progress
from .clock import DAY

_LONGEST, _ROWS_IN_A_BATCH = 80, 20_000
_EPOCH = date(1970, 1, 1).toordinal()
_CENTURY_TURNS_AT = 50
_ZONES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2}
_ZONES |= {"EET": 2, "EEST": 3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE = (
    rf"\s*(?P<zone>(?:{'|'.join(_ZONES)})(?![a-z]))?"
    r"\s*(?:(?P<sign>[-+])(?P<zone_h>00?)(?::?(?P<zone_m>00))?(?![-/.0]))?"
)
_FRACTION, _HALF = r"(?:[.,](?P<fraction>0+))?", r"\s*(?P<half>[ap])\.?m\b\.?"
# Layouts have 0 for every digit. In order: 5:06:07 PM, 20210304T050607, 04.03.2021 05.06.07, and 5 PM.
_CLOCKS = [
    re.compile(pattern + _ZONE, re.IGNORECASE)
    for pattern in (
        rf"(?:(?<=0)T)?(?<!0)(?P<h>00?)[:h](?P<m>00?)(?::(?P<s>00?){_FRACTION})?(?![0:])(?:{_HALF})?",
        rf"(?:(?<=^0{{8}})[T _]?|(?<=0000-00-00)[T ])(?P<h>00)(?P<m>00)(?P<s>00)?{_FRACTION}(?!0)",
        rf"(?<=0)[T ](?P<h>00?)\.(?P<m>00)(?:\.(?P<s>00){_FRACTION})?(?![.0])(?:{_HALF})?",
        rf"(?:(?<=0)T|(?<=0000-00-00) |(?<!0)(?=00?\s*[ap]\.?m\b))(?P<h>00?)(?![.:0])(?:{_HALF})?",
    )
]
_NUMERIC_DATE = re.compile(r"(\d{1,4})\s*[-/.年 ]\s*(\d{1,2})\s*[-/.月 ]\s*(\d{1,4})[.日]?", re.ASCII)
_HASHING = np.random.default_rng(0).integers(2**63, size=_LONGEST + 2)


def read_date_text(texts: list[str], order: str | None, name: str, progress: Progress) -> tuple[Floats, Floats, Floats]:
    """Seconds from 1970 to the day as written, seconds into that day, and the zone's offset. NaN is unreadable."""
    days: dict[str, int] = {}
    day_of, clock, offset = split_clocks(texts, days, progress)
    return _read_days(list(days), order, name, np.bincount(day_of, minlength=len(days)))[day_of] * DAY, clock, offset


def split_clocks(texts: list[str], days: dict[str, int], progress: Progress) -> tuple[Ints, Floats, Floats]:
    """Take the time of day and the zone out of each text. What remains is entered in `days`, and numbered."""
    day_of, (clock, offset) = np.zeros(len(texts), int), np.zeros((2, len(texts)))
    offset[:] = np.nan
    for start in range(0, len(texts), _ROWS_IN_A_BATCH):
        progress(start / len(texts))
        batch = [text.strip()[:_LONGEST] for text in texts[start : start + _ROWS_IN_A_BATCH]]
        characters = np.array(batch, f"U{max(map(len, batch)) + 1}").view(np.int32).reshape(len(batch), -1)
        shapes = np.where((characters > ord("0")) & (characters <= ord("9")), ord("0"), characters)
        examples, layout_of = _distinct(shapes)
        by_layout = np.split(np.argsort(layout_of, kind="stable"), np.cumsum(np.bincount(layout_of))[:-1])
        for layout, listed in zip(examples, by_layout, strict=True):
            rows, letters = start + listed, characters[listed]
            if found := next(filter(None, (pattern.search(layout) for pattern in _CLOCKS)), None):
                clock[rows], offset[rows] = _read_clocks(found, letters)
                letters = np.ascontiguousarray(np.delete(letters, slice(*found.span()), axis=1))
                if 0 < found.start() < found.end() < len(layout):
                    letters = np.insert(letters, found.start(), ord(" "), axis=1)
            remains, which = _distinct(letters)
            day_of[rows] = np.array([days.setdefault(text, len(days)) for text in remains])[which]
    return day_of, clock, offset


def _distinct(letters: Ints) -> tuple[list[str], Ints]:
    """The distinct texts among rows of code points, and which each row is. Sorting their hashes is far quicker."""
    hashes, which = np.unique(letters @ _HASHING[: letters.shape[1]], return_inverse=True)
    example = np.zeros(len(hashes), int)
    example[which] = np.arange(len(which))
    return letters[example].view(f"U{letters.shape[1]}").ravel().tolist(), which


def _read_clocks(found: re.Match[str], letters: Ints) -> tuple[Floats, Floats]:
    parts = found.groupdict()

    def digits(part: str) -> Floats:
        columns = letters[:, slice(*found.span(part))] if parts.get(part) else letters[:, :0]
        return (columns - ord("0")) @ 10.0 ** np.arange(columns.shape[1])[::-1]

    hour, minute, second = digits("h"), digits("m"), digits("s")
    if half := parts.get("half"):
        hour = np.where(hour > 12, hour, hour % 12 + 12 * (half.lower() == "p"))
    clock = 3600 * hour + 60 * minute + second + digits("fraction") / 10.0 ** len(parts.get("fraction") or "")
    # Catalogues round up to hour 24, minute 60 and second 60.
    clock[(hour > 24) | (minute > 60) | (second > 61)] = np.nan
    offset = (3600 * digits("zone_h") + 60 * digits("zone_m")) * (-1 if parts["sign"] == "-" else 1)
    return clock, offset if parts["sign"] else offset + 3600 * _ZONES.get((parts["zone"] or "").upper(), np.nan)


def _read_days(texts: list[str], order: str | None, name: str, rows: Ints) -> Floats:
    """Days from 1970. `rows` counts the rows that have each text."""
    texts = [text.strip(" ,_\t\u00a0") for text in texts]
    numeric = {at: found.groups() for at, text in enumerate(texts) if (found := _NUMERIC_DATE.search(text))}
    days = np.array([np.nan if at in numeric else _day_in_words(text, order) for at, text in enumerate(texts)])
    for at, parts in numeric.items():
        days[at] = _day(parts, "YMD") if len(parts[0]) > 2 else np.nan
    if short := [at for at, parts in numeric.items() if len(parts[0]) <= 2]:
        readings = {each: np.array([_day(numeric[at], each) for at in short]) for each in ("DMY", "MDY", "YMD")}
        days[short] = readings[order or _settle_order(readings, rows[short], name, texts[short[0]])]
    return days


def _settle_order(readings: dict[str, Floats], rows: Ints, name: str, example: str) -> str:
    """The one order of day, month and year that the column allows."""
    fits = {order: ~np.isnan(days) for order, days in readings.items()}
    best, other = sorted(("DMY", "MDY"), key=lambda order: -rows[fits[order]].sum())
    only_best, only_other = rows[fits[best] & ~fits[other]].sum(), rows[fits[other] & ~fits[best]].sum()
    # A few rows that fit only the other order are slips of the hand.
    settled = only_best > 20 * only_other or np.array_equal(readings[best], readings[other], equal_nan=True)
    if fits["YMD"].any() and rows[fits["YMD"]].sum() >= rows[fits[best]].sum():
        # 21/03/04 may have its year first. That is ruled out only if it would scatter the dates more widely.
        spans = [np.ptp(readings[order][fits[order]]) if fits[order].any() else np.inf for order in (best, "YMD")]
        settled &= spans[0] < spans[1]
    if not settled:
        raise InputError(
            f"The dates in the field '{name}', such as '{example}', do not settle which part is the day. "
            "Set DATE_ORDER to DMY, MDY or YMD."
        )
    return best


def _day(parts: tuple[str, ...], order: str) -> float:
    year, month, day = (parts[order.index(part)] for part in "YMD")
    try:
        return date(_in_full(int(year)) if len(year) <= 2 else int(year), int(month), int(day)).toordinal() - _EPOCH
    except ValueError:
        return np.nan


def _in_full(year: int) -> int:
    return year + (2000 if year < _CENTURY_TURNS_AT else 1900)


class _Words(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """dateutil counts from the present year, which would change a result as the years pass."""
        return year if century_specified or year > 99 else _in_full(year)


_WORDS = parser.parser(_Words())


def _day_in_words(text: str, order: str | None) -> float:
    """For '4 March 2021', '2021-03' or '20210304'. A year must be given, and any clock has been read."""
    if re.search(r"[^\W\d]{3}|\d{4}", text) and not re.fullmatch(r"[\d.,]{5,7}|[\d.,]{9,}", text):
        with suppress(ValueError, OverflowError):
            found = _WORDS.parse(text, datetime(1, 1, 1), ignoretz=True, yearfirst=order == "YMD")
            if isinstance(found, datetime) and found.year > 1 and found.time() == datetime.min.time():
                return found.toordinal() - _EPOCH
    return np.nan

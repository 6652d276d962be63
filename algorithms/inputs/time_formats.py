"""The formats of dates and times, in strptime's letters, and which of them a text has.

Formats are matched against a text's shape: the text with 0 for each digit. A column has few shapes, however long it is.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, product
from typing import NamedTuple

from ...core.types import InputError
from .time_words import FILLERS, LONG_ZONE_NAME, ZONE_HOURS, Meanings, fold, may_be_zone, meanings_of

# In these, ~ is any separator. A day before its month stands for every order, until the column settles that.
_DAYS = (
    *("%Y~%m~%d", "%d~%m~%Y", "%d~%m~%y", "%Y%m%d", "%Y:%m:%d", "%Y-(?=000)%j", "%G-?w(?=00-?0)%V-?%u"),
    *("%d~%b~%Y", "%d~%b~%y", "%b~%d~%Y", "%b~%d~%y", "%Y~%b~%d", "%Y~%d~%b"),
    *("(%Y|%y)~[年년]~%m~[月월]~%d~[日号일]?", "%d~%m月~(%Y|%y)"),
)
_PERIODS = ("%Y~m?%m", "%m~%Y", "%b~(%Y|%y)", "%Y~%b", "%Y~[年년](~%m~[月월])?", "%G~w~%V", "%Y~q%q", "q%q~%Y", "%Y")
_SECONDS = r"%S([.,:]%f|\.)?"
_CLOCKS = (
    f"%H:%M(:{_SECONDS})?",
    f"%H ?h( ?%M( ?(m|min)( ?{_SECONDS} ?s)?|:%S)?)?",
    f"%H ?[时時点點시]( ?%M ?[分분]?( ?{_SECONDS} ?[秒초])?)?",
    r"%H(\.(?=00)%M)?(?= ?P)",
)
# These are told from a date only by their place, after one.
_BARE_CLOCKS = (rf"%H\.(?=00)%M(\.{_SECONDS})?", f"%H%M({_SECONDS})?", "%H[-_ ]%M[-_ ]%S", "(?<=[ t])%H(?!-)")
# An offset says it all, so JavaScript's "(Central European Time)" or Java's "[Europe/Berlin]" may follow.
_ZONE = r" ?[(\[]?((Z+ ?)?%z( ?\(.*\)| ?\[.*\]| ?Z+)?|%Z(\[Z+)?)[)\]]?"
_WEEKDAY = r"~\(?%a\)?"

_DAY = f"({'|'.join(_DAYS)})"
# One letter before a clock is no AM: "à 12:30" is just after noon.
_CLOCK, _BARE_CLOCK = (
    f"((?=PP)%p ?)?({'|'.join(clocks)})( ?%p)?( F+)?({_ZONE})?" for clocks in (_CLOCKS, _BARE_CLOCKS)
)
# A colon may join a date to its clock, as in 25MAR21:17:06, but "25 Mar 17:06:00" has no year.
_THEN_A_CLOCK = f"((~[t@;|(]?~|(?<! 00)[.]?: ?){_CLOCK}|(~[t _-]|(?<=^0{{8}})){_BARE_CLOCK})"
_TIMES = (
    rf"{_DAY}({_WEEKDAY})?({_THEN_A_CLOCK}|(?!-| -){_ZONE})?",
    "|".join(_PERIODS),
    f"{_CLOCK}({_WEEKDAY})?~{_DAY}",
    f"(%b~%d|%d~%b)~{_CLOCK} %Y",
)

_NUMBER = "00|(?<!0)0"
# What each letter matches in a shape, where a word has become a run of B, A, P or Z.
# A filler has become F, and a weekday of two Latin letters D.
_LETTERS = dict.fromkeys("ymdHMSVUW", _NUMBER) | {
    "Y": "0000|^000(?=-00?-0)",
    "G": "0000",
    "j": "000|(?<!0)00?",
    "q": "0",
    "u": "0",
    "w": "0",
    "f": "0+",
    "b": r"B+\.?",
    "a": r"[AD]+\.?",
    "p": r"P+\.?",
    "Z": "Z+",
    "z": "[-+]00?(:?00)?(:00)?",
}
_SYNONYMS = {"B": "%b", "h": "%b", "A": "%a", "I": "%H", "k": "%H", "l": "%H", "e": "%d"}
_SYNONYMS |= {"F": "%Y-%m-%d", "D": "%m/%d/%y", "T": "%H:%M:%S", "R": "%H:%M"}
# It may be empty, but not inside a number.
_SEPARATOR = r"[-/\\., _'F]*(?!(?<=0)0)"
_LETTER = r"[^\s!-@\[-`{-~]"
# Units such as 日 are words of their own, though no space follows them.
_WORD = re.compile(
    rf"((?<=0)[年月日号时時点點分秒년월일시분초]|(?i:[ap]\. m\b)|{LONG_ZONE_NAME}|{_LETTER}+(?:\.{_LETTER}+)*)"
)
_PLAIN_MARKS = str.maketrans("\u2212\u2013\u2010\u2019\u060c", "---',")
_ORDINAL = "(st|nd|rd|th|er|o)?"
# The longest time that people write, with its zone spelt out, is shorter.
_LONGEST, _MOST_TRIES = 120, 64


class Piece(NamedTuple):
    """Part of a shape, and strptime's letter for it. Text between the parts has no letter."""

    letter: str
    text: str


@dataclass(frozen=True)
class Layout:
    """A shape, cut into the parts of the format that it matches."""

    pieces: tuple[Piece, ...]
    meanings: Meanings

    @cached_property
    def date_letters(self) -> str:
        """Such as dmY. A month that is marked as one counts as a name."""
        letters = "".join(letter for letter, _ in self.pieces if letter in set("YyGmbdjVq"))
        return letters.replace("m", "b") if re.search("[月월]", self.pattern) else letters

    @cached_property
    def pattern(self) -> str:
        pattern = "".join(f"%{letter}" if letter in _LETTERS else text for letter, text in self.pieces)
        return pattern.replace("%H", "%I") if "%p" in pattern else pattern

    def swapped(self, letters: str) -> "Layout":
        """With two letters in each other's place."""
        other = dict(zip(letters, letters[::-1], strict=True))
        return Layout(tuple(Piece(other.get(letter, letter), text) for letter, text in self.pieces), self.meanings)


@dataclass(frozen=True)
class Formats:
    """An expression over shapes, in which strptime's letters stand for the parts."""

    expression: str

    @classmethod
    def typed(cls, pattern: str) -> "Formats":
        """From TIME_FORMAT."""
        spelt_out = re.sub(r"%[-#:]?(.)", lambda found: _SYNONYMS.get(found[1], f"%{found[1]}"), _tidy(pattern))
        parts = re.findall(r"%.?|\d+|.", spelt_out)
        letters = {part[1:] for part in parts if part[0] == "%"} - {"%"}
        if not letters or not letters <= set(_LETTERS):
            raise InputError(
                f"TIME_FORMAT is '{pattern}'. Give a pattern such as %d.%m.%Y %H:%M:%S. "
                "It may also have %y %b %a %j %G %V %U %W %u %w %q %I %p %f %z and %Z."
            )
        lenient = {"%%": "[%]", "~": r"\x7e", "%z": "(%z|%Z)", "%S": "%S" if "f" in letters else "%S([.,]%f)?"}
        return cls("".join(lenient.get(part) or _literally(part) for part in parts))

    def layouts(self, shapes: list[str]) -> Iterator[Layout | None]:
        """For each shape, its layout, if it matches in full."""
        # Words are at the odd places.
        split = [_WORD.split(_tidy(shape)) if "0" in shape and len(shape) <= _LONGEST else [] for shape in shapes]
        words = {word for tokens in split for word in tokens[1::2]}
        meanings = meanings_of({fold(word) for word in words if word.upper() not in ("T", "Z")})
        roles = {word: self._roles(word, meanings) for word in words}
        for shape, tokens in zip(shapes, split, strict=True):
            text = "".join(tokens)
            choices = [roles[token] if at % 2 else [token] for at, token in enumerate(tokens)]
            tries = (self._regex.fullmatch("".join(choice)) for choice in islice(product(*choices), _MOST_TRIES))
            found = next(filter(None, tries), None)
            yield Layout(_pieces(found, text), meanings) if found and text.count("0") == shape.count("0") else None

    def _roles(self, word: str, meanings: Meanings) -> list[str]:
        """What a word may be in a shape. "mar" is a month, or Tuesday in Spanish."""
        folded = fold(word)
        can_be = {
            "B": ("b", folded) in meanings,
            "P": ("p", folded) in meanings,
            "F": folded in FILLERS,
            "Z": word.upper() in ZONE_HOURS or may_be_zone(word),
            "D" if len(word) < 3 and word.isascii() else "A": ("a", folded) in meanings,
        }
        roles = [role * len(word) for role, can in can_be.items() if can]
        return [word.lower(), *roles] if word.lower() in self._own_words or not roles else roles

    @cached_property
    def _own_words(self) -> set[str]:
        return set(_WORD.findall(re.sub(r"%.", " ", self.expression))) | set("年月日년월일")

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        serial = count()

        def group(found: re.Match[str]) -> str:
            letter = found[1] or f"is{found[2]}"
            return f"(?P<{letter}_{next(serial)}>{_LETTERS.get(letter) or '0' * len(found[2])})"

        return re.compile(re.sub(r"%([A-Za-z])|%=(\d+)", group, self.expression).replace("~", _SEPARATOR))


def _wrapped(expression: str) -> Formats:
    """Exports put quotes or brackets around a time, and people write "on the 25th"."""
    return Formats(rf"""['"(\[#F ]*({expression})[.,;'")\]#F ]*""".replace("%d", f"%d{_ORDINAL}"))


# Two letters after a clock may be the AM or PM of an unknown language, so they are no weekday.
USUAL = _wrapped(rf"(%a~)?({'|'.join(_TIMES)})((?!~D){_WEEKDAY})?")
# Pandas writes a time of day as 0 days 17:06:00.
TIMES_OF_DAY = _wrapped(f"({_DAY}~t?|t|%=0 days )?({_CLOCK}|{_BARE_CLOCK})")


def _literally(part: str) -> str:
    """A part of TIME_FORMAT, for an expression."""
    if part.isdecimal():
        return f"%={part}"
    return part if part[0] == "%" else re.escape(part.lower())


def _tidy(text: str) -> str:
    """With plain spaces, dashes and letters, and without the invisible marks of writing direction."""
    if not text.isascii():
        visible = (mark for mark in unicodedata.normalize("NFKC", text) if unicodedata.category(mark) != "Cf")
        text = "".join(visible).translate(_PLAIN_MARKS)
    return " ".join(text.split())


def _pieces(found: re.Match[str], text: str) -> tuple[Piece, ...]:
    pieces, done = [], 0
    for name, matched in found.groupdict().items():
        if matched:
            start, end = found.span(name)
            pieces += [Piece("", text[done:start]), Piece(name.partition("_")[0], text[start:end])]
            done = end
    return (*pieces, Piece("", text[done:]))

"""The words in dates and times: months, weekdays and halves of the day in many languages, and names of zones."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from qgis.PyQt.QtCore import QLocale

# What a word can stand for, by strptime's letter and the folded word. Months and weekdays count from 1.
# A part of the day stands for the first of the twelve hours that it may name: PM is 12.
Meanings = dict[tuple[str, str], set[int]]

LOCALES = (
    "af ar bg bn ca cs da de de_AT el es es_MX es_PE et eu fi fil fr fr_CA ga gl he hi hr hu id is it ja ko lt lv mk "
    "ms nb nl pl pt ro ru sk sl sq sr sr_Latn sv sw ta th tr uk ur vi zh zh_TW"
)
# Known in any column: what Qt lacks, such as Excel's Mrz, and the one weekday that is spelt like an English month.
_OTHER_SPELLINGS: Meanings = {("b", "mrz"): {3}, ("a", "mar"): {2}}
_OTHER_SPELLINGS |= {("p", word): {0} for word in ("a", "vorm", "凌晨", "清晨", "早上")}
_OTHER_SPELLINGS |= {("p", word): {12} for word in ("p", "nachm", "傍晚")}
_OTHER_SPELLINGS |= {("p", "noon"): {6}, ("p", "中午"): {6}, ("p", "晚上"): {16}}
# Words that join the parts and say nothing, as in "25 de marzo de 2021 a las 17:06".
_FILLERS = (
    "a ad alle as at d de del den feira h hours hrs hs kl klo las le m o of om on ore r thang the thg u uhr um uur "
    "в г года р ч"  # noqa: RUF001
)
FILLERS = set(_FILLERS.split())

# Hours ahead of UTC. CST, IST and AST are missing, since each is the name of several zones.
_ZONES_AT = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "MDT",
    -5: "EST CDT",
    -4: "EDT",
    -3: "ADT ART BRT",
    0: "Z ZULU UT UTC ETC/UTC GMT WET",
    1: "CET MEZ BST WEST WAT",
    2: "CEST MESZ EET SAST CAT",
    3: "EEST MSK EAT IDT",
    5: "PKT",
    7: "WIB ICT",
    8: "AWST HKT SGT PHT WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
ZONE_HOURS = {name: hours for hours, names in _ZONES_AT.items() for name in names.split()}
LONG_ZONE_NAME = (
    r"(?i:(?:africa|america|asia|atlantic|australia|canada|etc|europe|indian|pacific|us)/[a-z_/-]+|local(?: time)?\b)"
    r"|(?:GMT )?(?:[A-Z][a-z]{2,} )+Time\b|(?:Eastern|Central|Mountain|Pacific)\b"
)


def fold(word: str) -> str:
    """Without case, accents, dots or spaces."""
    if word.isascii() and word.isalpha():
        return word.lower()
    bare = re.sub(r"[\u0300-\u036f.\s]", "", unicodedata.normalize("NFKD", word.casefold()))
    return unicodedata.normalize("NFC", bare).replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")


def may_be_zone(word: str) -> bool:
    return word != "SAT" and bool(re.fullmatch(f"[A-Z]{{1,3}}T|{LONG_ZONE_NAME}", word))


def meanings_of(words: set[str]) -> Meanings:
    """For a column's folded words: English, or else what they mean in the languages that know most of them."""
    english = _vocabulary("en") | _OTHER_SPELLINGS
    if words <= {word for _, word in english}:
        return english
    vocabularies = [_among(words, _vocabulary(locale)) for locale in LOCALES.split()]
    known = [{word for _, word in vocabulary} for vocabulary in vocabularies]
    meanings: Meanings = defaultdict(set)
    for vocabulary, own in zip(vocabularies, known, strict=True):
        better_known = set().union(*(other for other in known if len(other) > len(own)))
        for key, values in vocabulary.items():
            if key[1] not in better_known:
                meanings[key] |= values
    return {**meanings, **english}


def _among(words: set[str], vocabulary: Meanings) -> Meanings:
    """The entries for these words. Irish "in" and Hungarian "de" are common words, so they need their other half."""
    found = {(letter, word): values for (letter, word), values in vocabulary.items() if word in words}
    halves = [(letter, word) for letter, word in found if letter == "p"]
    if len(halves) == 1 and halves[0][1].isascii():
        del found[halves[0]]
    return found


@cache
def _vocabulary(name: str) -> Meanings:
    """Qt's names for a locale, and their first three letters or more, such as Sept and Thurs."""
    locale = QLocale(name)
    names: Meanings = {("p", fold(locale.amText())): {0}, ("p", fold(locale.pmText())): {12}}
    beginnings: Meanings = defaultdict(set)
    for letter, count, spell in (
        ("b", 12, locale.monthName),
        ("b", 12, locale.standaloneMonthName),
        ("a", 7, locale.dayName),
        ("a", 7, locale.standaloneDayName),
    ):
        for number in range(1, count + 1):
            for length in (QLocale.FormatType.LongFormat, QLocale.FormatType.ShortFormat):
                # Not the "feira" of Portuguese weekdays, nor the "thang" of Vietnamese months.
                word = fold(re.sub(r"-.*|.*\d.*", "", spell(number, length)))
                names.setdefault((letter, word), set()).add(number)
                for end in range(3, len(word)):
                    beginnings[letter, word[:end]].add(number)
    return {**beginnings, **names}

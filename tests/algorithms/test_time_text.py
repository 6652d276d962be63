"""A written time is read rightly, or refused. It is never misread."""

# ruff: noqa: RUF001

from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import numpy as np
import pytest
from qgis.core import QgsField
from qgis.PyQt.QtCore import QDate, QLocale, QMetaType, QTime

from spacetime_clustering.algorithms.inputs.time_words import LOCALES
from spacetime_clustering.algorithms.inputs.times import read_times
from spacetime_clustering.algorithms.inputs.values import Values
from spacetime_clustering.core.types import InputError, silent

LONG, SHORT = QLocale.FormatType.LongFormat, QLocale.FormatType.ShortFormat
EPOCH = datetime(1970, 1, 1)
DAYS = [
    *("%Y-%m-%d", "%Y/%-m/%-d", "%Y.%m.%d", "%Y%m%d", "%Y年%-m月%-d日", "%Y-%j", "%G-W%V-%u", "%y/%m/%d"),
    *("%d.%m.%Y", "%-d/%-m/%y", "%d-%b-%Y", "%A, %-d %B %Y", "%d-%b-%y", "%d%b%Y"),
    *("%m/%d/%Y", "%-m-%-d-%y", "%B %-d, %Y", "%a %b %d %Y"),
]
CLOCKS = [" %H:%M:%S", "T%H:%M:%S.%f", " %-I:%M:%S %p", ", %-H:%M", " %Hh%M", " %I.%M.%S %p", "T%H%M%S", " %-I %p"]


def column(texts):
    return Values(QgsField("time", QMetaType.Type.QString), texts)


def seconds_of(texts, clock=None, warnings=None, **parameters):
    parameters["TIME_OF_DAY_FIELD"] = clock and "clock"
    job = SimpleNamespace(text=parameters.get, log=len, warn=len if warnings is None else warnings.append)
    return read_times(job, [column(texts), *([column(clock)] if clock else [])], silent).instants


def read(*texts, **parameters):
    stamps = np.round(1000 * seconds_of(list(texts), **parameters)).astype("datetime64[ms]")
    return [None if np.isnat(each) else str(each).removesuffix(".000").removesuffix("T00:00:00") for each in stamps]


def random_moments(rng):
    """From an hour to decades apart."""
    span = 10 ** rng.uniform(3.5, 9)
    return [EPOCH + timedelta(seconds=int(each)) for each in rng.uniform(0, 1.4e9) + rng.uniform(0, span, 25)]


def share_read(texts, expected):
    """Having checked that what is read is right."""
    try:
        found = seconds_of(texts)
    except InputError:
        return 0
    is_read = ~np.isnan(found)
    np.testing.assert_array_equal(found[is_read], np.array(expected)[is_read], str(texts))
    return is_read.mean()


@pytest.mark.parametrize("day", DAYS)
def test_random_instants_in_many_formats(day):
    rng, shares = np.random.default_rng(DAYS.index(day)), []
    for clock in CLOCKS * 3:
        offset = rng.choice(["", "%z", " %z"]) if "%M" in clock else ""
        zone = timezone(timedelta(minutes=int(rng.choice([0, 60, -210, 765])) * bool(offset)))
        pattern = day + clock + offset
        texts = [moment.replace(tzinfo=zone).strftime(pattern) for moment in random_moments(rng)]
        oracle = pattern.replace("%-", "%")
        expected = [datetime.strptime(text, oracle).replace(tzinfo=zone).timestamp() for text in texts]
        np.testing.assert_array_equal(seconds_of(texts, TIME_FORMAT=pattern), expected, pattern)
        shares.append(share_read(texts, expected))
    # Only an order of day and month that is left open may stop a run.
    assert set(shares) <= {0, 1}
    assert np.mean(shares) > 0.4 if day.lstrip("%-")[0] in "dmy" and "%m" in day.replace("%-", "%") else all(shares)


def test_random_instants_in_every_locale():
    """As Qt writes them, in the languages that are read and in all the others."""
    rng, read_in_full = np.random.default_rng(0), []
    every = QLocale.matchingLocales(QLocale.Language.AnyLanguage, QLocale.Script.AnyScript, QLocale.Country.AnyCountry)
    styles = {(each.language(), each.dateFormat(SHORT), each.timeFormat(SHORT)): each for each in every}
    for style in styles.values():
        for day in (style.dateFormat(LONG), style.dateFormat(SHORT), "d MMM yyyy"):
            moments = [moment.replace(second=0) for moment in random_moments(rng)[:12]]
            moments += [moment + timedelta(days=days) for moment, days in zip(moments, (14, 45, 200), strict=False)]
            texts = [
                f"{style.toString(QDate(each.date()), day)} {style.toString(QTime(each.time()), SHORT)}"
                for each in moments
            ]
            share = share_read(texts, [(moment - EPOCH).total_seconds() for moment in moments])
            if style.name().split("_")[0] in LOCALES.split():
                read_in_full.append(share == 1)
    assert np.mean(read_in_full) > 0.85


@pytest.mark.parametrize(
    "text",
    [
        *("2021-03-25 17h06", "25MAR2021:17:06:00", "25MAR21:17:06", "2021-03-25 19:06 UTC+2", "20210325T170600Z"),
        *("2021-03-25 (17:06)", "2021-03-25 17:06 Etc/UTC", "25 March 2021 AD 17:06 Zulu"),
        *("2021-03-25t17:06:00,0z", "2021-03-25 13:36:00 \u22120330", "2021/03/25 17:06:00+00", "2021:03:25 17:06:00"),
        *("Thu, 25 Mar 2021 17:06:00 GMT", "Thu Mar 25 12:06:00 EST 2021", "[25/Mar/2021:18:06:00 +0100]"),
        *("Thu Mar 25 2021 18:06:00 GMT+0100 (Central European Standard Time)", "2021-03-26 02:06 JST"),
        *("2021-03-25T18:06+01:00[Europe/Berlin]", "2021-03-25 13:06 America/New_York", "2021-03-26 04:06 AEDT"),
        *("25-MAR-21 05.06.00.000000000 PM", "2021-03-25-17.06.00.000000", "Mar 25 2021 5:06:00:000PM"),
        *("Mar 25, 2021, 5:06\u202fPM", "Thursday, the 25th of March 2021 at 5:06 p.m.", "17:06 25-03-2021"),
        *("2021/3/25 下午5:06:00", "2021年3月25日17时06分", "2021年3月25日(木) 午後5:06", "2021. 3. 25. 오후 5:06"),
        *("25/03/2021 5:06 p. m.", "25. März 2021 um 17:06 Uhr", "25 марта 2021 г., 17:06", "25.3.2021 klo 17.06"),
        *("٢٥\u200f/٣\u200f/٢٠٢١ ٥:٠٦ م", "2021-03-25_17-06-00", " '2021-03-25 17:06' ", "Thu 25 Mar 2021 18:06 CET"),
    ],
)
def test_spellings_of_one_instant(text):
    assert read(text) == ["2021-03-25T17:06:00"]


@pytest.mark.parametrize(
    ("text", "instant"),
    [
        ("2021-03-04 05:06:07.250+02:00", "2021-03-04T03:06:07.250"),
        ("2010-1-01", "2010-01-01"),
        ("9/22/08 23:24", "2008-09-22T23:24:00"),
        ("08/28/2004 12:10 a.m.", "2004-08-28T00:10:00"),
        ("25/03/2021 à 12:10", "2021-03-25T12:10:00"),
        ("25/03/2021 de 12:10", "2021-03-25T12:10:00"),
        ("2021-03-25 12:10-05:00", "2021-03-25T17:10:00"),
        ("2021-03-25 12:10 AST", "2021-03-25T12:10:00"),
        ("Do, 25.03.2021", "2021-03-25"),
        ("2021-03-25 12:10 周四", "2021-03-25T12:10:00"),
        ("2021/3/25 凌晨12:10", "2021-03-25T00:10:00"),
        ("2021/3/25 中午11:50", "2021-03-25T11:50:00"),
        ("2021/3/25 晚上8:10", "2021-03-25T20:10:00"),
        ("1980-11-23T24:00:00", "1980-11-24"),
        ("2016-12-31T23:59:60", "2017-01-01"),
        ("1600-02-29 01:00", "1600-02-29T01:00:00"),
        ("04-MAR-69", "1969-03-04"),
        ("25 févr. 2021", "2021-02-25"),
        ("mar, 23 mar 2021", "2021-03-23"),
        (" 2021-03 ", "2021-03-01"),
        ("2020-W53", "2020-12-28"),
        ("2020Q4", "2020-10-01"),
        ("2021 Q1", "2021-01-01"),
    ],
)
def test_other_spellings(text, instant):
    assert read(text) == [instant]


@pytest.mark.parametrize(
    "text",
    [
        *("", "NA", "now", "May", "12:30", "2021-02-30", "2021-03-04 27:00", "44259.5", "0000-00-00", "2021-W53"),
        *("before 2021-03-26", "2021-03-27 10:00 or 11:00", "25-26 March 2021", "2021-03-25 10-11", "Mar-21"),
        *("Mar 25 17:06:00", "25 Mar 17:06:00", "Fri 25 Mar 2021", "2021-03-25 17:06+25:00", "2021-03-25\0x"),
        *("25 March 2021 in 02:50", "2021-03-23 6:51 AN", "2021-03-25 17.5", "2021-03-25 10:00-11:00"),
        pytest.param("2021-03-25 " + "x" * 30_000, id="long"),
    ],
)
def test_what_does_not_match_in_full_is_no_time(text):
    assert read("2021-03-25", text, "2021-03-26") == ["2021-03-25", None, "2021-03-26"]


@pytest.mark.parametrize(
    ("texts", "dates"),
    [
        ("03/04/2021 13/04/2021", "2021-04-03 2021-04-13"),
        ("03/04/2021 04-13-21", "2021-03-04 2021-04-13"),
        ("25/03/21 26/03/21", "2021-03-25 2021-03-26"),
        ("31/03/02 01/03/24", "2002-03-31 2024-03-01"),
        ("98/03/25 01/03/02", "1998-03-25 2001-03-02"),
        ("25-lis-2021 25-paź-2021", "2021-11-25 2021-10-25"),
        ("25-lis-2021 25-ožu-2021", "2021-10-25 2021-03-25"),
        ("202012 202101", "2020-12-01 2021-01-01"),
        ("2020366 2021001", "2020-12-31 2021-01-01"),
        ("25032021 1042021", "2021-03-25 2021-04-01"),
        ("03252021 04012021", "2021-03-25 2021-04-01"),
    ],
)
def test_the_column_settles_the_format(texts, dates):
    assert read(*texts.split()) == dates.split()


@pytest.mark.parametrize(
    ("texts", "cure"),
    [
        ("13/04/2021 04/13/2021", "DATE_ORDER"),
        ("21/03/04 21/03/25", "DATE_ORDER"),
        ("03042021 04052021", "DATE_ORDER"),
        ("2021-11 2021-12 2021-40", "TIME_FORMAT"),
        ("2021-03-04 2021-25-04", "TIME_FORMAT"),
        ("202111 202112 202140", "TIME_FORMAT"),
        ("210325170600 210326090000", "TIME_FORMAT"),
        ("25-lis-2021", "English name"),
    ],
)
def test_what_the_column_leaves_open_stops_the_run(texts, cure):
    with pytest.raises(InputError, match=cure):
        read(*texts.split())


def test_digits_that_could_be_an_epoch_get_a_warning():
    warnings = []
    assert read("2021032509", warnings=warnings) == ["2021-03-25T09:00:00"]
    assert "could be seconds since 1970" in warnings.pop()
    assert read("2021032509", TIME_FORMAT="%Y%m%d%H", warnings=warnings) == ["2021-03-25T09:00:00"]
    assert read("2021032509", TIME_UNIT="seconds", warnings=warnings)[0].startswith("2034")
    assert not warnings


@pytest.mark.parametrize("pattern", ["%G-%V-%u", "%Y-%W-%w", "%Y-%U-%w", "%Y~%j 100%%"])
def test_every_day_of_a_calendar(pattern):
    days = np.arange(365 * 12)
    texts = [(EPOCH + timedelta(days=int(day))).strftime(pattern) for day in days]
    np.testing.assert_array_equal(seconds_of(texts, TIME_FORMAT=pattern), 86_400 * days)


def test_digits_in_time_format_must_match():
    assert read("25/03/2021", "25/03/2022", TIME_FORMAT="%d/%m/2021") == ["2000-03-25", None]


@pytest.mark.parametrize("pattern", ["yyyy-MM-dd", "%Y %Q", "%Y%"])
def test_a_wrong_time_format_is_refused(pattern):
    with pytest.raises(InputError, match="Give a pattern"):
        read("2021", TIME_FORMAT=pattern)


def test_times_of_day_as_pandas_writes_them():
    clock = ["0 days 17:06:00", "1 days 17:06:00"]
    assert read("2021-03-25", "2021-03-25", clock=clock) == ["2021-03-25T17:06:00", None]


def test_times_of_day_as_numbers():
    assert read("2021-03-25", clock=["0012"]) == ["2021-03-25T00:12:00"]
    assert read("2021-03-25", "2021-03-25", clock=["1706", "9999"]) == ["2021-03-25T17:06:00", None]
    with pytest.raises(InputError, match="look like %H%M%S"):
        read(*["2021-03-25"] * 50, clock=[str(seconds) for seconds in range(60_000, 70_000, 200)])


@pytest.mark.parametrize(
    "dates",
    [
        ["1900-01-01", "1950-01-01", "2000-01-01"],
        ["1970-01-01", "1970-02-11", "1970-02-12"],
        ["1800-01-01", "1755-11-01", "1857-12-16", "1908-12-28"],
    ],
)
def test_a_placeholder_date_among_its_neighbours_is_a_date(dates):
    assert read(*dates) == dates


@pytest.mark.parametrize("dates", [["2019-01-01", "2020-01-01"], ["2021-01-01T09:00:00", "2021-01-01T10:00:00"]])
def test_a_placeholder_far_from_new_years_days_is_no_time(dates):
    assert read("1900-01-01", *dates) == [None, *dates]


def test_the_locale_of_the_machine_does_not_matter():
    before = QLocale()
    QLocale.setDefault(QLocale("ar_EG"))
    try:
        assert read("25 Oct 2021 5:06 PM") == read("25 Okt 2021 17:06", TIME_FORMAT="%d %b %Y %H:%M")
    finally:
        QLocale.setDefault(before)

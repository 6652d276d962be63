"""What the parsers of dates, numbers and durations make of any text: the value meant, a gap or a message."""

from contextlib import suppress
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qgis.core import QgsField
from qgis.PyQt.QtCore import QMetaType

from spacetime_clustering.algorithms.inputs.clock import Clock
from spacetime_clustering.algorithms.inputs.numbers import read_numbers
from spacetime_clustering.algorithms.inputs.times import read_times
from spacetime_clustering.algorithms.inputs.values import Values
from spacetime_clustering.core.types import InputError, silent

DAYS = {
    "YMD": ["%Y-%m-%d", "%Y/%-m/%-d", "%Y.%m.%d", "%Y年%-m月%-d日"],
    "DMY": ["%d.%m.%Y", "%-d/%-m/%y", "%d-%b-%Y", "%A, %-d %B %Y", "%d-%b-%y"],
    "MDY": ["%m/%d/%Y", "%-m-%-d-%y", "%B %-d, %Y"],
}
CLOCKS = [" %H:%M:%S", "T%H:%M:%S.000", " %-I:%M:%S %p", "  %-H:%M:%S,0", ", %H:%M:%S"]
PIECES = [*"0123456789-/.:, +TZeE'\x00\u00a0\u2212²٣é", "2021", "00", "12", "31", "March", "pm", "UTC", "nan", "h", "d"]

moments = st.datetimes(datetime(1950, 1, 1), datetime(2049, 12, 30)).map(lambda moment: moment.replace(microsecond=0))
# These may stand for an unknown time, which has its own tests.
PLACEHOLDERS = {
    datetime(*day) for day in [(1960, 1, 1), (1969, 12, 31), (1970, 1, 1), (1980, 1, 1), (1980, 1, 6), (2000, 1, 1)]
}
moments = moments.filter(lambda moment: moment not in PLACEHOLDERS)
junk = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=120)


def texts(values):
    return Values(QgsField("typed", QMetaType.Type.QString), values)


def job_with(**parameters):
    return SimpleNamespace(text=parameters.get, log=print, warn=print)


@settings(max_examples=300)
@given(st.lists(moments, min_size=1, max_size=5), st.sampled_from(list(DAYS)), st.data())
def test_a_written_time_reads_back(written, order, data):
    layout = data.draw(st.sampled_from(DAYS[order])) + data.draw(st.sampled_from(CLOCKS))
    minutes = data.draw(st.sampled_from([0, 0, 60, -210, 765]))
    written = [moment.replace(tzinfo=timezone(timedelta(minutes=minutes))) for moment in written]
    column = texts([moment.strftime(layout + " %z" * bool(minutes)) for moment in written])
    expected = [moment.timestamp() for moment in written]
    assert read_times(job_with(DATE_ORDER=order), [column], silent).instants.tolist() == expected


@settings(max_examples=400)
@given(st.lists(junk, min_size=1, max_size=6), st.booleans())
def test_any_text_gives_a_time_a_gap_or_a_message(typed, with_clock):
    with suppress(InputError):
        times = read_times(
            job_with(TIME_OF_DAY_FIELD=with_clock), [texts(typed), texts(typed[::-1])][: 1 + with_clock], silent
        )
        assert len(times.instants) == len(typed)
        assert not np.isinf(times.instants).any()


@pytest.mark.parametrize(("thousands", "point"), [("", "."), (",", "."), ("", ","), (".", ","), (" ", ","), ("'", ".")])
@given(cents=st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=5))
def test_a_written_number_reads_back(thousands, point, cents):
    typed = [f"{each / 100:,.2f}".translate({ord(","): thousands, ord("."): point}) for each in cents]
    np.testing.assert_array_equal(read_numbers(texts([*typed, "NA", None])), [*np.divide(cents, 100), np.nan, np.nan])


@settings(max_examples=300)
@given(st.lists(junk, min_size=1, max_size=6))
def test_any_text_gives_a_number_a_gap_or_a_message(typed):
    with suppress(InputError):
        numbers = read_numbers(texts(typed))
        assert len(numbers) == len(typed)
        assert not np.isinf(numbers).any()


@given(st.floats(1e-3, 1e11))
def test_a_spelt_duration_reads_back(seconds):
    assert Clock().duration(job_with(WINDOW=Clock().spell(seconds)), "WINDOW") == pytest.approx(seconds, rel=1e-11)


@settings(max_examples=300)
@given(junk)
def test_any_text_gives_a_duration_or_a_message(typed):
    with suppress(InputError):
        assert 0 < Clock().duration(job_with(WINDOW=typed), "WINDOW") < np.inf

"""Fields that are named for a variable and a time, such as rain_2021_03."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
from qgis.core import QgsField
from qgis.PyQt.QtCore import QMetaType

from ..job import Job
from .clock import Clock
from .time_words import fold, meanings_of
from .times import Times, read_time_column
from .values import Values

PLAIN = Clock(dated=False, unit=None)
_NUMBERED = re.compile(r"(\D*)(\d.*?)(\D*)")
# As in pm10_2021, where the first number may belong to the variable's name.
_NUMBERED_TWICE = re.compile(r"(\D*[^\W\d_])(\d\d?)([\W_]\D*)((?:19|20)\d\d.*?)(\D*)")

# Each field's name, and the time that is written in it.
Family = dict[str, str]


def families_of(names: list[str]) -> dict[str, Family]:
    """By the words that their fields share. Fields with no number are left out."""
    twice = {name: match for name in names if (match := _NUMBERED_TWICE.fullmatch(name))}
    numbers = {int(match[2]) for match in twice.values()}
    # Numbers in a row, as from q1 to q4, are a part of the time.
    is_counting = len(numbers) > 2 and max(numbers) - min(numbers) < len(numbers)
    families: dict[str, Family] = defaultdict(dict)
    for name in names:
        if name in twice and not is_counting:
            before, time, after = "".join(twice[name].group(1, 2, 3)), twice[name][4], twice[name][5]
        elif match := _NUMBERED.fullmatch(name):
            before, time, after = match.groups()
        else:
            continue
        families["_".join(re.findall(r"[^\W_]+", f"{before} {after}".lower()))][name] = time
    return families


def recognised_families(names: list[str]) -> dict[str, Family]:
    """The largest family, and any others with the same times."""
    families = families_of(names)
    times = sorted(max(families.values(), key=len, default={}).values())
    return {word: each for word, each in families.items() if len(times) > 1 and sorted(each.values()) == times}


def given_families(names: list[str]) -> dict[str, Family]:
    """Several only if the fields fall into series. Others, such as Jan2020 and Feb2020, are one series in order."""
    families = families_of(names)
    sizes, words = list(map(len, families.values())), set(map(fold, families))
    are_series = sum(sizes) == len(names) and min(sizes) > 1
    if are_series and not (len(words) > 1 and words <= {word for _, word in meanings_of(words)}):
        return families
    written = {name: time for family in families.values() for name, time in family.items()}
    return {"": {name: written.get(name, "") for name in names}}


def times_named(job: Job, written: list[str]) -> Times:
    """From the numbers or the dates that are written, or else from their order."""
    in_order = stepped(job, len(written))
    if not all(written) or len(set(written)) < len(written):
        return in_order
    field = QgsField("the names of the value fields", QMetaType.Type.QString)
    times = read_time_column(job, Values(field, [text.replace("_", "-") for text in written]))
    if np.isnan(times.instants).any():
        return in_order
    if job.text("TIME_STEP"):
        return replace(in_order, instants=in_order.instants[times.instants.argsort().argsort()])
    return times


def stepped(job: Job, count: int) -> Times:
    step = Clock().duration(job, "TIME_STEP")
    return Times(np.arange(count) * (step or 1.0), Clock(dated=False) if step else PLAIN)

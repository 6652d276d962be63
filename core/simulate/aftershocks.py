"""Earthquake catalogues from the ETAS model, in which each event's parent is known."""

from dataclasses import dataclass

import numpy as np

from ..settings.families import FamilySettings
from ..types import NOISE, Bools, Floats, InputError, Ints

_FAULTS, _SHARE_ON_FAULTS = 8, 0.6
# Gutenberg and Richter: ten times fewer events for each unit of magnitude, up to the largest.
_BETA, _SMALLEST, _LARGEST = np.log(10), 2.5, 7.5


@dataclass(frozen=True)
class Aftershocks:
    """Events in time order. `parent` is a row or -1, and `labels` is the family, or -1 for an event with no relatives.

    `law` has the true parameters, and `background_rate` is the true one at each event, per square metre and second.
    """

    xy: Floats
    time: Floats
    magnitude: Floats
    parent: Ints
    labels: Ints
    law: FamilySettings
    background_rate: Floats


class _Faults:
    """Where background events fall in the unit square: along a few faults, or anywhere."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._middles = rng.uniform(0.15, 0.85, (_FAULTS, 2)) @ [1, 1j]
        self._strikes = np.exp(1j * rng.uniform(0, np.pi, _FAULTS))
        self._lengths, self._width = rng.uniform(0.03, 0.08, _FAULTS), 0.01

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        fault = rng.integers(_FAULTS, size=size)
        offset = rng.normal(0, self._lengths[fault]) + 1j * rng.normal(0, self._width, size)
        on_faults = self._middles[fault] + self._strikes[fault] * offset
        return np.where(rng.random(size) < _SHARE_ON_FAULTS, on_faults, rng.random((size, 2)) @ [1, 1j])

    def density(self, places: np.ndarray) -> Floats:
        density = (1 - _SHARE_ON_FAULTS) * (np.maximum(abs(places.real - 0.5), abs(places.imag - 0.5)) <= 0.5)
        for middle, strike, length in zip(self._middles, self._strikes, self._lengths, strict=True):
            offset = (places - middle) / strike
            bell = np.exp(-((offset.real / length) ** 2 + (offset.imag / self._width) ** 2) / 2)
            density += _SHARE_ON_FAULTS / _FAULTS * bell / (2 * np.pi * length * self._width)
        return density


def simulate_aftershocks(
    *,
    size: int = 5000,
    branching: float = 0.75,
    alpha: float = 1.8,
    omori_c: float = 900.0,
    omori_p: float = 1.15,
    spread: float = 300.0,
    gamma: float = 1.0,
    falloff: float = 1.8,
    width: float = 100_000.0,
    duration: float = 365 * 86_400.0,
    rng: np.random.Generator | int = 0,
) -> Aftershocks:
    """Draw `size` events around a square of side `width`. An event has `branching` children on average."""
    if not 0 <= branching <= 1:
        raise InputError(f"The branching is {branching:g}. Give a number from 0 to 1, or the families never end.")
    rng = np.random.default_rng(rng)
    excess = np.linspace(0, _LARGEST - _SMALLEST, 10_000)
    productivity = branching / np.average(np.exp(alpha * excess), weights=np.exp(-_BETA * excess))
    law = FamilySettings("etas", _SMALLEST, productivity, alpha, omori_c, omori_p, spread, gamma, falloff)
    faults = _Faults(rng)
    # Twice the families that should be needed, since their sizes vary widely. Places are complex numbers.
    families = 100 + int(min(2 * (1 - branching), 1) * size)
    while True:
        start = faults.draw(rng, families) * width
        place, time, magnitude, parent, family = _descendants(rng, law, start, duration)
        is_chosen = _whole_families(np.bincount(family), size)
        if len(kept := np.flatnonzero(is_chosen[family])) == size:
            break
        families *= 2
    kept = kept[np.argsort(time[kept], kind="stable")]
    row = np.full(len(time) + 1, -1)
    row[kept] = np.arange(size)
    place, family = place[kept], family[kept]
    labels = np.where(np.bincount(family)[family] > 1, family, NOISE)
    rate = is_chosen.sum() * faults.density(place / width) / width**2 / duration
    xy = np.column_stack([place.real, place.imag])
    return Aftershocks(xy, time[kept], magnitude[kept], row[parent[kept]], labels, law, rate)


def _whole_families(sizes: Ints, room: int) -> Bools:
    """In turn, each that still fits. A family that was cut short would not follow the model."""
    is_chosen = np.zeros(len(sizes), bool)
    while len(fitting := np.flatnonzero(~is_chosen & (sizes <= room))):
        taken = fitting[np.cumsum(sizes[fitting], dtype=np.int64) <= room]
        is_chosen[taken], room = True, room - int(sizes[taken].sum())
    return is_chosen


def _descendants(rng: np.random.Generator, law: FamilySettings, place: np.ndarray, duration: float) -> list[np.ndarray]:
    """The place, time, magnitude, parent and family of background events at these places, and of all that follow."""
    time, parent, family = duration * rng.random(len(place)), np.full(len(place), -1), np.arange(len(place))
    generations, first_row = [], 0
    power = 1 - law.omori_p
    while len(time):
        excess = np.round(rng.exponential(1 / _BETA, len(time)) % (_LARGEST - _SMALLEST), 2)
        generations.append((place, time, np.round(_SMALLEST + excess, 2), parent, family))
        own = np.repeat(np.arange(len(time)), rng.poisson(law.productivity * np.exp(law.alpha * excess)))
        # Both power laws are drawn by inverting their distributions.
        within_record = rng.random(len(own)) * ((1 + duration / law.omori_c) ** power - 1)
        later = time[own] + law.omori_c * ((1 + within_record) ** (1 / power) - 1)
        own, later = own[later < duration], later[later < duration]
        squared = np.exp(law.gamma * excess[own]) * ((1 - rng.random(len(own))) ** (1 / (1 - law.falloff)) - 1)
        place = place[own] + law.spread * np.sqrt(squared) * np.exp(2j * np.pi * rng.random(len(own)))
        parent, first_row = first_row + own, first_row + len(time)
        time, family = later, family[own]
    return [np.concatenate(column) for column in zip(*generations, strict=True)]

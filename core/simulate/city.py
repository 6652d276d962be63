"""Stays in a city whose true hot regions are known."""

from dataclasses import dataclass

import numpy as np

from ..types import NOISE, Floats, Ints

_WIDTH, _DAYS, _FAR_TRIPS = 20_000.0, 28, 4


@dataclass(frozen=True)
class City:
    """Stays in time order. `labels` is -1 for those that are scattered or on a trip."""

    xy: Floats
    time: Floats
    duration: Floats
    visitor: Ints
    labels: Ints


def simulate_city(
    *, size: int = 5000, regions: int = 6, scattered: float = 0.1, rng: np.random.Generator | int = 0
) -> City:
    """Regions are round, long or bent, and each has its own busy hour."""
    rng = np.random.default_rng(rng)
    shares = 6 ** rng.random(regions)
    chances = np.append(scattered if regions else 1, (1 - scattered) * shares / (shares.sum() or 1))
    labels = rng.choice(np.arange(NOISE, regions), size, p=chances)
    side = int(np.ceil(np.sqrt(2 * regions))) or 1
    lot = _WIDTH / side
    lots = np.column_stack(np.divmod(rng.permutation(side**2)[: regions + 1], side))
    middles = (lots + rng.uniform(0.35, 0.65, (regions + 1, 2))) * lot
    traits = rng.uniform([0.02, 0, -2, 0, 7], [0.06, 0.25, 2, np.pi, 22], (regions + 1, 5))
    width, length, bend, heading, hour = traits[labels].T
    along = length * rng.uniform(-1, 1, size)
    # As complex numbers, which are easy to turn.
    scatter = width * (rng.normal(size=(size, 2)) @ [1, 1j])
    offsets = (along + 1j * bend * along**2 + scatter) * np.exp(1j * heading) * lot
    in_regions = middles[labels] + np.column_stack([offsets.real, offsets.imag])
    xy = np.where(labels[:, None] == NOISE, rng.random((size, 2)) * _WIDTH, in_regions)
    away = np.flatnonzero(labels == NOISE)[:_FAR_TRIPS]
    xy[away] += rng.uniform(3, 9, (len(away), 2)) * _WIDTH
    time = 86_400 * rng.integers(_DAYS, size=size) + 3600 * ((hour + rng.normal(0, 1.5, size)) % 24)
    order = np.argsort(time)
    duration, visitor = np.round(rng.lognormal(7.5, 0.8, size)), rng.integers(size // 25 + 1, size=size)
    return City(xy[order], np.round(time[order]), duration, visitor, labels[order])

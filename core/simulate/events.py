"""Catalogues of events whose true clusters are known."""

from dataclasses import dataclass

import numpy as np

from ..types import NOISE, Floats, InputError, Ints

Generator = np.random.Generator
_MARGIN = 0.08
_PLACING_TRIES = 200


@dataclass(frozen=True)
class Catalogue:
    """Events in time order. `labels` is -1 for the background."""

    xy: Floats
    time: Floats
    magnitude: Floats
    labels: Ints


def _blob(rng: Generator, size: int) -> Floats:
    """Each shape draws a cluster around the origin as (x, y, time), in units of its own spread."""
    return rng.normal(size=(size, 3))


def _drifting(rng: Generator, size: int) -> Floats:
    heading = rng.uniform(0, 2 * np.pi)
    course = np.array([np.cos(heading), np.sin(heading), rng.uniform(0.3, 1.2)]) * rng.uniform(6, 16)
    return 0.7 * _blob(rng, size) + rng.uniform(-0.5, 0.5, (size, 1)) * course


def _decaying(rng: Generator, size: int) -> Floats:
    """Aftershocks: strung along a fault, at a rate that falls as 1 / time (Omori's law)."""
    strike = rng.uniform(0, np.pi)
    along = rng.uniform(-1, 1, (size, 1)) * rng.uniform(0, 4) * [np.cos(strike), np.sin(strike)]
    delay = 0.2 * (50 ** rng.random(size) - 1)
    return np.column_stack([along + 0.8 * rng.normal(size=(size, 2)), delay])


def _curved(rng: Generator, size: int) -> Floats:
    angle = rng.uniform(0, 2 * np.pi) + rng.uniform(0.6, 2) * np.pi * rng.random(size)
    arc = rng.uniform(2.5, 5) * np.column_stack([np.cos(angle), np.sin(angle), np.zeros(size)])
    return arc + _blob(rng, size) * [0.5, 0.5, 1]


def _anywhere(rng: Generator, _other: Floats, _reach: Floats) -> Floats:
    return rng.uniform(_MARGIN, 1 - _MARGIN, 3)


def _same_place(rng: Generator, other: Floats, reach: Floats) -> Floats:
    return np.where([True, True, False], other, _anywhere(rng, other, reach))


def _same_time(rng: Generator, other: Floats, reach: Floats) -> Floats:
    return np.where([False, False, True], other, _anywhere(rng, other, reach))


def _beside(rng: Generator, other: Floats, reach: Floats) -> Floats:
    direction = rng.normal(size=3)
    return other + 1.01 * reach * direction / np.linalg.norm(direction)


_KINDS = {
    "uneven": (_blob, _anywhere),
    "revisited": (_blob, _same_place),
    "simultaneous": (_blob, _same_time),
    "drifting": (_drifting, _anywhere),
    "decaying": (_decaying, _anywhere),
    "touching": (_blob, _beside),
    "curved": (_curved, _anywhere),
}
KINDS = ("mixed", *_KINDS)


def simulate_events(
    *,
    kind: str = "mixed",
    size: int = 5000,
    clusters: int = 12,
    noise_share: float = 0.25,
    patchy: bool = False,
    width: float = 100_000.0,
    duration: float = 365 * 86_400.0,
    rng: Generator | int = 0,
) -> Catalogue:
    """Draw `size` events in a square of side `width` over `duration`, with the origin at a corner."""
    if kind not in KINDS:
        raise InputError(f"The kind is {kind!r}. Give one of: {', '.join(KINDS)}.")
    if clusters > size:
        raise InputError(f"{clusters:,} clusters do not fit in {size:,} rows. Raise SIZE, or lower CLUSTER_COUNT.")
    rng = np.random.default_rng(rng)
    in_clusters = max(round(size * (1 - noise_share)), clusters) if clusters else 0
    shares = 10 ** rng.random(clusters)
    sizes = 1 + rng.multinomial(in_clusters - clusters, shares / shares.sum()) if clusters else np.zeros(0, int)
    parts = [_background(rng, size - in_clusters, patchy), *_clusters(rng, kind, sizes)]
    labels = np.repeat(np.arange(NOISE, clusters), [len(part) for part in parts])
    events = np.concatenate(parts)
    order = np.argsort(events[:, 2])
    # Gutenberg and Richter: ten times fewer events for each unit of magnitude.
    magnitude = np.round(2 + rng.exponential(1 / np.log(10), size), 1)
    return Catalogue(events[order, :2] * width, events[order, 2] * duration, magnitude, labels[order])


def _clusters(rng: Generator, kind: str, sizes: Ints) -> list[Floats]:
    """Clusters in the unit cube. Each is placed where it overlaps no other, if such a place turns up."""
    count = len(sizes)
    spreads = 0.003 * 4 ** rng.random(count) * min(1, 20 / max(count, 1)) ** (1 / 3)
    # Some catalogues have brief, wide clusters, and some have long, narrow ones.
    stretch = np.array([1, 1, 3 ** rng.uniform(-1, 1)])
    stretch /= stretch.max()
    centres, radii, drawn = np.zeros((count, 3)), np.zeros(count), []
    for index, size in enumerate(sizes):
        shape, place = _KINDS[str(rng.choice(list(_KINDS))) if kind == "mixed" else kind]
        offsets = shape(rng, size) * spreads[index]
        radii[index] = np.quantile(np.linalg.norm(offsets, axis=1), 0.95)
        reaches = radii[:index] + radii[index]
        for _ in range(_PLACING_TRIES):
            other = rng.integers(max(index, 1))
            follows = index > 0 and rng.random() < 0.75
            centre = (place if follows else _anywhere)(rng, centres[other], (radii[other] + radii[index]) * stretch)
            clear = np.linalg.norm((centres[:index] - centre) / stretch, axis=1) >= reaches
            if clear.all() and np.abs(centre - 0.5).max() <= 0.5 - _MARGIN:
                break
        centres[index] = centre
        drawn.append(centre + offsets * stretch)
    return drawn


def _background(rng: Generator, size: int, patchy: bool) -> Floats:
    """Events at a steady rate: everywhere alike, or mostly in a few lasting patches."""
    events = rng.random((size, 3))
    if patchy:
        patches = rng.uniform(0.1, 0.9, (6, 2))
        spreads = 0.015 * 8 ** rng.random((6, 1))
        patch = rng.integers(6, size=size * 2 // 3)
        events[: len(patch), :2] = patches[patch] + spreads[patch] * rng.normal(size=(len(patch), 2))
    return events

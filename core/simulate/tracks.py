"""Tracks whose true stays are known."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from ..numerics.runs import last_marked, spans_of, starts_run
from ..types import NOISE, Floats, Ints

Generator = np.random.Generator


@dataclass(frozen=True)
class LabelledTracks:
    """Fixes by track and time. `labels` is -1 for travel."""

    xy: Floats
    time: Floats
    track: Ints
    labels: Ints


@dataclass(frozen=True)
class _Setting:
    """Lengths are in metres and times in seconds. A pair is a range."""

    width: float
    spots: int
    stay: tuple[float, float]
    speeds: tuple[float, ...]
    interval: tuple[int, int]
    error: float
    drift: float
    spike: float
    silent_share: float


_INDOOR = _Setting(160, 6, (150, 1500), (0.8, 1.1, 1.4), (1, 10), error=2.1, drift=0, spike=30, silent_share=0)
_OUTDOOR = _Setting(6000, 12, (200, 7200), (1.4, 4.5, 9, 14), (2, 20), error=2, drift=8, spike=200, silent_share=0.3)
_SPIKE_SHARE, _DRIFT_MEMORY = 0.01, 0.95


def simulate_tracks(*, indoor: bool, size: int = 5000, stays: int = 8, rng: Generator | int = 0) -> LabelledTracks:
    """Draw `size` fixes, in as many tracks of `stays` stays as that takes. Tracks share their spots, and start at 0."""
    rng, setting = np.random.default_rng(rng), _INDOOR if indoor else _OUTDOOR
    clock = np.cumsum(rng.integers(setting.interval[0], setting.interval[1] + 1, 3 * size + 2000)).astype(float)
    visits = int(clock[-1] / setting.stay[0] * (0.6 if stays else 12)) + 2
    spots = _spots(rng, setting, visits)
    # Each track leaves from a spot, and passes one more at its end, without staying at either.
    track, turn = np.divmod(np.arange(visits), stays + 2)
    shortest, longest = setting.stay
    staying = shortest * (longest / shortest) ** rng.random(visits) * ((turn > 0) & (turn <= stays))
    moving = np.linalg.norm(np.diff(spots, axis=0), axis=1) / rng.choice(setting.speeds, visits - 1) * (turn[1:] > 0)
    leaves = np.cumsum(staying + np.append(0, moving))
    moments = np.column_stack([leaves - staying, leaves]).ravel()
    visit, is_travel = np.divmod(np.searchsorted(moments, clock[clock < moments[-1]], side="right") - 1, 2)
    share = (clock[: len(visit)] - (leaves - staying)[visit]) / np.maximum(staying[visit], 1)
    falls_silent = rng.random(visits) < setting.silent_share
    is_silent = falls_silent[visit] & (is_travel == 0) & (np.abs(share - 0.5) < 0.3)
    rows = np.flatnonzero(~is_silent)[:size]
    xy = np.column_stack([np.interp(clock[rows], moments, np.repeat(axis, 2)) for axis in spots.T])
    track, labels = track[visit[rows]], np.where(is_travel[rows], NOISE, visit[rows])
    first, last = spans_of(labels)
    labels = np.where(labels == NOISE, NOISE, np.repeat(np.cumsum(labels[first] != NOISE) - 1, last - first + 1))
    time = clock[rows] - clock[rows][last_marked(starts_run(track))]
    return LabelledTracks(xy + _errors(rng, setting, len(rows)), time, track, labels)


def _spots(rng: Generator, setting: _Setting, visits: int) -> Floats:
    """A walk over an uneven lattice of spots, which never stays on one."""
    count = setting.spots**2
    lattice = np.column_stack(np.divmod(np.arange(count), setting.spots)) + rng.uniform(0.35, 0.65, (count, 2))
    return (lattice * setting.width / setting.spots)[np.cumsum(rng.integers(1, count, visits)) % count]


def _errors(rng: Generator, setting: _Setting, size: int) -> Floats:
    steps = rng.normal(size=(size, 2)) * setting.drift * np.sqrt(1 - _DRIFT_MEMORY**2)
    scatter = np.where(rng.random((size, 1)) < _SPIKE_SHARE, setting.spike, setting.error)
    return lfilter([1], [1, -_DRIFT_MEMORY], steps, axis=0) + scatter * rng.normal(size=(size, 2))

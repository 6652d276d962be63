"""The settings of the search for aftershocks and repeats."""

from dataclasses import dataclass
from functools import partial

from . import Blank, MethodSettings, choice, duration, length, number

# No instrument records a smaller earthquake, and none has been larger. Values beyond are codes for no data.
LEAST_MAGNITUDE, GREATEST_MAGNITUDE = -5.0, 9.6

_FITTED = "Fitted."
_fitted = partial(number, blank=_FITTED, advanced=True)


@dataclass(frozen=True)
class FamilySettings(MethodSettings):
    method: str = choice(
        "Method",
        "ETAS fits a model of triggering. The others are the classic rules for earthquakes.",
        options=("etas", "nearest neighbour", "windows"),
        default="etas",
    )
    completeness: float | Blank = number(
        "Magnitude of completeness",
        "Smaller events are often missed, so they do not shape the fit.",
        "The commonest magnitude.",
        least=LEAST_MAGNITUDE,
        most=GREATEST_MAGNITUDE,
        advanced=True,
    )
    productivity: float | Blank = _fitted(
        "Productivity K",
        "The children of an event at the magnitude of completeness, over the length of the record.",
        least=0,
        most=1000,
    )
    alpha: float | Blank = _fitted(
        "Growth of productivity, alpha", "One more unit of magnitude gives exp(alpha) times as many.", least=0, most=5
    )
    omori_c: float | Blank = duration(
        "Omori's c", "The rate of children starts to fall after this long.", _FITTED, advanced=True, example="15 min"
    )
    omori_p: float | Blank = _fitted("Omori's p", "It then falls as this power of time.", least=0.5, most=5)
    spread: float | Blank = length(
        "Spread of children", "The root of D, at the magnitude of completeness.", _FITTED, advanced=True
    )
    gamma: float | Blank = _fitted(
        "Growth of spread, gamma", "One more unit of magnitude gives exp(gamma) times the area.", least=0, most=5
    )
    falloff: float | Blank = _fitted(
        "Falloff with distance, q", "Far off, children thin out as this power of distance squared.", least=1.01, most=10
    )
    log_eta: float | Blank = _fitted(
        "Longest link, as log10 of eta",
        "For nearest neighbour. Eta is in years and kilometres.",
        least=-100,
        most=100,
    )
    distance: float | Blank = length(
        "Knox distance band", "The width of each. It changes no family.", "The usual gap between places.", advanced=True
    )
    window: float | Blank = duration(
        "Knox time band", "The length of each. It changes no family.", "A fiftieth of the record.", advanced=True
    )

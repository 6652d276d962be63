"""The settings of the stay finders, of the hot regions that stays form, and of scoring stays."""

from dataclasses import dataclass
from functools import partial

from . import Blank, MethodSettings, as_published, count, duration, length, number
from .events import CentreRule

_FOR_EACH_TRACK = "Chosen for each track."
_USUAL_STAY = "2 min indoors and 3 min outdoors, or more for rare fixes."
_shortest = partial(duration, "Shortest stay", "A briefer halt is travel.", _USUAL_STAY, example="5 min")
_longest_gap = partial(duration, "Longest silence in a stay", "No stay spans a longer gap.", "A day.", advanced=True)


@dataclass(frozen=True)
class Settings(CentreRule):
    """Those of ST-CFSFDP."""

    distance: float | Blank = length("Distance", "The radius of a stay.", _FOR_EACH_TRACK)
    window: float | Blank = duration(
        "Time window", "Density is measured this long either side of a fix.", "The shortest stay.", advanced=True
    )
    min_duration: float | Blank = _shortest()
    max_gap: float | Blank = _longest_gap()
    cluster_count: int | Blank = count(
        "Number of stays", "Keeps this many of each track's longest stays.", "All.", advanced=True, kw_only=True
    )
    published: bool = as_published("For comparisons. It shares out travel among the stays.")


@dataclass(frozen=True)
class StayLimits(MethodSettings):
    distance: float | Blank = length("Distance", "How far a stay reaches from its first fix.", _FOR_EACH_TRACK)
    min_duration: float | Blank = _shortest()
    max_gap: float | Blank = _longest_gap()


@dataclass(frozen=True)
class StayPointSettings(StayLimits):
    published: bool = as_published("Keeps jumps, and a silence counts only if it ends within the distance.")


@dataclass(frozen=True)
class AgnesSettings(StayLimits):
    distance: float | Blank = length(
        "Distance", "Two parts merge while the mean distance between their fixes is under it.", _FOR_EACH_TRACK
    )
    published: bool = as_published("Keeps spikes and jumps, and applies the shortest stay only if it is given.")


@dataclass(frozen=True)
class RegionSettings(MethodSettings):
    cluster_count: int | Blank = count("Number of regions", "In each group.", "As the data show.")
    published: bool = as_published("For comparisons. It leaves no visit out as noise.")


@dataclass(frozen=True)
class SpectralSettings(RegionSettings):
    sigma: float | Blank = length(
        "Sigma",
        "One width for all: visits much farther apart are not linked.",
        "Each visit has its own.",
        advanced=True,
    )


@dataclass(frozen=True)
class MatchSettings(MethodSettings):
    min_duration: float | Blank = duration("Shortest stay that counts", "Briefer ones are travel.", example="5 min")
    min_overlap: float = number(
        "Least overlap",
        "A match has over this share of its union in time.",
        default=0.5,
        least=0,
        most=1,
        advanced=True,
    )
    distance: float | Blank = length("Distance", "The most between the means of two stays that match.", advanced=True)

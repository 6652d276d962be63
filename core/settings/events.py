"""The settings of the event methods."""

from dataclasses import dataclass
from functools import partial

from ..types import Bools, Floats
from . import Blank, MethodSettings, as_published, choice, count, duration, length, number, switch

SIGNIFICANCE = 0.05

_FROM_THE_DATA = "Chosen from the data."
_ON_THE_GRAPH = "Picks the centres from the report's decision graph, in place of the automatic choice."
_threshold = partial(number, meaning=_ON_THE_GRAPH, least=0, advanced=True, kw_only=True)


@dataclass(frozen=True)
class CentreRule(MethodSettings):
    """How a density-peak method picks its centres: by a count, by thresholds, by both, or automatically."""

    cluster_count: int | Blank = count("Number of clusters", "In each group.", "As the data show.", kw_only=True)
    min_rho: float | Blank = _threshold("Least density of a centre (rho)")
    min_delta: float | Blank = _threshold("Least distance of a centre from a denser point (delta)")
    min_gamma: float | Blank = _threshold("Least rho times delta of a centre (gamma)")

    @property
    def automatic(self) -> bool:
        return all(each is None for each in (self.cluster_count, self.min_rho, self.min_delta, self.min_gamma))

    def passes(self, rho: Floats, delta: Floats) -> Bools:
        return (rho >= (self.min_rho or 0)) & (delta >= (self.min_delta or 0)) & (rho * delta >= (self.min_gamma or 0))


@dataclass(frozen=True)
class Scale(MethodSettings):
    """How time is weighed against distance."""

    distance: float | Blank = length(
        "Distance", "This far apart counts as much as one time window apart.", _FROM_THE_DATA, advanced=True
    )
    window: float | Blank = duration(
        "Time window", "This long apart counts as much as one distance apart.", _FROM_THE_DATA, advanced=True
    )


@dataclass(frozen=True)
class Tested(MethodSettings):
    significance: float = number(
        "Significance level",
        "The chance of finding a cluster in a layer that has none.",
        default=SIGNIFICANCE,
        most=0.5,
        advanced=True,
        kw_only=True,
    )


@dataclass(frozen=True)
class RdmdSettings(CentreRule, Tested, Scale):
    neighbours: int | Blank = count(
        "Neighbours", "Density is measured over this many.", "16, or fewer in a small layer.", most=500, advanced=True
    )
    lof_threshold: float | Blank = number(
        "Largest outlier factor (LOF)", "Events above it are noise.", "None, or 1.5 with PUBLISHED.", advanced=True
    )
    published: bool = as_published("The paper's own method, in place of ours. It needs its thresholds tuned.")


@dataclass(frozen=True)
class SnnSettings(CentreRule, Tested):
    neighbours: int | Blank = count(
        "Neighbours", "The nearest within the window, with the point itself.", "Up to 20.", least=2, most=200
    )
    window: float | Blank = duration("Time window", "Neighbours are at most this long apart.", _FROM_THE_DATA)
    published: bool = as_published("Scales x, y and time from 0 to 1, and leaves no event out as noise.")


@dataclass(frozen=True)
class CfsfdpSettings(CentreRule):
    distance: float | Blank = length("Distance", "Density is measured over this.", _FROM_THE_DATA)
    kernel: str = choice(
        "Density", "A smooth sum, or a count.", options=("gaussian", "cutoff"), default="gaussian", advanced=True
    )
    halo: bool = switch("Leave out each cluster's halo", "Points less dense than its border are noise.", advanced=True)
    published: bool = as_published("The background is not noise: every point follows its nearest denser one.")


@dataclass(frozen=True)
class Thresholds(MethodSettings):
    """Those of ST-DBSCAN."""

    distance: float | Blank = length("Distance", "Neighbours are at most this far apart.", _FROM_THE_DATA)
    window: float | Blank = duration("Time window", "Neighbours are at most this long apart.", _FROM_THE_DATA)
    min_size: int | Blank = count("Neighbours of a core point", "The least, with the point itself.", _FROM_THE_DATA)
    attribute_tolerance: float | Blank = number(
        "Attribute tolerance", "Neighbours' attributes differ by at most this.", _FROM_THE_DATA, least=0, advanced=True
    )


@dataclass(frozen=True)
class OpticsSettings(Thresholds):
    steepness: float | Blank = number(
        "Steepness of valleys (0 to 1)",
        "Takes valleys whose floor is this share lower than their walls, not the cut at the distance. Try 0.4.",
        most=1,
    )

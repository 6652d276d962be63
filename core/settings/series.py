"""The settings of the methods for sites with time series."""

from dataclasses import dataclass
from functools import partial

from . import Blank, MethodSettings, as_published, choice, count, duration, number, switch

REPRESENTATIONS = ("distributions", "raw series", "averages over time", "spline coefficients", "principal components")
_CRITERIA, _TRENDS = ("drop", "balance", "gap"), ("keep", "remove")
_VALIDATED = "By cross-validation."
_shape = partial(switch, "Compare shapes, not levels", "Scales each site's readings by its own mean and spread.")
_trend = partial(
    choice,
    "Trend that all sites share",
    "Removing it scales the readings by the mean and spread of all sites at their time.",
    "Removed if it is over four times the sites' widest spread.",
    options=_TRENDS,
    advanced=True,
)
_max_clusters = partial(
    count, "Most regions to try", "And one more for each further part of the graph.", "20.", most=1000, advanced=True
)


def _usual_min_sites(sites: int, regions: int | None) -> int:
    """It leaves room for three times the regions that are asked for."""
    return max(min(round(sites**0.5 / 5), sites // (3 * (regions or 1))), 1)


@dataclass(frozen=True)
class FdcaSettings(MethodSettings):
    cluster_count: int | Blank = count("Number of regions", "Islands do not use it up.", "As the data show.")
    period: float | Blank = duration("Fold time into a period", "A day compares daily profiles.", example="1 d")
    shape: bool = _shape()
    connected: bool = switch("Keep regions connected", "Off, sites group by their series alone.", default=True)
    min_sites: int | Blank = count(
        "Fewest sites in a region", "No region is smaller.", "A fifth of the root of all sites.", advanced=True
    )
    trend: str | Blank = _trend()
    value_bandwidth: float | Blank = number(
        "Value bandwidth",
        "In the readings' unit. In standard deviations if they are scaled, as several variables are.",
        _VALIDATED,
        advanced=True,
    )
    time_bandwidth: float | Blank = duration(
        "Time bandwidth",
        "How much the distributions are smoothed in time.",
        _VALIDATED,
        example="15 min",
        advanced=True,
    )
    criterion: str | Blank = choice(
        "Rule for the number of regions", "How a blank count is chosen.", "The drop.", options=_CRITERIA, advanced=True
    )
    balance_weight: float | Blank = number(
        "Weight in the balance (alpha)", "Lower gives fewer regions.", "0.2.", most=1, advanced=True
    )
    max_clusters: int | Blank = _max_clusters()
    representation: str = choice(
        "Compare sites by", "For comparisons.", options=REPRESENTATIONS, default="distributions", advanced=True
    )
    published: bool = as_published("For comparisons. On real data it tends to give one giant region.")

    def fewest_sites(self, sites: int) -> int:
        """`min_sites`, or what a blank stands for."""
        return self.min_sites or (1 if self.published else _usual_min_sites(sites, self.cluster_count))


@dataclass(frozen=True)
class MovingSettings(MethodSettings):
    cluster_count: int | Blank = count("Number of regions", "Over the whole time.", "As the data show.")
    window: float | Blank = duration(
        "Length of a period", "Regions can move between periods.", "A round one that gives up to 50.", example="30 min"
    )
    shape: bool = _shape()
    min_sites: int | Blank = count(
        "Fewest sites in a region",
        "A site counts once for each period.",
        "A fifth of the root of all sites in all periods.",
        advanced=True,
    )
    trend: str | Blank = _trend()
    max_clusters: int | Blank = _max_clusters()

    def fewest_sites(self, nodes: int) -> int:
        """`min_sites`, or what a blank stands for among so many sites in periods."""
        return self.min_sites or _usual_min_sites(nodes, self.cluster_count)


@dataclass(frozen=True)
class ModelSettings(MethodSettings):
    cluster_count: int | Blank = count("Number of groups", "Each has its own model.", "By BIC, up to 10.", most=100)
    regimes: int | Blank = count(
        "Regimes in each group", "Each has its own trend and spread.", "By BIC, up to 4.", most=10, advanced=True
    )
    degree: int | Blank = count(
        "Degree of the trend in time", "In each regime.", "By BIC, up to 3.", least=0, most=6, advanced=True
    )
    seed: int = count("Random seed", "For the fit's starting points.", default=0, least=0, advanced=True)
    published: bool = as_published("For comparisons. It sees only changes from one reading to the next, not levels.")

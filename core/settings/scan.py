"""The settings of the scan statistic."""

from dataclasses import dataclass

from . import Blank, MethodSettings, as_published, choice, count, duration, length, number, switch
from .events import SIGNIFICANCE


@dataclass(frozen=True)
class ScanSettings(MethodSettings):
    mode: str = choice(
        "Look for clusters that are",
        "Anywhere in the record, or lasting to its latest date.",
        options=("past", "ongoing"),
        default="past",
    )
    distance: float | Blank = length(
        "Largest radius", "Of a cluster's circle.", "As far as holds half of the expected cases."
    )
    window: float | Blank = duration("Longest span", "Of a cluster.", "Half of the record.", example="7 d")
    time_step: float | Blank = duration(
        "Time step", "A span is a run of whole steps.", "Chosen from the data.", example="1 d"
    )
    weekdays: bool = switch("Adjust for the day of the week", "A weekly rhythm is then expected, and is no cluster.")
    significance: float = number(
        "Significance level",
        "The chance of finding a cluster in a layer that has none. At 1, the best cluster is always listed.",
        default=SIGNIFICANCE,
        most=1,
    )
    replications: int = count(
        "Replications", "Random layers to compare with. More allow smaller p-values.", default=999, most=99_999
    )
    seed: int = count("Random seed", "Another seed gives other random layers.", default=0, least=0, advanced=True)
    published: bool = as_published("Searches every circle and span, in place of a ladder of them, and keeps shadows.")

"""What is said of each cluster."""

from dataclasses import dataclass, field

import numpy as np

from ..settings.scan import ScanSettings
from ..types import Bools, Floats, Ints
from .models import Model
from .search import Cylinder
from .steps import Steps

# A cluster's history has so many steps on either side of it, or as many as it lasts.
_STEPS_AROUND = 30


@dataclass(frozen=True)
class History:
    """The cases in a cluster's circle, step by step."""

    start: Floats
    in_span: Bools
    observed: Floats
    expected: Floats


@dataclass(frozen=True)
class Finding:
    """A circle, and the layer's `first` and `last` times in a span. Its `rows` count within its group."""

    rows: Ints
    group: int
    centre: Floats
    radius: float
    places: int
    first: float
    last: float
    observed: int
    expected: float
    relative_risk: float
    llr: float
    p_value: float
    history: History

    @property
    def weakness(self) -> tuple[float, float]:
        return self.p_value, -self.llr

    @classmethod
    def of(cls, found: Cylinder, model: Model, steps: Steps, coords: Floats, p_value: float, group: int) -> "Finding":
        cells = model.cells
        first, after = cells.spans.edges[[found.start, found.end]]
        inside, during = found.rows_of(cells)
        margin = max(after - first, _STEPS_AROUND)
        shown = slice(max(first - margin, 0), after + margin)
        observed = np.bincount(cells.step, cells.cases * inside, len(steps))
        in_span = np.isin(np.arange(len(steps)), np.arange(first, after))
        outside = (model.total - found.observed) / (model.total - found.expected)
        return cls(
            rows=np.flatnonzero(inside & during),
            group=group,
            centre=coords[found.places[0]],
            radius=float(found.radius),
            places=len(found.places),
            first=float(steps.first[first]),
            last=float(steps.last[after - 1]),
            observed=found.observed,
            expected=float(found.expected),
            relative_risk=float(found.observed / found.expected / outside) if outside else np.inf,
            llr=float(found.llr),
            p_value=p_value,
            history=History(steps.start[shown], in_span[shown], observed[shown], model.by_step(found.places)[shown]),
        )


@dataclass(frozen=True)
class Findings:
    """The `clusters` are in the order of their labels. The `best` is there even if it is not significant."""

    model: str = ""
    clusters: list[Finding] = field(default_factory=list)
    best: Finding | None = None
    groups: int = 0
    cases: int = 0

    def strongest(self) -> list[tuple[int, Finding]]:
        """The clusters with their labels."""
        return sorted(enumerate(self.clusters), key=lambda labelled: labelled[1].weakness)


def as_table(clusters: list[Finding], used: ScanSettings) -> dict[str, np.ndarray]:
    """`recurrence` is how long chance would take to bring as strong a signal, with a test after every step."""
    kinds = {"observed": np.int64} | dict.fromkeys(
        ["radius", "expected", "relative_risk", "llr", "p_value"], np.float64
    )
    table = {name: np.array([getattr(each, name) for each in clusters], kind) for name, kind in kinds.items()}
    return table | ({"recurrence": (used.time_step or 0) / table["p_value"]} if used.mode == "ongoing" else {})

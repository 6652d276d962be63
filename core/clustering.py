"""What every method returns."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .types import NOISE, Bools, Floats, Ints


@dataclass(frozen=True)
class Clustering:
    # For each row or site: its cluster, from 0, or -1 for noise.
    labels: Ints
    # Those that were used. Passed back to the method, they give the same labels.
    settings: Any
    # For each row: whether it is a "centre", a "border" or a "stray", and the method's own scores.
    roles: dict[str, Bools] = field(default_factory=dict)
    scores: dict[str, np.ndarray] = field(default_factory=dict)
    # For each cluster: the method's own columns, and its place if the method has one that is not the mean.
    table: dict[str, np.ndarray] = field(default_factory=dict)
    middle: Floats | None = None
    # What the user should know, in sentences.
    notices: tuple[str, ...] = ()
    # What the method's own charts are drawn from.
    workings: Any = None

    @classmethod
    def of_nothing(cls, settings: Any, *scores: str) -> "Clustering":
        return cls(np.zeros(0, int), settings, scores=dict.fromkeys(scores, np.zeros(0)))

    @property
    def count(self) -> int:
        return int(self.labels.max(initial=NOISE)) + 1

    def with_notices(self, *notices: str) -> "Clustering":
        return replace(self, notices=tuple(dict.fromkeys([*self.notices, *notices])))

    def at(self, rows: Ints) -> "Clustering":
        """For these rows, in this order. The row -1 is none of them, and is noise."""

        def taken(values: np.ndarray, otherwise: float) -> np.ndarray:
            return np.append(values, np.array(otherwise, values.dtype))[rows]

        roles = {name: taken(marked, False) for name, marked in self.roles.items()}
        scores = {name: taken(values, 0) for name, values in self.scores.items()}
        return replace(self, labels=taken(self.labels, NOISE), roles=roles, scores=scores)

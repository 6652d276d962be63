"""Several things that are measured at the same sites."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ..types import InputError, Ints
from .readings import Readings


@dataclass(frozen=True)
class Variables:
    """Each variable's readings, by its name. They number the sites alike, and a site may lack some of them."""

    named: dict[str, Readings]

    @classmethod
    def of(cls, readings: "Readings | Variables | Mapping[str, Readings]") -> "Variables":
        """From each variable's readings, or from those of one that has no name."""
        if isinstance(readings, Variables):
            return readings
        named = dict(readings) if isinstance(readings, Mapping) else {"": readings}
        if not all(isinstance(each, Readings) for each in named.values()):
            raise InputError("Each variable's readings must be made with Readings.of.")
        if len({each.sites for each in named.values()}) != 1:
            raise InputError("Give at least one variable, and readings of the same sites for each.")
        return cls(named)

    @property
    def each(self) -> list[Readings]:
        return list(self.named.values())

    @property
    def first(self) -> Readings:
        return self.each[0]

    @property
    def sites(self) -> int:
        return self.first.sites

    def changed(self, change: Callable[[Readings], Readings]) -> "Variables":
        return Variables({name: change(readings) for name, readings in self.named.items()})

    def table_by(self, labels: Ints) -> dict[str, np.ndarray]:
        """For each label: its sites, and the mean and the standard deviation of each variable."""
        table: dict[str, np.ndarray] = {"num_sites": np.bincount(labels)}
        for name, readings in self.named.items():
            suffix = f"_{name}" * (len(self.named) > 1)
            table[f"mean{suffix}"], table[f"std_dev{suffix}"] = readings.moments_by(labels)
        return table

"""The thresholds of ST-DPC-RDMD, which hold for all groups of a layer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """None is not chosen yet or, once a method has completed them, not used."""

    neighbours: int | None = None
    distance: float | None = None
    window: float | None = None
    lof_threshold: float | None = None

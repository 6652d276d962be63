"""The regions' profiles as a table, and as sentences."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.numerics.rounding import round_duration
from ...core.series.profiles import Profiles, Trait, profiles_of, trait_of
from ...core.series.variables import Variables
from ...core.types import Ints
from ..inputs.clock import DAY, Clock
from .columns import Column
from .writer import Writer

_DESCRIBED = 24
_CLAUSES = {
    "higher": "higher than elsewhere ({own} against {usual} on average), most of all {when}",
    "lower": "lower than elsewhere ({own} against {usual} on average), most of all {when}",
    "wider": "more spread out than elsewhere (quartiles {own} apart, against {usual})",
    "narrower": "less spread out than elsewhere (quartiles {own} apart, against {usual})",
    "restless": "more changeable than elsewhere (a standard deviation over time of {own}, against {usual})",
    "steady": "steadier than elsewhere (a standard deviation over time of {own}, against {usual})",
    "timing": "high and low at other times than elsewhere, such as {when} ({own} against {usual})",
}


@dataclass(frozen=True)
class RegionProfiles:
    """In the readings' own units. With a `period`, times count from its start."""

    variables: Variables
    labels: Ints
    readings_clock: Clock
    period: float | None

    @property
    def clock(self) -> Clock:
        return Clock(dated=False, unit=self.readings_clock.unit) if self.period else self.readings_clock

    @cached_property
    def named(self) -> dict[str, Profiles]:
        folded = self.variables.changed(lambda each: each.folded(self.period) if self.period else each)
        return {name: profiles_of(readings, self.labels) for name, readings in folded.named.items()}

    def write(self, writer: Writer, id_name: str) -> None:
        """A row for each variable, region and time that has readings."""
        if not writer.wants("PROFILES"):
            return
        parts = []
        for name, profiles in self.named.items():
            cells = region, column = profiles.count.nonzero()
            measures = (each[cells] for each in (profiles.median, profiles.lower, profiles.upper, profiles.count))
            variable = np.full(len(region), name if len(self.named) > 1 else None, object)
            parts.append([region + 1, variable, self.clock.stamps(profiles.times[column]), *measures])
        names = (id_name, "VARIABLE", "TIME", "MEDIAN", "Q1", "Q3", "READINGS")
        writer.table("PROFILES", [Column(name, np.concatenate(own)) for name, *own in zip(names, *parts, strict=True)])

    def sentences(self) -> list[str]:
        """What sets each of the largest regions apart, if there are several."""
        count = int(self.labels.max(initial=0)) + 1
        return [self._sentence(region) for region in range(min(count, _DESCRIBED))] if count > 1 else []

    def _sentence(self, region: int) -> str:
        """Of several variables, it names the two that differ most."""
        traits = {name: trait for name, each in self.named.items() if (trait := trait_of(each, region))}
        if not (ranked := sorted(traits, key=lambda name: -traits[name].strength)):
            return "It has readings only when no other region does."
        clauses, profiles = [self._clause(name, traits[name]) for name in ranked[:2]], self.named[ranked[0]]
        peak = np.nanargmax(profiles.median[region])
        height, when = _figure(profiles.median[region, peak]), self._when(profiles.times[peak])
        whose = f"The median of '{ranked[0]}'" if len(self.named) > 1 else "The median"
        return f"{', and '.join(clauses)}. {whose} peaks at {height} {when}."

    def _clause(self, name: str, trait: Trait) -> str:
        subject = f"'{name}' is " if len(self.named) > 1 else "Readings are "
        when = self._when(self.named[name].times[trait.at])
        return subject + _CLAUSES[trait.kind].format(own=_figure(trait.own), usual=_figure(trait.usual), when=when)

    def _when(self, time: float) -> str:
        clock = self.clock
        if clock.dated:
            stamp = str(clock.local_stamps(np.array([time]))[0]).replace("T", " at ")
            return f"on {stamp[: 10 if clock.dates_only else 19]}"
        if self.period == DAY and self.readings_clock.dated:
            return f"at {time // 3600:02.0f}:{time % 3600 // 60:02.0f}"
        if clock.unit == 1:
            return f"after {clock.spell(round_duration(time))}" if time else "at the start"
        return f"at time {clock.lengths(np.array(time)):.10g}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{3 + (abs(value) >= 100)}g}"

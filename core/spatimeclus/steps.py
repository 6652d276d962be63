"""Series as the model sees them: what each reading adds to the one before it. Gaps have no entry."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from ..numerics.pairs import pair_keys
from ..series.readings import Readings, moments
from ..series.variables import Variables
from ..types import Floats, Ints

_MOST_TIMES = 400


@dataclass(frozen=True)
class Steps:
    """A step for each reading, by site. Those of one `kind` end at one time, and start from one earlier time.

    A reading keeps the share `memory` of the last one's distance from its group's curve. The paper's is 1.
    """

    size: Floats
    site: Ints
    kind: Ints
    # For each kind: its two columns, of which the earlier is -1 for a first reading, the share that is kept across
    # it, and how much its noise is widened by the gap.
    column: Ints
    earlier: Ints
    kept: Floats
    widening: Floats

    @classmethod
    def of(cls, series: Floats, memory: float) -> "Steps":
        """From a row for each site, with NaN for a gap."""
        site, column = np.nonzero(~np.isnan(series))
        earlier = np.where(np.diff(site, prepend=-1) > 0, -1, np.roll(column, 1))
        keys, kind = np.unique(pair_keys(earlier + 1, column, series.shape[1]), return_inverse=True)
        after, ends = np.divmod(keys, series.shape[1])
        waits = ends - after + 1
        kept = np.where(after > 0, memory**waits, 0)
        widening = np.sqrt(np.cumsum(memory ** (2 * np.arange(series.shape[1]))))[waits - 1]
        values = series[site, column]
        size = ((values - kept[kind] * np.roll(values, 1)) / widening[kind]).astype(series.dtype)
        return cls(size, site, kind, ends, after - 1, kept, widening)

    @cached_property
    def summing(self) -> list[csc_array]:
        """Matrices that add up, for each kind, its steps' weights times 1, their size and its square."""
        return [csc_array((self.size**power, self.kind, np.arange(len(self.kind) + 1))) for power in range(3)]

    def along(self, curves: Floats) -> Floats:
        """The steps of each kind that these curves take. Each curve is a column."""
        return (curves[self.column] - self.kept[:, None] * curves[self.earlier]) / self.widening[:, None]


def as_table(variables: Variables) -> tuple[Floats, Floats]:
    """A row for each site in standard deviations, and the columns' times from 0 to 1. Variables go end to end."""
    tables, times = zip(
        *(_averaged(each, _MOST_TIMES // len(variables.each) + 1) for each in variables.each), strict=True
    )
    spans = [at + (time - time[0]) / (np.ptp(time) or 1) for at, time in enumerate(times)]
    scaled = [(table - np.nanmean(table)) / (np.nanstd(table) or 1) for table in tables]
    return np.hstack(scaled).astype(np.float32), np.concatenate(spans) / len(spans)


def _averaged(readings: Readings, most: int) -> tuple[Floats, Floats]:
    times, column = readings.on_one_clock()
    width = -(-len(times) // most)
    times = times[::width]
    cell = pair_keys(readings.site(), column.astype(np.int64) // width, len(times))
    mean, _, count = moments(readings.value, cell, readings.sites * len(times))
    return np.where(count > 0, mean, np.nan).reshape(readings.sites, -1), times

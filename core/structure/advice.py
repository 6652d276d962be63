"""What to tell a user whose layer has no clusters, or is mostly rhythm."""

import numpy as np
from scipy.special import chdtrc

from ..numerics.extent import main_range
from ..numerics.rounding import SECONDS_IN
from ..numerics.runs import first_alike
from ..points import Points
from ..settings.events import SIGNIFICANCE
from ..types import NOISE, Floats, Ints
from .cloud import resolution_of
from .density import LEAST_RATIO

_DAY = SECONDS_IN["d"]

_NO_BURSTS = (
    "No place has more events at one time than chance would bring it. For the places that are always busy, use "
    "'Find hot regions' or ST-DBSCAN. Give CLUSTER_COUNT to take the densest peaks anyway."
)


def advice(rows: Points, events: Points, labels: Ints) -> tuple[str, ...]:
    """`labels` are those of the `events`, which were made from the `rows`."""
    is_noise = labels == NOISE
    notices = (_NO_BURSTS,) if is_noise.all() else ()
    return notices + counts_advice(rows) + (_rhythm(events[is_noise]) if is_noise.mean() > 0.5 else ())


def counts_advice(rows: Points) -> tuple[str, ...]:
    """A table of counts has a row for nearly every place at every time, and never two."""
    times = len(np.unique(rows.time))
    if rows.count is not None or not 2 < times < len(rows) / 2:
        return ()
    places = len(np.unique(first_alike(rows.coords)))
    if not 0.9 * places * times <= len(rows) <= places * times:
        return ()
    if len(np.unique(first_alike(np.column_stack([rows.coords, rows.time])))) < len(rows):
        return ()
    return (
        f"The rows look like counts: there is one for each of {places:,} places at each of {times:,} times. "
        "If a field holds the number of events, choose it as COUNT_FIELD.",
    )


def _rhythm(background: Points) -> tuple[str, ...]:
    start, end = main_range(background.time)
    if start == end:
        return ()
    resolution = resolution_of(background.time)
    background = background[(background.time >= start) & (background.time <= end)]
    step = np.diff(np.unique(background.time)).min()
    time, length = background.time - start, end - start + step
    # Each is a cycle's length, its number of parts, and their name. It must come round twice to be seen.
    cycles = [(_DAY, 24, "hours of the day"), (7 * _DAY, 7, "days of the week")]
    parts = [
        (background.time % cycle / cycle, count, name)
        for cycle, count, name in cycles
        if step * count <= cycle <= length / 2
    ]
    if length >= 24 * resolution:
        parts.append((time / length, 12, "equal parts of the record"))
    seen = [sentence for part in parts if (sentence := _unevenness(*part, background.counts))]
    if not seen:
        return ()
    return (
        f"Most of the layer follows a rhythm that the whole map shares: {'; '.join(seen)}. That is background, and "
        "makes no cluster. To see when each place is busy, use 'Find hot regions'.",
    )


def _unevenness(position: Floats, parts: int, name: str, counts: Floats) -> str | None:
    """In words, if the busiest parts have clearly more than the quietest. A `position` runs from 0 to 1."""
    totals = np.sort(np.bincount((position * parts).astype(int), counts, parts))
    few = round(parts / 4)
    chi_square = parts * totals.var() / totals.mean() / np.average(counts, weights=counts)
    if chdtrc(parts - 1, chi_square) > SIGNIFICANCE / parts or totals[-few:].sum() < LEAST_RATIO * totals[:few].sum():
        return None
    busiest, quietest = totals[-few:].sum() / totals.sum(), totals[:few].sum() / totals.sum()
    return (
        f"the busiest {few} of the {parts} {name} have {busiest:.0%} of it, and the quietest {few} have {quietest:.0%}"
    )

"""The population at risk, and the checks of what the rows count."""

import numpy as np

from ..numerics.runs import first_alike
from ..points import Points
from ..types import Bools, Floats, InputError
from .models import Cells

# numpy draws without replacement from fewer than this many.
_MOST_PEOPLE = 10**9


def check_rows(cases: Floats | None, population: Floats | None, controls: Floats | None, *, numbered: bool) -> None:
    """Refuse numbers that cannot be right. Messages name the first such row, if the rows are `numbered` as given."""

    def refuse(is_bad: Bools, fault: str, cure: str, *columns: Floats) -> None:
        if is_bad.any():
            row, others = int(is_bad.argmax()), np.count_nonzero(is_bad) - 1
            values = (f"{column[row]:,.10g}" for column in columns)
            name, more = (
                f"Row {row + 1:,}" if numbered else "A row",
                f", and {others:,} more are like it" * bool(others),
            )
            raise InputError(f"{name} has {fault.format(*values)}{more}. {cure}")

    if population is not None and controls is not None:
        raise InputError("Give POPULATION_FIELD or CONTROL_FIELD, not both.")
    for name, counts in (("COUNT_FIELD", cases), ("CONTROL_FIELD", controls)):
        if counts is not None:
            cure = "If that is a correction or a code for no data, set it to 0 or filter the row out."
            refuse(counts < 0, f"a negative count, {{}}, in {name}", cure, counts)
            refuse(counts % 1 != 0, f"{{}} in {name}", "Give whole counts, and not rates.", counts)
    if sum(counts.sum() for counts in (cases, controls) if counts is not None) >= _MOST_PEOPLE:
        raise InputError(f"The counts add up to {_MOST_PEOPLE:,} or more, which is too many. Scan a part of the layer.")
    if population is None:
        return
    if cases is None:
        raise InputError("POPULATION_FIELD needs COUNT_FIELD too, and a row for each place, also for one with no case.")
    cure = "Correct POPULATION_FIELD there, or filter the row out."
    refuse((population < 0) | np.isinf(population), "a population of {}", cure, population)
    refuse((population == 0) & (cases > 0), "a population of zero, but a count of {}", cure, cases)
    cure = "Check that COUNT_FIELD and POPULATION_FIELD are not swapped, and that the population is not in thousands."
    refuse(cases > population, "more cases than its population, {} against {}", cure, cases, population)


def at_risk(rows: Points, population: Floats, cells: Cells) -> tuple[Floats, int]:
    """The population by place and step, added up over the step's times, and how many places miss some of those.

    A place's rows of one time, such as age groups, add up. Where it has none, it keeps its population of other times.
    """
    steps, known = len(cells.stratum), np.flatnonzero(~np.isnan(population))
    times = np.bincount(cells.step[np.unique(rows.time, return_index=True)[1]], minlength=steps)
    first = known[first_alike(np.column_stack([cells.place, rows.time])[known])]
    is_first = np.isin(np.arange(len(rows)), first)
    # A join copies a place's population to each of its rows.
    is_copied = np.array_equal(population[known], population[first]) and len(np.unique(population[known])) > 1
    reported = cells.summed(cells.step, steps, is_first)[:-1]
    people = cells.summed(cells.step, steps, np.nan_to_num(population) * (is_first if is_copied else 1))[:-1]
    mean = people / np.maximum(reported, 1)
    with_gaps = np.flatnonzero((reported < times).any(axis=1))
    for place in with_gaps:
        if len(seen := np.flatnonzero(reported[place])):
            mean[place] = np.interp(np.arange(steps), seen, mean[place, seen])
    if unplaced := int(cells.cases[mean[cells.place, cells.step] == 0].sum()):
        raise InputError(
            f"{unplaced:,} of the cases are at places with no population. Fill in POPULATION_FIELD there, or filter "
            "those rows out."
        )
    return mean * times, len(with_gaps)

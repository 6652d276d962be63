"""The vocabulary that all methods share."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]

Item = TypeVar("Item")

NOISE = -1

# Called with the share of the work that is done. It cancels the work by raising.
Progress = Callable[[float], None]


class InputError(ValueError):
    """Something that the user can fix. The message names the cause and the cure."""


def refuse_count_above(most: int, count: int | None, what: str, why: str) -> None:
    if count and count > most:
        raise InputError(f"{count} {what} were asked for, but {why}. Lower CLUSTER_COUNT or leave it blank.")


def silent(_done: float) -> None:
    """Report no progress."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that takes the whole from `start` to `end`."""
    return lambda done: progress(start + (end - start) * done)


def counted(items: Sequence[Item], progress: Progress) -> Iterator[Item]:
    """The items, with the share that is done reported before each."""
    for done, item in enumerate(items):
        progress(done / len(items))
        yield item

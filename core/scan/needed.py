"""How many cases a candidate needs to reach some LLR. Looking that up spares nearly all of the logarithms."""

import math
from collections.abc import Callable

import numpy as np

from ..types import Floats, Ints

FEWEST_CASES = 2
# The leading bits of a 32-bit float round it down to one of 32 grades in each doubling.
_DROPPED_BITS = 18
_LEAST_EXPECTED, _FLOORS_IN_A_DOUBLING = 2.0**-16, 16


class Needed:
    def __init__(self, llr: Callable[[Ints, Floats], Floats], total: int) -> None:
        self._llr, self._total = llr, total
        self._tables: dict[int, Ints] = {}

    def __call__(self, expected: Floats, floor: float) -> Ints:
        """With fewer cases than this, the LLR is under the `floor`."""
        level = math.floor(math.log2(max(floor, 2**-40)) * _FLOORS_IN_A_DOUBLING)
        if level not in self._tables:
            self._tables[level] = self._table(2 ** (level / _FLOORS_IN_A_DOUBLING))
        return self._tables[level].take(_grade(expected), mode="clip")

    def _table(self, floor: float) -> Ints:
        first, last = _grade(np.array([_LEAST_EXPECTED, self._total]))
        expected = (np.arange(first - 1, last, dtype=np.int32) << _DROPPED_BITS).view(np.float32).astype(float)
        too_few = np.zeros(len(expected), np.int32)
        for bit in range(self._total.bit_length(), -1, -1):
            more = np.minimum(too_few + (1 << bit), self._total)
            too_few = np.where(self._llr(more, expected) < floor, more, too_few)
        # Where nothing is expected, no count will do. Where next to nothing is, the fewest may.
        return np.concatenate([[self._total + 1], np.full(first - 1, FEWEST_CASES), too_few + 1]).astype(np.int32)


def _grade(expected: Floats) -> Ints:
    return expected.astype(np.float32).view(np.int32) >> _DROPPED_BITS

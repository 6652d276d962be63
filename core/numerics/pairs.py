"""Pairs of integers as single keys, for sorting, searching and finding repeats."""

import numpy as np

from ..types import Ints


def pair_keys(major: Ints, minor: Ints, width: int) -> Ints:
    """Keys that sort as the pairs do, where each `minor` is from 0 and under `width`. `divmod` by it undoes them.

    They have 64 bits. Pairs of rows outgrow 32 from 46,341 rows on, and numpy 1 gives no more by default on Windows.
    """
    return major.astype(np.int64, copy=False) * width + minor

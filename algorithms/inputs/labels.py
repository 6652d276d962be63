"""Classes from a field of any type."""

from itertools import compress

import numpy as np

from ...core.types import NOISE, Ints
from ..job import Job
from .numbers import as_number
from .values import Values


def class_labels(column: Values) -> tuple[Ints, list[str | None]]:
    """Each row's class from 0, and the classes' names. NULL, blanks and -1 are noise, whose name comes last."""
    keys, which = column.keys()
    is_class = np.array([bool(key) and as_number(key) != NOISE for key in keys], bool)
    return np.where(is_class, np.cumsum(is_class) - 1, NOISE)[which], [*compress(keys, is_class), None]


def counted_rows(job: Job, *labellings: Ints) -> Ints:
    """All rows or, where NOISE says to leave it out, those that are noise in no labelling."""
    is_noise = np.any(np.equal(labellings, NOISE), axis=0)
    job.log(f"Noise is {job.text('NOISE')}. It is in {is_noise.sum():,} of {len(is_noise):,} rows.")
    return np.flatnonzero(~is_noise | (job.text("NOISE") != "left out"))


def noise_share(labels: Ints) -> float:
    return float(np.mean(labels == NOISE)) if len(labels) else np.nan

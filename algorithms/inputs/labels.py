"""Classes from a field of any type."""

import numpy as np

from ...core.types import NOISE, Ints
from ..job import Job
from .numbers import as_number
from .points import group_key, natural_order
from .table import Values


def class_labels(column: Values) -> tuple[Ints, list[str | None]]:
    """Each row's class from 0, and the classes' names. NULL, blanks and -1 are noise, whose name comes last."""
    keys = list(map(group_key, column.values))
    names = sorted((key for key in set(keys) if key and as_number(key) != NOISE), key=natural_order)
    number = {name: at for at, name in enumerate(names)}
    return np.array([number.get(key, NOISE) for key in keys], int), [*names, None]


def counted_rows(job: Job, *labellings: Ints) -> Ints:
    """All rows or, where NOISE says to leave it out, those that are noise in no labelling."""
    is_noise = np.any(np.equal(labellings, NOISE), axis=0)
    job.log(f"Noise is {job.text('NOISE')}. It is in {is_noise.sum():,} of {len(is_noise):,} rows.")
    return np.flatnonzero(~is_noise | (job.text("NOISE") != "left out"))


def noise_share(labels: Ints) -> float:
    return float(np.mean(labels == NOISE)) if len(labels) else np.nan

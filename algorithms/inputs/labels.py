"""Classes from a field of any type."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np

from ...core.types import NOISE, InputError, Ints
from ..job import Job
from .numbers import as_number
from .table import open_source
from .values import Values


def with_label_field(job: Job, parameter: str) -> Job:
    """Blank stands for CLUSTER_ID, unless a later clustering has added its own labels beside it."""
    if job.text(parameter):
        return job
    names = open_source(job, "INPUT").fields().names()
    # A Shapefile cuts CLUSTER_ID_2 to CLUSTER__1 or the like.
    found = [name for name in names if re.fullmatch(r"CLUSTER_(ID(_\d+)?|_\d)", name, re.IGNORECASE)]
    if len(found) > 1:
        raise InputError(f"The layer has been clustered more than once. Give {parameter}: {' or '.join(found)}.")
    return replace(job, parameters=job.parameters | {parameter: "CLUSTER_ID"})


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

"""The values of a setting to sweep over, as users type them."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.types import InputError
from ..job import Job


def read_range(job: Job, parameter: str, read: Callable[[Job, str], float | None]) -> list[float]:
    """A list such as 50, 100, 200, or a range such as 50 to 200 in STEPS even ratios. `read` reads one value."""
    text = job.text(parameter) or ""
    is_range = " to " in text.lower()
    parts = re.split(" to " if is_range else ";" if ";" in text else ",", text.lower())
    values = [read(replace(job, parameters={parameter: part}), parameter) or 0 for part in parts if part.strip()]
    if not is_range:
        return sorted(set(values))
    if len(values) != 2:
        raise InputError(f"{parameter} is '{text}'. Give a list such as 50, 100, 200, or a range such as 50 to 200.")
    return sorted({float(f"{value:.6g}") for value in np.geomspace(values[0], values[1], job.integer("STEPS") or 1)})

"""Readings as numbers: codes for a gap, and values beyond what the instrument can tell."""

import numpy as np

from ...core.types import Bools, Floats, InputError
from ..job import Job
from .numbers import as_number, read_numbers
from .values import Values

_BELOW, _ABOVE = ("<", "≤"), (">", "≥")
_NINES = [float("9" * digits + tail) for digits in range(2, 9) for tail in ("", ".9", ".99", ".999")]
# Signed or not. The rest are the ends of the 16-bit and 32-bit integers.
_CODES = [*_NINES, 32_767, 32_768, 65_535, 2**31 - 1, 2**31]
# NetCDF's and GDAL's fill values are larger than this.
_HUGE = 1e20


def read_measurements(job: Job, columns: list[Values]) -> Floats:
    """The columns in turn, with NaN for a gap."""
    values = _with_limits(job, columns)
    if blank := np.count_nonzero(np.isnan(values)):
        job.warn(f"{blank:,} of {values.size:,} readings are blank or not numbers, and count as gaps.")
    return without_codes(job, values)


def without_codes(job: Job, values: Floats) -> Floats:
    """The same array, with NaN for each code that means a gap."""
    given = job.text("NO_DATA")
    is_code = _far_codes(values) if given is None else _is_one_of(values, _listed(given))
    if is_code.any():
        codes = " or ".join(f"{code:.10g}" for code in np.unique(values[is_code])[:5])
        message = f"{np.count_nonzero(is_code):,} readings of {codes} are taken as gaps."
        job.log(message + " If they are real, set NO_DATA to 'none'." * (given is None))
        values[is_code] = np.nan
    return values


def _with_limits(job: Job, columns: list[Values]) -> Floats:
    """A reading below a limit counts as half of it, as is usual in monitoring. One above counts as the limit."""
    bare, signs = [], []
    for column in columns:
        texts = [] if column.field.isNumeric() else list(map(str.lstrip, column.texts()))
        sign = [text.startswith(_ABOVE) - text.startswith(_BELOW) for text in texts]
        signs.append(np.array(sign or np.zeros(len(column)), np.int8))
        unsigned = Values(column.field, [text.lstrip("<≤>≥=") for text in texts], column.beside_decimal_commas)
        bare.append(unsigned if any(sign) else column)
    values = read_numbers(*bare)
    side = np.concatenate(signs) * np.isfinite(values)
    limits = values.copy() if side.any() else values
    values[(side < 0) & (values > 0)] /= 2
    for mark, rows in (("<", np.flatnonzero(side < 0)), (">", np.flatnonzero(side > 0))):
        if len(rows):
            example = f"{mark}{limits[rows[0]]:g} counts as {values[rows[0]]:g}"
            job.log(f"{len(rows):,} readings give only a limit, and are given a value by it: {example}.")
    return values


def _far_codes(values: Floats) -> Bools:
    """Beyond all other readings by half their usual range, or negative where no other is."""
    size = np.abs(values)
    could_be = size >= _NINES[0]
    could_be[could_be] = _is_one_of(size[could_be], _CODES) | (size[could_be] >= _HUGE)
    if not could_be.any() or not len(rest := values[~could_be & ~np.isnan(values)]):
        return could_be & (values < 0)
    margin = np.ptp(np.percentile(rest, [1, 99])) / 2
    least = 0 if rest.min() >= 0 else rest.min() - margin
    return could_be & ((values < least) | (values > rest.max() + margin))


def _is_one_of(values: Floats, codes: list[float]) -> Bools:
    """Also as a code comes back from single precision."""
    with np.errstate(over="ignore"):
        return np.isin(values, [*codes, *np.array(codes, np.float32).tolist()])


def _listed(text: str) -> list[float]:
    codes = [as_number(word.strip(",")) for word in text.replace(";", " ").replace(",-", " -").split()]
    if text.strip().lower() == "none":
        return []
    if np.isnan(codes).any():
        raise InputError(f"NO_DATA is '{text}'. Give numbers with spaces between them, such as -9999 999.9, or 'none'.")
    return codes

"""Numbers from a field of any type."""

import re
from typing import Any

import numpy as np

from ...core.types import Floats, InputError
from .table import Values

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
_SPACES = str.maketrans("\u2212", "-", " \u00a0\u202f'")


def read_numbers(column: Values) -> Floats:
    """NaN where there is none. Text may have a decimal comma, or commas between thousands."""
    if column.field.isNumeric():
        numbers = np.array(column.values, float)
    else:
        texts = [str(value).translate(_SPACES) for value in column.values]
        if _has_decimal_comma(column.field.name(), texts):
            texts = [text.replace(".", "").replace(",", ".") if "," in text else text for text in texts]
        numbers = np.array([as_number(text.replace(",", "")) for text in texts], float)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def as_number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan


def _has_decimal_comma(name: str, texts: list[str]) -> bool:
    with_comma = [text for text in texts if "," in text and not np.isnan(as_number(re.sub("[,.]", "", text)))]
    if any(text.rfind(".") > text.rfind(",") or text.count(",") > 1 for text in with_comma):
        return False
    if with_comma and all(map(_GROUPED.fullmatch, with_comma)):
        raise InputError(
            f"In the field '{name}', '{with_comma[0]}' could have a decimal comma or a thousands separator. "
            "Convert the field to numbers first, for example with the field calculator."
        )
    return bool(with_comma)

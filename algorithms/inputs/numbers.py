"""Numbers from a field of any type."""

import re
from itertools import chain
from typing import Any

import numpy as np

from ...core.types import Floats, InputError
from .values import Values

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
_DOTTED = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+")
# The true minus, and the full-width signs of East Asian keyboards.
_PLAIN = str.maketrans("\u2212\uff0d\uff0e\uff0c", "--.,", " \u00a0\u202f'")


def read_numbers(*columns: Values) -> Floats:
    """The columns in turn, with NaN for no number. Text may have a decimal comma, or commas between thousands."""
    texts = {
        at: [text.translate(_PLAIN) for text in column.texts()]
        for at, column in enumerate(columns)
        if not column.field.isNumeric()
    }
    if texts and _has_decimal_comma(columns[min(texts)], list(chain(*texts.values()))):
        texts = {at: list(map(_with_decimal_point, some)) for at, some in texts.items()}
    parsed = {at: [as_number(text.replace(",", "")) for text in some] for at, some in texts.items()}
    numbers = np.concatenate(
        [np.array(parsed[at]) if at in parsed else column.numbers() for at, column in enumerate(columns)]
    )
    numbers[~np.isfinite(numbers)] = np.nan
    return numbers


def as_number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan


def _with_decimal_point(text: str) -> str:
    """Beside decimal commas, 1.200 is twelve hundred, but 1.2 can only be a slip."""
    return text.replace(".", "").replace(",", ".") if "," in text or _DOTTED.fullmatch(text) else text


def _has_decimal_comma(column: Values, texts: list[str]) -> bool:
    with_comma = [text for text in texts if "," in text and not np.isnan(as_number(re.sub("[,.]", "", text)))]
    if any(text.rfind(".") > text.rfind(",") or text.count(",") > 1 for text in with_comma):
        return False
    if column.beside_decimal_commas or any(text.count(".") > 1 and _DOTTED.fullmatch(text) for text in texts):
        return True
    if with_comma and all(map(_GROUPED.fullmatch, with_comma)):
        raise InputError(
            f"In '{column.field.name()}', '{with_comma[0]}' could have a decimal comma or a thousands separator. "
            "Convert the field to numbers first, for example with the field calculator."
        )
    return bool(with_comma)

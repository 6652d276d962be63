"""Each setting is declared once. Its check, its place in the dialog, its log line and its row in the manual follow.

This package needs only numpy, so that QGIS can list the tools where scipy is missing.
"""

import math
from dataclasses import dataclass, field, fields
from datetime import timedelta
from functools import partial
from numbers import Real
from typing import Any, TypeAlias, TypeVar

import numpy as np

from ..arrays import as_seconds
from ..types import InputError

# None, until the method has chosen a value. It is typed as Any so that the code past that point needs no guards.
Blank: TypeAlias = Any
Own = TypeVar("Own", bound="MethodSettings")


@dataclass(frozen=True)
class Declaration:
    """`blank` says how a blank is chosen. A setting that has it is logged, and is an output of its tool."""

    kind: str
    label: str
    meaning: str
    blank: str = ""
    default: Any = None
    advanced: bool = False
    # None is any number above zero.
    least: float | None = None
    most: float = math.inf
    options: tuple[str, ...] = ()
    example: str = "2 h"

    def checked(self, name: str, value: Any) -> Any:
        """The value as plain Python."""
        if value is None:
            return self.default
        if self.kind == "switch":
            if not isinstance(value, bool | np.bool_):
                raise InputError(f"{name} is {value!r}. Give True or False.")
            return bool(value)
        if self.kind == "choice":
            if not (isinstance(value, str) and value in self.options):
                raise InputError(f"{name} is {value!r}. Give one of: {', '.join(self.options)}.")
            return str(value)
        if self.kind == "duration" and isinstance(value, timedelta | np.timedelta64):
            value = as_seconds([value])[0]
        if isinstance(value, bool | np.timedelta64) or not isinstance(value, Real):
            raise InputError(f"{name} is {value!r}. Give a number, or leave it blank.")
        return self._within_limits(name, float(value))

    def _within_limits(self, name: str, value: float) -> float:
        is_count = self.kind == "count"
        is_enough = value > 0 if self.least is None else value >= self.least
        if is_enough and value <= self.most and math.isfinite(value) and (value.is_integer() or not is_count):
            return int(value) if is_count else value
        wanted = "a whole number" if is_count else "a number"
        lower = "above zero" if self.least is None else f"from {self.least:g}"
        upper = f" up to {self.most:g}" if self.most < math.inf else ""
        raise InputError(f"{name} is {value:g}. Give {wanted} {lower}{upper}, or leave it blank.")


def _declare(kind: str, label: str, meaning: str, blank: str = "", *, kw_only: bool = False, **more: Any) -> Any:
    declaration = Declaration(kind, label, meaning, blank, **more)
    return field(default=declaration.default, kw_only=kw_only, metadata={"declaration": declaration})


# Lengths are in metres, and durations in seconds.
length = partial(_declare, "length")
duration = partial(_declare, "duration")
number = partial(_declare, "number")
count = partial(_declare, "count", least=1)
choice = partial(_declare, "choice")
switch = partial(_declare, "switch", default=False)
as_published = partial(switch, "Follow the paper to the letter", advanced=True, kw_only=True)


@dataclass(frozen=True)
class MethodSettings:
    """None is not chosen yet or, in a result, was not used. Messages name a setting in capitals, as QGIS does."""

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            object.__setattr__(self, name, declaration.checked(name.upper(), getattr(self, name)))

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        """In the order of the constructor's arguments."""
        in_order = sorted(fields(cls), key=lambda each: each.kw_only is True)
        return {each.name: each.metadata["declaration"] for each in in_order}

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        return {name: value for name, value in vars(self).items() if value != getattr(type(self), name)}

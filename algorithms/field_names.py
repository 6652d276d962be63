"""Names for fields."""

from collections.abc import Iterable


def free_name(name: str, taken: Iterable[str]) -> str:
    """The name, with a suffix if need be. Most formats ignore letter case."""
    folded = {other.lower() for other in taken}
    options = (name if count == 1 else f"{name}_{count}" for count in range(1, len(folded) + 2))
    return next(option for option in options if option.lower() not in folded)

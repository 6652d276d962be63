"""What each way of finding parents returns."""

from dataclasses import dataclass

from ..settings.families import FamilySettings
from ..types import Floats, Ints


@dataclass(frozen=True)
class Links:
    """Each event's parent, which is itself if it is background, and the chance that it is background."""

    parent: Ints
    background: Floats
    settings: FamilySettings
    notices: tuple[str, ...] = ()

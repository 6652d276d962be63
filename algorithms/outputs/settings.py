"""The settings that a run used, for the log, the report and the modeler."""

from dataclasses import dataclass
from typing import Any

from ...core.clustering import Clustering
from ...core.settings import MethodSettings
from ..inputs.clock import DAY, Clock
from ..job import Job
from ..parameters import label_of


@dataclass(frozen=True)
class Setting:
    """`value` can be passed back as the parameter `name`. It is None where the setting played no part."""

    name: str
    label: str
    value: Any
    text: str
    automatic: bool


def state_settings(job: Job, unit: str, used: MethodSettings, clock: Clock) -> list[Setting]:
    """Log the values of the settings that are chosen when they are blank."""
    if clock.dates_only and (getattr(used, "window", None) or DAY) < DAY:
        job.warn(
            "The time window is under a day, but the times are dates alone. "
            "If another field has the time of day, give it as TIME_OF_DAY_FIELD."
        )
    chosen = [name for name, declaration in used.declarations().items() if declaration.blank]
    settings = [_setting(job, unit, clock, used, name) for name in chosen]
    for setting in settings:
        if setting.value is not None:
            how = "chosen automatically" if setting.automatic else "as given"
            job.log(f"{setting.label} ({setting.name}): {setting.text}, {how}.")
    return settings


def state_outcome(job: Job, unit: str, found: Clustering, clock: Clock) -> list[Setting]:
    """Log a method's notices, its settings and its number of regions."""
    for notice in found.notices:
        job.warn(notice)
    settings = state_settings(job, unit, found.settings, clock)
    job.log(f"Found {found.count:,} region{'s' * (found.count != 1)}.")
    return settings


def _setting(job: Job, unit: str, clock: Clock, used: MethodSettings, name: str) -> Setting:
    value, kind = getattr(used, name), used.declarations()[name].kind
    if value is not None and kind == "duration":
        value = clock.spell(value)
    text = f"{value:.12g}" if isinstance(value, float) else str(value)
    label = label_of(job.tool.parameterDefinition(name.upper()))
    return Setting(
        name.upper(), label, value, text + f" {unit}" * (kind == "length"), automatic=job.raw(name.upper()) is None
    )

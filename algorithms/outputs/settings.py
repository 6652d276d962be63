"""The settings that a run used, for the log, the report and the modeler."""

from dataclasses import dataclass
from typing import Any

from ..inputs.clock import DAY, Clock
from ..inputs.points import PointLayer
from ..job import Job
from ..parameters import label_of

_DURATIONS, _DISTANCES = ("WINDOW", "MIN_DURATION", "MAX_GAP", "TIME_BANDWIDTH"), ("DISTANCE", "SIGMA")


@dataclass(frozen=True)
class Setting:
    """`value` can be passed back as the parameter `name`. It is None where the setting played no part."""

    name: str
    label: str
    value: Any
    text: str
    automatic: bool


def state_settings(job: Job, layer: PointLayer, used: dict[str, Any], clusters: int, clock: Clock) -> list[Setting]:
    """Log the values that were used, which are keyed by their parameters' names in lower case."""
    values = {name.upper(): value for name, value in used.items() if job.tool.parameterDefinition(name.upper())}
    if job.tool.parameterDefinition("CLUSTER_COUNT") and values.get("CLUSTER_COUNT") is None:
        # The count is for each group, so only an ungrouped run has one to hand back.
        values["CLUSTER_COUNT"] = job.integer("CLUSTER_COUNT") if layer.groups else clusters
    if clock.dates_only and (values.get("WINDOW") or DAY) < DAY:
        job.warn(
            "The time window is under a day, but the times are dates alone. "
            "If another field has the time of day, give it as TIME_OF_DAY_FIELD."
        )
    settings = [_setting(job, layer, clock, name, value) for name, value in values.items()]
    for setting in settings:
        if setting.value is not None:
            how = "chosen automatically" if setting.automatic else "as given"
            job.log(f"{setting.label} ({setting.name}): {setting.text}, {how}.")
    return settings


def _setting(job: Job, layer: PointLayer, clock: Clock, name: str, value: Any) -> Setting:
    text = "" if value is None else value if isinstance(value, str) else f"{value:.12g}"
    if value is not None and name in _DURATIONS:
        value = text = clock.spell(value)
    elif name in _DISTANCES:
        text += f" {layer.frame.unit}"
    return Setting(name, label_of(job.tool.parameterDefinition(name)), value, text, job.raw(name) is None)

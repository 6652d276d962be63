"""A method's settings, from the parameters that `parameters.declared` made for them."""

from typing import Any

from ...core.settings import Own
from ..job import Job
from .clock import Clock


def read_settings(job: Job, settings: type[Own], clock: Clock) -> Own:
    readers: dict[str, Any] = {"switch": Job.flag, "choice": Job.text, "count": Job.integer, "duration": clock.duration}
    declared = settings.declarations().items()
    return settings(**{name: readers.get(each.kind, Job.number)(job, name.upper()) for name, each in declared})

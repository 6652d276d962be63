"""How a family's rate falls after its strongest event, beside the rate that ETAS expects."""

from dataclasses import dataclass

import numpy as np

from ..settings.families import FamilySettings
from ..types import Floats
from .triggering import omori_integral

_EVENTS_IN_A_STEP, _MOST_STEPS = 5, 16


@dataclass(frozen=True)
class Decay:
    """Events per unit of time at each delay. `fitted` counts the children of all members, and is None with no fit."""

    delay: Floats
    observed: Floats
    fitted: Floats | None


def decay_of(time: Floats, magnitude: Floats, used: FamilySettings, record: float) -> Decay | None:
    """The family is in order of time. None if too few events follow the strongest."""
    delays = time - time[magnitude.argmax()]
    after = np.unique(delays[delays > 0])
    if len(after) < 2 * _EVENTS_IN_A_STEP:
        return None
    edges = np.geomspace(after[0], after[-1], 1 + min(len(after) // _EVENTS_IN_A_STEP, _MOST_STEPS))
    middles, observed = np.sqrt(edges[:-1] * edges[1:]), np.histogram(after, edges)[0] / np.diff(edges)
    if not used.productivity:
        return Decay(middles, observed, None)
    children = used.productivity * np.exp(used.alpha * (magnitude - (used.completeness or 0)))
    so_far = [children @ omori_integral(np.maximum(edge - delays, 0), used.omori_c, used.omori_p) for edge in edges]
    return Decay(
        middles, observed, np.diff(so_far) / np.diff(edges) / omori_integral(record, used.omori_c, used.omori_p)
    )

"""ETAS, the epidemic-type aftershock sequence model (Ogata 1998), fitted in turns with its background."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..numerics.extent import extent
from ..numerics.neighbours import batches, squares
from ..numerics.rounding import round_duration, round_number
from ..numerics.runs import runs
from ..points import Points
from ..settings.families import FamilySettings
from ..types import Floats, Ints, Progress, counted, part_of
from .background import Background
from .links import Links
from .search import nearest_earlier
from .ties import record_of, within_record
from .triggering import Law, Pairs, Parents, Rates, fit_law

# These limit the work. Three times the parents moves the scores on simulated catalogues by under 0.001.
_POSSIBLE_PARENTS = 16
_MOST_FITTED = 10_000
_MOST_ROUNDS = 30
# The rounds in which the background's places are surveyed afresh.
_SURVEYS = (0, 1, 3, 7, 15)
# The fit has settled when a round moves the events' chances by less than this, on average.
_SETTLED = 0.002
# The usual falloff of aftershocks with distance. It only guides the sampling of parents.
_USUAL_POWER = 3.0
# Most of the evidence must lie in where the events follow each other, and not in when.
_LEAST_OVER_DEALT = 2
NO_TRIGGERING = "No triggering was found: the usual places and rhythm explain the events, so all are background."
_UNSETTLED = (
    f"The fit had not settled after {_MOST_ROUNDS} rounds, so take P_BACKGROUND as rough. "
    "A longer record, with quiet times in it, tells the background from the aftershocks better."
)


@dataclass(frozen=True)
class _Balance:
    """The chance that each event is background."""

    chance: Floats
    is_settled: bool


class _Model:
    """A layer's pairs and background, with times in lengths of the record and distances in usual gaps."""

    def __init__(self, events: Points, magnitude: Floats, gap: float, progress: Progress) -> None:
        self.events, self.magnitude, self.gap = events, magnitude, gap
        self.record = record_of(events.time)
        self.rows, weight = _sample_parents(events, magnitude, gap, progress)
        delay, squared = np.empty((2, *weight.shape), np.float32)
        for batch in batches(len(events), _POSSIBLE_PARENTS):
            delay[batch] = np.abs(events.time[batch, None] - events.time[self.rows[batch]]) / self.record
            squared[batch] = squares((events.coords[batch, None] - events.coords[self.rows[batch]]).T / gap).T
        self.pairs = Pairs(delay, squared, magnitude.astype(np.float32)[self.rows], weight)
        self._time = time = within_record(events.time)
        ends = np.concatenate([np.full(rows.stop - rows.start, time[rows][-1]) for rows in runs(events.group)])
        self.parents = Parents(magnitude, (ends - time) / self.record)

    def settle(self, triggered: Callable[[Floats, Floats], Floats], progress: Progress) -> _Balance:
        """Take turns at the background's rate and the `triggered` rate, given the former and the chances."""
        chance = np.full(len(self.events), 0.5)
        for turn in counted(range(_MOST_ROUNDS), progress):
            if turn in _SURVEYS:
                survey = Background(self.events, self._time, chance, self.gap)
            background = survey.rate(chance) * self.record
            chance, before = background / (background + triggered(background, chance)), chance
            if is_settled := bool(np.abs(chance - before).mean() < _SETTLED and turn >= _SURVEYS[2]):
                break
        return _Balance(chance, is_settled)

    def chances(self, law: Law, progress: Progress) -> Floats:
        triggered = self.triggered(law)
        return self.settle(lambda _background, _chance: triggered, progress).chance

    def triggered(self, law: Law) -> Floats:
        return np.concatenate([Rates(law, self.pairs[batch]).total for batch in self._batches()])

    def likeliest_parents(self, law: Law) -> Ints:
        rates = ((Rates(law, self.pairs[batch]).each * (self.pairs.weight[batch] > 0)) for batch in self._batches())
        return self.rows[np.arange(len(self.rows)), np.concatenate([each.argmax(axis=1) for each in rates])]

    def _batches(self) -> list[slice]:
        return list(batches(len(self.rows), 8 * _POSSIBLE_PARENTS))


def _sample_parents(events: Points, magnitude: Floats, gap: float, progress: Progress) -> tuple[Ints, Floats]:
    """A priority sample of each event's earlier ones (Duffield, Lund and Thorup 2007), and their weights.

    The likeliest parents are sure to be in it. The others stand for those left out, so sums over it have no bias.
    """
    luck = 1 - np.random.default_rng(1).random(len(events))
    found = nearest_earlier(
        events, 10**magnitude / luck, power=_USUAL_POWER, count=_POSSIBLE_PARENTS + 1, blur=gap, progress=progress
    )
    rows, eta, limit = found.rows[:, :-1], found.eta[:, :-1], found.eta[:, -1:]
    is_found = np.isfinite(eta)
    weight = np.maximum(np.where(is_found, eta, 0) / luck[rows] / np.maximum(limit, 1e-300), 1) * is_found
    return rows, weight.astype(np.float32)


def etas_links(events: Points, magnitude: Floats, gap: float, given: FamilySettings, progress: Progress) -> Links:
    """`magnitude` is above that of completeness."""
    own, ones = np.arange(len(events)), np.ones(len(events))
    untriggered = Links(own, ones, replace(given, productivity=0.0), (NO_TRIGGERING,))
    if given.productivity == 0:
        return replace(untriggered, notices=())
    model = _Model(events, magnitude, gap, part_of(progress, 0, 0.4))
    law, is_settled = _fit(model, given, part_of(progress, 0.4, 0.7))
    used = _as_settings(law, model, given)
    # From the rounded values and a fresh start, so that giving them back gives the same families.
    law = _as_given(used, model, law)
    chance = model.chances(law, part_of(progress, 0.7, 0.85))
    if given.productivity is None and not _is_triggering(model, law, chance, part_of(progress, 0.85, 1)):
        return untriggered
    parent = np.where(chance < 0.5, model.likeliest_parents(law), own)
    return Links(parent, chance, used, () if is_settled else (_UNSETTLED,))


def _is_triggering(model: _Model, law: Law, chance: Floats, progress: Progress) -> bool:
    def gain(chance: Floats) -> float:
        """The log-likelihood over that of the background alone."""
        return float(np.sum(np.log(chance.mean() / chance)))

    # It must pay for the parameters, as in the BIC.
    if gain(chance) <= len(law) / 2 * np.log(len(chance)):
        return False
    if np.ptp(model.magnitude) or chance.mean() < 0.5:
        return True
    # A burst over the whole map, with no main shock and not most of the layer, is a storm or a batch of reports.
    # It is still there when the places are dealt out afresh.
    events = model.events
    dealt = np.lexsort((np.random.default_rng(0).random(len(events)), events.group))
    copy = _Model(replace(events, coords=events.coords[dealt]), model.magnitude, model.gap, part_of(progress, 0, 0.5))
    return gain(chance) > _LEAST_OVER_DEALT * gain(copy.chances(law, part_of(progress, 0.5, 1)))


def _fit(model: _Model, given: FamilySettings, progress: Progress) -> tuple[Law, bool]:
    """The law, and whether it settled."""
    widest = np.log(max(extent(model.events.coords) / model.gap / 10, 1))
    has_magnitudes = float(np.ptp(model.magnitude) > 0)
    # A delay of a hundredth of the record, or a spread of a tenth of the map, is the most that differs from background.
    lowest = _as_given(given, model, Law(-14, 0, -21, 1, -5, 0, 1.1))
    highest = _as_given(given, model, Law(2, 3 * has_magnitudes, np.log(0.01), 3, widest, 3 * has_magnitudes, 4))
    law = Law(*np.clip(Law(np.log(0.2), 1.5, np.log(1e-5), 1.1, 0, 1, 1.5), lowest, highest).tolist())
    if lowest == highest:
        return law, True
    complete = np.flatnonzero(model.magnitude >= 0)
    fitted = np.sort(np.random.default_rng(0).permutation(complete)[:_MOST_FITTED])
    pairs = model.pairs[fitted]

    def refit(background: Floats, chance: Floats) -> Floats:
        nonlocal law
        share = (np.sum(1 - chance[fitted]) + 1) / (np.sum(1 - chance) + 1)
        law = fit_law(law, np.transpose([lowest, highest]), pairs, background[fitted], model.parents, share)
        return model.triggered(law)

    is_settled = model.settle(refit, progress).is_settled
    return law, is_settled


def _as_given(given: FamilySettings, model: _Model, otherwise: Law) -> Law:
    values = [
        None if given.productivity is None else np.log(max(given.productivity, 1e-30)),
        given.alpha,
        given.omori_c and np.log(given.omori_c / model.record),
        given.omori_p,
        given.spread and np.log(given.spread / model.gap),
        given.gamma,
        given.falloff,
    ]
    return Law(*(other if value is None else float(value) for value, other in zip(values, otherwise, strict=True)))


def _as_settings(law: Law, model: _Model, given: FamilySettings) -> FamilySettings:
    fitted: dict[str, Any] = {
        "productivity": float(f"{np.exp(law.log_productivity):.3g}"),
        "alpha": round(law.alpha, 2),
        "omori_c": round_duration(np.exp(law.log_c) * model.record),
        "omori_p": round(law.p, 3),
        "spread": round_number(np.exp(law.log_spread) * model.gap),
        "gamma": round(law.gamma, 2),
        "falloff": round(law.q, 2),
    }
    return FamilySettings(**fitted | given.changed())

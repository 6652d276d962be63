"""The one way in which methods are called: `method(data, given=Settings(), *, progress)`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, get_args

import numpy as np

from .clustering import Clustering
from .numerics.runs import runs, unsort
from .points import Points
from .settings import MethodSettings, Own
from .types import NOISE, InputError, Progress, part_of

Arguments = ParamSpec("Arguments")
Method = Callable[Arguments, Clustering]


def method(*, timeless: bool = False) -> Callable[[Method[Arguments]], Method[Arguments]]:
    """Check a method's arguments, and hand it its points in content order, so that row order plays no part.

    The points of a `timeless` method are ordered by their places alone.
    """

    def decorate(function: Callable[..., Clustering]) -> Callable[..., Clustering]:
        signature = inspect.signature(function)
        data_name, data_kind = next((name, each.annotation) for name, each in signature.parameters.items())
        kinds = get_args(data_kind) or (data_kind,)

        @wraps(function)
        def call(*args: Any, **named: Any) -> Clustering:
            bound = signature.bind(*args, **named)
            bound.apply_defaults()
            arguments, data = bound.arguments, bound.arguments[data_name]
            if not isinstance(data, kinds):
                raise InputError(f"The {data_name} must be made with {kinds[0].__name__}.of.")
            given = arguments["given"] = _as_own(arguments["given"], signature.parameters["given"].annotation)
            if isinstance(data, Points):
                order = (data.timeless() if timeless else data).content_order()
                found = function(**arguments | {data_name: data[order]}).at(unsort(np.arange(len(data)), order))
            else:
                found = function(**arguments)
            unused = [name.upper() for name in given.changed() if getattr(found.settings, name) is None]
            return found.with_notices(*(f"{name} plays no part with these settings." for name in unused))

        return call

    return decorate


def _as_own(given: object, own: type[Own]) -> Own:
    """Another method's settings will do, unless they set something that this method does not have."""
    if not isinstance(given, MethodSettings):
        raise InputError(f"Give the settings as {own.__name__}(...), not as {given!r}.")
    if foreign := given.changed().keys() - own.declarations().keys():
        raise InputError(f"This method has no setting {min(foreign).upper()}. It takes {own.__name__}.")
    return own(**given.changed())


def cluster_groups(points: Points, cluster: Callable[[slice, Progress], Clustering], progress: Progress) -> Clustering:
    """Cluster each group's rows apart, and join the results. There is at least one point, in content order.

    A group's labels are numbers under its size, such as its centres' rows. They are unique once joined, with gaps.
    """
    labels, parts = np.full(len(points), NOISE), []
    for rows in runs(points.group):
        part = cluster(rows, part_of(progress, rows.start / len(points), rows.stop / len(points)))
        labels[rows] = np.where(part.labels == NOISE, NOISE, part.labels + rows.start)
        parts.append(part)
    roles = {name: np.concatenate([part.roles[name] for part in parts]) for name in parts[0].roles}
    scores = {name: np.concatenate([part.scores[name] for part in parts]) for name in parts[0].scores}
    notices = [notice for part in parts for notice in part.notices]
    return Clustering(labels, parts[0].settings, roles, scores).with_notices(*notices)

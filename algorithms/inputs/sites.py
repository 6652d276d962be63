"""Sites: the rows of a layer that share an id, and how other tables' ids join them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import cached_property

import numpy as np

from ...core.numerics.neighbours import nearest, tree_of
from ...core.numerics.runs import first_alike, starts_run
from ...core.numerics.threads import awaited
from ...core.series.readings import moments
from ...core.types import Floats, InputError, Ints
from ..job import Job
from .points import PointLayer, read_points
from .values import Values

_NAMED = 10


@dataclass(frozen=True)
class Sites:
    """In the order of their places. `of_point` is the site of each of the layer's points, and `first` stands for it."""

    layer: PointLayer
    of_point: Ints
    first: Ints
    ids: list[str]

    def __len__(self) -> int:
        return len(self.first)

    @property
    def coords(self) -> Floats:
        return self.layer.points.coords[self.first]

    def find(self, ids: Sequence[str]) -> Ints:
        """The site with each id, or -1. An id spelt otherwise, as 7 for 007, serves if it can mean only one."""
        exact, loose = self._lookups
        keys = [text.strip() for text in ids]
        found = {key: exact.get(key, loose.get(_loosely(key), -1)) for key in set(keys)}
        return np.array([found[key] for key in keys], int)

    def join(self, job: Job, ids: Sequence[str], what: str) -> Ints:
        """As `find`, with a warning of the ids that match nothing."""
        if "ID_FIELD" not in self.layer.others:
            raise InputError(f"Give ID_FIELD, so that {what} can be joined to the sites.")
        site = self.find(ids)
        if unknown := sorted({ids[row].strip() for row in np.flatnonzero(site < 0).tolist()} - {""}):
            if site.max() < 0:
                raise InputError(
                    f"No id in {what} matches a site: it has '{unknown[0]}', and the sites have "
                    f"'{max(self.ids, default='')}' and the like. Check that both id fields are the right ones."
                )
            job.warn(f"{len(unknown):,} ids in {what} match no site, such as '{unknown[0]}'. They are left out.")
        return site

    @cached_property
    def _lookups(self) -> tuple[dict[str, int], dict[str | Decimal, int]]:
        exact = {key: site for site, key in enumerate(self.ids) if key}
        uses = Counter(map(_loosely, exact))
        return exact, {loose: site for key, site in exact.items() if uses[loose := _loosely(key)] == 1}


def read_sites(job: Job, *, by_place: bool = False) -> Sites:
    """With no ID_FIELD, each row is a site or, `by_place`, each place."""
    layer = read_points(job, numbers=["WEIGHT_FIELD"], others=["ID_FIELD"], as_sites=True)
    column, coords = layer.others.get("ID_FIELD"), layer.points.coords
    site, first, ids = awaited(job.progress(0.05, 0.1), _numbered, column, layer.usable, coords, by_place)
    sites = Sites(layer, site, first, ids)
    _warn_of_moves(job, sites)
    return sites


def site_weights(job: Job, sites: Sites, kept: Ints) -> Floats | None:
    """For each of the `kept` sites, the mean of WEIGHT_FIELD over its rows."""
    if (values := sites.layer.numbers.get("WEIGHT_FIELD")) is None or not len(sites):
        return None
    known = ~np.isnan(values)
    if values[known].min() < 0:
        raise InputError(f"WEIGHT_FIELD has {values[known].min():g}, but a weight cannot be below zero.")
    weights, _, rows = moments(values[known], sites.of_point[known], len(sites))
    if not rows.all():
        job.log(f"{np.count_nonzero(rows == 0):,} sites have no weight, and are given the median of the others.")
    return np.where(rows > 0, weights, np.median(weights[rows > 0]))[kept]


def _warn_of_moves(job: Job, sites: Sites) -> None:
    """Far is farther than sites usually lie apart, which can change a site's neighbours."""
    away = np.linalg.norm(sites.layer.points.coords - sites.coords[sites.of_point], axis=1)
    if not away.any():
        return
    spacing = np.median(nearest(tree_of(sites.coords), sites.coords, 2)[0][:, 1])
    farthest = np.zeros(len(sites))
    np.maximum.at(farthest, sites.of_point, away)
    rule = "Each is one site, linked from one of its places."
    if len(far := np.flatnonzero(farthest > spacing)):
        worst = far[np.argsort(-farthest[far], kind="stable")[:_NAMED]]
        named = ", ".join(f"'{sites.ids[site]}' ({farthest[site]:,.0f} {sites.layer.frame.unit})" for site in worst)
        job.warn(f"{len(far):,} ids are on rows that lie far apart: {named}{' and more' * (len(far) > _NAMED)}. {rule}")
    else:
        job.log(f"{np.count_nonzero(farthest):,} ids are on rows in slightly different places. {rule}")


def _numbered(column: Values | None, usable: Ints, coords: Floats, by_place: bool) -> tuple[Ints, Ints, list[str]]:
    """Each point's site, and each site's first point and id."""
    keys, which = column.keys() if column else ([""], np.zeros(usable.max(initial=0) + 1, int))
    # Objects, since an array of text gives every row the room of the longest.
    names, named = np.unique(np.array(keys, object), return_inverse=True)
    named = named[which[usable]]
    ids = names[named]
    owner = np.where(ids != "", named, len(names) + (first_alike(coords) if by_place else np.arange(len(ids))))
    order = np.lexsort((owner, *coords.T[::-1]))
    grouped = order[np.argsort(owner[order], kind="stable")]
    first = order[np.isin(order, grouped[starts_run(owner[grouped])])]
    site = np.zeros(owner.max(initial=0) + 1, int)
    site[owner[first]] = np.arange(len(first))
    return site[owner], first, ids[first].tolist()


def _loosely(key: str) -> str | Decimal:
    try:
        number = Decimal(key.replace(",", "."))
    except InvalidOperation:
        return " ".join(key.casefold().split())
    return number if number.is_finite() else key.casefold()

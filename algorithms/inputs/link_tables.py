"""Links that users bring: a table of pairs, an adjacency matrix, or a GAL file."""

from pathlib import Path

import numpy as np

from ...core.types import InputError, Ints, silent
from ..job import Job
from .numbers import read_numbers
from .sheet import Sheet
from .sites import Sites
from .table import open_source, read_table
from .values import natural_order

# Neighbours lie within this share of the distance between sites picked at random.
_PLAUSIBLE, _ENOUGH_TO_JUDGE = 0.8, 30


def from_edges(job: Job, sites: Sites) -> Ints:
    """The sites at both ends, or -1."""
    names = [job.text("FROM_FIELD") or "FROM_ID", job.text("TO_FIELD") or "TO_ID"]
    table = read_table(job, "EDGES", names)
    return sites.join(job, [text for name in names for text in table.columns[name].texts()], "EDGES").reshape(2, -1)


def from_matrix(job: Job, sites: Sites) -> Ints:
    """Any number but 0 is a link. The header holds the sites' ids, if there is one."""
    sheet = Sheet(job, "MATRIX", has_header=False)
    is_bare = sheet.is_numbered and len(sheet.names) == open_source(job, "MATRIX").featureCount()
    sheet = sheet if is_bare else Sheet(job, "MATRIX")
    fields = [name for name in sheet.names if name != "fid"]
    table = sheet.read(fields, silent)
    if not 0 < len(table) <= len(fields) <= len(table) + 1:
        raise InputError(f"MATRIX has {len(table):,} rows and {len(fields):,} columns, but must be square.")
    names = fields[-len(table) :]
    numbers = read_numbers(*(table.columns[name] for name in names))
    column, row = np.nan_to_num(numbers).reshape(len(names), -1).nonzero()
    if is_bare:
        return _by_position(job, sites, np.array([column, row]), len(names), "MATRIX")
    across = sites.join(job, names, "the header of MATRIX")
    down = sites.find(table.columns[fields[0]].texts()) if len(fields) > len(names) else across
    return np.array([across[column], (down if np.array_equal(np.sort(down), np.sort(across)) else across)[row]])


def from_gal(job: Job, sites: Sites) -> Ints:
    """Its ids are the sites' or, if they are not but count up from 0 or 1, their positions."""
    path = Path(job.text("GAL_FILE") or "")
    try:
        header, _, body = path.read_text(encoding="utf-8-sig").strip().partition("\n")
        words, neighbours = iter(body.split()), {}
        for site in words:
            neighbours[site] = [next(words) for _ in range(int(next(words)))]
        number = {site: at for at, site in enumerate(neighbours)}
        ends = [(number[site], number[other]) for site, others in neighbours.items() for other in others]
    except (OSError, ValueError, StopIteration, KeyError) as error:
        raise InputError(
            f"{path.name} cannot be read as a GAL file, which lists each id's neighbours: {error!r}"
        ) from error
    ids, pairs = list(neighbours), np.array(ends, int).reshape(-1, 2).T
    is_count = any(set(ids) == set(map(str, range(first, first + len(ids)))) for first in (0, 1))
    if is_count and sites.find(ids).min(initial=0) < 0 and len(header.split()) < 4:
        return _by_position(job, sites, np.array(ids, int).argsort().argsort()[pairs], len(ids), path.name)
    return sites.join(job, ids, path.name)[pairs]


def _by_position(job: Job, sites: Sites, pairs: Ints, count: int, what: str) -> Ints:
    """Positions count along the layer or along its ids, whichever links sites that are near each other."""
    if count != len(sites.layer.table):
        raise InputError(f"{what} has no ids, and {count:,} sites where the layer has {len(sites.layer.table):,} rows.")
    by_row = np.full(count, -1)
    by_row[sites.layer.usable] = sites.of_point
    orders = {"the layer's rows": by_row}
    if len(sites) == count:
        orders["the sites' ids"] = np.array(sorted(range(count), key=lambda site: natural_order(sites.ids[site])))

    def mean_length(ends: Ints) -> float:
        return float(np.linalg.norm(np.subtract(*sites.coords[ends]), axis=1).sum() / max(ends.shape[1], 1))

    pairs = pairs[:, pairs[0] != pairs[1]]
    name = min(orders, key=lambda name: mean_length(orders[name][pairs]))
    by_chance = mean_length(np.random.default_rng(0).integers(len(sites), size=(2, 1000)))
    if count >= _ENOUGH_TO_JUDGE and mean_length(orders[name][pairs]) > _PLAUSIBLE * by_chance:
        raise InputError(
            f"{what} has no ids, and in the order of {name} it links sites that lie far apart. Give it ids."
        )
    job.log(f"{what} has no ids, and is read in the order of {name}.")
    return orders[name][pairs]

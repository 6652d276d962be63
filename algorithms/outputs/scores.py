"""The results of the evaluation tools."""

import math

import numpy as np

from ...core.evaluate.stays import StayScores
from ...core.numerics.agreement import Overlaps
from ..inputs.points import PointLayer
from ..job import Job
from .clustering import group_columns
from .columns import Column
from .writer import Writer


def state_scores(job: Job, **scores: float) -> dict[str, float | None]:
    """Log the scores, which go by their outputs' names. One that is undefined becomes NULL."""
    stated = {name: score if math.isfinite(score) else None for name, score in scores.items()}
    for name, score in stated.items():
        text = "undefined" if score is None else f"{score:,}" if isinstance(score, int) else f"{score:.4g}"
        job.log(f"{job.tool.outputDefinition(name).description()} ({name}): {text}")
    return stated


def write_matches(writer: Writer, layer: PointLayer, scores: StayScores) -> None:
    """A row for each found stay, and for each true one that was missed."""
    found, true, missed = scores.found, scores.true, scores.true.match < 0
    first, last = np.append(found.first, true.first[missed]), np.append(found.last, true.last[missed])
    verdict = np.array(["not true", "correct", "missed"], object)[np.append(found.match >= 0, np.full(missed.sum(), 2))]
    columns = [
        Column("VERDICT", verdict),
        Column("START_TIME", layer.clock.stamps(layer.points.time[first])),
        Column("END_TIME", layer.clock.stamps(layer.points.time[last])),
        Column("OVERLAP", np.ma.masked_where(verdict != "correct", np.append(found.overlap, true.overlap[missed]))),
        *group_columns(layer, first),
    ]
    writer.table("OUTPUT", columns)


def write_overlaps(writer: Writer, overlaps: Overlaps, names: list[str | None], other_names: list[str | None]) -> None:
    one, other = overlaps.sizes()
    columns = [
        Column("LABEL_A", np.array(names, object)[overlaps.one]),
        Column("LABEL_B", np.array(other_names, object)[overlaps.other]),
        Column("COUNT", overlaps.count),
        Column("SHARE_OF_A", overlaps.count / one[overlaps.one + 1]),
        Column("SHARE_OF_B", overlaps.count / other[overlaps.other + 1]),
    ]
    writer.table("OUTPUT", columns)

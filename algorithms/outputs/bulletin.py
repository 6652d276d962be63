"""What a scan found, in sentences that can go into a bulletin."""

import numpy as np

from ...core.clustering import Clustering
from ...core.numerics.rounding import round_duration
from ...core.scan.findings import Finding, Findings
from ...core.settings.scan import ScanSettings
from ..inputs.clock import DAY, Clock
from ..inputs.points import PointLayer
from ..inputs.values import as_text

_TOLD = 3


def bulletin(layer: PointLayer, found: Clustering) -> list[str]:
    """The verdict, and then the strongest clusters or, where none is significant, the nearest miss."""
    findings: Findings = found.workings
    used: ScanSettings = found.settings
    clusters, kind = findings.strongest(), "ongoing cluster" if used.mode == "ongoing" else "cluster"
    is_tested = used.significance < 1
    count = f"{len(clusters):,}" if clusters else "No"
    subject = f"{count}{' significant' * is_tested} {kind}{'s were' if len(clusters) > 1 else ' was'}"
    method = f"{findings.model} scan statistic, {used.replications:,} replications"
    method += f", significance level {used.significance:g}" * is_tested
    method += ", adjusted for the day of the week" * used.weekdays
    method += f", in each of {findings.groups:,} groups" * (findings.groups > 1)
    verdict = f"{subject} found among {findings.cases:,} cases ({method})."
    told = [f"Cluster {label + 1} had {_excess(layer, each, used)}" for label, each in clusters[:_TOLD]]
    if findings.best and not clusters:
        told = [f"The largest excess was no more than chance could bring: {_excess(layer, findings.best, used)}"]
    return [verdict, *told] if findings.groups else []


def _span(clock: Clock, found: Finding, step: float) -> str:
    if not clock.known:
        return ""
    ends = clock.stamps(np.array([found.first, found.last]))
    if clock.dated:
        first, last = (text.replace("T", " ") for text in np.datetime_as_string(ends, "D" if step >= DAY else "s"))
    else:
        first, last = (f"{end:.12g}" for end in ends)
    return f" {'on' if clock.dated else 'in'} {first}" if first == last else f" from {first} to {last}"


def _excess(layer: PointLayer, found: Finding, used: ScanSettings) -> str:
    clock = layer.clock
    risk = f"relative risk {_figure(found.relative_risk)}, " if np.isfinite(found.relative_risk) else ""
    where, when = _group(layer, found) + _place(layer, found), _span(clock, found, used.time_step)
    text = (
        f"{found.observed:,} cases{where}{when}, where "
        f"{_figure(found.expected)} were expected ({risk}p = {found.p_value:.3g})."
    )
    if used.mode == "ongoing":
        wait = clock.spell(round_duration(used.time_step / found.p_value))
        once = "at least " * (found.p_value * (used.replications + 1) < 1.5)
        step = clock.spell(used.time_step)
        text += f" With a test every {step}, chance alone would bring such a signal once in {once}{wait}."
    return text


def _place(layer: PointLayer, found: Finding) -> str:
    x, y = layer.frame.to_layer(found.centre[None])[0]
    digits = ".5f" if layer.table.source.sourceCrs().isGeographic() else ".7g"
    centre, radius, unit = f"({x:{digits}}, {y:{digits}})", found.radius, layer.frame.unit
    if unit == "m" and radius >= 1000:
        radius, unit = radius / 1000, "km"
    return f" within {_figure(radius)} {unit} of {centre}" if radius else f" at {centre}"


def _group(layer: PointLayer, found: Finding) -> str:
    row = [int(np.argmax(layer.group == found.group))]
    values = ", ".join(f"{each.field.name()} '{as_text(each.at(row)[0])}'" for each in layer.groups)
    return f" with {values}" if values else ""


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

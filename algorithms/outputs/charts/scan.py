"""The charts of a scan: observed against expected cases."""

from dataclasses import replace

from ....core.scan.findings import Finding, Findings
from ....core.summary import Summary
from ....core.types import Ints
from ...inputs.clock import Clock
from ...inputs.points import PointLayer
from ..colours import NOISE_COLOUR
from .figure import INK, Chart, axis, line, short, stamps
from .overview import space_and_time

_WITH_BARS, _WITH_A_HISTORY = 200, 8
_ABOVE = {"showlegend": True, "legend": {"orientation": "h", "y": 1.12}}


def scan_charts(
    findings: Findings, layer: PointLayer, labels: Ints, summary: Summary, colours: list[str]
) -> list[Chart]:
    """The usual timeline is left out, since it counts rows and not cases."""
    cube_or_plan, *_ = space_and_time(layer, labels, summary, colours)
    return [*_comparisons(findings, layer.clock, colours), cube_or_plan]


def _comparisons(findings: Findings, clock: Clock, colours: list[str]) -> list[Chart]:
    shown = [(f"Cluster {label + 1}", each, colours[label]) for label, each in findings.strongest()[:_WITH_BARS]]
    if not shown:
        if not findings.best:
            return []
        shown = [("The largest excess, which is not significant", findings.best, INK)]
    # The steps are on the wall clock already.
    clock = replace(clock, zone=None)
    return [_totals(shown), *(_history(clock, *each) for each in shown[: _WITH_A_HISTORY * clock.known])]


def _totals(shown: list[tuple[str, Finding, str]]) -> Chart:
    names, findings, colours = map(list, zip(*shown, strict=True))
    bars = {"type": "bar", "x": names}
    traces = [
        bars | {"name": "Observed", "y": [each.observed for each in findings], "marker": {"color": colours}},
        bars | {"name": "Expected", "y": [each.expected for each in findings], "marker": {"color": NOISE_COLOUR}},
    ]
    caption = "The cases in each circle and span, beside those expected in grey. The strongest come first."
    return Chart("Observed and expected", caption, traces, {"xaxis": axis(""), "yaxis": axis("Cases")})


def _history(clock: Clock, name: str, found: Finding, colour: str) -> Chart:
    history = found.history
    times, shades = stamps(clock, history.start), [colour if inside else NOISE_COLOUR for inside in history.in_span]
    observed = {"type": "bar", "name": "Observed", "x": times, "y": history.observed.tolist()}
    traces = [observed | {"marker": {"color": shades}}, line("Expected", times, short(history.expected), "#1d242b")]
    caption = "The cases in its circle, step by step. Those outside its span are light grey."
    return Chart(name, caption, traces, _ABOVE | {"xaxis": axis(""), "yaxis": axis("Cases")})

"""The charts of regions that move."""

from ....core.fdca.moving import Workings
from ...inputs.clock import Clock
from .figure import Chart, axis, line, short
from .profiles import time_axis
from .series import gain_chart

_DRAWN = 24


def moving_charts(workings: Workings, clock: Clock, colours: list[str]) -> list[Chart]:
    times, when = time_axis(clock, workings.periods.start)
    named = [(at, f"Region {at + 1}", colour) for at, colour in enumerate(colours[:_DRAWN])]
    bars = [
        {"type": "bar", "name": name, "marker": {"color": colour}, "x": times, "y": workings.extents[at].tolist()}
        for at, name, colour in named
    ]
    layout = {"xaxis": when, "showlegend": True}
    stacked = layout | {"barmode": "stack", "bargap": 0, "yaxis": axis("Sites")}
    charts = [Chart("Extents", "Each region's sites in each period.", bars, stacked, True)]
    for variable, means in workings.means.items():
        lines = [line(name, times, short(means[at]), colour) | {"mode": "lines+markers"} for at, name, colour in named]
        title = f"Mean {variable}" if len(workings.means) > 1 else "Mean readings"
        charts.append(Chart(title, "In each region, while it lasts.", lines, layout | {"yaxis": axis("Value")}, True))
    return [*charts, gain_chart(workings.splits, len(colours))]

"""Each region's readings over time."""

from typing import Any

import numpy as np

from ....core.series.densities import densities_of
from ....core.series.variables import Variables
from ....core.types import Floats, Ints
from ...inputs.clock import Clock
from ..profiles import RegionProfiles
from .figure import Chart, Trace, axis, line, short, stamps

_LINES, _BANDS_SHOWN, _SURFACES, _STRETCHES = 12, 4, 6, 400


def profile_charts(regions: RegionProfiles, colours: list[str]) -> list[Chart]:
    """For each variable: the regions' medians with their peaks, in bands from quartile to quartile."""
    charts = []
    for name, profiles in regions.named.items():
        bands, lines = [], []
        for region, colour in enumerate(colours[:_LINES]):
            if not len(shown := _with_extremes(profiles.median[region])):
                continue
            times, when = time_axis(regions.clock, profiles.times[shown])
            median, group = profiles.median[region, shown], {"legendgroup": str(region)}
            outline = np.append(profiles.lower[region, shown], profiles.upper[region, shown[::-1]])
            band: Trace = {"fill": "toself", "fillcolor": colour, "line": {"width": 0}, "hoverinfo": "skip"}
            band |= {"opacity": 0.2 if len(colours) <= _BANDS_SHOWN else 0.08, "showlegend": False}
            bands.append(line("", times + times[::-1], short(outline), colour) | band | group)
            lines.append(line(f"Region {region + 1}", times, short(median), colour) | group)
            peak = line(f"Peak of {region + 1}", [times[median.argmax()]], [float(median.max())], colour)
            lines.append(peak | {"mode": "markers", "marker": {"size": 10}, "showlegend": False} | group)
        caption = (
            "Medians, with a dot on each peak and a band between the quartiles. Double-click a name to see it alone."
        )
        layout = {"xaxis": when, "yaxis": axis("Value"), "showlegend": True, "height": 440}
        title = f"Profiles of {name}" if len(regions.named) > 1 else "Profiles"
        charts.append(Chart(title, caption, bands + lines, layout, True))
    return charts


def density_charts(variables: Variables, labels: Ints, clock: Clock, colours: list[str]) -> list[Chart]:
    """Of the first variable."""
    densities, charts = densities_of(variables.first, labels, min(len(colours), _SURFACES)), []
    times, when = time_axis(clock, densities.times)
    scene = {"xaxis": axis("Value"), "yaxis": when, "zaxis": axis("Density")}
    scene["aspectratio"] = {"x": 1, "y": 1.3, "z": 0.55}
    layout = {"scene": scene | {"camera": {"eye": {"x": 1.1, "y": -1.5, "z": 0.9}, "center": {"z": -0.2}}}}
    what = next(iter(variables.named)) if len(variables.named) > 1 else "its readings"
    for region, density in enumerate(densities.density):
        surface: Trace = {"type": "surface", "x": short(densities.values), "y": times, "z": list(map(short, density))}
        surface |= {"colorscale": [[0, "#f2f4f6"], [1, colours[region]]], "showscale": False}
        caption = f"The density of {what} over time, scaled as they were compared. Drag to turn it."
        charts.append(Chart(f"Region {region + 1}", caption, [surface], layout | {"margin": dict.fromkeys("lrtb", 0)}))
    return charts


def time_axis(clock: Clock, times: Floats) -> tuple[list[Any], dict[str, Any]]:
    """The times as plotly takes them, and their axis."""
    if not clock.dated and clock.unit == 1:
        return short(times / 3600), axis("Hours")
    return stamps(clock, times), axis("" if clock.dated else "Time")


def _with_extremes(values: Floats) -> Ints:
    """Few enough of the known columns to draw: the lowest and the highest of each stretch, so that no peak is lost."""
    known = np.flatnonzero(~np.isnan(values))
    stretches = filter(len, np.array_split(known, _STRETCHES))
    return np.unique([some[pick(values[some])] for some in stretches for pick in (np.argmin, np.argmax)])

"""The charts of the stay finders."""

from html import escape

import numpy as np

from ....core.numerics.runs import best_of_each
from ....core.stays.places import Places
from ....core.stays.trips import Ways
from ....core.summary import Summary
from ....core.types import Floats, Ints
from ...inputs.points import PointLayer
from ...inputs.values import as_text
from .figure import INK, Chart, Trace, axis, evenly, line, short, stamps

_TRACKS_SHOWN, _BARS_SHOWN, _PLACES_SHOWN = 40, 4000, 15
_TICKS = [step * 10.0**power for power in range(-3, 7) for step in (1, 2, 5)]
_STAY, _TRAVEL, _GAP = "#2171b5", "#f08a24", "#ccd2d9"


def stay_charts(layer: PointLayer, stays: Summary, place: Ints, places: Places, trips: Ways, gaps: Ways) -> list[Chart]:
    """`place` is that of each stay."""
    timelines = _timelines(layer, stays, place, trips, gaps)
    if not np.any(stays.end > stays.start):
        return [timelines]
    return [timelines, _places(layer, places), _durations(layer, stays.end - stays.start)]


def track_name(layer: PointLayer, point: int) -> str:
    return ", ".join(as_text(group.at(layer.usable[[point]])[0]) for group in layer.groups)[:30]


def _timelines(layer: PointLayer, stays: Summary, place: Ints, trips: Ways, gaps: Ways) -> Chart:
    track, time = layer.points.group, layer.points.time
    tracks, examples = np.unique(track, return_index=True)
    picked = evenly(np.arange(len(tracks)), _TRACKS_SHOWN)
    # Plotly reads tags in its labels.
    shown, names = tracks[picked], [escape(track_name(layer, row), quote=False) for row in examples[picked]]
    start, end = np.array([(own.min(), own.max()) for own in (time[track == each] for each in shown)]).T
    # Tracks of different days would each be a speck on one calendar.
    is_scattered = end.max() - start.min() > 5 * np.median(end - start) and layer.clock.dated

    def bars(name: str, first: Ints, duration: Floats, colour: str, width: float) -> Trace:
        rows = np.flatnonzero(np.isin(track[first], shown))
        rows = rows[best_of_each(0 * rows, duration[rows], _BARS_SHOWN)]
        lanes, begins = np.searchsorted(shown, track[first[rows]]), time[first[rows]]
        length: Floats
        if is_scattered:
            base, length = ((begins - start[lanes]) / 3600).tolist(), duration[rows] / 3600
        else:
            base = stamps(layer.clock, begins)
            length = layer.clock.lengths(duration[rows]) * (1000 if layer.clock.dated else 1)
        texts = [f"{name} {row + 1}" + (f", at place {place[row] + 1}" if name == "Stay" else "") for row in rows]
        look = {"type": "bar", "orientation": "h", "width": width, "marker": {"color": colour, "line": {"width": 0}}}
        hover = {"hovertext": texts, "hoverinfo": "text"}
        return look | hover | {"name": name, "y": lanes.tolist(), "base": base, "x": length.tolist()}

    traces = [
        bars("Gap", gaps.first, gaps.duration, _GAP, 0.15),
        bars("Trip", trips.first, trips.duration, _TRAVEL, 0.4),
        bars("Stay", stays.first, stays.end - stays.start, _STAY, 0.7),
    ]
    calendar = axis("", type="date" if layer.clock.dated else "linear")
    layout = {
        "barmode": "overlay",
        "height": 130 + 20 * max(len(shown), 3),
        "showlegend": True,
        "legend": {"orientation": "h", "traceorder": "reversed", "y": 1, "yanchor": "bottom"},
        "xaxis": axis("Hours from the track's start") if is_scattered else calendar,
        "yaxis": axis("", tickvals=list(range(len(shown))), ticktext=names, autorange="reversed", showgrid=False),
    }
    share = f" It shows {len(shown)} of the {len(tracks):,} tracks, evenly picked." if len(shown) < len(tracks) else ""
    caption = f"A gap is a silence that ends at another place. Drag to zoom.{share}"
    return Chart("Stays, trips and gaps in each track", caption, traces, layout, True)


def _places(layer: PointLayer, places: Places) -> Chart:
    shown = np.argsort(places.rank)[:_PLACES_SHOWN]
    spent = layer.clock.lengths(places.time_spent[shown]) / (3600 if layer.clock.dated else 1)
    bars = {"type": "bar", "x": [f"Place {each + 1}" for each in shown], "y": short(spent)}
    look = {"text": places.visits[shown].tolist(), "marker": {"color": _STAY}, "hoverinfo": "x+y"}
    layout = {"xaxis": axis(""), "yaxis": axis("Hours" if layer.clock.dated else "Time spent"), "height": 260}
    return Chart("Places with the most time spent", "Each bar gives its number of visits.", [bars | look], layout, True)


def _durations(layer: PointLayer, duration: Floats) -> Chart:
    shown = layer.clock.lengths(duration[duration > 0]) / (60 if layer.clock.dated else 1)
    counts, edges = np.histogram(np.log10(shown), 30)
    outline = line("", np.repeat(10**edges, 2).tolist(), [0, *np.repeat(counts, 2).tolist(), 0], INK)
    lengths = axis("Minutes" if layer.clock.dated else "Duration", type="log", tickvals=_TICKS)
    layout = {"xaxis": lengths, "yaxis": axis("Stays"), "height": 260}
    return Chart("Length of stays", "Over all tracks.", [outline | {"fill": "tozeroy"}], layout, True)

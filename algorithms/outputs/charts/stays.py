"""The charts of the stay finders."""

from html import escape

import numpy as np

from ....core.numerics.runs import best_of_each
from ....core.summary import Summary
from ....core.types import Floats, Ints
from ...inputs.points import PointLayer
from ...inputs.values import as_text
from .figure import INK, Chart, axis, evenly, line, stamps

_TRACKS_SHOWN, _STAYS_SHOWN = 40, 4000
_TICKS = [step * 10.0**power for power in range(-3, 7) for step in (1, 2, 5)]


def stay_charts(layer: PointLayer, _labels: Ints, stays: Summary, colours: list[str]) -> list[Chart]:
    durations = [_durations(layer, stays.end - stays.start)] if np.any(stays.end > stays.start) else []
    return [_timelines(layer, stays, colours), *durations]


def _timelines(layer: PointLayer, stays: Summary, colours: list[str]) -> Chart:
    track, time = layer.points.group, layer.points.time
    tracks, examples = np.unique(track, return_index=True)
    picked = evenly(np.arange(len(tracks)), _TRACKS_SHOWN)
    shown, names = tracks[picked], [_name(layer, row) for row in examples[picked]]
    start, end = np.array([(own.min(), own.max()) for own in (time[track == each] for each in shown)]).T
    # Tracks of different days would each be a speck on one calendar.
    is_scattered = end.max() - start.min() > 5 * np.median(end - start) and layer.clock.dated
    bars = np.flatnonzero(np.isin(track[stays.first], shown))
    bars = bars[best_of_each(0 * bars, (stays.end - stays.start)[bars], _STAYS_SHOWN)]
    lane = np.searchsorted(shown, track[stays.first[bars]])

    def trace(lanes: Ints, begins: Floats, ends: Floats, width: float) -> dict[str, object]:
        length: Floats
        if is_scattered:
            base, length = ((begins - start[lanes]) / 3600).tolist(), (ends - begins) / 3600
        else:
            base = stamps(layer.clock, begins)
            length = layer.clock.lengths(ends - begins) * (1000 if layer.clock.dated else 1)
        bar = {"type": "bar", "orientation": "h", "width": width}
        return bar | {"y": lanes.tolist(), "base": base, "x": length.tolist()}

    traces = [
        trace(np.arange(len(shown)), start, end, 0.08) | {"marker": {"color": INK}, "hoverinfo": "skip"},
        trace(lane, stays.start[bars], stays.end[bars], 0.7)
        | {"marker": {"color": [colours[bar] for bar in bars], "line": {"width": 0}}}
        | {"hovertext": [f"Stay {bar + 1}" for bar in bars], "hoverinfo": "text"},
    ]
    calendar = axis("", type="date" if layer.clock.dated else "linear")
    layout = {
        "barmode": "overlay",
        "height": 110 + 20 * max(len(shown), 3),
        "xaxis": axis("Hours from the track's start") if is_scattered else calendar,
        "yaxis": axis("", tickvals=list(range(len(shown))), ticktext=names, autorange="reversed", showgrid=False),
    }
    share = f" It shows {len(shown)} of the {len(tracks):,} tracks, evenly picked." if len(shown) < len(tracks) else ""
    caption = f"Bars are stays, and the line is travel. Drag to zoom.{share}"
    return Chart("Stays in each track", caption, traces, layout, True)


def _name(layer: PointLayer, point: int) -> str:
    # Plotly reads tags in its labels.
    return escape(", ".join(as_text(group.at(layer.usable[[point]])[0]) for group in layer.groups)[:30], quote=False)


def _durations(layer: PointLayer, duration: Floats) -> Chart:
    shown = layer.clock.lengths(duration[duration > 0]) / (60 if layer.clock.dated else 1)
    counts, edges = np.histogram(np.log10(shown), 30)
    outline = line("", np.repeat(10**edges, 2).tolist(), [0, *np.repeat(counts, 2).tolist(), 0], INK)
    lengths = axis("Minutes" if layer.clock.dated else "Duration", type="log", tickvals=_TICKS)
    layout = {"xaxis": lengths, "yaxis": axis("Stays"), "height": 260}
    return Chart("Length of stays", "Over all tracks.", [outline | {"fill": "tozeroy"}], layout, True)

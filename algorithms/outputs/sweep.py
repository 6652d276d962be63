"""A sweep's table, its heat maps and its best run."""

import numpy as np

from ...core.clustering import Clustering
from ...core.evaluate.sweep import Run, Sweep
from ...core.settings import MethodSettings
from ..inputs.clock import Clock
from ..inputs.points import PointLayer
from ..job import Job, Results
from .charts.figure import Chart, Trace, axis
from .charts.overview import space_and_time
from .clustering import Look, write_clustering
from .columns import Column
from .scores import state_scores
from .writer import Writer


def write_sweep(job: Job, writer: Writer, layer: PointLayer, found: Sweep) -> Results:
    def column(name: str, of: str, kind: type = float) -> Column:
        return Column(name, np.array([getattr(run, of) for run in found.runs], kind))

    windows = np.array([_spelt(layer.clock, run.duration) for run in found.runs], object)
    sizes = np.array([run.size for run in found.runs])
    columns = [
        column("METHOD", "method", object),
        column("DISTANCE", "distance"),
        Column("WINDOW", windows),
        Column("SIZE", np.ma.masked_less(np.nan_to_num(sizes).astype(int), 1)),
        column("NUM_CLUSTERS", "clusters", int),
        *(column(name.upper(), name) for name in ("noise_share", "score", "precision", "recall")),
    ]
    writer.table("TABLE", columns)
    best = found.best or Run("", np.nan, np.nan, np.nan, 0, np.nan, np.nan)
    job.log(f"The best of {len(found.runs):,} runs, by {found.measure}: {best.method} {_settings(layer, best)}.")
    by_method = {run.method: [each for each in found.runs if each.method == run.method] for run in found.runs}
    charts = [_heat_map(layer, runs, found.measure) for runs in by_method.values()]
    look = Look(overview=lambda *clusters: [*charts, *space_and_time(*clusters)])
    results = write_clustering(job, writer, layer, Clustering(found.labels, MethodSettings()), look)
    results |= state_scores(job, SCORE=best.score, DISTANCE=best.distance, SIZE=best.size)
    return results | {"METHOD": best.method or None, "WINDOW": _spelt(layer.clock, best.duration)}


def _spelt(clock: Clock, duration: float) -> str | None:
    return None if np.isnan(duration) else clock.spell(duration)


def _parts(layer: PointLayer, run: Run) -> dict[str, str]:
    parts = {
        "Distance": f"{run.distance:g} {layer.frame.unit}",
        "Time": _spelt(layer.clock, run.duration),
        "Neighbours": f"{run.size:g}",
    }
    return {name: text for name, text in parts.items() if text and not text.startswith("nan")}


def _settings(layer: PointLayer, run: Run) -> str:
    return ", ".join(f"{name.lower()} {text}" for name, text in _parts(layer, run).items())


def _heat_map(layer: PointLayer, runs: list[Run], measure: str) -> Chart:
    """Over the first two settings. Each cell has the best over a third."""
    across, up, *_ = [*_parts(layer, runs[0]), "", ""]
    cells: dict[tuple[str, str], float] = {}
    for run in runs:
        parts = _parts(layer, run)
        cell = parts.get(across, ""), parts.get(up, "")
        cells[cell] = max(cells.get(cell, -1), round(run.score, 3))
    x, y = zip(*cells, strict=True)
    trace: Trace = {"type": "heatmap", "x": x, "y": y, "z": list(cells.values())}
    trace |= {"colorscale": "Viridis", "zmin": 0, "zmax": 1, "texttemplate": "%{z:.2f}"}
    best = max(runs, key=lambda run: run.score)
    layout = {"xaxis": axis(across, type="category"), "yaxis": axis(up, type="category")}
    caption = f"Each cell is a run's {measure}. The best is {best.score:.3f}, with {_settings(layer, best)}."
    return Chart(f"Runs of {runs[0].method}", caption, [trace], layout, True)

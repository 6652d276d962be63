from qgis.core import QgsProcessingOutputString

from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer

METHODS = ("stdbscan", "stoptics", "stdpcrdmd", "stsnndpc", "densitypeaks", "stcfsfdp", "staypoints", "stagnes")


class Sweep(Tool):
    """Runs event methods or stay finders over ranges of their settings, and gives the best run's clusters.

    The table and the report's heat maps show how much the settings matter. Blank ranges span what each method
    would choose by itself.

    Runs are scored against a truth field. With none, they are scored by how well they agree with the layer's bursts,
    or with the times at which its tracks are at rest.
    """

    title = "Try ranges of settings (sweep)"
    keywords = "tune, grid search, parameters, sensitivity, calibrate, optimise, compare methods"

    def inputs(self) -> list[p.Parameter]:
        how = "A list such as {0}, {1}, or a range such as {0} to {1}. Blank: around the method's own choice."
        return [
            *p.dated_points(timeless=True),
            p.choice("METHODS", "Methods", "Event methods, or stay finders.", METHODS, default="stdbscan", many=True),
            p.field("TRUE_FIELD", "Truth field", "Each row's true cluster or stay, if that is known."),
            p.text("DISTANCES", "Distances (metres, such as 50 to 400)", how.format(50, 400)),
            p.text("WINDOWS", "Time windows, or shortest stays (such as 1 h to 2 d)", how.format("1 h", "2 d")),
            p.text("SIZES", "Neighbours", "MIN_SIZE or NEIGHBOURS, as a list or a range. Blank: the method's own."),
            *p.advanced(p.integer("STEPS", "Steps in a range", "At even ratios.", default=5, least=1, most=40)),
            *p.cluster_layers("Best run", more=[p.optional_table("TABLE", "Runs")]),
        ]

    def results(self) -> list[p.Output]:
        return [
            *p.counts(),
            *p.numbers_out(SCORE="Best score", DISTANCE="Best distance", SIZE="Best number of neighbours"),
            QgsProcessingOutputString("WINDOW", "Best time window or shortest stay"),
            QgsProcessingOutputString("METHOD", "Best method"),
        ]

    def work(self, job: Job, writer: Writer) -> Results:
        from ...core.evaluate import sweep
        from ..inputs.labels import class_labels
        from ..inputs.points import read_points
        from ..inputs.ranges import read_range
        from ..inputs.stay_labels import field_labels
        from ..inputs.tracks import read_tracks
        from ..outputs.sweep import write_sweep

        methods, truth = job.choices("METHODS"), None
        of_stays = methods[0] in sweep.STAY_FINDERS
        layer = (read_tracks if of_stays else read_points)(job, others=["TRUE_FIELD"])
        if column := layer.others.get("TRUE_FIELD"):
            truth = field_labels(job, layer, "TRUE_FIELD") if of_stays else class_labels(column)[0][layer.usable]
        found = job.compute(
            sweep.sweep,
            layer.points,
            methods,
            truth=truth,
            steps=job.integer("STEPS") or 1,
            distance=read_range(job, "DISTANCES", Job.positive),
            duration=read_range(job, "WINDOWS", layer.clock.duration),
            size=read_range(job, "SIZES", Job.positive),
        )
        return write_sweep(job, writer, layer, found)

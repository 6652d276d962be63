"""What the event tools share: those that look for density peaks, and those that link neighbours within reach."""

from dataclasses import replace
from functools import partial

from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer


class PeakTool(Tool):
    timeless = False

    def inputs(self) -> list[p.Parameter]:
        layer = p.dated_points(timeless=self.timeless)
        return [*layer, p.count_field(), *p.declared(self.settings), p.peak_field(), *p.cluster_layers()]

    def work(self, job: Job, writer: Writer) -> Results:
        from ..inputs.points import read_points
        from ..outputs.charts.peaks import peak_charts
        from ..outputs.clustering import Look, write_clustering

        layer = read_points(job, numbers=["PEAK_FIELD", "COUNT_FIELD"])
        found = self.cluster(job, layer.points, job.given(self.settings, layer.clock.duration))
        return write_clustering(job, writer, layer, found, Look(partial(peak_charts, found)))


class ReachTool(Tool):
    def inputs(self) -> list[p.Parameter]:
        axes = p.advanced(
            p.switch("USE_Z", "Count height or depth", "Measures in three dimensions, with the geometry's Z."),
            p.field("ATTRIBUTE_FIELD", "Attribute field", "Neighbours must also have similar numbers in this field."),
        )
        layer = [*p.dated_points(timeless=True), p.count_field()]
        return [*layer, *axes, *p.declared(self.settings), p.peak_field(), *p.cluster_layers()]

    def work(self, job: Job, writer: Writer) -> Results:
        from ..inputs.points import read_points
        from ..outputs.charts.reach import reach_charts
        from ..outputs.clustering import Look, write_clustering

        layer = read_points(job, numbers=["PEAK_FIELD", "COUNT_FIELD", "ATTRIBUTE_FIELD"], needed="ATTRIBUTE_FIELD")
        height, attribute = layer.numbers.get("USE_Z"), layer.numbers.get("ATTRIBUTE_FIELD")
        points = replace(layer.points, height=height, attribute=attribute)
        found = self.cluster(job, points, job.given(self.settings, layer.clock.duration))
        return write_clustering(job, writer, layer, found, Look(partial(reach_charts, points, layer.frame.unit, found)))

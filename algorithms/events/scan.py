from ...core.settings.scan import ScanSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer


class Scan(Tool):
    """Tests whether any place had more cases, for some time, than chance would bring it, and gives the p-value.

    Rows may be single cases, or counts for points or polygons. With cases alone, it allows for busy places and busy
    times. Give a population, or controls, to compare with those at risk. It then also runs with no time field.

    For a daily batch, look for ongoing clusters.

    Method: the scan statistic, with the space-time permutation, Poisson and Bernoulli models (Kulldorff 1997;
    Kulldorff and others 2005).
    """

    title = "Test for outbreaks (scan statistic)"
    keywords = "cluster, satscan, kulldorff, disease, epidemiology, surveillance, crime, significance, p-value, hotspot"
    settings = ScanSettings

    def inputs(self) -> list[p.Parameter]:
        return [
            *p.dated_points(timeless=True),
            p.field("COUNT_FIELD", "Count field", "The cases in each row, where a blank is zero. Blank: one each."),
            p.field("POPULATION_FIELD", "Population field", "Those at risk at the row's place and time."),
            p.field("CONTROL_FIELD", "Control field", "How many in each row are not cases, in place of a population."),
            *p.declared(self.settings),
            *p.advanced(p.peak_field()),
            *p.cluster_layers(),
        ]

    def results(self) -> list[p.Output]:
        return [*super().results(), *p.numbers_out(P_VALUE="p-value of the best cluster, significant or not")]

    def work(self, job: Job, writer: Writer) -> Results:
        from ...core.scan import scan
        from ..inputs.cases import read_cases
        from ..outputs.scan import write_scan

        layer, rows = read_cases(job, shapes=writer.wants("AREAS"))
        found = job.compute(scan, rows, job.given(self.settings, layer.clock.duration), dated=layer.clock.dated)
        return write_scan(job, writer, layer, found)

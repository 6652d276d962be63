from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer


class Compare(Tool):
    """Scores how well two clusterings of one layer agree, such as a tool's result and the truth.

    Each index is 1 where they agree fully, whatever the clusters are called. ARI and AMI are about 0 for agreement
    by chance. The table shows which clusters overlap.
    """

    title = "Compare two clusterings"
    keywords = "evaluate, agreement, ground truth, rand, ari, ami, mutual information, fowlkes-mallows, contingency"
    bytes_in_a_row = 100

    def inputs(self) -> list[p.Parameter]:
        return [
            p.layer("INPUT", "Input layer", "Any layer or table with both fields."),
            p.field("FIELD_A", "First label field", "Such as the truth.", optional=False),
            p.field("FIELD_B", "Second label field", "Such as CLUSTER_ID.", optional=False),
            p.noise_rule("one class"),
            *p.advanced(
                p.choice(
                    "NORMALISATION",
                    "AMI divides by the entropies'",
                    "The papers use the larger.",
                    ["mean", "larger"],
                    default="mean",
                )
            ),
            p.optional_table("OUTPUT", "Overlaps"),
        ]

    def results(self) -> list[p.Output]:
        return p.numbers_out(
            RAND="Rand index", ARI="Adjusted Rand index", AMI="Adjusted mutual information", FMI="Fowlkes-Mallows index"
        )

    def work(self, job: Job, writer: Writer) -> Results:
        from ...core.numerics.agreement import Overlaps
        from ..inputs.labels import class_labels, counted_rows
        from ..inputs.table import read_table
        from ..outputs.scores import state_scores, write_overlaps

        fields = [job.raw("FIELD_A"), job.raw("FIELD_B")]
        table = read_table(job, "INPUT", fields, job.progress(0, 0.8))
        (one, names), (other, other_names) = (class_labels(table.columns[field]) for field in fields)
        rows = counted_rows(job, one, other)
        overlaps = Overlaps.of(one[rows], other[rows])
        write_overlaps(writer, overlaps, names, other_names)
        return state_scores(
            job,
            RAND=overlaps.rand(),
            ARI=overlaps.adjusted_rand(),
            AMI=overlaps.adjusted_mutual_information(by_larger=job.text("NORMALISATION") == "larger"),
            FMI=overlaps.fowlkes_mallows(),
        )

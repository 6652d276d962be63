from ...core.settings.stays import MatchSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer


class ScoreStays(Tool):
    """Scores found stays against true ones: precision, recall and F1, and the agreement fix by fix.

    Give the labelled fixes from a stay finder. The truth is another field of that layer, or a diary with a start
    and an end for each stay.

    A found stay is correct if it and a true one overlap by more than half of the time that they cover together.
    """

    title = "Score stays against the truth"
    keywords = "stay, stop, diary, evaluate, accuracy, precision, recall, f1, matthews, ground truth"
    bytes_in_a_row = 300
    settings = MatchSettings

    def inputs(self) -> list[p.Parameter]:
        return [
            *p.dated_points(tracks=True),
            p.field("FOUND_FIELD", "Found stays", "Each fix's stay. Blank: CLUSTER_ID."),
            p.field("TRUE_FIELD", "True stays", "Each fix's true stay, or whether it is a stop."),
            p.layer("DIARY", "Or a diary", "A row for each true stay, with the same track fields.", optional=True),
            p.field("START_FIELD", "Diary's start field", "When the stay began.", of="DIARY"),
            p.field("END_FIELD", "Diary's end field", "When the stay ended.", of="DIARY"),
            *p.declared(self.settings),
            *p.advanced(
                p.text("TRAVEL_LABEL", "Label of travel", "Besides NULL, false, negatives, 'trip' and the like.")
            ),
            p.optional_table("OUTPUT", "Stays, matched and missed"),
        ]

    def results(self) -> list[p.Output]:
        return p.numbers_out(
            PRECISION="Precision",
            RECALL="Recall",
            F1="F1",
            ACCURACY="Share of fixes that agree",
            MCC="Matthews correlation",
            NUM_FOUND="Found stays",
            NUM_TRUE="True stays",
            NUM_CORRECT="Correct stays",
        )

    def work(self, job: Job, writer: Writer) -> Results:
        from ...core.evaluate.stays import score_stays
        from ..inputs.labels import with_label_field
        from ..inputs.stay_labels import field_labels, true_labels
        from ..inputs.tracks import read_tracks
        from ..outputs.scores import state_scores, write_matches

        layer = read_tracks(with_label_field(job, "FOUND_FIELD"), others=["FOUND_FIELD", "TRUE_FIELD"])
        found, true = field_labels(job, layer, "FOUND_FIELD"), true_labels(job, layer)
        scores = score_stays(layer.points, found, true, job.given(self.settings, layer.clock.duration))
        write_matches(writer, layer, scores)
        return state_scores(
            job,
            PRECISION=scores.precision,
            RECALL=scores.recall,
            F1=scores.f1,
            ACCURACY=scores.accuracy,
            MCC=scores.correlation,
            NUM_FOUND=len(scores.found.first),
            NUM_TRUE=len(scores.true.first),
            NUM_CORRECT=scores.correct,
        )

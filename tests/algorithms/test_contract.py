"""What holds for every tool that clusters dated points."""

import numpy as np
import pytest
from qgis.core import QgsApplication, QgsProcessingException, QgsProcessingFeatureSourceDefinition

from spacetime_clustering.algorithms.provider import TOOLS
from spacetime_clustering.tests.support.layers import Feedback, bursts, column, make_layer, run, three_stays, utc
from spacetime_clustering.tests.support.scores import ari

SAMPLES = {"events": bursts(), "tracks": three_stays(), "regions": bursts(revisit=False)}
ALL_OUTPUTS = {"CLUSTERS": "memory:", "AREAS": "memory:", "REPORT": "TEMPORARY_OUTPUT"}


def described(name):
    return QgsApplication.processingRegistry().algorithmById(f"spacetime:{name}")


def tools_of(*groups):
    return [tool().name() for tool in TOOLS if tool().groupId() in groups]


@pytest.fixture(params=tools_of(*SAMPLES))
def tool(request):
    return request.param


class Sample:
    """Three clusters of 60 rows, then 60 rows of noise."""

    def __init__(self, xy, seconds, truth):
        self.xy, self.seconds, self.truth = xy, seconds, truth

    def layer(self, rows=slice(None), **columns):
        return make_layer(self.xy[rows], time=utc(self.seconds[rows]), **columns)


@pytest.fixture
def sample(tool):
    return Sample(*SAMPLES["regions" if tool in ("densitypeaks", "scan") else described(tool).groupId()])


def test_finds_the_clusters_and_keeps_every_row(tool, sample):
    layer = sample.layer(note=[f"row {row}" for row in range(len(sample.xy))])
    found = run(tool, layer, **ALL_OUTPUTS)
    assert ari(sample.truth, found.labels) > 0.9
    for before, after in zip(layer.getFeatures(), found.layer().getFeatures(), strict=True):
        assert after.attributes()[:2] == before.attributes()
        assert after.geometry().asWkb() == before.geometry().asWkb()
    sizes = np.bincount(found.labels + 1).tolist()
    assert [found["NUM_NOISE"], *found.column("CLUSTER_SIZE", "CLUSTERS")] == sizes
    assert found.column("CLUSTER_SIZE") == [sizes[label + 1] if label >= 0 else None for label in found.labels]
    assert [role == "noise" for role in found.column("CLUSTER_ROLE")] == (found.labels < 0).tolist()
    assert found.column("CLUSTER_ID", "AREAS") == [1, 2, 3]
    assert found.column("START_TIME", "CLUSTERS") == utc(
        [sample.seconds[found.labels == label].min() for label in range(3)]
    )


def test_row_order_plays_no_part(tool, sample):
    order = np.random.default_rng(0).permutation(len(sample.xy))
    shuffled = run(tool, sample.layer(order))
    np.testing.assert_array_equal(shuffled.labels, run(tool, sample.layer()).labels[order])


def test_the_values_used_give_the_same_clusters_again(tool, sample):
    first = run(tool, sample.layer())
    used = {key: value for key, value in first.results.items() if described(tool).parameterDefinition(key)}
    del used["OUTPUT"]
    assert sum(map(bool, used.values())) >= 2 - (tool == "kmedoids")
    for some in (used, *({key: value} for key, value in used.items())):
        np.testing.assert_array_equal(run(tool, sample.layer(), **some).labels, first.labels)
    assert all(f"({key})" in first.log for key, value in used.items() if value)


def test_groups_are_clustered_apart_with_unique_ids(tool, sample):
    kinds = ["a", "b", None]
    layer = make_layer(
        np.tile(sample.xy, (3, 1)), time=utc(sample.seconds) * 3, kind_of=[kind for kind in kinds for _ in sample.xy]
    )
    found = run(tool, layer, GROUP_FIELDS=["kind_of"], CLUSTERS="memory:")
    assert found["NUM_CLUSTERS"] == 9
    group_of = found.column("kind_of", "CLUSTERS")
    assert all(
        label < 0 or group_of[label] == kind for label, kind in zip(found.labels, column(layer, "kind_of"), strict=True)
    )


@pytest.mark.parametrize("tool", tools_of("events"))
def test_the_strongest_event_is_named(tool, sample):
    strength = np.where(np.arange(len(sample.xy)) == 70, 8.0, 2.0)
    found = run(tool, sample.layer(strength=strength), PEAK_FIELD="strength", CLUSTERS="memory:")
    row = found.layer("CLUSTERS").getFeature(2)
    assert (row["PEAK_VALUE"], row["PEAK_TIME"], row["PEAK_X"]) == (8, utc(sample.seconds)[70], sample.xy[70, 0])
    phases = np.array(found.column("PEAK_PHASE"))[found.labels == 1].tolist()
    earlier = np.sum(sample.seconds[found.labels == 1] < sample.seconds[70])
    assert (phases.count("before"), phases.count("peak")) == (earlier, 1)
    assert (row["NUM_BEFORE"], row["NUM_AFTER"]) == (earlier, phases.count("after"))


def test_an_empty_layer_gives_empty_outputs_with_all_their_fields(tool, sample):
    layer = sample.layer()
    full = run(tool, layer, **ALL_OUTPUTS)
    layer.dataProvider().truncate()
    empty = run(tool, layer, **ALL_OUTPUTS)
    for name in ("OUTPUT", "CLUSTERS", "AREAS"):
        assert empty.layer(name).featureCount() == 0
        assert empty.layer(name).fields() == full.layer(name).fields()


@pytest.mark.parametrize("size", [1, 2, 3, 40])
def test_a_few_or_identical_rows_are_no_trouble(tool, sample, size):
    for rows in (np.arange(size), np.zeros(size, int)):
        found = run(tool, sample.layer(rows), **ALL_OUTPUTS)
        assert found.layer().featureCount() == size
        assert all(found.results.get(name) != 0 for name in ("DISTANCE", "SIGMA"))
        assert all(
            area.geometry().isGeosValid() and area.geometry().area() for area in found.layer("AREAS").getFeatures()
        )


def test_selections_and_unsaved_edits_count(tool, sample, project):
    layer = project.addMapLayer(sample.layer())
    layer.startEditing()
    layer.deleteFeatures(list(range(1, 61)))
    assert run(tool, layer)["NUM_CLUSTERS"] == 2
    layer.selectByIds(list(range(121, 241)))
    selected = run(tool, QgsProcessingFeatureSourceDefinition(layer.id(), True))
    assert (selected.layer().featureCount(), selected["NUM_CLUSTERS"]) == (120, 1)


def test_a_missing_field_is_named(tool, sample):
    with pytest.raises(QgsProcessingException, match="no field 'when'"):
        run(tool, sample.layer(), DATETIME_FIELD="when")


@pytest.mark.parametrize("percent", [10, 50, 90])
def test_cancelling_leaves_an_earlier_output_as_it_was(tool, sample, tmp_path, percent):
    output = tmp_path / "out.gpkg"
    output.write_bytes(b"earlier")
    feedback = Feedback()
    feedback.progressChanged.connect(lambda done: done >= percent and feedback.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run(tool, sample.layer(), feedback, OUTPUT=output, CLUSTERS=tmp_path / "clusters.gpkg")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]

import numpy as np
import pytest
from hypothesis import given

from spacetime_clustering.core.points import Points
from spacetime_clustering.core.rdmd import event_clusters
from spacetime_clustering.core.settings.events import RdmdSettings
from spacetime_clustering.core.simulate.events import KINDS, simulate_events
from spacetime_clustering.core.types import InputError
from spacetime_clustering.tests.support import datasets
from spacetime_clustering.tests.support.known_events import held_and_purity
from spacetime_clustering.tests.support.scores import ari, cluster_f1, mainshock_shares
from spacetime_clustering.tests.support.strategies import point_sets, seeds

DAY = 86_400


def labels_of(xy, time, **options):
    return event_clusters(Points.of(xy, time), RdmdSettings(**options)).labels


@pytest.fixture(scope="module")
def sample():
    return simulate_events(kind="uneven", size=2000, clusters=6, rng=1)


@pytest.mark.parametrize("kind", KINDS)
def test_finds_simulated_clusters_at_any_scale(kind):
    scores = []
    for seed, (width, duration) in enumerate([(1e5, 3e7), (40, 600), (2e6, 2e9), (5e3, 1e5)]):
        made = simulate_events(
            kind=kind, size=3000, clusters=8, patchy=seed % 2, width=width, duration=duration, rng=seed
        )
        found = labels_of(made.xy, made.time)
        scores.append((ari(made.labels, found), cluster_f1(made.labels, found)))
    assert np.all(np.mean(scores, axis=0) > (0.96, 0.92))


@pytest.mark.parametrize("width", [1, 0.03], ids=["box", "diagonal strip"])
def test_even_points_have_no_clusters_in_99_of_100_runs(width):
    invented = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x, y, time = rng.random((3, int(10 ** rng.uniform(1.5, 3.3))))
        invented += labels_of(np.column_stack([x, width * y + (width < 1) * x]), time).max() >= 0
    assert invented <= 1


@pytest.mark.parametrize(
    "distort",
    [
        pytest.param(lambda xy, time: (xy, np.floor(time * 30)), id="dates alone"),
        pytest.param(lambda xy, time: (xy, np.floor(time * 5)), id="five years"),
        pytest.param(lambda xy, time: (xy, 0 * time), id="one instant"),
        pytest.param(lambda xy, time: (0 * xy, time), id="one address"),
        pytest.param(lambda xy, time: (np.floor(xy**3 * 8), time), id="busy addresses"),
        pytest.param(lambda xy, time: (xy, np.sqrt(time)), id="a record that gets fuller"),
        pytest.param(lambda xy, time: (np.tile(xy, (3, 1)), np.tile(time, 3)), id="every row thrice"),
    ],
)
def test_rounding_and_repeats_make_no_clusters(distort):
    rng = np.random.default_rng(0)
    assert labels_of(*distort(rng.random((5000, 2)), rng.random(5000))).max() == -1


@pytest.mark.parametrize("size", [300, 3000])
@pytest.mark.parametrize("seed", range(2))
def test_a_single_blob_is_a_town_with_a_season_until_other_events_show_otherwise(size, seed):
    rng = np.random.default_rng(seed)
    blob = rng.normal(size=(size, 3))
    assert labels_of(blob[:, :2], blob[:, 2]).max() == -1
    among_others = np.vstack([blob, rng.uniform(-15, 15, (size // 10, 3))])
    labels = labels_of(among_others[:, :2], among_others[:, 2])
    assert labels.max() == 0
    assert np.mean(labels[:size] == 0) > 0.9


@pytest.mark.parametrize(
    "distort",
    [
        pytest.param(lambda xy, time: (xy, time // DAY), id="dates alone"),
        pytest.param(lambda xy, time: (xy // 2000, time), id="snapped places"),
        pytest.param(lambda xy, time: (xy, 0 * time), id="one instant"),
        pytest.param(lambda xy, time: (xy[:, [0, 0]], time), id="on a line"),
    ],
)
def test_clusters_survive_coarse_data(sample, distort):
    assert ari(sample.labels, labels_of(*distort(sample.xy, sample.time))) > 0.9


def test_identical_rows_are_one_event_with_thresholds_above_zero():
    found = event_clusters(Points.of(np.ones((500, 2)), np.ones(500)))
    assert set(found.labels) == {-1}
    assert min(found.settings.distance, found.settings.window, found.settings.neighbours) > 0


def test_piles_of_rows_on_a_few_days_running_are_a_cluster():
    values = np.random.default_rng(0).random((2000, 3))
    days = np.floor(values[:, 2] * 365)
    values[:40], days[:40] = values[0], 100 + np.arange(40) % 4
    labels = labels_of(values[:, :2], days * DAY)
    assert set(labels[:40]) == {0}
    assert np.count_nonzero(labels >= 0) < 50


@pytest.mark.parametrize("stray", [(5e4, 5e4, 30 * 365 * DAY), (-5e6, -5e6, 1e7)], ids=["date", "place"])
def test_one_stray_row_barely_changes_the_rest(sample, stray):
    labels = labels_of(np.vstack([sample.xy, stray[:2]]), np.append(sample.time, stray[2]))
    assert labels[-1] == -1
    assert ari(labels_of(sample.xy, sample.time), labels[:-1]) > 0.99


@given(point_sets(most=150), seeds)
def test_row_order_plays_no_part_and_twins_stay_together(points, seed):
    order = np.random.default_rng(seed).permutation(len(points))
    found, shuffled = event_clusters(points), event_clusters(points[order])
    np.testing.assert_array_equal(found.labels[order], shuffled.labels)
    np.testing.assert_array_equal(found.scores["rho"][order], shuffled.scores["rho"])
    assert np.isfinite([found.scores["rho"], found.scores["delta"], found.scores["lof"]]).all()


@pytest.mark.parametrize("count", [1, 3, 5, 7, 20])
def test_a_given_count_cuts_the_same_hierarchy(sample, count):
    automatic = labels_of(sample.xy, sample.time)
    given_count = labels_of(sample.xy, sample.time, cluster_count=count)
    assert given_count.max() + 1 == count
    fine, coarse = (given_count, automatic) if count > 6 else (automatic, given_count)
    assert all(len(set(coarse[fine == label])) == 1 for label in range(fine.max() + 1))


def test_thresholds_pick_centres_from_the_decision_graph(sample):
    found = event_clusters(Points.of(sample.xy, sample.time), RdmdSettings(min_rho=3, min_delta=5000))
    assert found.roles["centre"].sum() == 6
    np.testing.assert_array_equal(found.roles["centre"], (found.scores["rho"] >= 3) & (found.scores["delta"] >= 5000))


def test_more_clusters_than_distinct_points_is_refused_with_both_numbers():
    with pytest.raises(InputError, match=r"9 clusters .* only 4 distinct"):
        labels_of(np.tile(np.eye(4)[:, :2], (5, 1)), np.tile(np.arange(4), 5), cluster_count=9)


@pytest.mark.realdata
class TestPublicData:
    def test_simulated_sets(self):
        pairs = [(truth, event_clusters(points).labels) for points, truth in datasets.simulated("events").values()]
        assert np.mean([ari(*pair) for pair in pairs]) >= 0.98
        assert np.mean([cluster_f1(*pair) for pair in pairs]) >= 0.97

    def test_stacked_sequences(self):
        points, truth = datasets.stacked_sequences()
        labels = event_clusters(points).labels
        assert ari(truth, labels) >= 0.95
        for sequence in set(truth):
            held, purity = held_and_purity(labels, truth == sequence)
            assert min(held, purity) >= 0.9

    def test_d1(self):
        points, truth = datasets.d1()
        assert ari(truth, event_clusters(points).labels) >= 0.9

    def test_el_mayor_cucapah_is_one_sequence(self):
        points, magnitude = datasets.california()
        held, strangers = mainshock_shares(points, magnitude, event_clusters(points).labels)
        assert held >= 0.9
        assert strangers < 0.05


@pytest.mark.parametrize("kind", ["mixed", "decaying"])
def test_no_clump_of_background_stretches_a_cluster(kind):
    for seed in range(8):
        made = simulate_events(kind=kind, patchy=True, rng=seed)
        found = labels_of(made.xy, made.time)
        for own in np.arange(found.max() + 1)[:, None] == found:
            away = np.linalg.norm(made.xy[own] - np.median(made.xy[own], axis=0), axis=1)
            assert away.max() < 3 * away[made.labels[own] >= 0].max()


def test_a_layer_with_no_burst_is_told_what_to_try():
    values = np.random.default_rng(0).random((500, 3))
    assert "always busy" in event_clusters(Points.of(values[:, :2], values[:, 2])).notices[0]

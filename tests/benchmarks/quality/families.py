import numpy as np

from spacetime_clustering.core.families import FamilySettings, event_families, knox_table
from spacetime_clustering.core.simulate.aftershocks import simulate_aftershocks
from spacetime_clustering.tests.benchmarks.page import table
from spacetime_clustering.tests.reference.families import YEAR
from spacetime_clustering.tests.support import aftershocks, catalogues
from spacetime_clustering.tests.support.aftershocks import family_scores
from spacetime_clustering.tests.support.rhythms import RHYTHMS, dealt_afresh, rhythmic

METHODS = ["etas", "nearest neighbour", "windows"]
USUAL = {"size": 5000, "width": 500_000, "duration": 20 * YEAR}
OTHER_SETTINGS = {
    "As above": {},
    "Branching 0.4": {"branching": 0.4},
    "Branching 0.95": {"branching": 0.95},
    "Alpha 1, as in swarms": {"alpha": 1},
    "Alpha 2.2, gamma 1.8": {"alpha": 2.2, "gamma": 1.8},
    "Omori's p 1.02": {"omori_p": 1.02},
    "Omori's p 1.4, c 3 h": {"omori_p": 1.4, "omori_c": 10_800},
    "Spread 2 km, q 1.5": {"spread": 2000, "falloff": 1.5},
    "100 km and one year": {"width": 100_000, "duration": YEAR},
}


def scores(events, families, is_background, method="etas"):
    found = event_families(events, FamilySettings(method))
    return family_scores(families, is_background, found.labels, found.scores["p_background"])


def simulated_families():
    yield """Means over four frozen ETAS catalogues †. Family F1 is the cluster F1 of the families of 15 events or more.
    The Brier score is the mean squared error of `P_BACKGROUND`."""
    frozen = aftershocks.frozen_catalogues()
    rows = [[f"`{name}`", *np.mean([scores(*each, name) for each in frozen], axis=0)] for name in METHODS]
    yield table(["Method", "Background called rightly", "Family F1", "Background, over the true count", "Brier"], rows)
    yield """Background called rightly / family F1, over eight catalogues from the simulator. Each has 5,000 events
    in 500 km and 20 years, with a branching ratio of 0.75, alpha 1.8, c 15 min, p 1.15, a spread of 300 m, gamma 1 and
    q 1.8. The last column knows those parameters and the true background, and sums over all pairs."""
    rows = []
    for name, changes in OTHER_SETTINGS.items():
        made = [simulate_aftershocks(**USUAL | changes, rng=seed) for seed in range(100, 108)]
        ours = [scores(aftershocks.points_of(each), each.labels, each.parent < 0) for each in made]
        best = [aftershocks.scores_of_the_truth(each, (USUAL | changes)["duration"]) for each in made]
        rows.append([name, *("{:.3f} / {:.3f}".format(*np.mean(each, axis=0)) for each in (ours, best))])
    yield table(["Simulator", "`etas`", "The truth's parameters"], rows)


def real_families():
    yield """These layers have no labels, and all are †. The sequences are ten files, each of a main shock and the month
    around it. The rhythms are those of the known events, with eight layers of each."""
    oklahoma, california = aftershocks.oklahoma(), aftershocks.california()
    quiet = [rhythmic(name, seed) for name in RHYTHMS for seed in range(8)]
    calls = map(catalogues.calls, ("rodents", "trees", "street_lights"))
    dealt = [dealt_afresh(each, 0) for each in (catalogues.crimes(), *calls, oklahoma)]

    def least_background(layers, given):
        if given.method == "windows":
            return "needs magnitudes"
        return f"{min(np.mean(event_families(each, given).scores['parent_id'] < 0) for each in layers):.0%}"

    def column(given):
        shocks = event_families(oklahoma, given).labels[aftershocks.oklahoma_shocks(oklahoma)]
        month = aftershocks.month_after_over_usual(
            california, aftershocks.declustered(event_families(california, given))
        )
        held = []
        for quakes in aftershocks.sequences():
            labels, shock = event_families(quakes, given).labels, quakes.magnitude.argmax()
            held.append(np.mean(labels[quakes.time > quakes.time[shock]] == labels[shock]))
        return {
            "Families of Prague, Fairview and Pawnee": len(set(shocks[shocks >= 0])),
            "California declustered: the month after the M 7.2, over a usual one": f"{month:.2f}",
            "Sequences: later events in the main shock's family, median and least": (
                f"{np.median(held):.0%}, {min(held):.0%}"
            ),
            "Rhythms with no triggering: the least background": least_background(quiet, given),
            "Crimes, calls and Oklahoma with times dealt afresh: the least background": least_background(dealt, given),
        }

    columns = [column(FamilySettings(name)) for name in METHODS]
    yield table(
        ["", *(f"`{name}`" for name in METHODS)], [[line, *(each[line] for each in columns)] for line in columns[0]]
    )
    burglaries = aftershocks.burglaries()
    knox = knox_table(burglaries, event_families(burglaries).settings)
    yield f"""Within {knox.delay[0] / 86_400:g} days, Chicago's burglaries have {knox.ratio[0, 0]:.1f} times the
    pairs that chance would give at the same place, and {knox.ratio[1, 0]:.1f} times within {knox.distance[1]:g} m.
    Both have p ≤ {knox.p_value[:2, 0].max():.0e}."""

"""Series whose groups, or whose lack of any, is known."""

import numpy as np

# From each site's group, the time from 0 to 1, and noise.
GROUPS = {
    "level": lambda group, _time, noise: 4 * group + noise,
    "slope": lambda group, time, noise: 6 * (group - 1) * time + noise,
    "phase": lambda group, time, noise: 3 * np.sin(2 * np.pi * (7 * time + group / 3)) + noise,
    "peak": lambda group, time, noise: 8 * np.exp(-(((time - (group + 1) / 4) / 0.06) ** 2)) + noise,
    "spread": lambda group, _time, noise: 3.0**group * noise,
}


def separated_groups(kind, *, gaps=0.0, sites=90, times=100, seed=0):
    """The series of three groups, and each site's group."""
    rng, group = np.random.default_rng(seed), np.arange(sites) % 3
    series = GROUPS[kind](group[:, None], np.linspace(0, 1, times), rng.normal(size=(sites, times)))
    return np.where(rng.random(series.shape) < gaps, np.nan, series), group


def no_regions(sites, times, *, levels, seed):
    """Noise on one cycle, about a level for each site whose standard deviation is `levels`."""
    rng = np.random.default_rng(seed)
    return np.sin(np.arange(times) / 4) + rng.normal(size=(sites, times)) + levels * rng.normal(size=(sites, 1))

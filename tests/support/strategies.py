"""Small point sets for property tests."""

import numpy as np
from hypothesis import strategies as st

from spacetime_clustering.core.points import Points

seeds = st.integers(0, 2**32 - 1)


@st.composite
def point_sets(draw, least=1, most=70):
    """Scattered or on a coarse lattice, which gives ties and repeats. Some lie on a line or at one instant."""
    rng = np.random.default_rng(draw(seeds))
    values = rng.random((draw(st.integers(least, most)), 3)) * 10
    if steps := draw(st.sampled_from([0, 0, 1, 2, 4])):
        values = np.floor(values / steps) * steps
    values *= draw(st.sampled_from([(1, 1, 1)] * 5 + [(1, 0, 1), (1, 1, 0), (0, 0, 1)]))
    return Points.of(values[:, :2], values[:, 2])


@st.composite
def walks(draw):
    """Up to three tracks in content order, with rests, jumps, gaps and repeated times. Some keep to a lattice."""
    rng, size = np.random.default_rng(draw(seeds)), draw(st.integers(1, 150))
    xy = np.cumsum(rng.normal(0, 4, (size, 2)) * (rng.random((size, 1)) < 0.2), axis=0)
    xy += rng.normal(0, draw(st.sampled_from([0, 0.5, 1.5])), (size, 2))
    time = np.cumsum(rng.choice([0, 1, 2, 30], size, p=[0.1, 0.6, 0.27, 0.03]))
    track = np.sort(rng.integers(draw(st.integers(1, 3)), size=size))
    fixes = Points.of(np.round(xy) if draw(st.booleans()) else xy, time, track)
    return fixes[fixes.content_order()]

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

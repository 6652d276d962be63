"""A small catalogue of events, made without QGIS so that the core's tests can use it too."""

import numpy as np

MARCH_2021 = 1_614_556_800


def bursts(seed=0, size=60, noise=60, revisit=True):
    """Three tight bursts among scattered events, over 60 days and 20 km of UTM zone 33: xy, whole seconds, labels."""
    rng = np.random.default_rng(seed)
    labels = np.repeat([0, 1, 2, -1], [size, size, size, noise])
    middles = np.array([[0.2, 0.3, 0.2], [0.7, 0.6, 0.5], [0.2, 0.3 if revisit else 0.8, 0.8], [0, 0, 0]])
    values = np.where(
        labels[:, None] < 0, rng.random((len(labels), 3)), middles[labels] + rng.normal(0, 0.004, (len(labels), 3))
    )
    return values[:, :2] * 20_000 + [490_000, 5_500_000], MARCH_2021 + np.round(values[:, 2] * 60 * 86_400), labels

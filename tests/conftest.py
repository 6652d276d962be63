import pytest
from hypothesis import HealthCheck, settings

from spacetime_clustering.tests.support.datasets import DATA

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not DATA.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")

"""The parameters that pick the centres of the density-peak methods."""

from ...core.structure.peak_tree import CentreRule
from ..job import Job


def centre_rule(job: Job) -> CentreRule:
    return CentreRule(job.integer("CLUSTER_COUNT"), *map(job.number, ("MIN_RHO", "MIN_DELTA", "MIN_GAMMA")))

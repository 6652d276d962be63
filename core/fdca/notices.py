"""What the user should know of a set of regions."""

from ..types import Ints
from .network import Network


def notices_of(network: Network, labels: Ints, parts: int, asked: int | None) -> tuple[str, ...]:
    notices = []
    if parts > 1:
        instead = f", not the {asked} asked for" if asked and asked < parts else ""
        notices.append(
            f"The sites fall into {parts:,} parts with no link between them. Parts never merge, so there are at "
            f"least {parts:,} regions{instead}. 'Link neighbouring sites' shows the links, and can add more."
        )
    if labels.max() == 0 and asked is None:
        where = "part of the map" if network.is_map else "group of sites"
        notices.append(
            f"No {where} differs from the rest by more than chance. Give CLUSTER_COUNT to split the sites anyway."
        )
    if network.shortfall(labels):
        notices.append(
            f"No way was found to give each of {labels.max() + 1:,} regions {network.min_sites:,} sites, so some "
            "have fewer. Lower MIN_SITES or CLUSTER_COUNT."
        )
    return tuple(notices)

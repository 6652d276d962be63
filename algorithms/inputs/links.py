"""Which sites are neighbours, by whichever rule the parameters give."""

import numpy as np
import shapely
from qgis.core import Qgis, QgsCoordinateTransform, QgsWkbTypes

from ...core import adjacency
from ...core.numerics.graphs import Links, tidy
from ...core.numerics.threads import awaited
from ...core.types import Floats, InputError, Ints, Progress
from ..job import Job
from .link_tables import from_edges, from_gal, from_matrix
from .shapes import along_roads, meeting_lines, on_ground, touching_polygons
from .sites import Sites
from .space import transformed
from .table import open_source, read_table

_TABLES = {"EDGES": from_edges, "MATRIX": from_matrix, "GAL_FILE": from_gal}
_TOLERANCE = 0.01


def read_links(job: Job, sites: Sites, kept: Ints, progress: Progress) -> Links:
    """Between the `kept` sites, numbered from 0. A site that is left out passes its links on to those around it."""
    rules = [name for name in ("NETWORK", *_TABLES, "NEIGHBOURS", "DISTANCE") if job.raw(name) is not None]
    if len(rules) > 1:
        raise InputError(f"{' and '.join(rules)} are different ways to link the sites. Give only one.")
    if not len(kept):
        return np.zeros((2, 0), int)
    rule, coords = rules[0] if rules else None, sites.coords[kept]
    if rule == "NETWORK":
        links, how = _along_network(job, sites, kept, progress), "along the roads"
    elif rule == "NEIGHBOURS":
        links, how = awaited(progress, adjacency.nearest_sites, coords, job.integer(rule) or 1), "to the nearest sites"
    elif rule == "DISTANCE":
        distance = job.positive(rule) or 0
        links, how = awaited(progress, adjacency.within_distance, coords, distance), "by their distance"
    elif not (rule or sites.layer.table.shapes):
        links, how = awaited(progress, adjacency.triangulated, coords), "by a pruned triangulation"
    else:
        pairs, how = (_TABLES[rule](job, sites), f"from {rule}") if rule else _where_shapes_meet(job, sites, progress)
        links = tidy(len(sites), *pairs[:, np.all(pairs >= 0, axis=0)])
        if len(kept) < len(sites):
            links = adjacency.through(len(sites), links, np.ones(links.shape[1]), kept)
    job.log(f"{links.shape[1]:,} links join the sites, {how}.")
    return links


def with_islands_linked(job: Job, coords: Floats, links: Links, min_sites: int) -> Links:
    """Links that the user brings are meant as they are, so there only parts under `min_sites` are joined."""
    are_given = any(job.raw(name) is not None for name in ("NETWORK", *_TABLES))
    added = awaited(job.progress(0.25, 0.25), adjacency.bridges, coords, links, min_sites if are_given else np.inf)
    if added.size:
        which = f" of under {min_sites:,} sites (MIN_SITES)" * are_given
        job.log(f"{added.shape[1]:,} islands or separate parts{which} are linked to their nearest sites.")
    return np.hstack([links, added])


def _where_shapes_meet(job: Job, sites: Sites, progress: Progress) -> tuple[Links, str]:
    layer, tolerance = sites.layer, job.positive("TOLERANCE") or _TOLERANCE
    shapes = shapely.from_wkb([layer.table.shapes[row] for row in layer.usable.tolist()])
    # A layer may repeat each site for each reading, and a site may have several shapes.
    keys = zip(sites.of_point.tolist(), shapely.to_wkb(shapes), strict=True)
    distinct = list({key: at for at, key in enumerate(keys)}.values())
    shapes, site = on_ground(shapes[distinct], layer.frame), sites.of_point[distinct]
    if QgsWkbTypes.geometryType(layer.table.source.wkbType()) == Qgis.GeometryType.Line:
        return site[awaited(progress, meeting_lines, shapes, tolerance)], "where lines meet"
    corners = job.text("CONTIGUITY") == "queen"
    pairs = awaited(progress, touching_polygons, shapes, tolerance, corners=corners)
    return site[pairs], "by shared borders" + " or corners" * corners


def _along_network(job: Job, sites: Sites, kept: Ints, progress: Progress) -> Links:
    layer, source = sites.layer, open_source(job, "NETWORK")
    roads = shapely.from_wkb([shape for shape in read_table(job, "NETWORK", [], shapes=True).shapes if shape])
    if not len(roads) or np.any(shapely.get_dimensions(roads) != 1):
        raise InputError("NETWORK must be a layer of lines, with at least one line.")
    to_sites = QgsCoordinateTransform(
        source.sourceCrs(), layer.table.source.sourceCrs(), job.context.transformContext()
    )
    roads = shapely.transform(roads, lambda xy: transformed(xy, to_sites, Qgis.TransformDirection.Forward))
    shapes = on_ground(np.append(roads, shapely.points(layer.table.xy[layer.usable[sites.first[kept]]])), layer.frame)
    roads, places = np.split(shapes, [len(roads)])
    links, offsets = awaited(progress, along_roads, roads, places, job.positive("TOLERANCE") or _TOLERANCE)
    low, high = shapely.total_bounds(places).reshape(2, 2)
    if offsets.min() > np.linalg.norm(high - low) > 0:
        raise InputError(f"The nearest road is {offsets.min():,.0f} m from any site. Check the CRS of both layers.")
    job.log(f"Each site is on its nearest road, at most {offsets.max():,.1f} {layer.frame.unit} away.")
    return links

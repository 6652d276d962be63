import numpy as np
from qgis.core import Qgis, QgsProcessingParameterFeatureSink, QgsProcessingParameterFile

from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer
from . import parameters as shared


class Adjacency(Tool):
    """Draws the links between neighbouring sites, so that you can check and edit them before you find regions.

    Give the result to FDCA as its table of links. By default points are linked by a pruned triangulation, lines
    where they meet, and polygons by shared borders. Sites with no link are reported.

    A triangulation joins opposite carriageways. Give the roads (NETWORK) to link sensors along them instead.
    """

    title = "Link neighbouring sites"
    keywords = "adjacency, neighbours, neighbors, contiguity, spatial weights, rook, queen, graph, gal, delaunay"

    def inputs(self) -> list[p.Parameter]:
        return [
            *shared.sites(needs_ids=True),
            *shared.links(),
            p.integer("NEIGHBOURS", "Or link each site to its nearest", "This many.", least=1),
            p.number("DISTANCE", "Or link sites within (metres)", "Between the sites' points."),
            *p.advanced(
                p.choice(
                    "CONTIGUITY", "Polygons touch as", "A queen counts corners.", ["rook", "queen"], default="rook"
                ),
                p.number("TOLERANCE", "Snapping tolerance (metres)", "Lines or polygons this close meet. Blank: 0.01."),
                p.layer("MATRIX", "Or an adjacency matrix", "Headed by ids, or in the sites' order.", optional=True),
                p.explained(
                    QgsProcessingParameterFile("GAL_FILE", "Or a GAL file", extension="gal", optional=True),
                    "As GeoDa and PySAL write them.",
                ),
                p.planar(),
            ),
            QgsProcessingParameterFeatureSink("OUTPUT", "Links", Qgis.ProcessingSourceType.VectorLine),
        ]

    def results(self) -> list[p.Output]:
        return p.numbers_out(NUM_LINKS="Number of links", NUM_PARTS="Number of parts", NUM_ISLANDS="Number of islands")

    def work(self, job: Job, writer: Writer) -> Results:
        from ..inputs.links import read_links
        from ..inputs.sites import read_sites
        from ..outputs.regions import write_links

        sites = read_sites(job)
        return write_links(job, writer, sites, read_links(job, sites, np.arange(len(sites)), job.progress(0.1, 0.5)))

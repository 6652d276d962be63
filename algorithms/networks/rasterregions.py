from qgis.core import (
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
)

from ...core.settings.series import FdcaSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer
from . import parameters as shared


class _GeoTiff(QgsProcessingParameterRasterDestination):
    def defaultFileExtension(self) -> str:
        return "tif"

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]


class RasterRegions(Tool):
    """Finds connected regions of cells that behave alike, in a raster with a band for each time.

    Use it for climate grids, vegetation indices or any other stack of images. The bands' times are read from GRIB
    and NetCDF files, or from the bands' names. Cells with no data are left out.

    Method: functional distributional clustering (FDCA), with each cell as a site.
    """

    title = "Find regions in a raster series"
    keywords = "raster, bands, stack, netcdf, grib, climate zones, ndvi, segmentation, regionalisation, time series"
    settings = FdcaSettings
    method = "fdca:similar_regions"

    def inputs(self) -> list[p.Parameter]:
        return [
            p.explained(QgsProcessingParameterRasterLayer("INPUT", "Raster"), "With a band for each time."),
            *p.advanced(
                p.duration("TIME_STEP", "Time between bands", "Blank: as the file says.", "1 d"), shared.no_data()
            ),
            *p.declared(self.settings),
            _GeoTiff("OUTPUT", "Regions"),
            p.optional_areas("Region areas"),
            shared.profiles(),
            p.report(),
        ]

    def work(self, job: Job, writer: Writer) -> Results:
        from ..inputs.rasters import cell_links, read_raster
        from ..outputs.rasters import write_raster_regions

        raster = read_raster(job)
        given = job.given(self.settings, raster.clock.duration)
        links = cell_links(job, raster, joined=not given.published) if given.connected else None
        return write_raster_regions(job, writer, raster, self.cluster(job, raster.variables, links, given))

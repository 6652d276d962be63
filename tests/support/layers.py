"""Making layers, running tools and reading their outputs."""

import gzip
from dataclasses import dataclass, field

import numpy as np
from osgeo import gdal
from qgis import processing
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, Qt, QTime

from spacetime_clustering.algorithms.job import is_null
from spacetime_clustering.tests.support.bursts import MARCH_2021, bursts

_TYPES = {
    str: QMetaType.Type.QString,
    int: QMetaType.Type.LongLong,
    float: QMetaType.Type.Double,
    QDateTime: QMetaType.Type.QDateTime,
    QDate: QMetaType.Type.QDate,
    QTime: QMetaType.Type.QTime,
}
DAY = 86_400


def make_layer(places, crs="EPSG:32633", kind="Point", name="events", **columns):
    """A memory layer. A place is a pair, WKT, or None."""
    layer = QgsVectorLayer(kind, name, "memory")
    layer.setCrs(QgsCoordinateReferenceSystem(crs))
    columns = {key: values.tolist() if isinstance(values, np.ndarray) else values for key, values in columns.items()}
    for key, values in columns.items():
        example = next((value for value in values if value is not None), "")
        layer.dataProvider().addAttributes([QgsField(key, _TYPES[type(example)])])
    layer.updateFields()
    features = []
    for place, *values in zip(places, *columns.values(), strict=True):
        feature = QgsFeature(layer.fields())
        if place is not None:
            feature.setGeometry(QgsGeometry.fromWkt(place if isinstance(place, str) else "POINT({} {})".format(*place)))
        feature.setAttributes(values)
        features.append(feature)
    assert layer.dataProvider().addFeatures(features)[0]
    return layer


def csv_layer(path, folder, x=None, y=None, crs="EPSG:4326"):
    """A delimited text layer. A gzipped file is first unpacked into the folder."""
    if path.suffix == ".gz":
        (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        path = folder / path.stem
    geometry = f"xField={x}&yField={y}&crs={crs}" if x else "geomType=none"
    return QgsVectorLayer(f"{path.as_uri()}?type=csv&{geometry}", path.stem, "delimitedtext")


def save(layer, path, table=None):
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
    options.layerName = table or path.stem
    if path.exists():
        options.actionOnExistingFile = QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
    assert not QgsVectorFileWriter.writeAsVectorFormatV3(layer, str(path), layer.transformContext(), options)[0]
    return f"{path}|layername={table}" if table else str(path)


def save_raster(values, path, names=(), no_data=None):
    """A GeoTIFF of 100 m cells, with a band for each of the first axis."""
    with gdal.ExceptionMgr(useExceptions=True):
        file = gdal.GetDriverByName("GTiff").Create(str(path), *values.shape[::-1], gdal.GDT_Float32)
        file.SetGeoTransform((5e5, 100, 0, 5e6, 0, -100))
        file.SetProjection(QgsCoordinateReferenceSystem("EPSG:32633").toWkt())
        for at, band in enumerate(values):
            file.GetRasterBand(at + 1).WriteArray(band)
        for at, name in enumerate(names):
            file.GetRasterBand(at + 1).SetDescription(name)
        if no_data is not None:
            file.GetRasterBand(1).SetNoDataValue(no_data)
    return str(path)


def utc(seconds):
    return [QDateTime.fromMSecsSinceEpoch(round(1000 * float(each)), Qt.TimeSpec.UTC) for each in seconds]


def three_stays(seed=0):
    """A walk with three stays of 60 fixes, 10 s apart, laid out as `bursts` is."""
    labels = np.repeat([-1, 0, -1, 1, -1, 2, -1], [15, 60] * 3 + [15])
    east = np.cumsum((labels < 0) | (np.roll(labels, 1) < 0)) * 50.0
    xy = np.column_stack([east, 0 * east]) + np.random.default_rng(seed).normal(0, 2, (len(east), 2))
    rows = np.argsort(labels % 4, kind="stable")
    return np.add(xy, [490_000, 5_500_000])[rows], MARCH_2021 + 10.0 * rows, labels[rows]


def burst_layer(**columns):
    xy, time, _ = bursts()
    return make_layer(xy, **{"time": utc(time)} | columns)


class Feedback(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.lines, self.warnings, self.steps = [], [], []
        self.progressChanged.connect(self.steps.append)

    def pushInfo(self, info):
        self.lines.append(info)

    def pushWarning(self, warning):
        self.warnings.append(warning)


@dataclass
class Run:
    results: dict
    feedback: Feedback
    _opened: dict = field(default_factory=dict)

    def __getitem__(self, name):
        return self.results[name]

    @property
    def log(self):
        return "\n".join(self.feedback.lines)

    @property
    def warnings(self):
        return self.feedback.warnings

    def layer(self, name="OUTPUT"):
        result = self.results[name]
        return self._opened.setdefault(name, QgsVectorLayer(result)) if isinstance(result, str) else result

    def column(self, field_name, output="OUTPUT"):
        return column(self.layer(output), field_name)

    @property
    def labels(self):
        return np.array([(value or 0) - 1 for value in self.column("CLUSTER_ID")])


def column(layer, name):
    return [None if is_null(value := feature[name]) else value for feature in layer.getFeatures()]


def run(tool, layer=None, feedback=None, context=None, **parameters):
    """Run a tool, by default into memory and on the field called time."""
    feedback = feedback or Feedback()
    defaults = ({} if tool == "validity" else {"OUTPUT": "memory:"}) | ({} if layer is None else {"INPUT": layer})
    if layer is not None and tool not in (
        "fdca",
        "movingregions",
        "rasterregions",
        "spatimeclus",
        "adjacency",
        "compare",
    ):
        defaults["DATETIME_FIELD"] = "time"
    if tool == "scan":
        defaults["REPLICATIONS"] = 39
    given = {key: str(value) if hasattr(value, "suffix") else value for key, value in parameters.items()}
    return Run(
        processing.run(
            tool if ":" in tool else f"spacetime:{tool}", defaults | given, feedback=feedback, context=context
        ),
        feedback,
    )


def model_of(tool, parameters):
    """A model whose one step is the tool. Its outputs go where the parameters say."""
    model, step = QgsProcessingModelAlgorithm("one step"), QgsProcessingModelChildAlgorithm(f"spacetime:{tool}")
    for name, value in parameters.items():
        step.addParameterSources(name, [QgsProcessingModelChildParameterSource.fromStaticValue(value)])
    model.addChildAlgorithm(step)
    return model

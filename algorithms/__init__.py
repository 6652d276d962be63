"""Everything that knows QGIS. Data flows one way: parameters, inputs, one core call, outputs."""

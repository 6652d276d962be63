name: spacetime-clustering
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - qgis=3.44
  - numpy
  - scipy
  - shapely
  - pyarrow
  - plotly
  # For tests and checks.
  - postgis
  - pip
  - pip:
      - bandit
      - dask[distributed]
      - flake8
      - flake8-qgis
      - hypothesis
      - import-linter
      - mypy
      - pandas
      - pytest
      - pytest-qgis
      - ruff
      - scikit-learn

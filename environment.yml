name: tensorkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.21
  - ipywidgets>=7.7
  - jupyterlab>=4.4
  - matplotlib-base>=3.9
  - ml_dtypes>=0.5
  - nbclient>=0.10
  - nbformat>=5.10
  - numpy>=2.1
  - pip
  - pip:
      - .

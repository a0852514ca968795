name: tensorkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Binder reads only an exact version, and would otherwise start from a Python that is too old.
  - python=3.12
  - anywidget>=0.9.21
  - ipython>=7.34
  - ipywidgets>=7.7
  - jupyterlab>=4.4
  - matplotlib-base>=3.9
  - ml_dtypes>=0.5
  - nbclient>=0.10
  - nbformat>=5.10
  - numpy>=2.1.3
  - packaging>=23.2
  - psutil>=5.9.5
  - pip
  - pip:
      - .

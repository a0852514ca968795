# Adds CuPy, about 1 GB, to the environment: conda env update --file environment-gpu.yml
name: tensorkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cupy>=14

"""What can be asked about dtypes. The dtypes themselves are in `core/dtypes.py`."""

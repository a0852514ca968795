"""The parts of `Module`, one file for each of its jobs. `../module.py` puts them together."""

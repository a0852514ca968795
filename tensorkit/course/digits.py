"""A small public data set that needs no network. Its credit and license are in `data/README.md`."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def load_digits() -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """1,797 handwritten digits as NumPy arrays: images of shape (1797, 8, 8) from 0 to 1, and their labels."""
    table = np.loadtxt(Path(__file__).with_name("data") / "digits.csv.gz", delimiter=",", encoding="utf-8")
    return (table[:, :64] / 16).astype(np.float32).reshape(-1, 8, 8), table[:, 64].astype(np.int64)

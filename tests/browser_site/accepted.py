"""The cells that may differ from their stored outputs in the self-contained site: why, and what must hold instead."""

from collections.abc import Callable
from typing import NamedTuple

from notebooks.running import comparable, errors


class Reason(NamedTuple):
    words: str
    fits: Callable  # Takes the cell that was run, and the stored one.


def _says(words):
    return lambda cell, _: "tensorkit-cannot-run" in comparable(cell) and words in comparable(cell) and not errors(cell)


def _text(cell):
    return [output.get("text") or output.get("data", {}).get("text/plain") for output in cell.outputs]


def _same_kinds(cell, stored):
    return [output.output_type for output in cell.outputs] == [output.output_type for output in stored.outputs]


PLOT = Reason("it says that the site lacks matplotlib", _says("without matplotlib"))
BFLOAT16 = Reason("it says that the site lacks bfloat16", _says("without ml_dtypes"))
PYTORCH = Reason("it says that PyTorch does not run in a browser", _says("PyTorch itself"))
INT32 = Reason("NumPy's default integers have 32 bits", lambda *cells: _same_kinds(*cells))
LAST_BIT = Reason("the picture's data differ in a float's last bit", lambda cell, stored: _text(cell) == _text(stored))

# By lesson, then by reason: the cells' ids.
ACCEPTED = {
    "08-sharing-with-numpy": {
        INT32: "experiment trace-experiment ways-in-picture views-picture backwards-picture backwards-error two-cures"
    },
    "15-surprising-gradients": {PLOT: "kinks-plot"},
    "16-training-a-network": {LAST_BIT: "graph-picture"},
}


def reason_for(lesson, cell, stored):
    for reason, ids in ACCEPTED.get(lesson, {}).items():
        if cell.id in ids.split() and reason.fits(cell, stored):
            return reason.words
    return None

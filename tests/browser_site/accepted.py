"""The cells that may differ from their stored outputs in the self-contained site: why, and what must hold instead."""

from collections.abc import Callable
from typing import NamedTuple

from notebooks.running import errors


class Reason(NamedTuple):
    words: str
    fits: Callable  # Takes the cell that was run, and the stored one.


def has_note(cell):
    """It says that something cannot run here."""
    return "tensorkit-cannot-run" in str(cell.outputs)


def _says(words):
    return lambda cell, _: has_note(cell) and words in str(cell.outputs) and not errors(cell)


def _text(cell):
    return [output.get("text") or output.get("data", {}).get("text/plain") for output in cell.outputs]


def _same_kinds(cell, stored):
    return [output.output_type for output in cell.outputs] == [output.output_type for output in stored.outputs]


PLOT = Reason("it says that the site lacks matplotlib", _says("without matplotlib"))
BFLOAT16 = Reason("it says that the site lacks bfloat16", _says("without ml_dtypes"))
INT32 = Reason("NumPy's default integers have 32 bits", _same_kinds)
LAST_BIT = Reason("the picture's data differ in a float's last bit", lambda cell, stored: _text(cell) == _text(stored))

# By lesson, then by reason: the cells' ids.
ACCEPTED = {
    "06-storage-and-strides": {PLOT: "flag flag-mended"},
    "08-sharing-with-numpy": {
        INT32: "experiment trace-experiment ways-in-picture views-picture backwards-picture backwards-error two-cures"
    },
    "09-dtypes-and-promotion": {PLOT: "clock"},
    "10-gradients-and-graphs": {PLOT: "tangent"},
    "11-fitting-a-line": {PLOT: "receipts landscape descend fitted uncleared-picture too-fast-picture playground"},
    "13-devices": {PLOT: "timings"},
    "15-surprising-gradients": {PLOT: "kinks-plot"},
    "16-training-a-network": {LAST_BIT: "graph-picture"},
    "28-the-memory-of-training": {BFLOAT16: "lost-updates autocast exercise-infer"},
}


def reason_for(lesson, cell, stored):
    for reason, ids in ACCEPTED.get(lesson, {}).items():
        if cell.id in ids.split() and reason.fits(cell, stored):
            return reason.words
    return None

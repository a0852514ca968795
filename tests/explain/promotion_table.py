"""Results recorded from real releases of PyTorch, on the CPU of Linux x86-64.

promotion_table.csv.xz has a row for each case and a column for each release. An entry is a dtype and a value, or
"error" for a RuntimeError, or "n/a" where the case needs bool tensors and the release had none.

An operand is a Python number, or a dtype and a number of dimensions: `i64:1` is tensor([3]), and `i64:0` is tensor(3).
Bool tensors hold True, integer ones 3 and floating ones 2.5. The operation `out_f32` is add() with a float32 `out=`.
"""

import ast
import csv
import functools
import lzma
from pathlib import Path

import tensorkit

NAMES = {"b": "bool", "u8": "uint8"} | {f"i{n}": f"int{n}" for n in (8, 16, 32, 64)}
NAMES |= {f"f{n}": f"float{n}" for n in (16, 32, 64)}

# These releases were recorded too, and equal another in every row.
SAME_AS = {"1.3.1": "1.3.0"} | {f"1.{minor}.0": "1.7.0" for minor in range(8, 13)}
RELEASES = [*(f"1.{minor}.0" for minor in range(8)), "1.13.0", "2.13.0", *SAME_AS]


@functools.cache
def _rows():
    with lzma.open(Path(__file__).with_suffix(".csv.xz"), "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def recorded(release):
    """{(op, left, right): entry} for one release."""
    return {(row["op"], row["left"], row["right"]): row[SAME_AS.get(release, release)] for row in _rows()}


def dtype(code):
    return getattr(tensorkit, NAMES[code])


def operand(code):
    if ":" not in code:
        return ast.literal_eval(code)
    name, ndim = code.split(":")
    value = {"b": True, "f": 2.5}.get(name[0], 3)
    return tensorkit.tensor([value] if ndim == "1" else value, dtype=dtype(name))


def entry(result):
    """A result as the table writes it."""
    if result is None:
        return "error"
    value = result.item()
    return f"{str(result.dtype).removeprefix('torch.')} {f'{value:.7g}' if isinstance(value, float) else value}"

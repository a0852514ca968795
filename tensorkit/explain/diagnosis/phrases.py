"""Pieces of the sentences that findings are made of."""

from collections.abc import Collection, Iterable

from ...errors.lines import place_name
from ..recording.places import NOWHERE, Place
from ..recording.run import Event, Operation, Parameter, Value
from ..wording import clipped, full_stopped, listed

ADD_PARENTHESES = "Add the parentheses: without them the method is not called."

# These are usually written as operators, so a learner would not find their names on the line.
_IN_WORDS = {
    "add": "the addition", "sub": "the subtraction", "rsub": "the subtraction", "mul": "the multiplication",
    "div": "the division", "rdiv": "the division", "pow": "the power", "matmul": "the matrix product",
    "add_": "the in-place addition", "sub_": "the in-place subtraction", "mul_": "the in-place multiplication",
    "div_": "the in-place division", "__getitem__": "the indexing", "__setitem__": "the indexed assignment",
    "__float__": "the conversion to a Python number", "__int__": "the conversion to a Python number",
    "__array__": "the conversion to NumPy", "tensor": "the new tensor", "data": "`.data`", "linear": "the linear layer",
    **dict.fromkeys(("eq", "ne", "gt", "ge", "lt", "le"), "the comparison"),
}  # fmt: skip


def place_of(where: Place | Event | None) -> Place | None:
    place = where.place if isinstance(where, Event) else where
    return None if place == NOWHERE else place


def file_name(place: Place) -> str:
    """Such as "train.py" or "Cell In[3]"."""
    return place_name(*place).rpartition(", line")[0]


def on(where: Place | Event | None) -> str:
    """Such as "on line 12 of train.py". A finding leaves out the name of its own file."""
    place = place_of(where)
    return f"on line {place.line} of {file_name(place)}" if place else "on a line that was not recorded"


def described(operation: Operation) -> str:
    """Such as "`relu` on line 12 of train.py"."""
    name = _IN_WORDS.get(operation.name) or f"`{operation.name.removeprefix('__').removesuffix('__')}`"
    return f"{name} {on(operation)}"


def capitalized(words: str) -> str:
    return words[:1].upper() + words[1:]


def first_line(message: str) -> str:
    """Of an error's text, as a sentence."""
    return full_stopped(clipped(message.partition("\n")[0], 200))


def names_of(parameters: Iterable[Parameter]) -> str:
    names = [f"`{each.path}`" if each.name else each.path for each in parameters]
    return listed(list(dict.fromkeys(names)), 4)


def by_number(things: Collection[object], one: str, several: str) -> str:
    return one if len(set(things)) == 1 else several


def range_of(value: Value) -> str:
    """What follows "values" or "numbers"."""
    if value.has_nan:
        return "that include nan"
    return f"of {value.low:.3g}" if value.low == value.high else f"from {value.low:.3g} to {value.high:.3g}"

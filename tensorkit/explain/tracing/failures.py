"""Why a statement raised: which part of it failed, and what the tensors that it was given looked like."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product, zip_longest
from types import TracebackType

from ..inspect.footprints import Footprint
from ..wording import clipped, listed
from .evidence import Evidence
from .function_names import called
from .reasons import code

MOST_OPERANDS = 3
MOST_NUMBERS = 12


@dataclass(frozen=True)
class NumberRow:
    """A labeled row of numbers, such as a shape, with the positions of those that are to blame."""

    label: str
    numbers: tuple[int, ...]
    blamed: tuple[int, ...]


@dataclass(frozen=True)
class Failure:
    reason: str
    operands: tuple[ast.AST, ...]
    rows: tuple[NumberRow, ...] = ()


def explain_failure(
    evidence: Evidence, error: BaseException | None, place: TracebackType | None, came_from_inside: bool
) -> Failure:
    """`place` is the traced code's entry in the traceback. An error that a `with` block swallowed is not known."""
    culprit = _culprit(evidence, place)
    subject = code(culprit) if culprit else "This line"
    if error is None:
        return Failure(f"{subject} raised an exception, and a with block silenced it.", ())
    first_line, *advice = _sentences(error) or [""]
    reason = f"{subject} raised {type(error).__name__}{f': {clipped(first_line, 300)}' if first_line else '.'}"
    message = " ".join([first_line, *advice])
    if culprit is None:
        return Failure(reason, ())

    operands = [node for node in evidence.operands(culprit) if node in evidence.seen][:MOST_OPERANDS]
    places = [(code(node), evidence.seen[node].place) for node in operands]
    if isinstance(culprit, ast.AugAssign) and (target := evidence.after.names.get(code(culprit.target))):
        places.insert(0, (code(culprit.target), target.place))
    rows: tuple[NumberRow, ...] = ()
    remark = ""
    if came_from_inside:  # What the learner's function was given need not be what failed in it.
        return Failure(reason, tuple(operands))
    if called(culprit) == "view" and places and "stride" in message:
        rows, remark = _reading_order(*places[0])
    elif len(places) == 2 and not isinstance(culprit, ast.Subscript | ast.Assign) and _is_about_shapes(message):
        is_product = isinstance(getattr(culprit, "op", None), ast.MatMult) or called(culprit) in ("matmul", "mm", "dot")
        is_pointwise = not isinstance(culprit, ast.Call) or "must match the size" in message or "broadcast" in message
        rows, remark = _inner_sizes(*places) if is_product else _clash(*places) if is_pointwise else ((), "")
    if not rows:  # With rows, the picture and its remark take the place of the error's own advice.
        facts = [f"{name} is {place.dtype} with shape {place.shape}" for name, place in dict(places).items()]
        remark = clipped(" ".join(advice), 400)
        remark += f" Here {listed(facts)}." if facts and called(culprit) != "backward" else ""
    return Failure(f"{reason} {remark.strip()}".strip(), tuple(operands), rows)


def _sentences(error: BaseException) -> list[str]:
    """The lines of the error's message, without those that only make sense as a diagram."""
    try:
        lines = [line.split() for line in str(error)[:2000].splitlines() if line.strip()]
    except Exception:  # A learner's own exception class can be broken too.
        return []
    prose = [" ".join(words) for words in lines if words is lines[0] or sum(map(str.isalpha, words)) > 1]
    return [line if line.endswith((".", "?", "!", ":")) else f"{line}." for line in prose]


def _is_about_shapes(message: str) -> bool:
    return any(word in message for word in ("size", "shape"))


def _culprit(evidence: Evidence, place: TracebackType | None) -> ast.AST | None:
    """The smallest part of the statement that holds the instruction that failed."""
    parts = evidence.statement.parts
    whole = parts[-1] if parts else None
    if place is None:
        return whole
    line, end_line, column, end_column = next(islice(place.tb_frame.f_code.co_positions(), place.tb_lasti // 2, None))
    if line is None or end_line is None or column is None or end_column is None:
        return whole
    holders = [
        node
        for node in evidence.statement.walk()
        if isinstance(node, ast.expr)
        and (node.lineno, node.col_offset) <= (line, column)
        and (node.end_lineno or 0, node.end_col_offset or 0) >= (end_line, end_column)
    ]
    return holders[-1] if holders and not isinstance(getattr(holders[-1], "ctx", None), ast.Store) else whole


def _reading_order(name: str, place: Footprint) -> tuple[tuple[NumberRow, ...], str]:
    indices = islice(product(*(range(min(size, MOST_NUMBERS)) for size in place.shape)), MOST_NUMBERS)
    locations = tuple((place.address_of(index) - place.storage.start) // place.itemsize for index in indices)
    jumps = tuple(i for i in range(2, len(locations)) if locations[i] - locations[i - 1] != locations[1] - locations[0])
    remark = f"Row by row, {name} does not step evenly through its storage, and a view needs one stride for each axis."
    return (NumberRow(f"{name} reads locations", locations, jumps),), remark


def _clash(first: tuple[str, Footprint], second: tuple[str, Footprint]) -> tuple[tuple[NumberRow, ...], str]:
    pairs = list(zip_longest(reversed(first[1].shape), reversed(second[1].shape), fillvalue=1))
    clashes = [i for i, (a, b) in enumerate(pairs) if a != b and 1 not in (a, b)]
    if not clashes:
        return (), ""
    a, b = pairs[clashes[0]]
    rows = tuple(_shapes((first, clashes), (second, clashes)))
    return rows, f"Shapes line up from the right, where {a} meets {b} and neither is 1."


def _inner_sizes(first: tuple[str, Footprint], second: tuple[str, Footprint]) -> tuple[tuple[NumberRow, ...], str]:
    left, right = first[1].shape, second[1].shape
    inner = min(1, len(right) - 1)
    if not left or not right or left[-1] == right[-1 - inner]:
        return (), ""
    remark = f"A row of {first[0]} has length {left[-1]}, but a column of {second[0]} has length {right[-1 - inner]}."
    return tuple(_shapes((first, [0]), (second, [inner]))), remark


def _shapes(*operands: tuple[tuple[str, Footprint], list[int]]) -> Iterator[NumberRow]:
    """Each operand comes with the axes to blame, counted from the right."""
    for (name, place), axes in operands:
        yield NumberRow(f"shape of {name}", place.shape, tuple(len(place.shape) - 1 - axis for axis in axes))

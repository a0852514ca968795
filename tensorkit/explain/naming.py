"""What the learner calls a tensor: by a variable that holds it, or by the code that made it."""

import ast
import dis
import linecache
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from types import CodeType
from typing import NamedTuple

from ..lines import Line, describe
from .footprints import Array, is_tensor

MOST_ITEMS = 50  # How far to look into one list, dict or object.
MOST_DEPTH = 8
MOST_LOOKS = 1_000_000  # At items, in all.


def named_tensors(scope: Mapping[str, object], most_items: int = MOST_ITEMS) -> list[tuple[str, Array]]:
    """The variables that hold tensors, then those inside lists, dicts and objects, such as `model.fc.weight`.

    Only plain attributes are read, so no property or other code of the learner's runs.
    """
    level = [(name, value) for name, value in scope.items() if not name.startswith("_") and name not in ("In", "Out")]
    found = []
    seen: set[int] = set()
    for _ in range(MOST_DEPTH):
        inner: list[tuple[str, object]] = []
        for name, value in level:
            if issubclass(type(value), int | float | str):
                continue
            if is_tensor(value):
                found.append((name, value))
            elif id(value) not in seen and len(seen) * most_items < MOST_LOOKS:
                seen.add(id(value))
                inner += islice(_contents(name, value), most_items)
        level = inner
    return found


def _contents(name: str, holder: object) -> Iterator[tuple[str, object]]:
    if type(holder) in (list, tuple) and isinstance(holder, list | tuple):
        yield from ((f"{name}[{position}]", item) for position, item in enumerate(holder))
    elif type(holder) is dict:
        yield from ((f"{name}[{key!r}]", item) for key, item in holder.items() if type(key) in (str, int))
    elif type(holder).__module__ == "__main__" or any(each.__name__ == "Module" for each in type(holder).__mro__):
        attributes = object.__getattribute__(holder, "__dict__") if type(holder).__dictoffset__ else {}
        for table in (*(attributes.get(each, {}) for each in ("_parameters", "_buffers", "_modules")), attributes):
            for key, item in table.items() if isinstance(table, dict) else ():
                if not key.startswith("_"):
                    yield f"{name}[{key}]" if key.isdigit() else f"{name}.{key}", item


def quoted(line: Line | None) -> str:
    """Such as "`y += 1` (Cell In[3], line 2)", which can stand in a sentence."""
    place, _, code = describe(line).partition(":  ") if line else ("", "", "")
    return f"`{code[:80]}{'…' * (len(code) > 80)}` ({place})" if code else place


class Origin(NamedTuple):
    code: str = ""  # Such as "w * x" or "y += 1".
    is_expression: bool = False
    is_operator: bool = False
    assigned_to: str = ""


def origin_of(line: Line) -> Origin:
    """The part of the learner's line that was running, and the variable that its result went into."""
    instructions = (each for each in dis.get_instructions(line[0]) if each.opname != "EXTENDED_ARG")
    running, following = next((pair for pair in pairwise(instructions) if pair[1].offset > line[1]), (None, None))
    if running is None or following is None:
        return Origin()
    target = ""
    if following.opname.startswith(("STORE_NAME", "STORE_FAST", "STORE_GLOBAL", "STORE_DEREF")):
        target = following.argval[0] if isinstance(following.argval, tuple) else following.argval
    code, is_operator = _source_of(line[0], running), running.opname == "BINARY_OP"
    if running.opname.startswith("STORE_"):  # As in `y[0] = 1`, of which the instruction covers only `y[0]`.
        return Origin(f"{code} = …" if code else "")
    if running.opname == "FOR_ITER":
        return Origin()
    try:
        [statement] = ast.parse(code).body
    except (SyntaxError, ValueError):  # There is no source, or a magic has shifted it.
        return Origin("", False, is_operator, target)
    return Origin(code, isinstance(statement, ast.Expr), is_operator, target)


def _source_of(code: CodeType, instruction: dis.Instruction) -> str:
    first, last, start, end = instruction.positions or (None,) * 4
    if first is None or first != last or start is None:
        return ""
    return linecache.getline(code.co_filename, first).encode()[start:end].decode(errors="replace")

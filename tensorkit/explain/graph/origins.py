"""The piece of the learner's code that made a node, and the variable that its result went into."""

import ast
import dis
import linecache
from itertools import pairwise
from types import CodeType
from typing import NamedTuple

from ...errors.lines import Line, describe, line_number
from .facts import Site


def quoted(line: Line | None) -> str:
    """Such as "`y += 1` (Cell In[3], line 2)", which can stand in a sentence."""
    place, _, code = describe(line).partition(":  ") if line else ("", "", "")
    return f"`{code[:80]}{'…' * (len(code) > 80)}` ({place})" if code else place


def site_of(line: Line) -> Site:
    file, number = line[0].co_filename, line_number(line)
    return Site(file, number, line[1], linecache.getline(file, number).strip(), _loop_around(file, number))


def _loop_around(file: str, number: int) -> str:
    """The first line of the innermost loop that a line is in, going by indentation."""
    lines = [each for each in linecache.getlines(file)[:number] if each.strip()]
    if not lines or "for " in lines[-1]:  # A comprehension, or a loop on one line.
        return ""
    depth = len(lines[-1]) - len(lines[-1].lstrip())
    for line in reversed(lines):
        if (indent := len(line) - len(line.lstrip())) < depth:
            depth = indent
            if line.lstrip().startswith(("for ", "while ", "def ")):
                return "" if line.lstrip().startswith("def ") else line.strip()
    return ""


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

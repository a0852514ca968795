"""Getting a version of one of the learner's functions that reports on itself, as the traced cell does."""

import __future__

import ast
import copy
import linecache
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any, TypeAlias

from ...errors.lines import place_name
from .hooks import PLACEHOLDER, Program, minds_references, with_hooks
from .steps import Listing

Definition: TypeAlias = ast.FunctionDef | ast.Lambda

FUTURE_FLAGS = __future__.annotations.compiler_flag
# Reading a function's variables refreshes the dict that these calls share, so it could change what they do.
READS_ITS_OWN_VARIABLES = ("locals", "vars", "exec", "eval")


@dataclass(frozen=True)
class Function:
    name: str
    definition: ast.FunctionDef  # A lambda is made into one that only returns.
    program: Program
    listing: Listing


class SourceFile:
    """A cell or a file, as it reads now."""

    def __init__(self, filename: str, flags: int) -> None:
        linecache.checkcache(filename)
        self.filename, self.lines = filename, linecache.getlines(filename)
        self._definitions: list[Definition] = []
        self._codes: set[CodeType] = set()
        try:
            tree = _compile("".join(self.lines), filename, flags | ast.PyCF_ONLY_AST)
            # A file is compiled as a whole, and a cell statement by statement, which gives slightly different code.
            for body in (tree.body, *([each] for each in tree.body)):
                module = _compile(ast.Module(body, []), filename, flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                self._codes.update(_codes_in(module))
        except (SyntaxError, ValueError):
            return
        self._definitions = [node for node in ast.walk(tree) if isinstance(node, Definition)]

    def function(self, code: CodeType) -> Function | None:
        """None unless this source compiles to exactly this code, for a file may be edited after it is imported."""
        node = next((each for each in reversed(self._definitions) if _defines(each, code)), None)
        if node is None or code not in self._codes:
            return None
        definition = _as_def(node)
        lines = self.lines[code.co_firstlineno - 1 : node.end_lineno]
        place = place_name(self.filename, code.co_firstlineno).rpartition(", ")[0]
        listing = Listing(place, code.co_firstlineno, tuple(textwrap.dedent("".join(lines)).rstrip().split("\n")))
        name = code.co_qualname.rpartition("<locals>.")[2] if isinstance(node, ast.FunctionDef) else "lambda"
        return Function(name, definition, Program(definition), listing)


def hooked_code(function: Function, code: CodeType, hooks: object) -> CodeType | None:
    """Code that can take the place of `code` in a function, or None if the function must be left as it is."""
    if code.co_name == "__del__" or minds_references(function.definition):
        return None
    calls = (node for node in ast.walk(function.definition) if isinstance(node, ast.Call))
    if any(isinstance(call.func, ast.Name) and call.func.id in READS_ITS_OWN_VARIABLES for call in calls):
        return None
    definition = copy.copy(function.definition)
    definition.body = function.program.body
    module = ast.fix_missing_locations(ast.Module([_enclosed(definition, code)], []))
    try:
        compiled = _compile(module, code.co_filename, code.co_flags & FUTURE_FLAGS)
    except SyntaxError:  # Python limits how deeply blocks are nested, and the hooks add one.
        return None
    hooked = next(each for each in _codes_in(compiled) if PLACEHOLDER in each.co_consts)
    is_alike = (hooked.co_freevars, set(hooked.co_varnames)) == (code.co_freevars, set(code.co_varnames))
    return with_hooks(hooked, hooks) if is_alike else None


def _enclosed(definition: ast.FunctionDef, code: CodeType) -> ast.stmt:
    """Put it inside empty classes and functions named as its own were, so that each name means what it did there."""
    enclosed: ast.stmt = definition
    *outer, _ = code.co_qualname.replace(".<locals>", "()").split(".")
    for name in reversed(outer):
        is_function = name.endswith(("()", ">"))  # A comprehension, such as <listcomp>, is a function too.
        heading = f"def f({', '.join(code.co_freevars)})" if is_function else "class C"
        wrapper = ast.parse(f"{heading}: pass").body[0]
        assert isinstance(wrapper, ast.FunctionDef | ast.ClassDef)
        wrapper.name, wrapper.body = name.removesuffix("()"), [enclosed]
        enclosed = wrapper
    return enclosed


def _as_def(node: Definition) -> ast.FunctionDef:
    if isinstance(node, ast.FunctionDef):
        return node
    definition = ast.parse("def f(): pass").body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.name, definition.args = "<lambda>", node.args
    definition.body = [ast.copy_location(ast.Return(node.body), node.body)]
    return ast.copy_location(definition, node)


def _defines(node: Definition, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
        return (node.name, first) == (code.co_name, code.co_firstlineno)
    if ("<lambda>", node.lineno) != (code.co_name, code.co_firstlineno):
        return False
    # A line may hold several lambdas, so ask where the instructions came from.
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    return any(stop and start <= (line or 0, column or 0) < end for line, _, column, stop in code.co_positions())


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def _compile(source: str | ast.Module, filename: str, flags: int) -> Any:
    with warnings.catch_warnings(action="ignore"):  # Python gave its warnings when it first compiled this source.
        return compile(source, filename, "exec", flags, dont_inherit=True)

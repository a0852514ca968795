"""A notebook's code as top-level statements, each with the names that it reads, binds and changes."""

import ast
import re
import symtable
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

MAGIC = re.compile(r"^([ \t]*(?:\w+ *= *)?)([%!][\w%].*)$", re.MULTILINE)
FOOT = re.compile(r"\s+#|#.*END SOLUTION")  # A comment that belongs to the statement above it.
SETS_UP_A_LIBRARY = re.compile(r"seed|\bset_")
AFFECTS_EVERYTHING = re.compile(r"import \*|\bas_torch\b|\bsys\.path\b|\bsimulate\(|\bset_default_")


@dataclass(frozen=True, eq=False)
class Statement:
    cell: int  # Its cell's position in the notebook, from 0.
    text: str  # As it was written, with the comments and blank lines above it.
    tree: ast.Module
    may_raise: bool = False  # Its cell has the tag raises-exception.

    @cached_property
    def code(self) -> str:
        """Plain Python, without comments or magics."""
        return ast.unparse(self.tree)

    @property
    def place(self) -> str:
        """How a message points at it."""
        lines = (self.text.strip() if self.code == "pass" else self.code).splitlines()
        first = next((line for line in lines if not line.startswith("@")), "").removesuffix(":")
        return f"cell {self.cell + 1}, `{textwrap.shorten(first, 70, placeholder=' ...')}`"

    @property
    def is_import(self) -> bool:
        return all(isinstance(node, ast.Import | ast.ImportFrom) for node in self.tree.body)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.tree.body[0], ast.FunctionDef | ast.ClassDef)

    @property
    def packages(self) -> set[str]:
        """The top-level packages that it imports from."""
        nodes = list(ast.walk(self.tree))
        modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
        return {module.partition(".")[0] for module in modules}

    @cached_property
    def binds(self) -> set[str]:
        symbols = symtable.symtable(self.code, "<cell>", "exec").get_symbols()
        return {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}

    @cached_property
    def reads(self) -> set[str]:
        """The notebook's names that it needs, inside its functions too. A magic might read any word in it."""
        in_magics = {word for _, magic in MAGIC.findall(self.text) for word in re.findall(r"\w+", magic)}
        return in_magics | set(_global_reads(symtable.symtable(self.code, "<cell>", "exec")))

    def changes(self, libraries: set[str]) -> set[str]:
        """The names whose objects it may change, as `cases.append(x)`, `x[0] = 1` and `@task.mistake(...)` do."""
        changed: list[ast.expr] = []
        for node in _outside_functions(self.tree):
            if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
                changed.append(node)
            elif isinstance(node, ast.FunctionDef):
                changed += [mark for mark in node.decorator_list if method_called(mark) == "mistake"]
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and method_called(node.value):
                callee = node.value.func
                if _root(callee) not in libraries or SETS_UP_A_LIBRARY.search(ast.unparse(callee)):
                    changed.append(callee)
        return set(map(_root, changed))


def statements_of(notebook: Any) -> list[Statement]:
    return [
        statement
        for number, cell in enumerate(notebook.cells)
        if cell.cell_type == "code"
        for statement in split(number, cell.source, "raises-exception" in cell.metadata.get("tags", ()))
    ]


def split(cell: int, source: str, may_raise: bool = False) -> list[Statement]:
    """A cell's statements. Those that share a line stay together, and so does a cell that is not Python."""
    lines, groups = source.split("\n"), list[list[ast.stmt]]()
    for node in _parse(source):
        if groups and node.lineno == groups[-1][-1].end_lineno:
            groups[-1].append(node)
        else:
            groups.append([node])
    statements, start = [], 0
    for group in groups:
        end = len(lines) if group is groups[-1] else group[-1].end_lineno or 0
        while end < len(lines) and FOOT.match(lines[end]):
            end += 1
        statements.append(Statement(cell, "\n".join(lines[start:end]), ast.Module(group, []), may_raise))
        start = end
    return statements


def needed_for(names: Iterable[str], statements: Sequence[Statement]) -> list[Statement]:
    """The statements, in order, that it takes to give these names their values."""
    libraries = {name for statement in statements if statement.is_import for name in statement.binds}
    writes = {statement: statement.binds | statement.changes(libraries) for statement in statements}
    found = {statement for statement in statements if AFFECTS_EVERYTHING.search(statement.code)}
    wanted = set(names).union(*(statement.reads for statement in found))
    while more := {s for s in statements if s not in found and writes[s] & wanted}:
        found |= more
        wanted.update(*(statement.reads for statement in more))
    return [statement for statement in statements if statement in found]


def method_called(node: ast.AST) -> str | None:
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else None


def _parse(source: str) -> list[ast.stmt]:
    """IPython's magics become statements that do nothing."""
    for attempt in (source, MAGIC.sub(lambda line: line[1] + ("None" if "=" in line[1] else "pass"), source)):
        try:
            symtable.symtable(attempt, "<cell>", "exec")
            return ast.parse(attempt).body
        except SyntaxError:
            continue
    return ast.parse("pass").body


def _global_reads(scope: symtable.SymbolTable) -> Iterator[str]:
    is_top = scope.get_type() == "module"
    yield from (s.get_name() for s in scope.get_symbols() if s.is_referenced() and (is_top or s.is_global()))
    for inner in scope.get_children():
        yield from _global_reads(inner)


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _outside_functions(child)


def _root(node: ast.expr) -> str:
    """The `x` of `x.grad[0].zero_()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""

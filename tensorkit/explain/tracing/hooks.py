"""Compiling source so that it reports on itself as it runs.

The line `y = x.t()` becomes, in effect:

    hooks.begin(0)
    y = hooks.note(1, hooks.note(0, x).t())
    hooks.done(0)

`note` hands its value straight back, so everything runs once and in the usual order. A program is a cell, or the body
of one function, which then stands under `with hooks:`. The functions, classes, lambdas and comprehensions inside it are
left as they were written.
"""

import ast
import copy
from dataclasses import dataclass
from types import CodeType
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)

# The hooks take this constant's place in the compiled code, so they need no name among the learner's variables.
PLACEHOLDER = "\0the hooks of a trace"

NOTED = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare)
NOTED_WHOLE = (ast.ListComp, ast.DictComp)
LEFT_ALONE = (ast.Lambda, ast.GeneratorExp, ast.SetComp, ast.JoinedStr)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Statement:
    """A simple statement, or the heading of a compound one."""

    node: ast.stmt
    parts: tuple[ast.AST, ...]  # What it runs itself, without the statements in its body.
    loop: ast.stmt | None  # The outermost loop that it belongs to.

    @property
    def lines(self) -> range:
        last = max((getattr(part, "end_lineno", 0) for part in self.parts), default=0)
        return range(self.node.lineno, max(last, self.node.lineno) + 1)

    def walk(self) -> list[ast.AST]:
        return [node for part in self.parts for node in ast.walk(part)]

    def targets(self) -> list[str]:
        """The code of whatever it assigns to."""
        nodes = self.walk()
        private = {name for each in nodes if isinstance(each, ast.comprehension) for name in ast.walk(each.target)}
        stores = (node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store))
        return [ast.unparse(node) for node in stores if node not in private]


def minds_references(tree: ast.AST) -> bool:
    """Whether the code calls something that refuses an array to which anyone else refers, however weakly."""
    return any(isinstance(node, ast.Attribute) and node.attr in ("resize", "swap_tensors") for node in ast.walk(tree))


class Program:
    """The hooks are given numbers, which index `statements` and `expressions`."""

    def __init__(self, tree: ast.Module | ast.FunctionDef) -> None:
        self.tree = tree
        self.statements: list[Statement] = []
        self.expressions: list[ast.expr] = []
        names = sorted(_outer_names(tree), key=lambda name: (name.lineno, name.col_offset))
        self.outer_names = list(dict.fromkeys(name.id for name in names))
        self.body = self._cell(tree) if isinstance(tree, ast.Module) else self._function(tree)

    def compiled(self, filename: str, hooks: object, flags: int = 0) -> CodeType:
        module = ast.fix_missing_locations(ast.Module(self.body, []))
        return with_hooks(compile(module, filename, "exec", flags, dont_inherit=True), hooks)

    def statement_at(self, line: int) -> Statement | None:
        return next((each for each in self.statements if line in each.lines), None)

    def overwritten(self) -> set[str]:
        """The variables that the source assigns before it first reads them."""
        read: set[str] = set()
        assigned: set[str] = set()
        for statement in self.statements:
            names = [node for node in statement.walk() if isinstance(node, ast.Name)]
            is_update = isinstance(statement.node, ast.AugAssign)
            read |= {name.id for name in names if is_update or not isinstance(name.ctx, ast.Store)}
            assigned |= {name.id for name in names} - read
        return assigned

    def _cell(self, tree: ast.Module) -> list[ast.stmt]:
        # Nothing may come before these.
        futures = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
        rest = [node for node in tree.body if node not in futures]
        return [*futures, _hook(rest[0], "start"), *self._block(rest, None)] if rest else [*futures]

    def _function(self, tree: ast.FunctionDef) -> list[ast.stmt]:
        body = self._block(tree.body[ast.get_docstring(tree) is not None :], None) or [ast.Pass()]
        return [ast.copy_location(ast.With([ast.withitem(ast.Constant(PLACEHOLDER))], body), tree)]

    def _block(self, body: list[ast.stmt], loop: ast.stmt | None) -> list[ast.stmt]:
        return [hooked for node in body for hooked in self._statement(node, loop)]

    def _statement(self, node: ast.stmt, loop: ast.stmt | None) -> list[ast.stmt]:
        if isinstance(node, ast.Nonlocal) or (isinstance(node, ast.Global) and isinstance(self.tree, ast.FunctionDef)):
            return [node]
        new: Any = copy.copy(node)
        if isinstance(node, ast.Try | ast.TryStar):
            new.body, new.orelse = self._block(node.body, loop), self._block(node.orelse, loop)
            new.handlers = [self._branch(handler, _hook(handler, "caught"), loop) for handler in node.handlers]
            new.finalbody = node.finalbody and [_hook(node.finalbody[0], "caught"), *self._block(node.finalbody, loop)]
            return [new]

        loop = loop or (node if isinstance(node, ast.For | ast.While) else None)
        number = len(self.statements)
        self.statements.append(Statement(node, _parts(node), loop))
        begin, done = _hook(node, "begin", number), _hook(node, "done", number)
        match node:
            case ast.If() | ast.While():
                new.test = self._noted(node.test)
                new.body = [_hook(node, "done", number, True), *self._block(node.body, loop)]
                new.orelse = [_hook(node, "done", number, False), *self._block(node.orelse, loop)]
                if isinstance(node, ast.While):  # The test begins anew on each iteration.
                    new.test = ast.copy_location(ast.BoolOp(ast.Or(), [begin.value, new.test]), node.test)
                    return [new]
            case ast.For():
                new.iter = self._noted(node.iter)
                new.body = [_hook(node, "iterate", number), *self._block(node.body, loop)]
                new.orelse = [_hook(node, "ended", number), *self._block(node.orelse, loop)]
            case ast.With():
                new.body = [done, *self._block(node.body, loop)]
                return [begin, new, _hook(node, "ended", number)]
            case ast.Match():
                new.cases = [self._branch(case, done, loop) for case in node.cases]
                return [begin, new, _hook(node, "ended", number)]
            case ast.Break() | ast.Continue():
                return [begin, done, node]
            case ast.Return():
                new.value = _hook(node, "returns", number, self._noted(node.value) or ast.Constant(None)).value
            case ast.Expr() if isinstance(self.tree, ast.Module) and node is self.tree.body[-1]:
                new.value = _hook(node, "keep", self._noted(node.value)).value
                return [begin, new, done]
            case ast.Expr() | ast.Assign() | ast.AugAssign() | ast.Assert():
                return [begin, self._with_notes_inside(node), done]
            case ast.AnnAssign(value=ast.expr() as value):
                new.value = self._noted(value)
                return [begin, new, done]
            case _:
                return [begin, node, done]
        return [begin, new]

    def _branch(self, branch: Any, hook: ast.stmt, loop: ast.stmt | None) -> Any:
        new = copy.copy(branch)
        new.body = [hook, *self._block(branch.body, loop)]
        return new

    def _noted(self, node: Any) -> Any:
        if not isinstance(node, ast.AST) or isinstance(node, LEFT_ALONE):
            return node
        if isinstance(node, ast.Call) and minds_references(node.func):
            return node
        if isinstance(node, ast.Yield | ast.YieldFrom):
            return self._pausing(node)
        new: Any = node if isinstance(node, NOTED_WHOLE) else self._with_notes_inside(node)
        if not isinstance(node, NOTED + NOTED_WHOLE) or isinstance(getattr(node, "ctx", None), ast.Store):
            return new
        self.expressions.append(node)
        return _hook(node, "note", len(self.expressions) - 1, new).value

    def _pausing(self, node: ast.Yield | ast.YieldFrom) -> ast.expr:
        """A yield is a step of its own, much as a return is."""
        self.statements.append(Statement(ast.copy_location(ast.Return(node.value), node), (node,), None))
        number, new = len(self.statements) - 1, copy.copy(node)
        new.value = _hook(node, "yields", number, self._noted(node.value) or ast.Constant(None)).value
        return new

    def _with_notes_inside(self, node: Node) -> Node:
        new = copy.copy(node)
        for field, child in ast.iter_fields(node):
            if field == "func" and isinstance(child, ast.Attribute):  # A bound method would hold on to its object.
                setattr(new, field, self._with_notes_inside(child))
            else:
                setattr(new, field, list(map(self._noted, child)) if isinstance(child, list) else self._noted(child))
        return new


def with_hooks(code: CodeType, hooks: object) -> CodeType:
    constants = (hooks if isinstance(each, str) and each == PLACEHOLDER else each for each in code.co_consts)
    return code.replace(co_consts=tuple(constants))


def _outer_names(node: ast.AST) -> list[ast.Name]:
    """The names in this code, less those that a function or a comprehension keeps to itself."""
    if isinstance(node, ast.Name):
        return [node]
    names = [name for child in ast.iter_child_nodes(node) for name in _outer_names(child)]
    if isinstance(node, COMPREHENSIONS):
        own = {name.id for each in node.generators for name in _outer_names(each.target)}
        return [name for name in names if name.id not in own] + _outer_names(node.generators[0].iter)
    if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
        return names
    own = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    own |= {each.arg for each in ast.walk(getattr(node, "args", ast.Pass())) if isinstance(each, ast.arg)}
    own -= {name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names}
    return [name for name in names if name.id not in own]


def _parts(node: ast.stmt) -> tuple[ast.AST, ...]:
    match node:
        case ast.If() | ast.While():
            return (node.test,)
        case ast.For():
            return (node.target, node.iter)
        case ast.With():
            return tuple(part for item in node.items for part in (item.context_expr, item.optional_vars) if part)
        case ast.Match():
            return (node.subject,)
    return () if isinstance(node, DEFINITIONS) else (node,)


def _hook(place: ast.AST, name: str, *arguments: int | ast.expr) -> ast.Expr:
    """The statement `hooks.name(*arguments)`, which tracebacks will put at `place`."""
    values = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    call = ast.Call(ast.Attribute(ast.Constant(PLACEHOLDER), name, ast.Load()), values, [])
    return ast.copy_location(ast.Expr(ast.copy_location(call, place)), place)

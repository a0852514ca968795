"""Looking at the learner's source. A check finds a fault from the run, and comes here only to name the best line."""

import ast
import functools
import linecache
import re
from collections.abc import Iterable, Iterator

from ..recording.places import Place

_RATE = re.compile(r"(^|_)(lr|rate|eta|alpha|step_size)($|_)", re.IGNORECASE)


def enclosing(place: Place, *kinds: type[ast.stmt]) -> Place | None:
    return next((Place(place.file, each.lineno) for each in _around(place) if isinstance(each, kinds)), None)


def enclosing_no_grad(stack: Iterable[Place]) -> Place | None:
    """The `with` statement or decorator that turns recording off for these running lines."""
    for place in stack:
        for node in _around(place):
            blocks = [item.context_expr for item in getattr(node, "items", ())]
            for each in (*blocks, *getattr(node, "decorator_list", ())):
                if _names_in(each) & {"no_grad", "inference_mode", "set_grad_enabled"}:
                    return Place(place.file, each.lineno)
    return None


def named_but_not_called(method: str, files: Iterable[str]) -> Place | None:
    """A statement such as `optimizer.step`, which does nothing."""
    for place, node in _statements(files):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Attribute) and node.value.attr == method:
            return place
    return None


def setting_of_rate(place: Place, in_a_loop: bool = False) -> Place | None:
    """The assignment to a variable or key that this line uses, and that is named as learning rates are."""
    rates = {name for node in _around(place)[:1] for name in _names_in(node) if _RATE.search(name)}
    if in_a_loop:
        rates.add("lr")  # The key in an optimizer's groups.
    for where, node in _statements([place.file]):
        is_setting = where != place and any(rates & _names_in(each) for each in _targets(node))
        if is_setting and (not in_a_loop or enclosing(where, ast.For, ast.While)):
            return where
    return None


def adding_to(collection: str, files: Iterable[str]) -> Place | None:
    """A statement that puts something into a list or dict."""
    for place, node in _statements(files):
        receivers: list[ast.expr] = [each for each in _targets(node) if isinstance(each, ast.Subscript)]
        match node:
            case ast.Expr(ast.Call(ast.Attribute(receiver, "append" | "extend" | "insert"))) | ast.AugAssign(receiver):
                receivers.append(receiver)
        if any(collection in _names_in(each) for each in receivers):
            return place
    return None


def discards_result(place: Place) -> str:
    """If the line is a bare call, as `x.view(-1)` is, the name of what it calls. For a bare `x - y`, "operator"."""
    for node in _around(place):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(attr=name) | ast.Name(name))):
                return name
            case ast.Expr(ast.Call()):
                return "call"
            case ast.Expr(ast.BinOp()):
                return "operator"
    return ""


def rebinds_loop_variable(place: Place) -> bool:
    """As `p = p - step` does in `for p in parameters:`."""
    around = _around(place)
    assigned = {each.id for node in around[:1] for each in _targets(node) if isinstance(each, ast.Name)}
    return any(isinstance(node, ast.For) and assigned & _names_in(node.target) for node in around)


def _around(place: Place) -> list[ast.stmt]:
    """The statements that a line is in, the innermost first."""
    statements = [node for _, node in _statements([place.file])]
    return [each for each in reversed(statements) if each.lineno <= place.line <= (each.end_lineno or 0)]


def _statements(files: Iterable[str]) -> Iterator[tuple[Place, ast.stmt]]:
    for file in files:
        for node in _parsed("".join(linecache.getlines(file))):
            yield Place(file, node.lineno), node


@functools.lru_cache(maxsize=32)
def _parsed(source: str) -> list[ast.stmt]:
    try:
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    except SyntaxError:  # The file has been edited since it ran, or is a cell with IPython's own syntax.
        return []


def _names_in(node: ast.AST) -> set[str]:
    """Variables, attributes and the keys of dicts."""
    parts = (getattr(each, field, None) for each in ast.walk(node) for field in ("id", "attr", "value"))
    return {each for each in parts if isinstance(each, str)}


def _targets(node: ast.stmt) -> list[ast.expr]:
    if isinstance(node, ast.AugAssign | ast.AnnAssign):
        return [node.target]
    return node.targets if isinstance(node, ast.Assign) else []

"""Looking at the learner's source. A check finds a fault from the run, and comes here only to name the best line."""

import ast
import functools
import linecache
import re
from collections.abc import Iterable, Iterator

from ..recording.places import Place


def _tree(file: str) -> ast.Module:
    return _parsed("".join(linecache.getlines(file)))


@functools.lru_cache(maxsize=32)
def _parsed(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:  # The file has been edited since it ran.
        return ast.Module([], [])


def statements_around(place: Place) -> list[ast.stmt]:
    """The innermost comes first."""
    statements = [node for node in ast.walk(_tree(place.file)) if isinstance(node, ast.stmt)]
    return [each for each in reversed(statements) if each.lineno <= place.line <= (each.end_lineno or 0)]


def enclosing(place: Place, kind: type[ast.stmt]) -> Place | None:
    return next((Place(place.file, each.lineno) for each in statements_around(place) if isinstance(each, kind)), None)


def _statements(files: Iterable[str]) -> Iterator[tuple[Place, ast.stmt]]:
    for file in files:
        for node in ast.walk(_tree(file)):
            if isinstance(node, ast.stmt):
                yield Place(file, node.lineno), node


def named_but_not_called(method: str, files: Iterable[str]) -> Place | None:
    """A statement such as `optimizer.step`, which does nothing."""
    for place, node in _statements(files):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Attribute) and node.value.attr == method:
            return place
    return None


def _names_in(node: ast.AST) -> set[str]:
    """Variables, attributes and the keys of dicts."""
    names = (
        getattr(each, "id", None) or getattr(each, "attr", None) or getattr(each, "value", None)
        for each in ast.walk(node)
    )
    return {name for name in names if isinstance(name, str)}


def _targets(node: ast.stmt) -> list[ast.expr]:
    if isinstance(node, ast.AugAssign | ast.AnnAssign):
        return [node.target]
    return node.targets if isinstance(node, ast.Assign) else []


def setting_of_rate(place: Place, in_a_loop: bool = False) -> Place | None:
    """The assignment to a variable or key that this line uses, and that is named as learning rates are."""
    used = {name for each in statements_around(place)[:1] for name in _names_in(each)} | (
        {"lr"} if in_a_loop else set()
    )
    rates = {name for name in used if re.search(r"lr|rate|eta|alpha|step_size", name.lower())}
    for where, node in _statements([place.file]):
        is_in_a_loop = enclosing(where, ast.For) or enclosing(where, ast.While) if _targets(node) else None
        if (
            any(rates & _names_in(each) for each in _targets(node))
            and where != place
            and (is_in_a_loop or not in_a_loop)
        ):
            return where
    return None


def adding_to(collection: str, files: Iterable[str]) -> Place | None:
    """A statement that puts something into a list or dict."""
    for place, node in _statements(files):
        call = node.value if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None
        receivers = [call.func] if call and getattr(call.func, "attr", "") in ("append", "extend", "insert") else []
        receivers += [
            each for each in _targets(node) if isinstance(each, ast.Subscript) or isinstance(node, ast.AugAssign)
        ]
        if any(collection in _names_in(each) for each in receivers):
            return place
    return None


def discards_result(place: Place) -> str:
    """If the line is a bare call, as `x.view(-1)` is, or a bare operation, the name of what it calls."""
    for node in statements_around(place):
        if node.lineno < place.line and not isinstance(node, ast.Expr):
            break
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            return str(getattr(node.value.func, "attr", None) or getattr(node.value.func, "id", "call"))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.BinOp):
            return "operator"
    return ""


def rebinds_loop_variable(place: Place) -> bool:
    """As `p = p - step` does in `for p in parameters:`."""
    around = statements_around(place)
    assigned = {each.id for node in around[:1] for each in _targets(node) if isinstance(each, ast.Name)}
    return any(isinstance(node, ast.For) and assigned & _names_in(node.target) for node in around)


def enclosing_no_grad(stack: Iterable[Place]) -> Place | None:
    """The `with` statement or decorator that turns recording off for these running lines."""
    for place in stack:
        for node in statements_around(place):
            for each in [
                *getattr(node, "decorator_list", ()),
                *(item.context_expr for item in getattr(node, "items", ())),
            ]:
                if _names_in(each) & {"no_grad", "inference_mode", "set_grad_enabled"}:
                    return Place(place.file, each.lineno)
    return None

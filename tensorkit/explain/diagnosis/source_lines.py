"""Looking at the learner's source. A check finds a fault from the run, and comes here only to name the best line."""

import ast
import functools
import linecache
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ..recording.places import Place
from .evidence import first
from .findings import source_of

_RATE = re.compile(r"(?<![a-z])(lr|rate|eta|alpha|step_size)(?![a-z])", re.IGNORECASE)
_NO_GRAD = {"no_grad", "inference_mode", "set_grad_enabled"}


def enclosing(place: Place, *kinds: type[ast.stmt]) -> Place | None:
    """The start of the innermost statement of these kinds that a line is in."""
    return first(Place(place.file, each.lineno) for each in _around(place) if isinstance(each, kinds))


def is_inside(place: Place, start: Place) -> bool:
    """Whether a line is part of the statement that starts at another."""
    return any(Place(place.file, each.lineno) == start for each in _around(place))


def definitions_around(place: Place) -> list[str]:
    """The names of the functions and classes that a line is in."""
    return [each.name for each in _around(place) if isinstance(each, ast.FunctionDef | ast.ClassDef)]


def enclosing_no_grad(stack: Iterable[Place]) -> Place | None:
    """The `with` statement or decorator that turns recording off for these running lines."""
    for place in stack:
        for node in _around(place):
            blocks = [item.context_expr for item in getattr(node, "items", ())]
            for each in (*blocks, *getattr(node, "decorator_list", ())):
                if _names_in(each) & _NO_GRAD:
                    return Place(place.file, each.lineno)
    return None


def named_but_not_called(methods: Collection[str], files: Iterable[str]) -> Place | None:
    """A statement such as `optimizer.step`, which does nothing."""
    for place, node in _statements(files):
        match node:
            case ast.Expr(ast.Attribute(attr=name)) if name in methods:
                return place
    return None


def calls_of(method: str, files: Iterable[str]) -> Iterator[tuple[Place, str]]:
    """Each statement such as `optimizer.step()`, with the name before its dot."""
    for place, node in _statements(files):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(receiver, name))) if name == method:
                yield place, _last_name(receiver)


def writing_a_nan(files: Iterable[str]) -> Place | None:
    """An assignment with `np.nan`, `float("nan")` or the like in it."""
    assigning = [(place, node) for place, node in _statements(files) if isinstance(node, ast.Assign)]
    return first(place for place, node in assigning if _names_in(node.value) & {"nan", "NaN"})


def assigned_on(place: Place) -> set[str]:
    statement = first(_around(place))
    return {name for each in _targets(statement) for name in _names_in(each)} if statement else set()


def ends_with_a_call_of(method: str, place: Place) -> bool:
    """As `before = w.detach().numpy()` does with "numpy"."""
    match first(_around(place)):
        case ast.Assign(value=ast.Call(function) | ast.DictComp(value=ast.Call(function))):
            return _last_name(function) == method
    return False


def setting_of_rate(place: Place) -> Place | None:
    """The assignment to a variable that this line uses, and that is named as learning rates are."""
    return first(each for each in assignments(_rates_on(place), [place.file]) if each != place)


def changes_of_rate(place: Place, files: Iterable[str]) -> list[Place]:
    """The assignments in loops and functions to a rate that this line uses, or to an optimizer's "lr"."""
    repeated = (ast.For, ast.While, ast.FunctionDef)
    changes = [each for each in assignments(_rates_on(place) | {"lr"}, files) if enclosing(each, *repeated)]
    return sorted(each for each in changes if each != place)


def rate_written_as(rate: float, stack: Collection[Place], files: Iterable[str]) -> Place | None:
    """A line with this very number: one of those that are running, or else one that calls something a rate."""
    lines = []
    for place, statement in _statements(files):
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and not isinstance(node.value, bool) and node.value == rate:
                lines.append(Place(place.file, node.lineno))
    named = [each for each in lines if _RATE.search(source_of(*each))]
    return first(each for each in stack if each in lines) or first(named)


def adding_to(collection: str, files: Iterable[str]) -> Place | None:
    """A statement that puts something into a list or dict."""
    for place, node in _statements(files):
        receivers: list[ast.expr] = [each for each in _targets(node) if isinstance(each, ast.Subscript)]
        receivers += [node.target] if isinstance(node, ast.AugAssign) else []
        for part in ast.walk(node) if isinstance(node, ast.Expr | ast.Assign) else ():  # It may be in a lambda.
            match part:
                case ast.Call(ast.Attribute(receiver, "append" | "extend" | "insert")):
                    receivers.append(receiver)
        if any(collection in _names_in(each) for each in receivers):
            return place
    return None


def gathered_from(place: Place, files: Iterable[str]) -> Place | None:
    """For a line such as `torch.cat(outputs)`, the statement that fills `outputs`."""
    fillers = [adding_to(name, files) for name in sorted(names_on(place))]
    return first(each for each in fillers if each)


def listing(names: set[str], without: str, files: Iterable[str]) -> Place | None:
    """A list or tuple of these variables, in which another is missing."""
    for place, statement in _statements(files):
        for node in ast.iter_child_nodes(statement):
            is_read = isinstance(node, ast.List | ast.Tuple) and isinstance(node.ctx, ast.Load)
            if is_read and names <= _names_in(node) and without not in _names_in(node):
                return place
    return None


class Naming(NamedTuple):
    place: Place
    new: str
    old: str


def second_namings(names: Collection[str], files: Iterable[str]) -> Iterator[Naming]:
    """Each `new = old` or `new = copy.copy(old)` that assigns to one of these names."""
    for place, node in _statements(files):
        if not isinstance(node, ast.Assign):
            continue
        new, old = node.targets[0], node.value
        if isinstance(old, ast.Call) and _last_name(old.func) == "copy" and old.args:
            old = old.args[0]
        pairs = [(new, old)]
        if isinstance(new, ast.Tuple) and isinstance(old, ast.Tuple):
            pairs = list(zip(new.elts, old.elts, strict=False))
        for new, old in pairs:
            if _last_name(new) in names and _last_name(old):
                yield Naming(place, _last_name(new), _last_name(old))


def names_on(place: Place) -> set[str]:
    """Those in the statement on this line."""
    statement = first(_around(place))
    return _names_in(statement) if statement else set()


def discards_result(place: Place) -> str:
    """If the line is a bare call, as `x.view(-1)` is, the name of what it calls. For a bare `x - y`, "operator"."""
    match first(_around(place)):
        case ast.Expr(ast.Call(function)):
            return _last_name(function) or "call"
        case ast.Expr(ast.BinOp()):
            return "operator"
    return ""


def rebinds_loop_variable(place: Place) -> bool:
    """As `p = p - step` does in `for p in parameters:`."""
    around = _around(place)
    if not around:
        return False
    assigned = {each.id for each in _targets(around[0]) if isinstance(each, ast.Name)}
    return any(assigned & _names_in(each.target) for each in around if isinstance(each, ast.For))


def _rates_on(place: Place) -> set[str]:
    return set(filter(_RATE.search, names_on(place)))


def assignments(names: set[str], files: Iterable[str]) -> Iterator[Place]:
    for place, node in _statements(files):
        if any(names & _names_in(each) for each in _targets(node)):
            yield place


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


def _names_in(tree: ast.AST) -> set[str]:
    """Variables, attributes and the keys of dicts."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name) | ast.Attribute(attr=name) | ast.Constant(str(name)):
                names.add(name)
    return names


def _last_name(node: ast.AST) -> str:
    """For both `model` and `self.model`, "model". For anything else, nothing."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
    return ""


def _targets(node: ast.stmt) -> list[ast.expr]:
    if isinstance(node, ast.AugAssign | ast.AnnAssign):
        return [node.target]
    return node.targets if isinstance(node, ast.Assign) else []

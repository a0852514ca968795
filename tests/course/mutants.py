"""Small changes to a function's source. Each is a wrong answer, unless it happens to be the same function."""

import ast
import copy
import difflib
import inspect
import itertools
import textwrap
from collections import Counter

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Add, ast.Div, ast.Pow],
    ast.Div: [ast.Mult, ast.FloorDiv, ast.Sub],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr, ast.BitXor],
}
ORDERINGS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
COMPARISONS = {**dict.fromkeys(ORDERINGS, ORDERINGS), ast.Is: [ast.IsNot, ast.Eq]}
COMMUTATIVE = (ast.Add, ast.Mult, ast.BitAnd)
SIBLINGS = [
    family.split()
    for family in [
        "sum mean prod amax amin max min median norm",
        "argmax argmin",
        "abs relu neg square sign",
        "exp log sqrt tanh sigmoid",
        "round floor ceil trunc",
        "softmax log_softmax",
        "float double long",
        "float32 float64 float16 int64 uint8 int8",
        "zeros ones",
        "zeros_like ones_like",
        "new_zeros new_ones",
        "cat stack",
        "squeeze unsqueeze",
        "reshape view",
        "repeat expand",
        "clone detach contiguous",
        "tensor as_tensor from_numpy",
        "linspace arange",
        "add sub",
        "add_ mul_",
        "values indices",
        "shape strides",
        "train eval",
        "no_grad enable_grad",
        "ReLU Tanh Identity",
        "SGD Adam",
        "cross_entropy nll_loss",
        "deepcopy copy",
    ]
]
KEYWORDS = {"min": "max", "max": "min"}


def mutants(function):
    """Each mutant as a function, by a name that says what changed."""
    original = _definition(function)
    variables = [argument.arg for argument in original.args.args]
    source, found = ast.unparse(original), {}
    for position, node in enumerate(ast.walk(original)):
        for changed in _mutations(node, variables):
            tree = _with_replaced(original, position, changed)
            if (text := ast.unparse(ast.fix_missing_locations(tree))) != source:
                found[text] = _difference(source, text)
    variants, seen = {}, Counter()
    for text, name in found.items():
        seen[name] += 1  # One change can be made in two places.
        variants[name if seen[name] == 1 else f"{name} (no. {seen[name]})"] = _compiled(text, function)
    return variants


def _definition(function):
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    definition.decorator_list = []
    for node in ast.walk(definition):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
            node.body = [_unannotated(statement) for statement in node.body]
    return ast.fix_missing_locations(definition)


def _unannotated(statement):
    return ast.Assign([statement.target], statement.value) if isinstance(statement, ast.AnnAssign) else statement


def _with_replaced(tree, position, new):
    """A copy of the tree. `deepcopy` takes `new` to be the copy that it has already made of the old node."""
    old = next(itertools.islice(ast.walk(tree), position, None))
    return copy.deepcopy(tree, {id(old): new})


def _difference(source, mutated):
    """The lines that are new, or else those that have gone, or else the first that has moved."""
    changes = [line for line in difflib.ndiff(source.splitlines(), mutated.splitlines()) if line[0] in "+-"]
    added, removed = ([line[1:].strip() for line in changes if line[0] == sign] for sign in "+-")
    if new := [line for line in added if line not in removed]:
        return "; ".join(new)
    if gone := [line for line in removed if line not in added]:
        return f"without {'; '.join(gone)}"
    old, new = next(pair for pair in zip(source.splitlines(), mutated.splitlines(), strict=True) if len(set(pair)) > 1)
    if old.strip() != new.strip():
        return f"earlier: {new.strip()}"
    return f"{'indented' if len(new) > len(old) else 'dedented'}: {new.strip()}"


def _compiled(text, function):
    scope = dict(function.__globals__)
    exec(compile(text, "<mutant>", "exec"), scope)
    return scope[function.__name__]


def _edited(node, **fields):
    return type(node)(**{**dict(ast.iter_fields(node)), **fields})


def _without_each(items):
    return [[*items[:i], *items[i + 1 :]] for i in range(len(items))]


def _with_neighbors_swapped(items):
    return [[*items[:i], items[i + 1], items[i], *items[i + 2 :]] for i in range(len(items) - 1)]


def _siblings(name):
    return [other for family in SIBLINGS if name in family for other in family]


def _mutations(node, variables):
    if isinstance(node, ast.expr):
        yield from _expression_mutations(node, variables)
    elif isinstance(node, ast.stmt):
        yield from _statement_mutations(node)
        if hasattr(node, "body") and not isinstance(node, ast.ClassDef):
            yield from (_edited(node, body=body or [ast.Pass()]) for body in _block_mutations(node.body))


def _expression_mutations(node, variables):
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            steps = [value + 1, value - 1, *([value * 1.1, value * 0.9] if isinstance(value, float) else [])]
            yield from (ast.parse(repr(number), mode="eval").body for number in steps)
        case ast.Constant(str(value)):
            yield ast.Constant(f"-{value}")
        case ast.Name(name, ast.Load()) if name in variables:
            yield from (ast.Name(other, ast.Load()) for other in variables)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.BinOp(left, op, right):
            yield from (left, right)
            yield from (ast.BinOp(left, other(), right) for other in OPERATORS[type(op)])
            if not isinstance(op, COMMUTATIVE):
                yield ast.BinOp(right, op, left)
        case ast.Compare(_, [op], _):
            yield from (_edited(node, ops=[other()]) for other in COMPARISONS[type(op)])
        case ast.IfExp(test, body, orelse):
            yield from (body, orelse, ast.IfExp(test, orelse, body))
        case ast.Attribute(value, name, ast.Load()):
            yield from (_edited(node, attr=other) for other in [*_siblings(name), name.removesuffix("_")])
            if isinstance(value, ast.Name):  # Nobody would see a write to a temporary.
                yield _edited(node, attr=f"{name}_")
        case ast.Subscript(value, _, ast.Load()):
            yield value
        case ast.Slice(lower, upper, step):
            yield from (ast.Slice(None, upper, step), ast.Slice(lower, None, step), ast.Slice(lower, upper, None))
            yield from (ast.Slice(upper, lower, step), ast.Slice(lower or ast.Constant(1), upper, step))
            yield ast.Slice(lower, upper or ast.Constant(-1), step)
        case ast.Tuple(items, ast.Load()) | ast.List(items, ast.Load()):
            yield from (_edited(node, elts=new) for new in _without_each(items) + _with_neighbors_swapped(items))
        case ast.Call():
            yield from _call_mutations(node)


def _call_mutations(call):
    if isinstance(call.func, ast.Attribute):
        yield call.func.value
    elif isinstance(call.func, ast.Name) and call.func.id == "range":
        yield from (_edited(call, args=[*call.args[:-1], _plus(call.args[-1], step)]) for step in (1, -1))
    yield from call.args[:1]
    yield from (_edited(call, args=new) for new in _without_each(call.args) + _with_neighbors_swapped(call.args))
    yield from (_edited(call, keywords=new) for new in _without_each(call.keywords))
    yield _edited(call, keywords=[_edited(x, arg=KEYWORDS.get(x.arg, x.arg)) for x in call.keywords])


def _plus(node, number):
    return ast.BinOp(node, ast.Add(), ast.Constant(number))


def _statement_mutations(node):
    match node:
        case ast.AugAssign(target, op, value):
            yield from (_edited(node, op=other()) for other in OPERATORS[type(op)])
            yield ast.Assign([target], value)
            if isinstance(target, ast.Name):
                yield ast.Assign([target], ast.BinOp(target, op, value))
        case ast.Assign([ast.Name(name) as target], ast.BinOp(ast.Name(left), op, right)) if left == name:
            yield ast.AugAssign(target, op, right)
        case ast.Assign([ast.Subscript(whole) as target], value):
            yield from (ast.AugAssign(target, ast.Add(), value), ast.Assign([whole], value))
        case ast.If(test):
            negated = ast.UnaryOp(ast.Not(), test)
            yield from (_edited(node, test=other) for other in (ast.Constant(True), ast.Constant(False), negated))
        case ast.For() | ast.While():
            yield _edited(node, body=[*node.body, ast.Break()])


def _names_in(statement):
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _block_mutations(body):
    yield from _without_each(body)
    for pair, swapped in zip(itertools.pairwise(body), _with_neighbors_swapped(body), strict=True):
        if set.intersection(*map(_names_in, pair)):
            yield swapped
    for i, statement in enumerate(body):
        before, after = body[:i], body[i + 1 :]
        if isinstance(statement, ast.With):
            yield [*before, *statement.body, *after]
        if isinstance(statement, ast.For | ast.While | ast.With | ast.If):  # A line is indented wrongly.
            inner = statement.body
            if len(inner) > 1:
                yield [*before, _edited(statement, body=inner[:-1]), inner[-1], *after]
                yield [*before, inner[0], _edited(statement, body=inner[1:]), *after]
            if before:
                yield [*before[:-1], _edited(statement, body=[before[-1], *inner]), *after]
            if after:
                yield [*before, _edited(statement, body=[*inner, after[0]]), *after[1:]]

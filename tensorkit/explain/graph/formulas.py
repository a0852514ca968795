"""The formula of a derivative, read from the source of the very method that computes it."""

import ast
import inspect
import math
import re
import textwrap
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any

from ...core.basic_ops import Reduction
from ...core.op import Op

# Derivatives that move numbers about, and are clearer in words. Each class stands for its subclasses too.
IN_WORDS = {
    "SliceBackward0": "grad put back in its place among zeros",
    "SelectBackward0": "grad put back in its place among zeros",
    "DiagonalBackward0": "grad put back in its place among zeros",
    "Splitting": "the gradients of the pieces, joined",
    "CatBackward0": "its own part of grad",
    "StackBackward0": "its own part of grad",
    "IndexBackward0": "grad added into zeros at the places that were picked",
    "ValueSelection": "grad put among zeros at the places that were picked",
    "SharedAmongTies": "grad shared among the elements that equal the result",
    "AsStridedBackward0": "grad added into zeros at the places that the view reads",
    "AsStridedBackward1": "grad added into zeros at the places that the view reads",
    "UnfoldBackward0": "grad added into zeros at the places that the windows read",
    "RepeatBackward0": "grad summed over the copies",
    "NllLossBackward0": "minus each example's share of grad at its true class, and zeros elsewhere",
    "PermuteBackward0": "grad with its axes put back",
}
_CONSTANTS = {"zero": 0, "one": 1}
_READ_AS_FUNCTIONS = {"cos", "sin", "cosh", "sinh", "exp", "log", "sign", "sqrt", "rsqrt", "isfinite"}


def formula(op: Op, scalars: Mapping[str, Any], number: int) -> str | None:
    """The derivative for edge `number` as one expression, or None if its method is more than that.

    >>> import tensorkit
    >>> w = tensorkit.ones(2, requires_grad=True)
    >>> [formula(each.grad_fn.op, {}, 0) for each in (w * 3, w.tanh(), w.mean())]
    ['grad * other', 'grad * (1 - result * result)', 'grad.expand(2) / 2']
    """
    return _formula(op, number, **scalars)


@lru_cache(maxsize=256, typed=True)
def _formula(op: Op, number: int, /, **scalars: Any) -> str | None:
    if type(op).backward is not Op.backward or number >= len(op.derivatives):
        return None
    method, needs = op.derivatives[number]
    if (source := _returned_by(method)) is None:
        return None
    tree = _Simplifier(op, scalars, method.__globals__).visit(_parse(source))
    names = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name)}
    is_plain = names <= {"grad", *needs, *_READ_AS_FUNCTIONS, "where", "math", "div"}
    return ast.unparse(tree) if is_plain else None


def in_words(op: Op) -> str | None:
    return next(
        (IN_WORDS[each.__name__] for each in type(op).__mro__ if each.__name__ in IN_WORDS),
        None,
    )


@lru_cache(maxsize=256)
def names_in(expression: str) -> frozenset[str]:
    """The values that a formula takes."""
    names = {each.id for each in ast.walk(_parse(expression)) if isinstance(each, ast.Name)}
    return frozenset(names) - {*_READ_AS_FUNCTIONS, "where", "math", "div"}


def filled(expression: str, words: Mapping[str, str]) -> str:
    """Put words or numbers in place of names.

    >>> filled("grad * input ** 2", {"grad": "0.5", "input": "-3"})
    '0.5 * (-3) ** 2'
    """
    operands = {name: bracketed(word) for name, word in words.items()}
    return _template(expression, frozenset(words)).format(words=words, operands=operands)


@lru_cache(maxsize=256)
def _template(expression: str, names: frozenset[str]) -> str:
    """The expression for `str.format`, with a field for each of the names. A long graph has few different ones."""
    tree = ast.parse(expression, mode="eval")
    for parent in ast.walk(tree):
        for child in ast.iter_child_nodes(parent):
            if isinstance(child, ast.Name) and child.id in names:
                is_operand = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Compare)
                child.id = f"{{{'operands' if is_operand else 'words'}[{child.id}]}}"
    return ast.unparse(tree)


def bracketed(words: str) -> str:
    """In parentheses, if an operator beside it could be misread.

    >>> bracketed("w * x"), bracketed("f(w, x)"), bracketed("-3")
    ('(w * x)', 'f(w, x)', '(-3)')
    """
    outside, removed = words, 1
    while removed:
        outside, removed = re.subn(r"\([^()]*\)|\[[^\[\]]*\]", "", outside)
    return f"({words})" if re.search(r"^-|[ *+/@%<>]|(?<!\de)-", outside.replace("e+", "")) else words


def without_expand(expression: str) -> str:
    """
    >>> without_expand("grad.expand(2, 3) / 6")
    'grad / 6'
    """
    return re.sub(r"\bgrad\.expand\((?:[\d, ]*|\(\))\)", "grad", expression)


@lru_cache(maxsize=256)
def calls_a_method(expression: str) -> bool:
    """Then it would not read well with numbers in place of its names."""
    return any(
        isinstance(each, ast.Attribute) and ast.unparse(each.value) != "math" for each in ast.walk(_parse(expression))
    )


def _parse(expression: str) -> ast.expr:
    return ast.parse(expression, mode="eval").body


@cache
def _returned_by(method: Callable[..., Any]) -> str | None:
    """What a method returns, if it does nothing else."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(method))).body[0]
    except (OSError, TypeError, SyntaxError):
        return None
    if not isinstance(definition, ast.FunctionDef):
        return None
    match definition.body[1:] if ast.get_docstring(definition) else definition.body:
        case [ast.Return(value=ast.expr() as value)]:
            return ast.unparse(value)
    return None


def _literal(value: object, otherwise: ast.expr) -> ast.expr:
    if isinstance(value, tuple | list) and all(isinstance(each, int) for each in value):
        return _parse(repr(tuple(value)))
    return _parse(repr(value)) if value is None or isinstance(value, int | float) else otherwise


def _with_sizes(value: ast.expr, method: str, shape: ast.expr) -> ast.expr:
    sizes = shape.elts if isinstance(shape, ast.Tuple) and shape.elts else [shape]
    return ast.Call(ast.Attribute(value, method), sizes, [])


class _Simplifier(ast.NodeTransformer):
    """Replaces a node's settings by their values, and tensorkit's helpers by what they do."""

    def __init__(self, owner: Op, scalars: Mapping[str, Any], scope: Mapping[str, Any]) -> None:
        self.owner, self.scalars, self.scope = owner, scalars, scope

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return _literal(self.scalars.get(node.id, node), node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id == "self":
            if node.attr.endswith("_is_transposed"):  # It chooses between two layouts of the same numbers.
                return ast.Constant(False)
            if node.attr in _CONSTANTS:
                return ast.Constant(_CONSTANTS[node.attr])
            return _literal(getattr(self.owner, node.attr, node), node)
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        return (node.body if node.test.value else node.orelse) if isinstance(node.test, ast.Constant) else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        owner = self.owner
        match ast.unparse(node.func), node.args:
            case "apply", [ast.Call(func=ast.Name(id="ExpandBackward0"), args=[shape]), value]:
                return _with_sizes(value, "expand", shape)
            case "reshape", [value, shape]:
                return _with_sizes(value, "reshape", shape)
            case "sum_to_shape", [value, shape]:
                return _with_sizes(value, "sum_to_size", shape)
            case "apply", [ast.Call(func=ast.Name(id=name)), *operands] if name in self.scope:
                return self.fused(self.scope[name], operands) or node
            case "_times", [value, ast.Constant(value=1)]:
                return value
            case "_times", [value, factor]:
                return ast.BinOp(value, ast.Mult(), factor)
            case "self.share", [value] if getattr(owner, "reduction", None) in ("none", "sum"):
                return value
            case "self.share", [value] if getattr(owner, "reduction", None) == "mean":
                return ast.BinOp(value, ast.Div(), ast.Constant(math.prod(owner.input_shape)))
            case "self.restored", [value] if isinstance(owner, Reduction):
                is_needed = not owner.keepdim and len(owner.dims) < len(owner.input_shape)
                axes = "".join(f".unsqueeze({dim})" for dim in sorted(owner.dims) if is_needed)
                return _parse(f"({ast.unparse(value)}){axes}")
        match node.func, node.args:
            case ast.Attribute(value=value, attr=name), [] if name in _READ_AS_FUNCTIONS:
                return ast.Call(ast.Name(name), [value], [])
            case ast.Attribute(value=value, attr="where"), [condition, other]:
                return ast.Call(ast.Name("where"), [condition, value, other], [])
        return node

    def fused(self, kind: type[Op], operands: list[ast.expr]) -> ast.expr | None:
        """Some derivatives run as one operation of their own, whose `forward` has the formula."""
        source = _returned_by(kind.forward)
        words = {name: f"({ast.unparse(each)})" for name, each in zip(kind.input_names, operands, strict=False)}
        if source is None:
            return None
        formula: ast.expr = self.visit(_parse(filled(source.replace("xp.", "").replace("keepdims", "keepdim"), words)))
        return formula


def for_numbers(expression: str, numbers: Mapping[str, object]) -> str:
    """Keep the branch of `a if exponent != 0 else b` that these saved Python numbers choose."""
    match _parse(expression):
        case ast.IfExp(ast.Compare(ast.Name(id=name), [ast.NotEq()], [ast.Constant(value=value)]), body, otherwise):
            if name in numbers:
                return ast.unparse(body if numbers[name] != value else otherwise)
    return expression

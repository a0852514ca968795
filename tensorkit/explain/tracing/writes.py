"""The writes that a statement's syntax shows, even those that changed no number or went into a temporary."""

import ast

from .evidence import Evidence
from .function_names import FUNCTIONS_THAT_WRITE, NOT_WRITES, NUMPY_METHODS_THAT_WRITE, called
from .snapshots import Sighting


def write_targets(evidence: Evidence) -> list[tuple[ast.AST, ast.AST]]:
    """Each write that the syntax shows, with the expression whose tensor or array took it."""
    pairs = ((node, _target_of(evidence, node)) for node in evidence.statement.walk())
    return [(node, target) for node, target in pairs if target is not None and target in evidence.seen]


def _target_of(evidence: Evidence, node: ast.AST) -> ast.AST | None:
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
        return node.value
    if not isinstance(node, ast.Call) or node not in evidence.values:  # It may be in a branch that did not run.
        return None
    options = {keyword.arg: keyword.value for keyword in node.keywords}
    name, first = called(node), next(evidence.operands(node), None)
    if "out" in options:
        return options["out"]
    if (name.endswith("_") and not name.endswith("__") and name not in NOT_WRITES) or name in FUNCTIONS_THAT_WRITE:
        result = evidence.values[node]
        return first if result is None or result is evidence.values.get(first or node) else None
    return first if name in NUMPY_METHODS_THAT_WRITE and evidence.values[node] is None else None


def updated_in_place(evidence: Evidence) -> Sighting | None:
    """The object that `x += 1` left where it was."""
    node = evidence.statement.node
    if not isinstance(node, ast.AugAssign):
        return None
    if evidence.augmented_item:
        return evidence.augmented_item
    name = ast.unparse(node.target).removesuffix(".data")
    was, now = evidence.before.names.get(name), evidence.after.names.get(name)
    return now if was and now and was.buffer == now.buffer else None


def lost_write(evidence: Evidence) -> ast.AST | None:
    """The temporary that took the statement's own write, and that nothing refers to afterward."""
    outcome = getattr(evidence.statement.node, "value", None) if isinstance(evidence.statement.node, ast.Expr) else None
    for node, target in write_targets(evidence):
        seen = evidence.seen[target]
        is_thrown_away = not evidence.is_old(seen.buffer) and not evidence.after.names_on(seen.buffer)
        if is_thrown_away and (node is outcome or isinstance(node, ast.Subscript)):
            origin = evidence.origin(seen, target)
            is_shown = node is outcome and origin.kind == "new"  # Such as `torch.empty(3).fill_(1)`.
            if not is_shown and (origin.kind == "copy" or not _may_be_stored(evidence, origin.maker)):
                return target
    return None


def _may_be_stored(evidence: Evidence, maker: ast.AST | None) -> bool:
    """Whether the expression could have fetched its value from somewhere that no snapshot reaches."""
    return not isinstance(maker, ast.BinOp | ast.UnaryOp | ast.Compare) and not (
        isinstance(maker, ast.Call) and any(evidence.operands(maker.func))
    )

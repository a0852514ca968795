"""A column meets a flat tensor, and every prediction is compared with every target."""

from ...recording.dataflow import LOSSES, REARRANGING, descendants, origin
from ...recording.places import Place
from ...recording.run import Operation, Value
from ..evidence import Evidence, made_by
from ..findings import Finding, finding, on

_VERBS = {
    "sub": "subtraction",
    "add": "sum",
    "mul": "product",
    "div": "division",
    "eq": "comparison",
    "ne": "comparison",
}
_ELEMENTWISE = {
    *_VERBS, *REARRANGING, "rsub", "neg", "pow", "square", "abs", "exp", "log", "sqrt", "clamp", "relu", "where", "min",
    "max", "minimum", "maximum", "lt", "le", "gt", "ge", "long", "int", "type", "sigmoid", "softplus", "logsigmoid",
    "add_", "sub_", "mul_", "div_", "isclose", "sum", "mean",
}  # fmt: skip


def check(evidence: Evidence) -> Finding | None:
    examined = set()
    for operation in evidence.operations:
        if operation.stack in examined or not (operation.name in {*_VERBS, "isclose"} or operation.name in LOSSES):
            continue
        if not (shape := _outer_shape(operation)):
            continue
        examined.add(operation.stack)
        column, flat = sorted(operation.inputs[:2], key=lambda each: -len(each.shape))
        if _is_deliberate(operation, column, flat) or not (total := _averaged_by(operation)):
            continue
        if not evidence.is_training and not operation.inputs[0].is_learned and not operation.inputs[1].is_learned:
            continue
        first, second = operation.inputs[:2]
        what = f"`{operation.name}`" if operation.name not in _VERBS else f"The {_VERBS[operation.name]}"
        is_loss = total in evidence.feeding_a_loss
        return finding(
            "accidental-broadcast",
            f"{what} {on(operation)} combines shapes {first.shape} and {second.shape}, which makes {shape}: every "
            "sample is paired with every other. "
            + (
                "The loss then no longer ties a prediction to its own target."
                if is_loss
                else "The metric is then not about each sample's own target."
            ),
            f"Give both the same shape: `.squeeze(-1)` on the one of shape {column.shape}, or `.unsqueeze(-1)` on the "
            "other.",
            "04-broadcasting",
            [
                (operation, "broadcasts"),
                (_shaped_at(column), f"makes the shape {column.shape}"),
                (
                    operation.stack[1] if len(operation.stack) > 1 else _shaped_at(flat),
                    f"leads to the shape {flat.shape}",
                ),
                (_shaped_at(flat), f"makes the shape {flat.shape}"),
            ],
            operation,
        )
    return None


def _outer_shape(operation: Operation) -> tuple[int, ...] | None:
    """As of (N, 1) and (N,): the same elements, but one has an extra axis of size 1 at the end."""
    if len(operation.inputs) < 2:
        return None
    longer, shorter = sorted((each.shape for each in operation.inputs[:2]), key=len, reverse=True)
    if longer == (*shorter, 1) and shorter and shorter[-1] > 1 and all(size in (1, shorter[-1]) for size in shorter):
        return (*shorter, shorter[-1])
    return None


def _is_deliberate(operation: Operation, column: Value, flat: Value) -> bool:
    """Pairs are made on purpose by adding the axis on the spot, or by comparing something with itself."""
    maker = column.source
    if origin(column).memory is origin(flat).memory or origin(column).source is origin(flat).source is not None:
        return True
    adds_an_axis = (
        maker and maker.name in ("unsqueeze", "__getitem__", "view", "reshape") and maker.inputs[0].shape == flat.shape
    )
    if maker and adds_an_axis and (maker.place == operation.place or column.is_learned == flat.is_learned):
        return operation.name not in LOSSES
    return False


def _averaged_by(operation: Operation) -> Operation | None:
    """The operation that makes one number of all the pairs, if nothing but arithmetic comes between."""
    later = descendants(operation.outputs, lambda each: each.name in _ELEMENTWISE and _keeps_pairs(each))
    for each in (operation, *later):
        is_total = each.name in LOSSES or each.name in ("sum", "mean", "norm", "count_nonzero")
        if is_total and each.outputs and each.outputs[0].size == 1 and each.outputs[0].is_learned:
            return each
    return None


def _keeps_pairs(operation: Operation) -> bool:
    """Picking some pairs out, by index or mask, shows that they were wanted."""
    return operation.name != "__getitem__" or len(operation.inputs) == 1


def _shaped_at(value: Value) -> Place | None:
    while (source := value.source) and (
        same := [each for each in source.inputs if len(each.shape) == len(value.shape)]
    ):
        if same[0].shape[1:] != value.shape[1:] or same[0].parameter:
            break
        value = same[0]
    return source.place if (source := value.source) else made_by(value)

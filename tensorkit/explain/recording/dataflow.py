"""Following values through the recorded operations, whether or not autograd did."""

from collections.abc import Callable, Iterable

from .run import Operation, Value

# Their result has the same elements as their first input, or some of them, as they were.
RESHAPES = {"view", "reshape", "view_as", "reshape_as", "flatten", "unflatten"}
REARRANGING = RESHAPES | {
    "squeeze", "unsqueeze", "transpose", "permute", "t", "T", "mT", "movedim", "swapaxes", "contiguous", "clone",
    "__getitem__", "expand", "expand_as", "to", "cpu", "cuda", "float", "double", "detach", "data", "broadcast_tensors",
}  # fmt: skip
LOSSES = {
    "cross_entropy", "nll_loss", "mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss", "binary_cross_entropy",
    "binary_cross_entropy_with_logits", "kl_div", "ctc_loss", "multilabel_soft_margin_loss", "soft_margin_loss",
    "multi_margin_loss", "poisson_nll_loss", "gaussian_nll_loss",
}  # fmt: skip
_SELECTING = {"__getitem__", "stack", "split", "chunk", "index_select", "to", "float", "cuda"}


def ancestors(values: Iterable[Value], through: Callable[[Value], bool] = lambda value: True) -> list[Operation]:
    """The operations that these values came from, the earliest first. The search passes only `through` some values."""
    pending, found = list(values), set()
    while pending:
        value = pending.pop()
        if value.source and value.source not in found and through(value):
            found.add(value.source)
            pending += value.source.inputs
    return sorted(found, key=lambda operation: operation.time)


def descendants(values: Iterable[Value], through: Callable[[Operation], bool] = lambda each: True) -> list[Operation]:
    """The operations that use these values or what is made from them, the earliest first."""
    pending, found = list(values), set()
    while pending:
        for operation in pending.pop().uses:
            if operation not in found:
                found.add(operation)
                pending += operation.outputs if through(operation) else ()
    return sorted(found, key=lambda operation: operation.time)


def origin(value: Value, skipping: Iterable[str] = REARRANGING) -> Value:
    """Go back through the operations that only rearrange a value."""
    while value.source and value.source.name in skipping and value.source.inputs:
        is_one_of_several = value.source.name == "broadcast_tensors" and value in value.source.outputs
        value = value.source.inputs[value.source.outputs.index(value) if is_one_of_several else 0]
    return value


def selected_from(batch: Value) -> Value:
    """Go back from a batch to the data whose rows it holds, whether it was sliced, indexed, split or stacked."""
    whole = value = batch
    while value.source and value.made_with in _SELECTING and value.source.inputs:
        value = value.source.inputs[0]
        if value.shape and value.shape[1:] == batch.shape[1:] and value.source is not whole.source:
            whole = value
    return whole

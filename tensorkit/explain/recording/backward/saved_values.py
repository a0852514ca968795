"""What the nodes of a graph have saved. For a step that was not recorded, that is all there is to read."""

from collections.abc import Callable
from typing import Any

# By a node's name: whether what it saved shows that it made a nan or inf.
_OUT_OF_DOMAIN: dict[str, Callable[[Any], Any]] = {
    "LogBackward0": lambda node: node._saved_self <= 0,
    "Log2Backward0": lambda node: node._saved_self <= 0,
    "Log1PBackward0": lambda node: node._saved_self <= -1,
    "SqrtBackward0": lambda node: node._saved_result.isnan(),
    "DivBackward0": lambda node: node._saved_other == 0,
    "ReciprocalBackward0": lambda node: node._saved_result.isinf(),
    "ExpBackward0": lambda node: node._saved_result.isinf(),
    "AcosBackward0": lambda node: node._saved_self.abs() > 1,
    "AsinBackward0": lambda node: node._saved_self.abs() > 1,
    "PowBackward0": lambda node: (node._saved_self < 0) & (node._saved_exponent % 1 != 0),
    "StdBackward0": lambda node: node._saved_result.isnan(),
    "MeanBackward0": lambda node: 0 in node._saved_self_sym_sizes,
    "MeanBackward1": lambda node: 0 in node._saved_self_sym_sizes,
    "NllLossBackward0": lambda node: (node._saved_target < 0).all(),
    "LogSoftmaxBackward0": lambda node: node._saved_result.isnan(),
    "SoftmaxBackward0": lambda node: node._saved_result.isnan(),
}


def is_out_of_domain(node: Any) -> bool:
    if node.name() not in _OUT_OF_DOMAIN or _would_call_a_hook(node):
        return False
    try:
        found = _OUT_OF_DOMAIN[node.name()](node)
    except AttributeError:  # The two libraries do not save quite the same things.
        return False
    return bool(found if isinstance(found, bool) else found.any())


def holds_a_nan(node: Any) -> bool:
    """Or an inf, where that cannot be a mask."""
    names = [] if _would_call_a_hook(node) else [name for name in dir(node) if name.startswith("_saved_")]
    saved = [getattr(node, name) for name in names]
    takes_no_mask = node.name().startswith(("Addmm", "Mm", "Convolution", "Mse", "SmoothL1", "Huber"))
    tensors = [each for each in saved if hasattr(each, "isnan")]
    return any((~each.isfinite() if takes_no_mask else each.isnan()).any() for each in tensors)


def _would_call_a_hook(node: Any) -> bool:
    return any(getattr(getattr(node, name), "unpack_hook", None) for name in dir(node) if "_raw_" in name)

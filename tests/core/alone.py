"""Fits a line with nothing but the core. test_design.py runs it in a fresh Python."""

import importlib.util
import sys

import numpy as np

# The package, without running the __init__.py that would load the rest of it.
sys.modules["tensorkit"] = importlib.util.module_from_spec(importlib.util.find_spec("tensorkit"))

from tensorkit.core.backward import BackwardPass  # noqa: E402
from tensorkit.core.basic_ops import AddBackward0, MulBackward0, SliceBackward0, SumBackward0  # noqa: E402
from tensorkit.core.dtypes import float64  # noqa: E402
from tensorkit.core.grad_mode import state  # noqa: E402
from tensorkit.core.graph import edge_to  # noqa: E402
from tensorkit.core.in_place import apply_  # noqa: E402
from tensorkit.core.metadata import describe  # noqa: E402
from tensorkit.core.op import apply  # noqa: E402
from tensorkit.core.tensor import wrap  # noqa: E402


def tensor(values):
    array = np.array(values, "float64")
    return wrap(array, describe(float64, array.shape))


def part(x, start, length):
    return apply(SliceBackward0(0, length, 1), x, start)


x, y = tensor([0, 1, 2, 3]), tensor([1, 3, 10, 14])  # 2x + 1, with the last two doubled
weights = tensor([0, 0])
weights._requires_grad = True

for _ in range(400):
    prediction = x * part(weights, 0, 1) + part(weights, 1, 1)
    apply_(MulBackward0(), part(prediction, 2, 2), 2)
    error = prediction + y * -1
    loss = apply(SumBackward0((0,), False), error * error)
    BackwardPass().run([edge_to(loss)], [tensor(1)])

    state.grad_enabled = False
    apply_(AddBackward0(), weights, weights._grad * -0.015)
    state.grad_enabled, weights._grad = True, None

print(*weights._array.round(3), prediction._edge.node.name())
print(*sorted({name.split(".")[1] for name in sys.modules if name.startswith("tensorkit.")}))

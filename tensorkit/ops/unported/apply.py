"""Running an operation: compute on arrays, wrap the result as a tensor, and record the node if anything needs it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ... import _tensor
from ...core import dtypes
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...devices import Backend, carefully, quiet
from ...devices.transfers import common_backend
from ...hints import Array, Shape
from .history import is_tracked, mark_as_view, record
from .node import Node


def apply(node: Node, *inputs: Tensor, dtype: dtypes.dtype | None = None, strides: Shape | None = None) -> Tensor:
    """Run a node that gives one new tensor."""
    result = _computed(node.forward, inputs, dtype, strides)
    if result.dtype.is_floating_point and is_tracked(*inputs):
        record(node, inputs, result)
    return result


def compute(
    forward: Callable[..., Array], *inputs: Tensor, dtype: dtypes.dtype | None = None, strides: Shape | None = None
) -> Tensor:
    """Call `forward(xp, *arrays)` and make a tensor of its result. Nothing is recorded.

    With `dtype`, the inputs are converted to it and the result has it. The result is row-major unless `strides` say
    otherwise. 16-bit floats are computed in float32 and rounded once, at the end.
    """
    return _computed(forward, inputs, dtype, strides)


def _computed(
    forward: Callable[..., Array], inputs: Sequence[Tensor], dtype: dtypes.dtype | None, strides: Shape | None
) -> Tensor:
    backend, arrays, half, size = common_backend(inputs), [], None, 0
    for each in inputs:
        array, its_dtype = each._array, each.dtype
        size += array.size
        if dtype is not None and dtype is not its_dtype:
            array, its_dtype = carefully(backend, size, array.astype, dtype._numpy), dtype
        if its_dtype._is_half:
            half, array = each.dtype, carefully(backend, size, array.astype, "float32")
        arrays.append(array)
    result = backend.xp.asarray(carefully(backend, size, forward, backend.xp, *arrays))
    for array in arrays:
        if result is array:
            result = result.copy()
    if dtype is None:
        dtype = half if half and result.dtype.kind == "f" else dtypes.of_numpy(result.dtype)
    return as_result(result, dtype, backend, strides)


def as_result(array: Array, dtype: dtypes.dtype, backend: Backend, strides: Shape | None = None) -> Tensor:
    """A tensor with the strides that PyTorch would choose, whichever ones the array came with."""
    if strides is not None:
        result = _tensor.allocate(array.shape, dtype, backend, strides)
        quiet().run(result._array.__setitem__, ..., array)
        return result
    if array.dtype != dtype._numpy or array.base is not None or not array.flags.c_contiguous:
        array = carefully(backend, array.size, array.astype, dtype._numpy, "C")
    return _tensor.wrap(array, dtype, backend)


class View(Node):
    """An operation whose `forward` turns one geometry into another, and leaves memory alone."""

    input_names = ("input",)


def apply_view(node: Node, input: Tensor) -> Tensor:
    view = _tensor.alias(input, node.forward(input._geometry))
    mark_as_view(view, input)
    if is_tracked(input):
        record(node, (input,), view)
    return view


def apply_views(node: Node, input: Tensor) -> tuple[Tensor, ...]:
    """Run a node that gives several views at once."""
    geometries: list[Geometry] = node.forward(input._geometry)
    views = tuple(_tensor.alias(input, each) for each in geometries)
    if tracked := is_tracked(input):
        node = record(node, (input,))
        node.result_count = len(views)
    for index, view in enumerate(views):
        mark_as_view(view, input, "multi_output")
        if tracked:
            node.attach(view, index)
    return views

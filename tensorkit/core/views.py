"""Operations whose result is another way of reading their input's memory.

A write to a plain tensor is easy to record: the tensor gets a new grad_fn, whose input is its old one. A write through
a view also changes the view's base, and every other view of that base:

    base = w * 1          base:  Mul
    a = base[:2]          a:     Slice -> Mul
    b = base[1:]          b:     Slice -> Mul

    a.sin_()              base:  CopySlices(Sin on a's part) -> Mul
                          a, b:  AsStrided -> CopySlices -> Mul

`in_place.py` rewrites the base and `a` at once. `b` remembers the version at which its grad_fn was made. When it
finds that the shared counter has moved on, it makes a new one that reads its part out of the base.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from ..devices.strided_sums import add_through_memory
from ..errors import autograd_errors
from ..hints import Array, Namespace, Shape
from . import strides
from .grad_mode import state
from .graph import record, replace_grad_fn
from .metadata import Metadata
from .op import Op, Plan, apply, plan_for
from .strides import Geometry
from .tensor import Tensor, blank


class ViewPlan(Plan):
    op: View

    def prepare(self) -> None:
        self.shift, self.index_stride = self.op.shift, self.op.index_stride

    def run(self, inputs: Sequence[Any]) -> Any:
        input, view = inputs[0], blank(Tensor)
        view._metadata = self.result
        view._offset = input._offset + (inputs[1] * self.index_stride if self.scalar_positions else self.shift)
        view._storage = input._get_storage() if (storage := input._storage) is None else storage
        view._counter = counter = input._counter
        if not counter.is_inference:
            base = input._base
            view._base, view._edge_version, view._requires_grad = input if base is None else base, counter.value, None
            if not state.grad_enabled:
                view._creation_mode = "inference" if state.inference else "no_grad"
            elif base is not None:
                view._creation_mode = input._creation_mode
        return view


class View(Op):
    """It computes nothing. Its rule is arithmetic on strides, as in `strides.py`."""

    input_names: ClassVar[tuple[str, ...]] = ("input",)
    plan_class = ViewPlan
    # The rule says where the view starts: `shift` after its input or, if an index is given, `index * index_stride`.
    shift, index_stride = 0, 1

    def geometry(self, input: Geometry) -> Geometry:
        """The view of an input that starts at offset 0."""
        raise NotImplementedError

    def rule(self, input: Metadata, *scalars: Metadata) -> Metadata:
        if input.is_number:
            raise TypeError("expected a Tensor, not a number")
        shape, layout, self.shift = self.geometry(input.geometry)
        return input.new(shape, strides=layout)


def rebuild_history(view: Tensor) -> None:
    base, old = view._base, view._edge
    if base is None or (old is None and not base._requires_grad):
        return
    if view._creation_mode:
        raise autograd_errors.view_cannot_follow(view, is_being_written=False)
    plan = plan_for(AsStridedBackward0(view._metadata.shape, view._metadata.strides), base._metadata, int)
    node = record(plan, (base, view._offset - base._offset))
    node.line = old.node.line if old else None
    replace_grad_fn(view, node)
    view._edge_version = view._counter.value


Tensor._rebuild_history = rebuild_history


class AsStridedBackward0(View):
    """Any view at all, known only by its shape, its strides and how far it is shifted from its input."""

    shape: Shape
    strides: Shape
    input_names, scalars = ("input", "shift"), ("shift",)

    def geometry(self, input: Geometry) -> Geometry:
        return Geometry(self.shape, self.strides)

    def grad_input(self, grad: Tensor, shift: int) -> Any:
        source = self.inputs[0].geometry
        return apply(AsStridedBackwardBackward0(Geometry(self.shape, self.strides, shift), source, source), grad)


class AsStridedBackwardBackward0(Op):
    """The derivative of a view is an operation too, and PyTorch names its node by adding a second "Backward".

    This one adds each element to the position that `written` gives it, and reads that memory back as `read` does.
    """

    written: Geometry
    read: Geometry
    source: Geometry  # If several of its elements are one position, they share what arrives there.

    def rule(self, input: Metadata) -> Metadata:
        return input.new(self.read.shape)

    def forward(self, xp: Namespace, input: Array) -> Array:
        shared = None if strides.is_dense(self.source) else self.source
        return add_through_memory(xp, input, self.written, self.read, shared)

    def grad_input(self, grad: Tensor) -> Any:
        return apply(AsStridedBackwardBackward0(self.read, self.written, self.source), grad)

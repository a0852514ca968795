"""Hearing tensorkit: every plan's `run`, and the observer."""

from __future__ import annotations

import functools
import re
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ...core.backward import BackwardPass
from ...core.graph import AccumulateGrad, Edge, Gradients, Node, requires_grad
from ...core.in_place import InPlace
from ...core.op import Op, Plan
from ...core.tensor import Tensor
from ...devices.backend import bytes_spanned
from ...devices.gpu.simulated import SIMULATED as SIMULATED_GPU
from ...nn.parameter import Parameter
from ...observer import Listener, listeners
from ..inspect.footprints import SIMULATED
from ..recording.nested import instances_in
from ..recording.places import NOWHERE
from .blocks import Block, Memory
from .history import History
from .ledger import with_subclasses
from .reading import Outline
from .watcher import Watcher


class TensorkitReader:
    def __init__(self) -> None:
        self.library = sys.modules["tensorkit"]

    def memory(self, tensor: Tensor) -> Memory | None:
        arrays = [] if tensor._storage is None else [tensor._storage._bytes]
        arrays += [vars(tensor)["_array"]] if "_array" in vars(tensor) else []
        if not arrays:
            return None
        owners, backend = [_owner_of(each) for each in arrays], tensor._metadata.backend
        nbytes = owners[0].nbytes if isinstance(owners[0], np.ndarray) else bytes_spanned(owners[0])
        return Memory(owners, nbytes, str(backend.device) + SIMULATED * backend.is_simulated)

    def outline(self, tensor: Tensor) -> Outline:
        metadata = tensor._metadata
        return Outline(tuple(metadata.shape), str(metadata.dtype).removeprefix("torch."), metadata.nbytes)

    def requires_grad(self, tensor: Tensor) -> bool:
        return requires_grad(tensor) or tensor._alias_of is not None

    def is_parameter(self, tensor: Tensor) -> bool:
        return isinstance(tensor, Parameter) or (tensor._base is None and requires_grad(tensor) and not tensor._edge)

    def grad(self, parameter: Tensor) -> Tensor | None:
        return parameter._grad

    def node(self, tensor: Tensor) -> Node | None:
        return tensor._edge.node if tensor._edge else None

    def earlier_nodes(self, node: Node) -> list[Node]:
        return [edge.node for edge in node.edges if edge and not isinstance(edge.node, AccumulateGrad)]

    def saved(self, node: Node) -> Iterator[Tensor]:
        for value in node.saved.values():
            yield from instances_in(value.data if hasattr(value, "unpack_hook") else value, Tensor)

    def checkpoints(self, node: Node) -> Iterator[tuple[Node, list[Tensor]]]:
        for value in node.saved.values():
            rerun = getattr(getattr(value, "unpack_hook", None), "__self__", None)
            if isinstance(inputs := getattr(rerun, "inputs", None), Node):
                yield inputs, list(self.saved(inputs))


def _owner_of(array: Any) -> Any:
    """NumPy's views keep the array that they came from. On a real GPU and on meta, each array stands for itself."""
    owner = link = array._host if type(array).__name__ == "DeviceArray" else array
    while isinstance(owner, np.ndarray) and (link := getattr(link, "base", None)) is not None:
        if isinstance(link, np.ndarray):
            owner = link
    return owner


class TensorkitWatcher(Watcher, Listener):
    def __init__(self, history: History) -> None:
        super().__init__(TensorkitReader(), history)
        self.thread = threading.get_ident()
        self.is_in_operation = False
        self.new_nodes: list[weakref.ref[Node]] = []

    @property
    def is_listening(self) -> bool:
        return self.thread == threading.get_ident() and not self.is_in_operation

    def listen(self) -> None:
        super().listen()
        listeners.append(self)
        self.undo.callback(listeners.remove, self)
        for kind in with_subclasses(Plan):
            if "run" in vars(kind):
                self.wrap(kind, "run", self.run_operation)
        self.wrap(BackwardPass, "run", self.run_backward)
        self.wrap(Tensor, "_get_storage", self.get_storage)

    def wrap(self, owner: type, name: str, around: Callable[..., Any]) -> None:
        original = vars(owner)[name]

        @functools.wraps(original)
        def wrapper(*args: Any) -> Any:
            return around(original, *args) if self.is_listening else original(*args)

        self.undo.callback(setattr, owner, name, original)
        setattr(owner, name, wrapper)

    def run_operation(self, run: Any, plan: Plan, inputs: Sequence[Any]) -> Any:
        """The simulated GPU's counter of its peak also tells how much working space the operation took."""
        gpu, peak = SIMULATED_GPU, SIMULATED_GPU.peak
        try:
            self.is_in_operation, gpu.peak = True, gpu.allocated()
            result = run(plan, inputs)
            working_space = gpu.peak - gpu.allocated()
        finally:
            self.is_in_operation, gpu.peak = False, max(gpu.peak, peak)
        self.look(self.note_run, plan.op, inputs, result, working_space if plan.op.backend is gpu else 0)
        return result

    def note_run(self, op: Op, inputs: Sequence[Any], result: Any, working_space: int) -> None:
        self.read_new_nodes()
        if working_space:
            now, device = self.history.now, f"{op.backend.device}{SIMULATED}"
            self.history.count(Block(working_space, device, None, "", now, now + 1, variable="working space"))
        tensors = [each for each in inputs if isinstance(each, Tensor)]
        name = _name_of(op.op.node_name) + "_" if isinstance(op, InPlace) else _name_of(op.node_name)
        results = [] if isinstance(op, InPlace) else list(instances_in(result, Tensor))
        self.note_operation(name, tensors, results, is_view=not isinstance(op, InPlace))

    def get_storage(self, get_storage: Any, tensor: Tensor) -> Any:
        """From now on, the storage can keep the memory alive too."""
        storage = get_storage(tensor)
        self.look(self.ledger.find, tensor)
        return storage

    def run_backward(self, run: Any, backward_pass: BackwardPass, roots: Sequence[Edge], seeds: Gradients) -> None:
        self.look(self.read_roots, roots)
        outer = self.is_in_backward, self.running
        try:
            self.is_in_backward = True
            run(backward_pass, roots, seeds)
        finally:
            self.is_in_backward, self.running = outer
            self.graphs.passes += not self.is_in_backward

    def read_roots(self, roots: Sequence[Edge]) -> None:
        self.read_new_nodes()
        for root in roots:
            self.graphs.read(root.node, NOWHERE)

    def read_new_nodes(self) -> None:
        nodes, self.new_nodes = self.new_nodes, []
        for reference in nodes:
            if (node := reference()) and not isinstance(node, AccumulateGrad):
                self.graphs.read(node, self.place)

    # What the observer tells

    def made(self, tensor: Tensor) -> None:
        if self.is_listening:
            self.look(self.note_made, tensor)

    def note_made(self, tensor: Tensor) -> None:
        if not self.ledger.find(tensor):
            self.read_new_nodes()
            self.note_operation("tensor", [], [tensor], True)

    def result(self, edge: Edge, tensor: Tensor) -> None:
        if self.thread == threading.get_ident():
            self.new_nodes.append(weakref.ref(edge.node))

    def before_step(self, node: Node, grads: Gradients) -> None:
        if self.is_listening:
            self.running = node.name(), self.graphs.saving_of(node)

    def after_step(self, node: Node, outgoing: Gradients, frees: bool) -> None:
        if self.is_listening and isinstance(node, AccumulateGrad):
            self.look(self.note_gradient, node.variable, node.variable._grad)
        elif self.is_listening and frees and (saving := self.graphs.saving_of(node)):
            self.graphs.release(saving)


@functools.cache
def _name_of(node_name: str) -> str:
    """Such as "log_softmax" for "LogSoftmaxBackward0"."""
    name = re.sub(r"Backwards?\d*$", "", node_name)
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name).lower()

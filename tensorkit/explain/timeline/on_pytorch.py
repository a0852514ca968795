"""Hearing PyTorch: a dispatch mode is told of every kernel, in the backward pass too."""

from __future__ import annotations

import functools
import importlib
import inspect
import sys
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from ..inspect.autograd_state import Unknown, grad_of, node_of
from ..recording.nested import instances_in
from ..recording.places import NOWHERE
from .blocks import Memory
from .history import History
from .reading import Outline
from .watcher import Watcher


class PyTorchReader:
    def __init__(self, library: Any) -> None:
        self.library = library

    def memory(self, tensor: Any) -> Memory | None:
        has_own_dispatch = type(tensor).__torch_dispatch__ is not self.library.Tensor.__torch_dispatch__
        try:
            if has_own_dispatch:  # It only stands for other tensors.
                return None
            storage = tensor.untyped_storage()
            return Memory([storage], storage.nbytes(), str(storage.device), storage.data_ptr())
        except (RuntimeError, NotImplementedError):  # It is sparse, or wrapped by vmap.
            return None

    def outline(self, tensor: Any) -> Outline:
        shape = () if tensor.is_nested else tuple(tensor.shape)
        return Outline(shape, str(tensor.dtype).removeprefix("torch."), tensor.numel() * tensor.element_size())

    def requires_grad(self, tensor: Any) -> bool:
        return bool(tensor.requires_grad)

    def is_parameter(self, tensor: Any) -> bool:
        if isinstance(tensor, self.library.nn.Parameter):
            return True
        return bool(tensor.requires_grad and not tensor._is_view() and tensor.is_leaf)

    def grad(self, parameter: Any) -> Any:
        return grad_of(parameter)

    def node(self, tensor: Any) -> Any:
        return None if isinstance(node := node_of(tensor), Unknown) else node

    def earlier_nodes(self, node: Any) -> list[Any]:
        return [each for each, _ in node.next_functions if each is not None and not _is_leaf(each)]

    def saved(self, node: Any) -> Iterator[Any]:
        for each in _raw_saved(node):
            # A number in a formula is saved as a tensor that no kernel has made.
            yield from (tensor for tensor in instances_in(each.data, self.library.Tensor) if tensor.ndim)

    def checkpoints(self, node: Any) -> Iterator[tuple[Any, list[Any]]]:
        for each in _raw_saved(node):
            if inspect.isfunction(hook := each.unpack_hook) and hook.__module__ == "torch.utils.checkpoint":
                frame = dict(zip(hook.__code__.co_freevars, hook.__closure__ or (), strict=True)).get("frame")
                if frame and (arguments := getattr(frame.cell_contents, "saved_args", None)):
                    kept = [argument.data for argument in arguments if type(argument) is type(each)]
                    yield frame.cell_contents, list(instances_in(kept, self.library.Tensor))


def _is_leaf(node: Any) -> bool:
    return type(node).__name__ == "AccumulateGrad"


@functools.cache
def _raw_names(kind: type) -> list[str]:
    return [name for name in dir(kind) if name.startswith("_raw_saved_")]


def _raw_saved(node: Any) -> list[Any]:
    """`_saved_self` would unpack, which calls hooks and reruns checkpoints. `_raw_saved_self` does not."""
    found: list[Any] = []
    for name in _raw_names(type(node)):  # type: ignore[arg-type]
        try:
            raw = getattr(node, name)
        except RuntimeError:  # A list of tensors that has been freed.
            continue
        found += raw if isinstance(raw, tuple) else [raw]
    return [each for each in found if hasattr(type(each), "data")]  # Older releases do not show it.


class PyTorchWatcher(Watcher):
    def __init__(self, library: Any, history: History) -> None:
        super().__init__(PyTorchReader(library), history)
        self.new_results: list[weakref.ref[Any]] = []
        self.frees = False  # Whether the running node lets go of what it saved.

    def listen(self) -> None:
        super().listen()
        base = importlib.import_module("torch.utils._python_dispatch").TorchDispatchMode
        methods = {
            "__torch_dispatch__": lambda mode, func, types, args=(), kwargs=None: self.hear(func, args, kwargs or {}),
            # Hiding from the compiler would import it, which takes seconds.
            "_should_skip_dynamo": classmethod(lambda mode: "torch._dynamo" in sys.modules),
        }
        self.undo.enter_context(type("Timeline", (base,), methods)())

    def look(self, read: Callable[..., Any], *args: Any) -> Any:
        with self.library._C.DisableTorchFunction():
            return super().look(read, *args)

    def hear(self, func: Any, args: Any, kwargs: Any) -> Any:
        name = func.__name__.partition(".")[0].lstrip("_")
        inputs = list(instances_in((args, kwargs), self.library.Tensor))
        # Autograd detaches a result in order to save it, before the node is complete.
        self.look(self.before_kernel, inputs, name != "detach")
        result = func(*args, **kwargs)
        self.look(self.after_kernel, "tensor" if name == "lift_fresh" else name, inputs, result, func)
        return result

    def before_kernel(self, inputs: list[Any], are_nodes_complete: bool) -> None:
        self.follow_backward()
        if are_nodes_complete:
            self.read_new_nodes()
            for tensor in inputs if self.library.is_grad_enabled() else ():
                if tensor.requires_grad and (node := self.reader.node(tensor)) is not None:
                    self.graphs.read(node, self.place)

    def after_kernel(self, name: str, inputs: list[Any], result: Any, func: Any) -> None:
        outputs = list(instances_in(result, self.library.Tensor))
        self.note_operation(name, inputs, outputs, is_view=not func._schema.is_mutable)
        if self.library.is_grad_enabled() and not getattr(func, "is_view", False):
            self.new_results += map(weakref.ref, outputs)
        if self.is_in_backward and _is_leaf(node := self.library._C._current_autograd_node()):
            for tensor in outputs:
                self.note_gradient(node.variable, tensor)

    def follow_backward(self) -> None:
        """PyTorch does not say when a node has finished. But by the next node's first kernel, it has."""
        node = self.library._C._current_autograd_node()
        if node is not None and not _is_leaf(node):
            self.graphs.read(node, NOWHERE)
        saving, previous = None if node is None else self.graphs.saving_of(node), self.running[1]
        if previous and previous is not saving and self.frees:
            self.graphs.release(previous)
        self.graphs.passes += self.is_in_backward and node is None
        self.is_in_backward = node is not None
        self.running = "" if node is None else node.name(), saving
        self.frees = self.is_in_backward and not self.library._C._autograd._get_current_graph_task_keep_graph()

    def read_new_nodes(self) -> None:
        results, self.new_results = self.new_results, []
        for reference in results:
            tensor = reference()
            if tensor is not None and not tensor._is_view() and (node := tensor.grad_fn) is not None:
                self.graphs.read(node, self.place)

    def end(self) -> Any:
        self.follow_backward()
        return super().end()

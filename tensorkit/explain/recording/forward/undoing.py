"""Putting back all that a forward pass may change: the modules' contents, tensors' values and random streams."""

from __future__ import annotations

import collections
import contextlib
import copy
import random
from typing import Any

import numpy as np

from ..nested import instances_in, replaced
from ..values import address

_CONTAINERS = (list, dict, set, collections.deque)
_WRITES_ITS_BUFFERS = {"batch_norm", "instance_norm"}


class Undoing(contextlib.ExitStack):
    """During the block a model holds stand-ins for its tensors, so the real ones keep their versions and gradients."""

    def __init__(self, library: Any) -> None:
        super().__init__()
        self.library = library
        self._stand_ins: dict[int, Any] = {}
        self._kept: dict[int, Any] = {}  # What will be put back, by its id. Holding it keeps the id from being reused.
        self._new_memory: set[int] = set()  # The addresses of the storages that the pass made.
        self._streams = {"cpu", "meta"}  # The devices whose random state needs no more keeping.
        self.callback(self._kept.clear)
        self.callback(self._stand_ins.clear)

    def keep_global_state(self) -> None:
        self.callback(random.setstate, random.getstate())
        self.callback(np.random.set_state, np.random.get_state())
        self.callback(self.library.set_rng_state, self.library.get_rng_state())
        self.callback(self.library.set_grad_enabled, self.library.is_grad_enabled())

    def keep_module(self, root: Any) -> None:
        for module in root.modules() if id(root) not in self._kept else ():
            if self._is_new(module):
                self._keep_contents(module)

    def _keep_contents(self, module: Any) -> None:
        contents = vars(module)
        self.callback(object.__setattr__, module, "__class__", type(module))  # A lazy layer changes its class.
        for container in contents, *contents.values():
            if isinstance(container, _CONTAINERS):
                self.callback(_refill, container, container.copy())
        for table in contents["_buffers"], contents["_parameters"], contents:
            for name, each in table.items():
                if isinstance(each, self.library.Tensor):
                    table[name] = self.stand_in(each)

    def for_inputs(self, nest: Any) -> Any:
        return replaced(nest, self.library.Tensor, self.stand_in)

    def stand_in(self, tensor: Any) -> Any:
        """The same memory, with a version and a `.grad` of its own. A tensor has one, so tied weights stay tied."""
        if id(tensor) not in self._stand_ins:
            self._kept[id(tensor)] = tensor
            self._keep_stream_of(tensor.device)
            made = self._stand_ins[id(tensor)] = self._alias(tensor)
            self._stand_ins[id(made)] = made
        return self._stand_ins[id(tensor)]

    def _alias(self, tensor: Any) -> Any:
        if type(tensor).__name__.startswith("Uninitialized"):
            return type(tensor)(requires_grad=tensor.requires_grad, device=tensor.device, dtype=tensor.dtype)
        if isinstance(tensor, self.library.nn.Parameter):
            return copy.copy(tensor)
        if not tensor.requires_grad:
            return tensor.data
        alias = tensor.data.requires_grad_()
        return alias if tensor.is_leaf else alias.clone()  # Only a leaf refuses to be written to.

    def before_operation(self, name: str, is_write: bool, args: Any, kwargs: dict[str, Any]) -> None:
        """Stand-ins share the real memory, so copy what is about to be overwritten."""
        if (generator := kwargs.get("generator")) is not None and self._is_new(generator):
            self.callback(generator.set_state, generator.get_state())
        if "out" in kwargs:
            targets = kwargs["out"]
        elif is_write or kwargs.get("inplace") or (args and args[-1] is True and "elu" in name):
            targets = args[:1] or [*kwargs.values()][:1]
        elif name in _WRITES_ITS_BUFFERS or (name == "embedding" and _max_norm(args, kwargs)):
            targets = (args[1:], kwargs)
        else:
            targets = args[0] if name in ("numpy", "__array__") else ()
        for tensor in instances_in(targets, self.library.Tensor):
            self._keep_values(tensor)

    def _keep_values(self, tensor: Any) -> None:
        if address(tensor) and address(tensor) not in self._new_memory and self._is_new(tensor):
            # An expanded tensor cannot be written to as a whole.
            once = tuple(slice(None) if stride else slice(1) for stride in tensor.stride())
            memory = tensor.data[once]
            self.callback(self._write, memory, memory.clone())

    def _write(self, memory: Any, values: Any) -> None:
        with self.library.inference_mode(memory.is_inference()):
            memory.copy_(values)

    def after_operation(self, inputs: list[Any], results: list[Any]) -> None:
        self._new_memory |= set(map(address, results)) - set(map(address, inputs))

    def _keep_stream_of(self, device: Any) -> None:
        if str(device) in self._streams:
            return
        self._streams.add(str(device))
        streams: Any = getattr(self.library, device.type, None)
        if hasattr(streams, "get_rng_state"):
            self.callback(streams.set_rng_state, streams.get_rng_state(device), device)

    def _is_new(self, thing: object) -> bool:
        key = id(thing) if not isinstance(thing, self.library.Tensor) else -id(thing)
        is_new = key not in self._kept
        self._kept[key] = thing
        return is_new


def _max_norm(args: Any, kwargs: dict[str, Any]) -> Any:
    return args[3] if len(args) > 3 else kwargs.get("max_norm")


def _refill(container: Any, contents: Any) -> None:
    container.clear()
    if isinstance(container, dict | set):
        container.update(contents)
    else:
        container.extend(contents)

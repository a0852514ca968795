"""Recording modules: where each is made, its calls, its mode, and what it holds."""

from __future__ import annotations

import copy
import functools
import sys
from types import SimpleNamespace
from typing import Any

from .nested import ByIdentity, instances_in
from .operations import Operations
from .places import current_place, learners_file_of
from .run import Hiding, Layer, ModeSwitch, ModuleCall
from .source import Source

# The two libraries build these from different pieces, so each call counts as one operation.
_WHOLE = {"RNN", "GRU", "LSTM", "RNNCell", "GRUCell", "LSTMCell", "MultiheadAttention"}
# In evaluation PyTorch gives these a fused kernel, but not under a mode.
_FUSED = {"TransformerEncoder", "TransformerEncoderLayer", "MultiheadAttention"}
_SETTINGS = ("batch_first", "bidirectional", "dropout", "num_layers", "p")


class Modules:
    def __init__(self, source: Source, operations: Operations) -> None:
        self.source, self.operations, self.values = source, operations, source.values
        self.layers: ByIdentity[Layer] = ByIdentity()
        self.is_in_a_call = False
        self.switch: ModeSwitch | None = None  # The one that is being handed down to children.
        self.module_type, self.tensor_type = source.library.nn.Module, source.library.Tensor
        source.wrap(self.module_type, "__init__", self.construct)
        source.wrap(self.module_type, "__setattr__", self.assign)
        source.replace(self.module_type, "__call__", self.hearing(self.module_type.__call__))
        source.wrap(self.module_type, "train", self.train)
        source.wrap(self.module_type, "parameters", self.list_parameters)
        source.wrap(copy, "deepcopy", self.deepcopy)

    def layer(self, module: Any) -> Layer:
        if found := self.layers.get(module):
            return found
        is_builtin = type(module).__module__.startswith(("torch.", "tensorkit."))
        return self.layers.set(module, Layer(type(module).__name__, is_builtin))

    def construct(self, initialize: Any, module: Any, /, *args: Any, **kwargs: Any) -> None:
        self.source.notice_line()
        initialize(module, *args, **kwargs)
        self.layer(module).made_at = current_place()

    def deepcopy(self, deepcopy: Any, /, x: Any, *args: Any, **kwargs: Any) -> Any:
        """A copy has the settings of the line that made its original, as each layer of a TransformerEncoder does."""
        result = deepcopy(x, *args, **kwargs)
        if isinstance(x, self.module_type) and isinstance(result, self.module_type):
            for original, copied in zip(x.modules(), result.modules(), strict=False):
                old, new = self.layer(original), self.layer(copied)
                new.made_at, new.attributes, new.is_copy = old.made_at, dict(old.attributes), True
        return result

    def assign(self, set_attribute: Any, module: Any, name: str, value: Any) -> None:
        set_attribute(module, name, value)
        if name == "training" and not self.switch and hasattr(module, "_modules"):
            layer = self.layer(module)
            layer.switched = self.source.event(ModeSwitch, layer=layer, training=value) if layer.made_at else None
        elif isinstance(value, list | tuple | dict | set | self.module_type | self.tensor_type):
            self.layer(module).attributes[name] = current_place()

    def train(self, train: Any, module: Any, /, mode: bool = True) -> Any:
        outer = self.switch
        try:
            layer = self.layer(module)
            layer.switched = self.switch = outer or self.source.event(ModeSwitch, layer=layer, training=mode)
            return train(module, mode)
        finally:
            self.switch = outer

    def list_parameters(self, parameters: Any, /, *args: Any, **kwargs: Any) -> Any:
        """A new line that asks for them may be about to freeze, clamp or copy them."""
        self.source.notice_line()
        return parameters(*args, **kwargs)

    def hearing(self, call: Any) -> Any:
        """What stands in for `Module.__call__`. Every layer of every step comes through it, so it calls little."""
        source, windows, is_grad_enabled = self.source, self.source.windows, self.source.library.is_grad_enabled

        def hear_call(module: Any, /, *args: Any, **kwargs: Any) -> Any:
            is_inner = self.is_in_a_call
            if (is_inner and not (windows.is_open or source.is_sampling)) or not source.is_listening:
                return call(module, *args, **kwargs)
            if not is_inner:
                caller, source.is_stepping = sys._getframe(1), False
                deed = id(caller.f_code), caller.f_lasti, module.training, is_grad_enabled()
                if deed not in windows.seen:
                    windows.notice(deed)
                if windows.is_open or source.is_sampling or source.has_mode:
                    source.follow_windows()
            try:
                self.is_in_a_call = True
                if windows.is_open or source.is_sampling:
                    return self.call_watched(call, module, args, kwargs)
                return call(module, *args, **kwargs)
            finally:
                self.is_in_a_call = is_inner

        return hear_call

    def call_watched(self, call: Any, module: Any, args: Any, kwargs: Any) -> Any:
        source, outer = self.source, self.source.call
        try:
            event = None
            if source.windows.is_open:
                source.set_mode(False)
                event = source.look(self.begin_call, module, (args, kwargs)) or outer
                source.follow_windows()
            source.call = event
            layer = self.layer(module)
            builtin = layer.kind if layer.is_builtin else ""
            is_fused = builtin in _FUSED and not module.training and not source.library.is_grad_enabled()
            if is_fused or builtin in _WHOLE:
                source.set_mode(not is_fused)
                whole = functools.partial(call, module)
                whole.again = None if is_fused else module.forward  # type: ignore[attr-defined]
                result = self.operations.record(builtin, whole, args, kwargs, source.look(_parameters_of, module))
            else:
                result = call(module, *args, **kwargs)
            if event:
                source.set_mode(False)
                event.outputs = source.look(self.values_in, result) or []
            return result
        finally:
            source.call = outer
            source.follow_windows()

    def begin_call(self, module: Any, arguments: Any) -> ModuleCall:
        source, layer = self.source, self.layer(module)
        if not source.call or not layer.parent:
            self.survey(module)
        source.windows.count_operation(source.library.is_grad_enabled())
        if not source.call:
            args, kwargs = arguments
            given = [each for each in (*args, *kwargs.values()) if not hasattr(each, "batch_sizes")]  # Not if packed.
            source.tape.offer_inputs(list(instances_in(given, self.tensor_type)))
        return source.event(
            ModuleCall,
            layer=layer,
            parent=source.call,
            training=module.training,
            grad_enabled=source.library.is_grad_enabled(),
            switched=layer.switched,
            inputs=self.values_in(arguments),
        )

    def values_in(self, nest: Any) -> list[Any]:
        tensors = instances_in(nest, self.tensor_type)
        return [self.operations.value_of(each) for each in tensors if not self.values.is_lazy(each)]

    def survey(self, module: Any, name: str = "", above: tuple[int, ...] = ()) -> None:
        """Note the names in a module's tree, and what is in it but not registered."""
        layer, contents = self.layer(module), vars(module)
        layer.name = layer.name or name
        layer.settings = {key: contents[key] for key in _SETTINGS if isinstance(contents.get(key), int | float)}
        for key, tensor in contents["_parameters"].items():
            parameter = None if tensor is None else self.values.parameter(tensor)
            if parameter and not parameter.layer:
                parameter.layer, parameter.name = layer, key
        for key, child in contents["_modules"].items():
            if child is not None and id(child) not in above:
                self.layer(child).parent, self.layer(child).name = layer, key
                self.survey(child, key, (*above, id(module)))
        is_searched_already = above and self.source.run.passes > 2
        if not (layer.is_builtin or is_searched_already):
            for key, held in contents.items():
                if key not in ("_parameters", "_modules", "_buffers"):
                    self.note_hidden(self.opened(held), Hiding(layer, key, type(held).__name__))

    def opened(self, held: Any) -> Any:
        """An object of the learner's own class that is no module can hide layers, as a list can."""
        is_plain = isinstance(held, SimpleNamespace) or learners_file_of(type(held))
        return getattr(held, "__dict__", held) if is_plain and not isinstance(held, self.module_type | dict) else held

    def note_hidden(self, held: Any, hiding: Hiding) -> None:
        for each in instances_in(held, (self.module_type, self.tensor_type)):
            for tensor in each.parameters() if isinstance(each, self.module_type) else self.leaves_under(each):
                if parameter := self.values.parameter(tensor):
                    parameter.hidden_in = parameter.hidden_in or hiding

    def leaves_under(self, tensor: Any) -> list[Any]:
        """The tensor itself, or the leaf that it was converted from, as by `nn.Parameter(w).double()`."""
        edges = tensor.grad_fn.next_functions if tensor.grad_fn else ()
        nodes = [node for node, _ in edges if node]
        return [nodes[0].variable] if len(nodes) == 1 and hasattr(nodes[0], "variable") else [tensor]


def _parameters_of(module: Any) -> list[Any]:
    return list(module.parameters())

"""A module is a function with parameters. Assigning a Parameter or a Module to it is what registers them."""

from __future__ import annotations

import textwrap
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self, TypeVar

from ...autograd.grad_mode import no_grad
from ...autograd.hooks import Hooks, RemovableHandle
from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...errors import missing
from ...rewording import for_learner
from ..parameter import Parameter, UninitializedParameter
from . import backward_hooks, context, loading

__all__ = ["Module"]

Member = TypeVar("Member")

# The three dicts in which a module keeps what it registers, and what messages call a member of each.
_TABLES = {"_parameters": "parameter", "_buffers": "buffer", "_modules": "module"}


class Module:
    """The base of every layer and model. Make the parts in `__init__`, use them in `forward`, and call the module.

    >>> class Scale(nn.Module):
    ...     def __init__(self):
    ...         super().__init__()
    ...         self.factor = nn.Parameter(tensor(2.0))
    ...
    ...     def forward(self, x):
    ...         return self.factor * x
    >>> Scale()(ones(2))
    tensor([2., 2.], grad_fn=<MulBackward0>)
    """

    _version = 1  # of the state_dict's layout; PyTorch reads it

    def __init__(self) -> None:
        self.training = True
        self._parameters: dict[str, Any] = {}
        self._buffers: dict[str, Any] = {}  # state that is saved and moved, but not learned
        self._modules: dict[str, Any] = {}
        self._unsaved_buffers: set[str] = set()
        self._hooks_before, self._hooks_after, self._backward_hooks = Hooks(), Hooks(), Hooks()

    # Calling

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(
            f'Module [{type(self).__name__}] is missing the required "forward" function\n'
            "Check its spelling, and that it is indented as a method of the class."
        )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            if self._hooks_before:
                for hook in self._hooks_before.snapshot():
                    if (replacement := hook(self, args)) is not None:
                        args = replacement if isinstance(replacement, tuple) else (replacement,)
            if self._backward_hooks:
                result = backward_hooks.around_forward(self, args, kwargs)
            else:
                result = self.forward(*args, **kwargs)
            if self._hooks_after:
                for hook in self._hooks_after.snapshot():
                    if (replacement := hook(self, args, result)) is not None:
                        result = replacement
            return result
        except Exception as error:
            # Reading a traceback? Your own line is above, and what went wrong is below.
            raise context.naming(self, args, for_learner(error, self.forward, args, kwargs)) from error.__cause__

    def register_forward_pre_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(module, args)` before each `forward`. It may return new arguments."""
        return self._hooks_before.add(hook)

    def register_forward_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(module, args, output)` after each `forward`. It may return a new output."""
        return self._hooks_after.add(hook)

    def register_full_backward_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(module, grad_input, grad_output)` during backward. It may return a new `grad_input`."""
        return self._backward_hooks.add(hook)

    # Registering

    def __setattr__(self, name: str, value: Any) -> None:
        own = vars(self)
        if isinstance(value, Parameter) or name in own.get("_parameters", ()):
            self._register("_parameters", Parameter, name, value)
        elif isinstance(value, Module) or name in own.get("_modules", ()):
            self._register("_modules", Module, name, value)
        elif name in own.get("_buffers", ()):
            self._register("_buffers", Tensor, name, value)
        else:
            super().__setattr__(name, value)

    def _register(self, table: str, kind: type, name: str, value: Any) -> None:
        role = _TABLES[table]
        if table not in vars(self):
            what = "parameters" if kind is Parameter else role
            raise AttributeError(
                f"cannot assign {what} before Module.__init__() call\nStart your __init__ with super().__init__()."
            )
        if value is not None and not isinstance(value, kind):
            raise _wrong_kind(role, kind, name, value)
        if not name or "." in name:
            raise KeyError(f'{role} name can\'t be empty or contain ".", got: {name!r}')
        destination = vars(self)[table]
        for holder in (vars(self), *self._tables()):
            if holder is not destination:  # a name lives in one place only
                holder.pop(name, None)
        destination[name] = value

    def _add(self, table: str, kind: type, name: str, value: Any) -> None:
        if not isinstance(name, str):
            raise TypeError(f"{_TABLES[table]} name should be a string. Got {type(name).__name__}")
        if name not in vars(self).get(table, ()) and name in dir(self):
            raise KeyError(f"attribute '{name}' already exists")
        self._register(table, kind, name, value)

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        self._add("_parameters", Parameter, name, param)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Keep a tensor that moves with the module and, if `persistent`, is in its `state_dict`."""
        self._add("_buffers", Tensor, name, tensor)
        if persistent:
            self._unsaved_buffers.discard(name)
        else:
            self._unsaved_buffers.add(name)

    def add_module(self, name: str, module: Module | None) -> None:
        if module is not None and not isinstance(module, Module):
            hint = "\nA layer is made by calling its class: nn.ReLU(), not nn.ReLU." if isinstance(module, type) else ""
            raise TypeError(f"{getattr(module, '__name__', type(module).__name__)} is not a Module subclass{hint}")
        self._add("_modules", Module, name, module)

    def _tables(self) -> list[dict[str, Any]]:
        return [vars(self).get(table, {}) for table in _TABLES]

    def __getattr__(self, name: str) -> Any:
        own = self.__dict__
        for table in _TABLES:
            if name in (members := own.get(table, ())):
                return members[name]
        if name in ("_hooks_before", "_modules"):
            raise AttributeError(f"{type(self).__name__} was not set up. Start its __init__ with super().__init__().")
        raise missing.misspelt(f"'{type(self).__name__}' object", name, () if name.startswith("_") else dir(self))

    def __delattr__(self, name: str) -> None:
        holder = next((table for table in self._tables() if name in table), None)
        if holder is None:
            super().__delattr__(name)
        else:
            del holder[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *[name for table in self._tables() for name in table if name.isidentifier()]]

    # Walking the tree

    def named_modules(self, prefix: str = "", remove_duplicate: bool = True) -> Iterator[tuple[str, Module]]:
        """This module and all those inside it, each with its dotted name."""
        everything = [(prefix, self)]
        for name, child in self._modules.items():
            if child is not None:
                everything += child.named_modules(dotted(prefix, name), False)
        yield from _distinct(everything, remove_duplicate)

    def _named(self, table: str, prefix: str, recurse: bool, remove_duplicate: bool) -> Iterator[tuple[str, Any]]:
        owners = self.named_modules(prefix, remove_duplicate) if recurse else [(prefix, self)]
        members = [(dotted(path, name), each) for path, owner in owners for name, each in vars(owner)[table].items()]
        return _distinct(members, remove_duplicate)

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        yield from self._named("_parameters", prefix, recurse, remove_duplicate)

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        yield from self._named("_buffers", prefix, recurse, remove_duplicate)

    def named_children(self) -> Iterator[tuple[str, Module]]:
        yield from self._named("_modules", "", False, True)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """Everything that an optimiser should update."""
        yield from (each for _, each in self.named_parameters(recurse=recurse))

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        yield from (each for _, each in self.named_buffers(recurse=recurse))

    def children(self) -> Iterator[Module]:
        yield from (each for _, each in self.named_children())

    def modules(self) -> Iterator[Module]:
        yield from (each for _, each in self.named_modules())

    def get_submodule(self, target: str) -> Module:
        """The module with this dotted name."""
        return self._find(target, dict(self.named_modules(remove_duplicate=False)))

    def get_parameter(self, target: str) -> Parameter:
        """The parameter with this dotted name."""
        return self._find(target, dict(self.named_parameters(remove_duplicate=False)))

    def _find(self, target: str, members: dict[str, Member]) -> Member:
        if target not in members:
            raise missing.misspelt(type(self).__name__, target, members)
        return members[target]

    def apply(self, fn: Callable[[Module], object]) -> Self:
        """Call `fn` on each module inside, innermost first, and then on this one."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    # Changing the whole tree, in place

    def train(self, mode: bool = True) -> Self:
        """Tell layers such as dropout whether this is training. It has no effect on what autograd records."""
        if not isinstance(mode, bool):
            raise ValueError("training mode is expected to be boolean")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        for each in self.parameters():
            each.requires_grad_(requires_grad)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        for each in self.parameters():
            if set_to_none:
                each.grad = None
            elif each.grad is not None:
                each.grad.detach_().zero_()

    @public
    def to(self, *args: Any, **kwargs: Any) -> Self:
        """Move or convert every parameter and buffer. Unlike a tensor's `to`, it changes the module itself."""
        if not Tensor().to(*args, **kwargs).is_floating_point():
            raise TypeError("nn.Module.to only accepts floating point dtypes")

        def converted(tensor: Tensor) -> Tensor:
            if isinstance(tensor, UninitializedParameter):
                tensor = tensor.new_empty(0)
            if tensor.is_floating_point():
                return tensor.to(*args, **kwargs)
            return tensor.to(tensor.new_empty(0).to(*args, **kwargs).device)  # counters keep their dtype

        with no_grad():
            for each in self.parameters():
                each.data = converted(each)  # the same object, so an optimiser that holds it still does
                if each.grad is not None:
                    each.grad.data = converted(each.grad)
            for module in self.modules():
                module._buffers |= {name: converted(each) for name, each in module._buffers.items() if each is not None}
        return self

    def cpu(self) -> Self:
        return self.to("cpu")

    def cuda(self, device: DeviceLike = None) -> Self:
        return self.to(Tensor().cuda(device).device)

    def double(self) -> Self:
        return self.to(dtypes.float64)

    def bfloat16(self) -> Self:
        return self.to(dtypes.bfloat16)

    def half(self) -> Self:
        return self.to(dtypes.float16)

    def float(self) -> Self:
        return self.to(dtypes.float32)

    # Saving and showing

    def state_dict(self, *, prefix: str = "", keep_vars: bool = False) -> OrderedDict[str, Any]:
        """The parameters and buffers by name. They share memory with the module, so deep-copy it for a snapshot."""
        state: OrderedDict[str, Any] = OrderedDict()
        versions = vars(state)["_metadata"] = OrderedDict()  # an attribute, where PyTorch looks for it
        for path, module in self.named_modules(remove_duplicate=False):
            versions[path] = {"version": module._version}
            for name, each in {**module._parameters, **module._buffers}.items():
                if each is not None and name not in module._unsaved_buffers:
                    state[prefix + dotted(path, name)] = each if keep_vars else each.detach()
        return state

    @public
    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True) -> loading.IncompatibleKeys:
        """Copy values into the parameters and buffers, in place. If any does not fit, none is changed."""
        loading.check_is_state(state_dict)
        for path, module in self.named_modules():
            module._prepare_for(state_dict, path)
        return loading.copy_into(self.state_dict(), state_dict, strict, type(self).__name__)

    def _prepare_for(self, saved: Mapping[str, Any], path: str) -> None:
        """A lazy layer takes its sizes from the state here, before the values are copied."""

    def extra_repr(self) -> str:
        """Override this to show a module's settings when it is printed."""
        return ""

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._modules.items()]

    def __repr__(self) -> str:
        settings, children = self.extra_repr().splitlines(), self._child_lines()
        inside = "\n".join([*settings, *children])
        if children or len(settings) > 1:
            inside = f"\n{textwrap.indent(inside, '  ')}\n"
        return f"{type(self).__name__}({inside})"


def dotted(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def _wrong_kind(role: str, kind: type, name: str, value: Any) -> TypeError:
    expected = "torch.Tensor" if kind is Tensor else f"torch.nn.{kind.__name__}"
    found = value.type() if isinstance(value, Tensor) else type(value).__name__
    message = f"cannot assign '{found}' as {role} '{name}' ({expected} or None expected)"
    if kind is Parameter:
        message += f"\nTo change its values, write in place under no_grad(): module.{name}.copy_(...)."
    return TypeError(message)


def _distinct(members: list[tuple[str, Any]], remove_duplicate: bool) -> Iterator[tuple[str, Any]]:
    """Leave out None, and anything that two layers share after its first appearance."""
    seen = set()
    for name, each in members:
        if each is not None and not (remove_duplicate and id(each) in seen):
            seen.add(id(each))
            yield name, each

"""A module is a function with parameters. Assigning a Parameter or a Module to it is what registers them.

Subclasses override many of these methods, the private ones too. So each calls the others just where PyTorch's does.
"""

from __future__ import annotations

import textwrap
import types
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

from ...autograd.handles import Hooks
from ...core.tensor import Tensor
from ...rewording import for_learner
from ..parameter import Buffer, Parameter
from .base import backward_hooks, compiling, context, converting, forward_hooks, loading, members, saving
from .base.global_hooks import *  # noqa: F403 (PyTorch keeps them here)
from .base.global_hooks import in_use as _global_hooks_in_use
from .base.members import TABLES, dotted

__all__ = ["Module"]

_IncompatibleKeys = loading.IncompatibleKeys

_NAMES_IN_0_1_0 = {
    "_hooks_before": "_forward_pre_hooks",
    "_hooks_after": "_forward_hooks",
    "_unsaved_buffers": "_non_persistent_buffers_set",
}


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

    _version = 1  # Of the state_dict's layout.
    call_super_init = False  # Whether `__init__` goes on to a class that is listed after Module.

    training: bool
    _parameters: dict[str, Any]
    _buffers: dict[str, Any]  # State that is saved and moved, but not learned.
    _modules: dict[str, Any]
    _non_persistent_buffers_set: set[str]
    _forward_pre_hooks: Hooks
    _forward_hooks: Hooks
    _is_full_backward_hook: bool | None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Python's error about a wrong argument names the function's owner. That should be no private class of ours."""
        super().__init_subclass__(**kwargs)
        init: Any = cls.__init__
        is_ours = vars(cls).get("__module__", "").startswith("tensorkit.")
        if is_ours and init.__qualname__.startswith("_") and not cls.__name__.startswith("_"):
            own = types.FunctionType(init.__code__, init.__globals__, None, init.__defaults__, init.__closure__)
            own.__kwdefaults__, own.__annotations__ = init.__kwdefaults__, init.__annotations__
            own.__qualname__ = f"{cls.__name__}.__init__"
            cls.__init__ = own  # type: ignore[method-assign]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if (args or kwargs) and not self.call_super_init:
            given = f"the keyword argument '{next(iter(kwargs))}'" if kwargs else f"{len(args)} positional argument(s)"
            raise TypeError(f"{type(self).__name__}.__init__() passed {given} to Module.__init__(), which takes none")
        vars(self).update(_empty_state())
        if self.call_super_init:
            super().__init__(*args, **kwargs)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_empty_state(), **state)
        if "_hooks_before" in state:
            for old, new in _NAMES_IN_0_1_0.items():
                vars(self)[new].update(vars(self).pop(old))
            self._backward_hooks = OrderedDict(state["_backward_hooks"])

    # Calling

    def forward(self, *input: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(
            f'Module [{type(self).__name__}] is missing the required "forward" function\n'
            "Check its spelling, and that it is indented as a method of the class."
        )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        own = self.__dict__  # It is quicker to read than attributes, on a class that has `__getattr__`.
        try:
            if (
                own["_forward_pre_hooks"]
                or own["_forward_hooks"]
                or own["_backward_pre_hooks"]
                or own["_backward_hooks"]
                or _global_hooks_in_use
            ):
                return forward_hooks.HookedCall(self, args, kwargs).run()
            return self.forward(*args, **kwargs) if kwargs else self.forward(*args)
        except Exception as error:
            if "_forward_hooks" not in own:
                raise members.not_set_up(self) from None
            # Reading a traceback? Your own line is above, and what went wrong is below.
            raise context.naming(self, args, for_learner(error, self.forward, args, kwargs)) from error.__cause__

    register_forward_pre_hook = forward_hooks.register_forward_pre_hook
    register_forward_hook = forward_hooks.register_forward_hook
    register_full_backward_pre_hook = backward_hooks.register_full_backward_pre_hook
    register_full_backward_hook = backward_hooks.register_full_backward_hook
    register_backward_hook = backward_hooks.register_backward_hook

    def compile(self, *args: Any, **kwargs: Any) -> None:
        """In PyTorch, later calls run compiled code. Here they run as before."""
        compiling.check_options(kwargs.get("mode"), kwargs.get("options"))
        compiling.say_nothing_is_compiled()

    # Registering

    def __setattr__(self, name: str, value: Any) -> None:
        own = self.__dict__
        if isinstance(value, Parameter) or name in own.get("_parameters", ()):
            members.check_kind("_parameters", Parameter, name, value)
            members.forget(self, name, keep="_parameters")
            self.register_parameter(name, value)
        elif isinstance(value, Module) or name in own.get("_modules", ()):
            members.check_kind("_modules", Module, name, value)
            members.forget(self, name, keep="_modules")
            members.store(self, "_modules", name, value)
        elif (is_new := isinstance(value, Buffer)) or name in own.get("_buffers", ()):
            members.check_kind("_buffers", Tensor, name, value)
            self.register_buffer(
                name, value, value.persistent if is_new else name not in self._non_persistent_buffers_set
            )
        else:
            super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        own = self.__dict__
        for table in TABLES:
            if name in (found := own.get(table, ())):
                return found[name]
        raise members.no_attribute(self, name)

    def __delattr__(self, name: str) -> None:
        for table in TABLES:
            if name in vars(self).get(table, ()):
                del vars(self)[table][name]
                self._non_persistent_buffers_set.discard(name)
                return
        super().__delattr__(name)

    def __dir__(self) -> list[str]:
        names = [*super().__dir__(), *[name for table in TABLES for name in vars(self).get(table, ())]]
        return [name for name in names if not name[:1].isdigit()]

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        members.check_name(self, "_parameters", name)
        members.check_kind("_parameters", Parameter, name, param)
        if param is None:
            self._parameters[name] = None
        elif param.grad_fn is not None:
            raise ValueError(f"Cannot assign non-leaf Tensor to parameter '{name}'. Compute it in forward() instead.")
        else:
            members.store(self, "_parameters", name, param)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Keep a tensor that moves with the module and, if `persistent`, is in its `state_dict`."""
        members.check_name(self, "_buffers", name)
        members.check_kind("_buffers", Tensor, name, tensor)
        members.store(self, "_buffers", name, tensor)
        if persistent:
            self._non_persistent_buffers_set.discard(name)
        else:
            self._non_persistent_buffers_set.add(name)

    def add_module(self, name: str, module: Module | None) -> None:
        if module is not None and not isinstance(module, Module):
            hint = "\nA layer is made by calling its class: nn.ReLU(), not nn.ReLU." if isinstance(module, type) else ""
            raise TypeError(f"{getattr(module, '__name__', type(module).__name__)} is not a Module subclass{hint}")
        members.check_name(self, "_modules", name)
        members.store(self, "_modules", name, module)

    def register_module(self, name: str, module: Module | None) -> None:
        self.add_module(name, module)

    # Finding a member by its dotted name

    def get_submodule(self, target: str) -> Module:
        module = self
        for name in target.split(".") if target else ():
            module = members.member(module, name, Module, "an nn.Module")
        return module

    def set_submodule(self, target: str, module: Module, strict: bool = False) -> None:
        """Replace a module, or add one to a parent that exists. With `strict`, only replace."""
        if not target:
            raise ValueError("Cannot set the submodule without a target name!")
        if not isinstance(module, Module):
            raise ValueError(f"`module` is not an nn.Module, but a {type(module).__name__}")
        path, _, name = target.rpartition(".")
        parent = self.get_submodule(path) if path else self
        if strict or hasattr(parent, name):
            members.member(parent, name, Module, "an nn.Module")
        setattr(parent, name, module)

    def get_parameter(self, target: str) -> Parameter:
        path, _, name = target.rpartition(".")
        parameter: Parameter = members.member(self.get_submodule(path), name, Parameter, "an nn.Parameter")
        return parameter

    def get_buffer(self, target: str) -> Tensor:
        path, _, name = target.rpartition(".")
        owner = self.get_submodule(path)
        buffer: Tensor = members.member(owner, name, object, "a buffer")
        if name not in owner._buffers:
            raise AttributeError(f"`{name}` is not a buffer, but a {type(buffer).__name__}")
        return buffer

    # Walking the tree

    def named_modules(
        self, memo: set[Module] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Module]]:
        """This module and all those inside it, each with its dotted name. Those in `memo` are left out."""
        if isinstance(memo, str):  # 0.1.0 had no `memo`, so its other arguments came one place earlier.
            memo, prefix, remove_duplicate = None, memo, remove_duplicate if prefix == "" else bool(prefix)
        memo = set() if memo is None else memo
        if self in memo:
            return
        if remove_duplicate:
            memo.add(self)
        yield prefix, self
        for name, child in self._modules.items():
            if child is not None:
                yield from child.named_modules(memo, dotted(prefix, name), remove_duplicate)

    def _named_members(
        self,
        get_members_fn: Callable[[Module], Iterable[tuple[str, Any]]],
        prefix: str = "",
        recurse: bool = True,
        remove_duplicate: bool = True,
    ) -> Iterator[tuple[str, Any]]:
        owners = self.named_modules(prefix=prefix, remove_duplicate=remove_duplicate) if recurse else [(prefix, self)]
        named = ((dotted(path, name), each) for path, owner in owners for name, each in get_members_fn(owner))
        return _distinct(named, remove_duplicate)

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        yield from self._named_members(lambda owner: list(owner._parameters.items()), prefix, recurse, remove_duplicate)

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        yield from self._named_members(lambda owner: list(owner._buffers.items()), prefix, recurse, remove_duplicate)

    def named_children(self) -> Iterator[tuple[str, Module]]:
        yield from _distinct(list(self._modules.items()), remove_duplicate=True)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """Everything that an optimizer should update."""
        yield from (each for _, each in self.named_parameters(recurse=recurse))

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        yield from (each for _, each in self.named_buffers(recurse=recurse))

    def children(self) -> Iterator[Module]:
        yield from (each for _, each in self.named_children())

    def modules(self, remove_duplicate: bool = True) -> Iterator[Module]:
        yield from (each for _, each in self.named_modules(remove_duplicate=remove_duplicate))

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
            elif (grad := each.grad) is not None:
                (grad.requires_grad_(False) if grad.is_leaf else grad.detach_()).zero_()

    def share_memory(self) -> Self:
        raise NotImplementedError("tensorkit does not offer share_memory, or training in several processes.")

    _apply, to, to_empty = converting.apply_to_tensors, converting.to, converting.to_empty
    cpu, cuda = converting.cpu, converting.cuda

    # Saving and loading

    state_dict, _save_to_state_dict = saving.state_dict, saving.save_own_state
    load_state_dict, _load_from_state_dict = loading.load_state_dict, loading.load_own_state
    get_extra_state, set_extra_state = saving.get_extra_state, loading.set_extra_state
    register_state_dict_pre_hook = saving.register_state_dict_pre_hook
    register_state_dict_post_hook = saving.register_state_dict_post_hook
    register_load_state_dict_pre_hook = loading.register_load_state_dict_pre_hook
    register_load_state_dict_post_hook = loading.register_load_state_dict_post_hook
    _register_state_dict_hook = saving.register_replacing_hook
    _register_load_state_dict_pre_hook = loading.register_older_pre_hook

    # Showing

    def _get_name(self) -> str:
        return self.__class__.__name__

    def extra_repr(self) -> str:
        """Override this to show a module's settings when it is printed."""
        return ""

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._modules.items()]

    def __repr__(self) -> str:
        settings, children = text.split("\n") if (text := self.extra_repr()) else [], self._child_lines()
        inside = "\n".join([*settings, *children])
        if children or len(settings) > 1:
            inside = f"\n{textwrap.indent(inside, '  ', lambda line: True)}\n"
        return f"{self._get_name()}({inside})"

    # These come last, as two of them hide the names of Python's own types.
    double, half, bfloat16 = converting.double, converting.half, converting.bfloat16
    float, type = converting.float_, converting.type_


def _empty_state() -> dict[str, Any]:
    """Under PyTorch's names, since code in the wild reads and resets them."""
    hooks = (
        "_backward_pre_hooks", "_backward_hooks", "_forward_hooks", "_forward_hooks_with_kwargs",
        "_forward_hooks_always_called", "_forward_pre_hooks", "_forward_pre_hooks_with_kwargs", "_state_dict_hooks",
        "_state_dict_pre_hooks", "_load_state_dict_pre_hooks", "_load_state_dict_post_hooks",
    )  # fmt: skip
    state = {"training": True, "_parameters": {}, "_buffers": {}, "_non_persistent_buffers_set": set()}
    return state | {name: OrderedDict() for name in hooks} | {"_is_full_backward_hook": None, "_modules": {}}


def _distinct(named: Iterable[tuple[str, Any]], remove_duplicate: bool) -> Iterator[tuple[str, Any]]:
    """Leave out None, and anything that two layers share after its first appearance."""
    seen = {}  # It keeps each member alive, so that its id cannot be reused.
    for name, each in named:
        if each is not None and not (remove_duplicate and id(each) in seen):
            seen[id(each)] = each
            yield name, each

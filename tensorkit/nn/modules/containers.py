"""Lists and dicts that register what they hold. A plain list hides its layers from `parameters()`."""

from __future__ import annotations

import itertools
import operator
from collections import OrderedDict
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any, Self

from ...core.tensor import Tensor
from ...ops.keywords import also_named
from ..parameter import Parameter
from .module import Module

__all__ = ["ModuleDict", "ModuleList", "ParameterDict", "ParameterList", "Sequential"]

Pairs = Mapping[str, Any] | Iterable[tuple[str, Any]]


# The containers of 0.1.0 all used the same keywords. `also_named` keeps those working.


def _name_at(container: Module, names: Iterable[str], index: int) -> str:
    names = list(names)
    if not -len(names) <= operator.index(index) < len(names):
        raise IndexError(f"index {index} is out of range for a {type(container).__name__} of {len(names)}")
    return names[index]


def _listed(container: Module, members: Any) -> list[Any]:
    if not isinstance(members, Iterable) or isinstance(members, Tensor):
        raise TypeError(
            f"{type(container).__name__} should be given an iterable, such as a list, not {type(members).__name__}"
        )
    return list(members)


def _pairs(container: Module, members: Any) -> list[tuple[str, Any]]:
    pairs = list(members.items()) if hasattr(members, "keys") else _listed(container, members)
    for each in pairs:
        if not isinstance(each, Iterable):
            raise TypeError(
                f"{type(container).__name__} takes a dict or (key, value) pairs, not a {type(each).__name__}"
            )
    return pairs


class _List(Module):
    def __len__(self) -> int:
        return len(self._modules)

    @also_named(member="module")
    def append(self, module: Module) -> Self:
        self.add_module(str(len(self)), module)
        return self

    @also_named(members="modules")
    def extend(self, modules: Iterable[Any]) -> Self:
        for each in _listed(self, modules):
            self.append(each)
        return self

    def __iadd__(self, other: Iterable[Any]) -> Self:
        return self.extend(other)


class _ListOfModules(_List):
    def __iter__(self) -> Iterator[Any]:
        return iter(self._modules.values())

    def __setitem__(self, idx: int, module: Module) -> None:
        setattr(self, _name_at(self, self._modules, idx), module)

    def __delitem__(self, idx: int | slice) -> None:
        modules = list(self._modules.values())
        del modules[idx]
        self._renumber(modules)

    def _renumber(self, modules: list[Module]) -> None:
        self._modules.clear()
        self._modules.update({str(index): each for index, each in enumerate(modules)})

    @also_named(member="module")
    def insert(self, index: int, module: Module) -> Any:
        if not isinstance(module, Module):
            raise AssertionError(f"module should be of type nn.Module, not {type(module).__name__}")
        modules = list(self._modules.values())
        modules.insert(index, module)
        self._renumber(modules)
        return self

    @also_named(index="key")
    def pop(self, key: int | slice) -> Any:
        module = self[key]  # type: ignore[index]
        del self[key]
        return module


class Sequential(_ListOfModules):
    """Calls its modules in order, each on the result of the one before.

    >>> nn.Sequential(nn.Linear(4, 2), nn.ReLU())
    Sequential(
      (0): Linear(in_features=4, out_features=2, bias=True)
      (1): ReLU()
    )
    """

    def __init__(self, *args: Module | dict[str, Module]) -> None:
        super().__init__()
        is_named = len(args) == 1 and isinstance(args[0], dict)
        named: Any = args[0] if is_named else dict(enumerate(args))
        for name, module in named.items():
            self.add_module(str(name), module)

    def forward(self, input: Any) -> Any:
        for module in self:
            input = module(input)
        return input

    def __getitem__(self, idx: int | slice) -> Any:
        if isinstance(idx, slice):  # The layers keep their names.
            return type(self)(OrderedDict(list(self._modules.items())[idx]))
        return self._modules[_name_at(self, self._modules, idx)]

    @also_named(members="sequential")
    def extend(self, sequential: Iterable[Module]) -> Self:
        return super().extend(sequential)

    def __add__(self, other: Iterable[Module]) -> Sequential:
        if not isinstance(other, Iterable):
            raise ValueError(f"add operator supports only objects of Sequential class, not {type(other).__name__}")
        return Sequential(*self, *other)

    def __mul__(self, other: int) -> Sequential:
        """The same layers again, so they share their weights."""
        if not isinstance(other, int):
            raise TypeError(f"unsupported operand type(s) for *: Sequential and {type(other).__name__}")
        if other <= 0:
            raise ValueError(f"Non-positive multiplication factor {other} for Sequential")
        return Sequential(*list(self) * other)

    __rmul__ = __mul__

    def __imul__(self, other: int) -> Self:
        return self.extend(list(self * other)[len(self) :])


class ModuleList(_ListOfModules):
    """A list of modules, for your own `forward` to use.

    >>> nn.ModuleList([nn.Linear(2, 2) for _ in range(3)])
    ModuleList(
      (0-2): 3 x Linear(in_features=2, out_features=2, bias=True)
    )
    """

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.extend(modules)

    def __getitem__(self, idx: int | slice) -> Any:
        if isinstance(idx, slice):
            return type(self)(list(self._modules.values())[idx])
        return self._modules[_name_at(self, self._modules, idx)]

    @also_named(member="module")
    def insert(self, index: int, module: Module) -> None:
        super().insert(index, module)

    def __add__(self, other: Iterable[Module]) -> ModuleList:
        return ModuleList([*self, *other])

    def _child_lines(self) -> list[str]:
        lines, start = [], 0
        for text, run in itertools.groupby(map(repr, self)):
            count = len(list(run))
            lines.append(f"({start}): {text}" if count == 1 else f"({start}-{start + count - 1}): {count} x {text}")
            start += count
        return lines


class _Dict(Module):
    @property
    def _members(self) -> dict[str, Any]:
        return self._modules

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __contains__(self, key: object) -> bool:
        return key in self._members

    def __getitem__(self, key: str) -> Any:
        return self._members[key]

    def __setitem__(self, key: str, module: Module) -> None:
        self.add_module(key, module)

    def __delitem__(self, key: str) -> None:
        del self._modules[key]

    @also_named(members="modules")
    def update(self, modules: Pairs) -> None:
        for key, module in _pairs(self, modules):
            self[key] = module

    def keys(self) -> KeysView[str]:
        return self._members.keys()

    def values(self) -> ValuesView[Any]:
        return self._members.values()

    def items(self) -> ItemsView[str, Any]:
        return self._members.items()

    def pop(self, key: str) -> Any:
        member = self[key]
        del self[key]
        return member

    def clear(self) -> None:
        for key in list(self._members):
            del self[key]


class ModuleDict(_Dict):
    """A dict of modules.

    >>> nn.ModuleDict({"act": nn.Tanh()})["act"]
    Tanh()
    """

    def __init__(self, modules: Pairs | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.update(modules)


class _OfParameters(Module):
    """It makes a Parameter of each tensor. It can hold anything else too, so its keys are listed apart."""

    def __init__(self) -> None:
        super().__init__()
        self._keys: dict[str, None] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"_keys": dict.fromkeys(state["_parameters"]), **state})  # 0.1.0 did not list them.

    @property
    def _members(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self._keys}

    def __len__(self) -> int:
        return len(self._keys)

    def _put(self, key: str, value: Any) -> None:
        setattr(
            self, key, Parameter(value) if isinstance(value, Tensor) and not isinstance(value, Parameter) else value
        )
        self._keys[key] = None

    def _remove(self, key: str) -> None:
        del self._keys[key]
        delattr(self, key)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise RuntimeError(f"{type(self).__name__} should not be called. Use its members in your own forward().")

    def extra_repr(self) -> str:
        return "\n".join(f"  ({key}): {self._described(each)}" for key, each in self._members.items())

    def _described(self, member: Any) -> str:
        if not isinstance(member, Tensor):
            return f"Object of type: {type(member).__name__}"
        kind = member.dtype if isinstance(self, ParameterList) else member.type()  # PyTorch's two differ like this.
        place = f" ({member.device})" if member.is_cuda else ""
        return f"Parameter containing: [{kind} of size {'x'.join(map(str, member.shape))}{place}]"


class ParameterList(_OfParameters, _List):
    """A list of parameters.

    >>> nn.ParameterList([zeros(2, 3), zeros(3)])
    ParameterList(
        (0): Parameter containing: [torch.float32 of size 2x3]
        (1): Parameter containing: [torch.float32 of size 3]
    )
    """

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        super().__init__()
        if values is not None:
            self.extend(values)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._members.values())

    def __getitem__(self, idx: int | slice) -> Any:
        if isinstance(idx, slice):
            return type(self)().extend(list(self)[idx])
        return getattr(self, _name_at(self, self._keys, idx))

    def __setitem__(self, idx: int, param: Any) -> None:
        self._put(_name_at(self, self._keys, idx), param)

    def __delitem__(self, idx: int | slice) -> None:
        values = list(self)
        del values[idx]
        for key in list(self._keys):
            self._remove(key)
        self.extend(values)

    @also_named(member="value")
    def append(self, value: Any) -> Self:
        self._put(str(len(self)), value)
        return self

    @also_named(members="values")
    def extend(self, values: Iterable[Any]) -> Self:
        return super().extend(values)

    def __add__(self, other: Iterable[Any]) -> ParameterList:
        return ParameterList([*self, *other])


class ParameterDict(_OfParameters, _Dict):
    """A dict of parameters. As in PyTorch, those from a plain dict are put in the order of their keys.

    >>> nn.ParameterDict({"w": zeros(2), "b": zeros(1)})
    ParameterDict(
        (b): Parameter containing: [torch.FloatTensor of size 1]
        (w): Parameter containing: [torch.FloatTensor of size 2]
    )
    """

    def __init__(self, parameters: Pairs | None = None) -> None:
        super().__init__()
        if parameters is not None:
            self.update(parameters)

    def __getitem__(self, key: str) -> Any:
        if key not in self._keys:
            raise AttributeError(f"ParameterDict has no key {key!r}")
        return getattr(self, key)

    def __setitem__(self, key: str, value: Any) -> None:
        if not isinstance(key, str):
            raise TypeError(
                f"Index given to ParameterDict cannot be used as a key: it is {type(key).__name__}, not str"
            )
        self._put(key, value)

    def __delitem__(self, key: str) -> None:
        self._remove(key)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self._keys)

    @also_named(members="parameters")
    def update(self, parameters: Pairs) -> None:
        pairs = _pairs(self, parameters)
        is_unordered = isinstance(parameters, Mapping) and not isinstance(parameters, OrderedDict)
        super().update(sorted(pairs, key=operator.itemgetter(0)) if is_unordered else pairs)

    def get(self, key: str, default: Any = None) -> Any:
        return self._members.get(key, default)

    def setdefault(self, key: str, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def popitem(self) -> tuple[str, Any]:
        key, _ = self._members.popitem()
        return key, self.pop(key)

    def copy(self) -> ParameterDict:
        return ParameterDict(self.items())

    def fromkeys(self, keys: Iterable[str], default: Any = None) -> ParameterDict:
        return ParameterDict((key, default) for key in keys)

    def __ior__(self, other: ParameterDict) -> Self:
        self.update(other.items())
        return self

    def __or__(self, other: ParameterDict) -> ParameterDict:
        return self.copy().__ior__(other)

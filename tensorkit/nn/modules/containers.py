"""Lists and dicts that register what they hold. A plain list hides its layers from `parameters()`."""

from __future__ import annotations

import itertools
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any, Self

from ...core.tensor import Tensor
from ..parameter import Parameter
from .module import Module

__all__ = ["ModuleDict", "ModuleList", "ParameterDict", "ParameterList", "Sequential"]


class _Container(Module):
    """Holds modules. `_OfParameters` makes it hold parameters instead."""

    @property
    def _members(self) -> dict[str, Any]:
        return self._modules

    def _put(self, name: str, member: Any) -> None:
        self.add_module(name, member)

    def __len__(self) -> int:
        return len(self._members)


class _OfParameters(_Container):
    @property
    def _members(self) -> dict[str, Any]:
        return self._parameters

    def _put(self, name: str, member: Any) -> None:
        is_plain = isinstance(member, Tensor) and not isinstance(member, Parameter)
        self.register_parameter(name, Parameter(member) if is_plain else member)

    def extra_repr(self) -> str:
        return "\n".join(
            f"  ({name}): Parameter containing: [{self._kind(each)} of size {'x'.join(map(str, each.shape))}]"
            for name, each in self._parameters.items()
        )

    def _kind(self, member: Tensor) -> object:
        """PyTorch's list and dict print this differently."""
        return member.dtype if isinstance(self, _List) else member.type()


class _List(_Container):
    def _refill(self, members: list[Any]) -> Self:
        scratch = type(self)().extend(members)  # so that a bad member leaves this list as it was
        self._members.clear()
        self._members.update(scratch._members)
        return self

    def _name(self, index: int) -> str:
        if not -len(self) <= index < len(self):
            raise IndexError(f"index {index} is out of range for a {type(self).__name__} of {len(self)}")
        return list(self._members)[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._members.values())

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return self._members[self._name(index)]
        return self._slice(index)

    def _slice(self, index: slice) -> Module:
        return type(self)().extend(list(self)[index])

    def __setitem__(self, index: int, member: Any) -> None:
        self._put(self._name(index), member)

    def __delitem__(self, index: int | slice) -> None:
        members = list(self)
        del members[index]
        self._refill(members)

    def append(self, member: Any) -> Self:
        self._put(str(len(self)), member)
        return self

    def extend(self, members: Iterable[Any]) -> Self:
        for each in list(members):
            self.append(each)
        return self

    __iadd__ = extend

    def __add__(self, other: Iterable[Any]) -> Self:
        return type(self)().extend([*self, *other])


class _ListOfModules(_List):
    def insert(self, index: int, member: Any) -> Self:
        members = list(self)
        members.insert(index, member)
        return self._refill(members)

    def pop(self, index: int) -> Any:
        member = self[index]
        del self[index]
        return member


class _Dict(_Container):
    def __getitem__(self, key: str) -> Any:
        return self._members[key]

    def __setitem__(self, key: str, member: Any) -> None:
        self._put(key, member)

    def __delitem__(self, key: str) -> None:
        del self._members[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def keys(self) -> KeysView[str]:
        return self._members.keys()

    def values(self) -> ValuesView[Any]:
        return self._members.values()

    def items(self) -> ItemsView[str, Any]:
        return self._members.items()

    def pop(self, key: str) -> Any:
        return self._members.pop(key)

    def update(self, members: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> None:
        for key, member in dict(members).items():
            self[key] = member


class Sequential(_ListOfModules):
    """Calls its modules in order, each on the result of the one before.

    >>> nn.Sequential(nn.Linear(4, 2), nn.ReLU())
    Sequential(
      (0): Linear(in_features=4, out_features=2, bias=True)
      (1): ReLU()
    )
    """

    def __init__(self, *modules: Module | dict[str, Module]) -> None:
        super().__init__()
        is_named = len(modules) == 1 and isinstance(modules[0], dict)
        named: Any = modules[0] if is_named else dict(enumerate(modules))
        for name, module in named.items():
            self.add_module(str(name), module)

    def _slice(self, index: slice) -> Module:
        """The layers keep their names."""
        return Sequential(dict(list(self._members.items())[index]))

    def forward(self, input: Any) -> Any:
        for module in self._modules.values():
            input = module(input)
        return input


class ModuleList(_ListOfModules):
    """A list of modules, for your own `forward` to use.

    >>> nn.ModuleList([nn.Linear(2, 2) for _ in range(3)])
    ModuleList(
      (0-2): 3 x Linear(in_features=2, out_features=2, bias=True)
    )
    """

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        self.extend(() if modules is None else modules)

    def _child_lines(self) -> list[str]:
        lines, start = [], 0
        for text, run in itertools.groupby(map(repr, self)):
            count = len(list(run))
            lines.append(f"({start}): {text}" if count == 1 else f"({start}-{start + count - 1}): {count} x {text}")
            start += count
        return lines


class ModuleDict(_Dict):
    """A dict of modules.

    >>> nn.ModuleDict({"act": nn.Tanh()})["act"]
    Tanh()
    """

    def __init__(self, modules: Mapping[str, Module] | Iterable[tuple[str, Module]] | None = None) -> None:
        super().__init__()
        self.update(modules or {})


class ParameterList(_OfParameters, _List):
    """A list of parameters.

    >>> nn.ParameterList([zeros(2, 3), zeros(3)])
    ParameterList(
        (0): Parameter containing: [torch.float32 of size 2x3]
        (1): Parameter containing: [torch.float32 of size 3]
    )
    """

    def __init__(self, values: Iterable[Tensor] | None = None) -> None:
        super().__init__()
        self.extend(() if values is None else values)


class ParameterDict(_OfParameters, _Dict):
    """A dict of parameters. As in PyTorch, those from a plain dict are put in the order of their keys.

    >>> nn.ParameterDict({"w": zeros(2), "b": zeros(1)})
    ParameterDict(
        (b): Parameter containing: [torch.FloatTensor of size 1]
        (w): Parameter containing: [torch.FloatTensor of size 2]
    )
    """

    def __init__(self, parameters: Mapping[str, Tensor] | Iterable[tuple[str, Tensor]] | None = None) -> None:
        super().__init__()
        self.update(sorted(parameters.items()) if type(parameters) is dict else parameters or {})

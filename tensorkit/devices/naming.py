"""The names of devices."""

from __future__ import annotations

import functools
import re
import threading

_TYPES = ("cpu", "cuda", "mps", "xpu", "meta")


@functools.lru_cache(maxsize=64, typed=True)
def _parse(name: str, index: int | None) -> tuple[str, int | None]:
    match = re.fullmatch(r"([A-Za-z_]+)(?::(0|[1-9]\d*))?", name)
    if match is None:
        raise RuntimeError(f"Invalid device string: '{name}'. Write it like 'cpu', 'cuda' or 'cuda:0'.")
    if match[1] not in _TYPES:
        raise RuntimeError(f"Expected one of {', '.join(_TYPES)} device type at start of device string: {name}")
    if index is not None and match[2]:
        raise RuntimeError(f"type (string) must not include an index because index was passed explicitly: {name}")
    if index is not None and index < 0:
        raise RuntimeError(f"Device index must not be negative, but it is {index}")
    return match[1], int(match[2]) if match[2] else index


class device:
    """The name of a place where tensors live. Naming a device does not need it to exist.

    >>> device("cuda:1")
    device(type='cuda', index=1)

    Inside `with device(...)`, factories such as `zeros` make their tensors there:

    >>> with device("meta"):
    ...     zeros(2, 3)
    tensor(..., device='meta', size=(2, 3))
    """

    __slots__ = ("_index", "_type")
    __module__ = "tensorkit"
    _type: str
    _index: int | None

    def __init__(self, type: str | int | device, index: int | None = None) -> None:
        if not isinstance(type, (str, int, device)):
            raise TypeError(f"a device is named by a string such as 'cpu' or 'cuda:0', not by {type!r}")
        self._type, self._index = _parse(f"cuda:{type}" if isinstance(type, int) else str(type), index)

    @property
    def type(self) -> str:
        return self._type

    @property
    def index(self) -> int | None:
        return self._index

    def __enter__(self) -> device:
        chosen.outer += (chosen.default,)
        chosen.default = self
        return self

    def __exit__(self, *exception: object) -> None:
        chosen.default, chosen.outer = chosen.outer[-1], chosen.outer[:-1]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, device) and self._type == other._type and self._index == other._index

    def __hash__(self) -> int:
        return hash((self._type, self._index))

    def __str__(self) -> str:
        return self._type if self._index is None else f"{self._type}:{self._index}"

    def __repr__(self) -> str:
        return f"device(type='{self.type}'" + (")" if self.index is None else f", index={self.index})")


class _Chosen(threading.local):
    """The device that this thread has chosen for new tensors, if any, and those of the `with` blocks further out."""

    default: device | None = None
    outer: tuple[device | None, ...] = ()


chosen = _Chosen()

"""`__version__`. Under the name `torch`, it starts with the version of PyTorch that tensorkit follows."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from typing import Any

from packaging.version import InvalidVersion, Version

RELEASE, PYTORCH_VERSION = "0.1.0", "2.13.0"


def _by_numbers(compare: Callable[[Any, Any], bool]) -> Callable[[str, object], Any]:
    def method(self: str, other: object) -> Any:
        if not isinstance(other, str | tuple | list | Version):
            return NotImplemented
        text = ".".join(map(str, other)) if isinstance(other, tuple | list) else str(other)
        try:
            return compare(Version(str(self)), Version(text))
        except InvalidVersion:
            return compare(str(self), other)

    return method


class TorchVersion(str):
    """Text that compares as a version does, so that 2.13 comes after "2.9" and after (2, 9)."""

    __lt__, __le__, __eq__ = _by_numbers(operator.lt), _by_numbers(operator.le), _by_numbers(operator.eq)
    __gt__, __ge__, __ne__ = _by_numbers(operator.gt), _by_numbers(operator.ge), _by_numbers(operator.ne)
    __hash__ = str.__hash__

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """A checkpoint that notes the version must load without tensorkit too."""
        return str, (str(self),)


def __getattr__(name: str) -> TorchVersion:
    if name != "__version__":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    is_torch = sys.modules.get("torch") is sys.modules["tensorkit"]  # Then scripts compare it with PyTorch's.
    return TorchVersion(f"{PYTORCH_VERSION}+tensorkit.{RELEASE}" if is_torch else RELEASE)

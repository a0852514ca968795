"""Import this, and from then on `import torch` gives tensorkit.

import tensorkit.as_torch
import torch.nn.functional as F
"""

from __future__ import annotations

import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import sys
from types import ModuleType, SimpleNamespace
from typing import Any, cast

import tensorkit

from .errors import missing_modules


class _Alias(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answers an import of `torch.anything` with the very module `tensorkit.anything`, so nothing is loaded twice."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if not name.startswith("torch."):
            return None
        if importlib.util.find_spec(_ours(name)) is None:
            missing_modules.refuse(name)
            return None
        return importlib.machinery.ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = ours = importlib.import_module(_ours(module.__name__))
        for name, value in vars(ours).items():
            if isinstance(value, SimpleNamespace):  # In PyTorch it is a module: `import torch.backends.cudnn`.
                sys.modules[f"{module.__name__}.{name}"] = cast(ModuleType, value)


def _ours(name: str) -> str:
    return "tensorkit" + name.removeprefix("torch")


if sys.modules.get("torch") not in (None, tensorkit):
    raise ImportError(
        "PyTorch is already loaded, so tensorkit cannot answer to `import torch`.\n"
        "Restart the kernel, and put `import tensorkit.as_torch` before any other import."
    )
sys.modules["torch"] = tensorkit
sys.meta_path.insert(0, _Alias())
for _kind in (tensorkit.Tensor, tensorkit.Size, tensorkit.device, tensorkit.dtype):
    _kind.__module__ = "torch"  # for what `type(x)` prints
importlib.import_module("torch.nn.parameter").Parameter.__module__ = "torch.nn.parameter"
tensorkit.Generator.__module__ = "torch._C"  # a cell that ends in `manual_seed(0)` shows it

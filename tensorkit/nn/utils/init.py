"""Making a module without drawing its starting weights."""

from __future__ import annotations

import inspect
from typing import Any, TypeVar

from ...boundary import public
from ..modules.module import Module

Made = TypeVar("Made", bound=Module)


@public
def skip_init(module_cls: type[Made], *args: Any, **kwargs: Any) -> Made:
    """Make a module whose parameters are empty, for you to fill. It is built on the meta device, so nothing is drawn.

    >>> nn.utils.skip_init(nn.Linear, 3, 2).weight.shape
    torch.Size([2, 3])
    """
    if not issubclass(module_cls, Module):
        raise RuntimeError(f"Expected a Module; got {module_cls}")
    if "device" not in inspect.signature(module_cls).parameters:
        raise RuntimeError(
            f"Module must support a 'device' arg to skip initialization. {module_cls.__name__} has none."
        )
    return module_cls(*args, **{**kwargs, "device": "meta"}).to_empty(device=kwargs.get("device", "cpu"))

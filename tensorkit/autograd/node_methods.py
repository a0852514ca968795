"""What PyTorch's `grad_fn` offers beyond its name and its edges."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..core.backward import accumulate
from ..core.graph import AccumulateGrad
from ..core.tensor import Tensor
from .hooks import NodeHooks, RemovableHandle


class NodeMethods:
    def register_prehook(self: Any, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(grad_outputs)` before this node runs. It may return replacements."""
        self.hooks = self.hooks or NodeHooks()
        return self.hooks.prehooks.add(hook)

    def register_hook(self: Any, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(grad_inputs, grad_outputs)` after this node has run. It may return new `grad_inputs`."""
        self.hooks = self.hooks or NodeHooks()
        return self.hooks.posthooks.add(hook)

    def __call__(self: Any, *grads: Tensor | None) -> Any:
        if isinstance(self, AccumulateGrad):
            if grads[0] is not None:
                accumulate(self.variable, grads[0])
            return ()
        results = tuple(self.backward(list(grads), self.edges))
        return results[0] if len(results) == 1 else results

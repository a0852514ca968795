"""Version counters: how autograd notices that a value it saved has been overwritten.

A tensor shares its counter with its views and with `detach()`, and every in-place operation on any of them adds
one. `.data` and NumPy reach the same memory without this counter, so their writes go unnoticed.
"""

from __future__ import annotations

from typing import Any

from .lines import Line, learners_line


class Watch:
    """Held by whoever saved one version of a tensor. The write that ends that version signs it."""

    version: int
    line: Line | None = None
    writer_id = 0
    through_view = False
    in_grad_mode = True


class VersionCounter:
    value = 0
    is_inference = False
    _watch: Watch | None = None

    def watch(self) -> Watch:
        if (watch := self._watch) is None:
            watch = self._watch = Watch()
            watch.version = self.value
        return watch

    def bump(self, writer_id: int, through_view: bool, in_grad_mode: bool) -> None:
        self.value += 1
        if (watch := self._watch) is not None:
            watch.line, watch.writer_id = learners_line(), writer_id
            watch.through_view, watch.in_grad_mode = through_view, in_grad_mode
            self._watch = None


class InferenceCounter(VersionCounter):
    """Given to tensors made in inference mode, which promise never to take part in a backward pass."""

    is_inference = True

    def watch(self) -> Watch:
        raise RuntimeError(
            "Inference tensors cannot be saved for backward.\n"
            "One operand was made under inference_mode(). Use its clone(), or make it under no_grad() instead."
        )


class _OnDemand:
    """Most tensors are never saved, viewed or written to, so a tensor gets its counter when it is first looked for."""

    def __get__(self, tensor: Any, owner: type) -> Any:
        if tensor is None:
            return self
        tensor._counter = counter = VersionCounter()
        return counter


counter_on_demand: Any = _OnDemand()

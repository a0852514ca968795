"""Functions that the learner asks to have called during backward."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any


class Hooks:
    """Hooks in the order they were added."""

    def __init__(self) -> None:
        self._by_token: dict[object, Callable[..., Any]] = {}

    def add(self, hook: Callable[..., Any]) -> RemovableHandle:
        if not callable(hook):
            raise TypeError(f"a hook must be a function, not {type(hook).__name__}")
        token = object()
        self._by_token[token] = hook
        return RemovableHandle(self._by_token, token)

    def __len__(self) -> int:
        return len(self._by_token)

    def __iter__(self) -> Iterator[Callable[..., Any]]:
        return iter(list(self._by_token.values()))  # a hook may remove itself


class RemovableHandle:
    """Call `remove()`, or leave a `with` block, to take the hook away again."""

    def __init__(self, hooks: dict[object, Callable[..., Any]], token: object) -> None:
        self._hooks, self._token = hooks, token

    def remove(self) -> None:
        self._hooks.pop(self._token, None)

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

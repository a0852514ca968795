"""Hooks are kept in plain ordered dicts. A handle knows the key of one, and so can take it out again."""

from __future__ import annotations

import itertools
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Self, TypeAlias

Hook: TypeAlias = Callable[..., Any]
Hooks: TypeAlias = OrderedDict[int, Hook]


_ids = itertools.count()


class RemovableHandle:
    """Call `remove()`, or leave a `with` block, to take the hook away again.

    >>> layer = nn.Identity()
    >>> with layer.register_forward_hook(lambda module, args, output: output + 1):
    ...     layer(1)
    2
    >>> layer(1)
    1
    """

    def __init__(self, hooks_dict: dict[int, Any], *, extra_dict: Any = None) -> None:
        """The hook is to be stored under `id`. `extra_dict` is a dict, or a list of them, with notes under that key."""
        self.id = next(each for each in _ids if each not in hooks_dict)  # An unpickled dict has ids from another run.
        self._dicts = [hooks_dict, *([extra_dict] if isinstance(extra_dict, dict) else extra_dict or ())]

    def __setstate__(self, state: dict[str, Any]) -> None:
        is_from_0_1_0 = "_token" in state
        vars(self).update({"id": state["_token"], "_dicts": [state["_hooks"]]} if is_from_0_1_0 else state)

    def remove(self) -> None:
        for each in self._dicts:
            each.pop(self.id, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, type: object, value: object, tb: object) -> None:
        self.remove()


def add(hooks: Hooks, hook: Hook, prepend: bool = False, *options: tuple[dict[int, bool], bool]) -> RemovableHandle:
    """Each option is a dict that lists the hooks which have it, and whether this one does."""
    if not callable(hook):
        raise TypeError(f"a hook must be a function, not {type(hook).__name__}")
    chosen = [listing for listing, wanted in options if wanted]
    handle = RemovableHandle(hooks, extra_dict=chosen)
    hooks[handle.id] = hook
    if prepend:
        hooks.move_to_end(handle.id, last=False)
    for listing in chosen:
        listing[handle.id] = True
    return handle

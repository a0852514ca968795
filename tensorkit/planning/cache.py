"""Remembering the plan for each kind of call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

MOST_PLANS = 4096
MOST_KEYS = 2**16  # Stacking an ever longer list would otherwise fill the memory with ever larger plans.


class PlanCache:
    """Dictionaries within dictionaries: `tree[op][first input][second input][None]` is a plan.

    Walking down them is quicker than building one key of all the inputs. When it is full, it starts afresh.
    """

    def __init__(self) -> None:
        self.tree: dict[Any, Any] = {}
        self.plan_count = self.key_count = 0
        self.misses = 0  # How many plans have ever been made.

    def find(self, keys: Sequence[object]) -> Any:
        branch = self.tree
        for key in keys:
            branch = branch.get(key, {})
        return branch.get(None)

    def add(self, keys: Sequence[object], plan: object) -> None:
        if self.plan_count >= MOST_PLANS or self.key_count >= MOST_KEYS:
            self.clear()
        branch = self.tree
        for key in keys:
            branch = branch.setdefault(key, {})
        branch[None] = plan
        self.plan_count += 1
        self.key_count += len(keys)
        self.misses += 1

    def clear(self) -> None:
        self.tree.clear()
        self.plan_count = self.key_count = 0

"""Groups of operations. Each is a stretch of the forward pass, so drawing it as one card makes no cycle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal, TypeAlias

from ...wording import clipped, counted
from ..facts import Card, Graph, Scope
from ..names import function_name

MOST_ROWS = 8  # Of operations and groups on one page.

# They move numbers about for the operation that follows.
_REARRANGING = {"view", "reshape_alias", "expand", "clone", "t", "transpose", "permute", "squeeze", "unsqueeze"}


@dataclass(eq=False)
class Group:
    kind: Literal["module", "loop", "statement", "fold"]
    title: str
    detail: str  # Such as "Linear" or "12 × (mm, add, tanh)".
    about: str
    items: Sequence[Item]  # The oldest comes first.

    @cached_property
    def members(self) -> list[int]:
        return members_of(self.items)


Item: TypeAlias = int | Group  # A card of the whole graph, or a group.


def members_of(items: Sequence[Item]) -> list[int]:
    return [number for item in items for number in (item.members if isinstance(item, Group) else [item])]


def by_module(graph: Graph, numbers: Sequence[int], depth: int = 0) -> list[Item]:
    """A call of a module becomes a group, unless it made only one operation."""
    items: list[Item] = []
    for scopes, run in groupby(numbers, lambda number: graph.cards[number].scopes[depth : depth + 1]):
        inside = list(run)
        if scopes and len(inside) > 1:
            scope = scopes[0]
            items.append(Group("module", scope.name, scope.kind, _about(scope), by_module(graph, inside, depth + 1)))
        else:
            items += inside
    return items


def _about(scope: Scope) -> str:
    if scope.is_recorded:
        return f"They ran in one call of {scope.name} ({scope.kind})."
    return f"They are grouped by their use of the parameters of {scope.name} ({scope.kind})."


def layer_of(graph: Graph, item: Item) -> str:
    """The name of the module that an item stands for, if there is one."""
    if isinstance(item, Group):
        return item.title if item.kind == "module" else ""
    return next((scope.name for scope in graph.cards[item].scopes[-1:] if _is_alone(graph, item)), "")


def _is_alone(graph: Graph, number: int) -> bool:
    """Whether an operation is the only one that its module made."""
    others = [*graph.cards[max(0, number - 1) : number], *graph.cards[number + 1 : number + 2]]
    return not any(graph.cards[number].scopes[-1] in card.scopes for card in others)


def kind_of_item(graph: Graph, item: Item) -> str:
    """Such as "Linear" or "tanh"."""
    if isinstance(item, Group):
        return item.detail if item.kind in ("module", "statement") else item.kind
    card = graph.cards[item]
    return card.scopes[-1].kind if layer_of(graph, item) else function_name(card.name)


def by_statement(graph: Graph, items: Sequence[Item]) -> list[Item]:
    """The operations of one line become a group. With no lines to go by, each joins those that prepare for it."""
    plain = {item: graph.cards[item] for item in items if isinstance(item, int) and not layer_of(graph, item)}
    has_lines = len({card.site and card.site[:2] for card in plain.values()}) > 1
    runs: list[list[Item]] = []
    last: Card | None = None
    for item in items:
        card = plain.get(item) if isinstance(item, int) else None
        if card and last and (_share_a_line(last, card) if has_lines else _prepares_for(last, card)):
            runs[-1].append(item)
        else:
            runs.append([item])
        last = card
    return [run[0] if len(run) == 1 else _statement(graph, run, has_lines) for run in runs]


def _share_a_line(first: Card, second: Card) -> bool:
    return first.site is not None and second.site is not None and first.site[:2] == second.site[:2]


def _prepares_for(first: Card, second: Card) -> bool:
    if second.name == "UnsafeViewBackward0":  # It ends a matmul.
        return first.kind == "operation"
    ends_a_product = first.name == "UnsafeViewBackward0"
    return function_name(first.name) in _REARRANGING and not ends_a_product and second.kind == "operation"


def _statement(graph: Graph, run: list[Item], has_lines: bool) -> Group:
    cards = [graph.cards[number] for number in members_of(run)]
    functions = [function_name(card.name) for card in cards]
    main = ", ".join(dict.fromkeys(each for each in functions if each not in _REARRANGING)) or functions[-1]
    if has_lines and cards[0].site and cards[0].site.statement:
        return Group("statement", clipped(cards[0].site.statement, 60), main, f"They come from {cards[0].line}.", run)
    return Group("statement", f"{main}(…)", ", ".join(dict.fromkeys(functions)), "", run)


def folded(graph: Graph, items: Sequence[Item]) -> Item:
    """Items that have nothing in common but that they are next to each other."""
    if len(items) == 1:
        return items[0]
    flat: list[Item] = []
    for item in items:
        flat += item.items if isinstance(item, Group) and item.kind == "fold" else [item]
    kinds = Counter(kind_of_item(graph, each) for each in flat)
    first, last = (layer_of(graph, each) or kind_of_item(graph, each) for each in (flat[0], flat[-1]))
    return Group("fold", f"{first} … {last}", ", ".join(kinds), "", flat)


def folded_leaves(graph: Graph, numbers: Sequence[int]) -> Group:
    first, last = graph.cards[numbers[0]].label, graph.cards[numbers[-1]].label
    size = 1 if len(numbers) <= MOST_ROWS else -(-len(numbers) // MOST_ROWS)
    runs = [numbers[start : start + size] for start in range(0, len(numbers), size)]
    items = [run[0] if len(run) == 1 else folded_leaves(graph, run) for run in runs]
    return Group("fold", f"{first} … {last}", counted(len(numbers), "input"), "", items)

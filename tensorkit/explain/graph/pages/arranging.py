"""Choosing the operations and groups of one page: as much detail as fits on a screen."""

import math
from collections import Counter
from collections.abc import Sequence

from ..facts import Graph
from .groups import MOST_ROWS, Group, Item, by_module, by_statement, folded, layer_of, members_of
from .loops import Loop, find_loops

MOST_ITEMS = 14
ITEMS_IN_A_ROW = 3
ALWAYS_FLAT = 5  # Operations.


class Arranger:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.users: dict[int, list[int]] = {}
        for link in graph.links:
            self.users.setdefault(link.source, []).append(link.user)

    def first_page(self, limit: int | None) -> list[Item]:
        """A graph of at most `limit` operations has no groups."""
        graph = self.graph
        numbers = sorted({link.user for link in graph.links}, reverse=True)
        if graph.operation_count <= (limit or ALWAYS_FLAT):
            return [*numbers]
        items = by_module(graph, numbers)
        while main := next((item for item in items if self.is_most_of_a_model(item, len(numbers))), None):
            assert isinstance(main, Group)
            items[items.index(main) : items.index(main) + 1] = main.items
        items = self.condensed(items)
        if limit and sum(isinstance(item, int) for item in items) > limit:
            start = min(limit // 2, len(items) - 2)
            stop = max(start + 2, len(items) - (limit - start))
            items[start:stop] = [folded(graph, items[start:stop])]
        return items

    def is_most_of_a_model(self, item: Item, total: int) -> bool:
        """One card for the whole model would say nothing."""
        if not isinstance(item, Group) or 2 * len(item.members) <= total:
            return False
        return any(layer_of(self.graph, each) for each in item.items)

    def inside(self, group: Group) -> list[Item]:
        items = group.items
        while len(items) == 1 and isinstance(items[0], Group):
            items = items[0].items
        items = self.condensed(items)
        if len(items) == 1 and isinstance(items[0], Group):  # The whole of it is one loop or one statement.
            return self.inside(items[0]) if items[0].kind == "loop" else self.folded_to_fit(items[0].items)
        return items

    def condensed(self, items: Sequence[Item]) -> list[Item]:
        if self.fits(items):
            return list(items)
        found = list(find_loops(self.graph, items))
        for show in Loop.with_ends_shown, Loop.with_ends_apart, Loop.whole:
            items = [each for part in found for each in (show(part) if isinstance(part, Loop) else [part])]
            if self.fits(items):
                return items
        grouped = by_statement(self.graph, items)
        return self.folded_to_fit(grouped if len(grouped) > 1 else items)

    def folded_to_fit(self, items: Sequence[Item]) -> list[Item]:
        if len(items) > 3 * MOST_ROWS:
            size = math.ceil(len(items) / MOST_ROWS)
            return [folded(self.graph, items[start : start + size]) for start in range(0, len(items), size)]
        left = list(items)
        while not self.fits(left):
            at = min(range(len(left) - 1), key=lambda at: self.cost_of_folding(left[at : at + 2]))
            left[at : at + 2] = [folded(self.graph, left[at : at + 2])]
        return left

    def cost_of_folding(self, pair: Sequence[Item]) -> int:
        """Small things go first, and layers last."""
        return len(members_of(pair)) + sum(2 for item in pair if layer_of(self.graph, item))

    def fits(self, items: Sequence[Item]) -> bool:
        if len(items) > MOST_ITEMS:
            return False
        position_of = {number: position for position, item in enumerate(items) for number in members_of([item])}
        depths = [0] * len(items)
        for position in reversed(range(len(items))):
            users = [user for number in members_of([items[position]]) for user in self.users.get(number, ())]
            below = {position_of[user] for user in users if user in position_of} - {position}
            depths[position] = max((depths[each] + 1 for each in below), default=0)
        return sum(math.ceil(count / ITEMS_IN_A_ROW) for count in Counter(depths).values()) <= MOST_ROWS

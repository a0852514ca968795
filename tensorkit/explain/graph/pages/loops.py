"""Finding what repeats: the iterations of a loop, or a stack of like layers."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from ..facts import Graph
from .groups import MOST_ROWS, Group, Item, kind_of_item, layer_of, members_of

LONGEST_PERIOD = 200


@dataclass
class Loop:
    graph: Graph
    repetitions: list[Sequence[Item]]

    def whole(self) -> list[Item]:
        return [self.grouped(0, len(self.repetitions))]

    def with_ends_shown(self) -> list[Item]:
        """The first and the last stay out of the group, to compare."""
        if len(self.repetitions) < 4:
            return self.whole()
        return [*self.repetitions[0], self.grouped(1, len(self.repetitions) - 1), *self.repetitions[-1]]

    def with_ends_apart(self) -> list[Item]:
        last = len(self.repetitions) - 1
        return [self.grouped(0, 1), self.grouped(1, last), self.grouped(last, last + 1)] if last > 1 else self.whole()

    def grouped(self, start: int, stop: int) -> Item:
        graph, count = self.graph, stop - start
        items = [item for repetition in self.repetitions[start:stop] for item in repetition]
        if len(items) == 1:
            return items[0]
        kinds = [kind_of_item(graph, item) for item in self.repetitions[start]]
        detail = ", ".join(kinds)
        if count > 1:
            detail = f"{count:,} × {detail if len(kinds) == 1 else f'({detail})'}"
        title, about = self.title(start, stop)
        if count > 1 and len(items) > MOST_ROWS:
            size = math.ceil(count / MOST_ROWS)
            items = [self.grouped(first, min(stop, first + size)) for first in range(start, stop, size)]
        return Group("loop", title, detail, about, items)

    def title(self, start: int, stop: int) -> tuple[str, str]:
        graph, total = self.graph, len(self.repetitions)
        names = [[layer_of(graph, item) for item in each] for each in (self.repetitions[0], self.repetitions[-1])]
        if names[0] != names[1]:  # Each repetition has layers of its own.
            layers = [layer_of(graph, item) for each in self.repetitions[start:stop] for item in each]
            ends = [name for name in layers if name]
            if ends:
                return " … ".join(dict.fromkeys([ends[0], ends[-1]])), "They are part of a stack of like layers."
        header = self.header()
        noun = "iteration" if header else "repetition"
        about = f"They ran in `{header}`." if header else f"The same operations repeat {total:,} times."
        if stop - start == total:
            return header or f"{total:,} {noun}s", about
        return (f"{noun} {stop:,}" if stop - start == 1 else f"{noun}s {start + 1:,} to {stop:,}"), about

    def header(self) -> str:
        """The learner's `for` or `while`, if that is what repeats, and not something inside one call."""
        sites = {self.graph.cards[number].site for number in members_of(self.repetitions[0])}
        headers = {site.loop if site else "" for site in sites}
        return headers.pop() if len(sites) > 1 and len(headers) == 1 else ""


def find_loops(graph: Graph, items: Sequence[Item]) -> Iterator[Item | Loop]:
    """The items, with a Loop in place of each stretch that repeats."""
    codes: dict[Hashable, int] = {}
    signatures = [codes.setdefault(_signature(graph, item), len(codes)) for item in items]
    position = 0
    while position < len(items):
        period, count = _best_repetition(signatures, position)
        stop = position + period * count
        is_worth_it = count >= 3 or (count == 2 and len(members_of(items[position:stop])) >= 12)
        # A repetition reads best if it starts with a layer.
        is_early = is_worth_it and not layer_of(graph, items[position]) and layer_of(graph, items[position + 1])
        if is_worth_it and not (is_early and _best_repetition(signatures, position + 1) == (period, count)):
            yield Loop(graph, [items[start : start + period] for start in range(position, stop, period)])
            position = stop
        else:
            yield items[position]
            position += 1


def _signature(graph: Graph, item: Item) -> Hashable:
    card = graph.cards[item.members[-1] if isinstance(item, Group) else item]
    return kind_of_item(graph, item), card.site and card.site[:3]


def _best_repetition(signatures: list[int], start: int) -> tuple[int, int]:
    """The period and the count that cover the most, from this position on."""
    best = 1, 1
    for period in range(1, min(LONGEST_PERIOD, (len(signatures) - start) // 2) + 1):
        if signatures[start + period] != signatures[start]:
            continue
        first, count = signatures[start : start + period], 1
        while signatures[start + count * period : start + (count + 1) * period] == first:
            count += 1
        if count > 1 and period * count > math.prod(best):
            best = period, count
    return best

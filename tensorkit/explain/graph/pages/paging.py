"""One page: the whole graph or the inside of a group, as a small graph of its own."""

from collections.abc import Sequence
from dataclasses import replace

from ...wording import counted
from ..facts import SEVERAL, Card, Graph, Link, Start
from ..links import summed
from .groups import Group, Item, folded_leaves, members_of

MOST_INPUTS = 8  # Leaves, constants and values from outside, on one page.
MOST_PARAMETERS_SHOWN = 4  # Of groups that are closed.
MOST_PARALLEL_LINKS = 4


class Page:
    def __init__(self, whole: Graph, items: Sequence[Item], group: Group | None = None, within: Card | None = None):
        self.whole, self.group = whole, group
        self.members = set(members_of(items))
        self.cards: list[Card] = []
        self.groups: dict[int, Group] = {}  # By their cards.
        self.card_of: dict[int, int] = {}  # From each card of the whole graph to the one that stands for it here.
        self.places: dict[tuple[int, int], int] = {}  # A group numbers the results that leave it.
        self.users: dict[int, set[int]] = {}
        for link in whole.links:
            self.users.setdefault(link.source, set()).add(link.user)
        for item in reversed(items):
            self.add(item)
        self.add_inputs()
        links, starts = self.links(), self.starts()
        cards = [self.with_pins_here(card) for card in self.cards]
        self.graph = replace(whole, cards=cards, links=links, starts=starts, within=within)

    def add(self, item: Item, is_outside: bool = False) -> None:
        self.card_of.update(dict.fromkeys(members_of([item]), len(self.cards)))
        if isinstance(item, Group):
            self.groups[len(self.cards)] = item
            self.cards.append(self.group_card(item))
        elif is_outside:
            card = self.whole.cards[item]
            name = "leaf" if card.kind == "leaf" else card.name
            self.cards.append(Card("outside", name, card.values, card.label, card.line))
        else:
            self.cards.append(self.whole.cards[item])

    def group_card(self, group: Group) -> Card:
        inside = [self.whole.cards[number] for number in reversed(group.members)]
        card = Card("group", group.detail, title=group.title, about=group.about, inside=inside)
        card.has_run = any(each.has_run for each in inside)
        return card

    def add_inputs(self) -> None:
        """A parameter that only one group uses goes inside it, unless there are few enough to show them all."""
        whole = self.whole
        sources = [link.source for link in whole.links if link.user in self.members]
        sources += [start.card for start in whole.starts if not self.group]
        inputs = [number for number in dict.fromkeys(sources) if number not in self.members]
        homes = {number: home for number in inputs if (home := self.only_group_using(number)) is not None}
        hidden = {number for number in homes if whole.cards[number].is_minor}
        if self.has_room_for([number for number in hidden if whole.cards[number].kind == "leaf"], homes):
            hidden = {number for number in hidden if whole.cards[number].kind != "leaf"}
        if len(inputs) - len(hidden) > MOST_INPUTS:
            hidden = set(homes)
        shown = [number for number in inputs if number not in hidden]
        for number in sorted(hidden):
            self.card_of[number] = homes[number]
            self.cards[homes[number]].inside.append(whole.cards[number])
        own = [number for number in shown if self.is_own(number)]
        outside = [number for number in shown if number not in set(own)]
        for numbers, is_outside in (own, False), (outside, True):
            few = numbers if len(numbers) <= MOST_INPUTS else numbers[: MOST_INPUTS // 2]
            for number in few:
                self.add(number, is_outside)
            if others := numbers[len(few) :]:
                self.add_many(others, is_outside)

    def add_many(self, numbers: list[int], is_outside: bool) -> None:
        if is_outside:
            self.card_of.update(dict.fromkeys(numbers, len(self.cards)))
            name = counted(len(numbers), "more input")
            self.cards.append(Card("outside", name, title=name))
        else:
            self.add(folded_leaves(self.whole, numbers))

    def is_own(self, number: int) -> bool:
        """Whether an input has all of its gradient by the end of this page."""
        card = self.whole.cards[number]
        if not self.group or card.kind == "constant":
            return True
        return card.kind == "leaf" and self.users[number] <= self.members and not self.is_root(number)

    def is_root(self, number: int) -> bool:
        return any(start.card == number for start in self.whole.starts)

    def only_group_using(self, number: int) -> int | None:
        homes = {self.card_of.get(user) for user in self.users.get(number, ())}
        is_input = self.whole.cards[number].kind in ("leaf", "constant") and not self.is_root(number)
        return homes.pop() if is_input and len(homes) == 1 and homes <= set(self.groups) else None

    def has_room_for(self, parameters: list[int], homes: dict[int, int]) -> bool:
        groups = [self.groups[homes[number]] for number in parameters]
        are_layers = all(each.kind == "module" and len(each.items) == len(each.members) for each in groups)
        return are_layers and len(parameters) <= MOST_PARAMETERS_SHOWN and len(self.cards) <= 5

    def end_here(self, number: int, place: int) -> tuple[int, int]:
        """A result of a card of the whole graph, as a result of a card of this page."""
        here, value = self.card_of[number], self.whole.cards[number].values.get(place)
        card = self.cards[here]
        if value is None or (card.kind == "outside" and not card.values):
            return here, SEVERAL
        if card.kind != "group":
            return here, place
        new_place = self.places.setdefault((number, place), len(card.values))
        card.values[new_place] = value
        return here, new_place

    def links(self) -> list[Link]:
        pairs: dict[tuple[int, int], list[Link]] = {}
        for link in self.whole.links:
            if link.user in self.members and (user := self.card_of[link.user]) != self.card_of[link.source]:
                source, place = self.end_here(link.source, link.place)
                pairs.setdefault((source, user), []).append(replace(link, source=source, user=user, place=place))
        return [link for parallel in pairs.values() for link in self.merged(parallel)]

    def merged(self, parallel: list[Link]) -> list[Link]:
        """The links between two cards."""
        if len(parallel) <= MOST_PARALLEL_LINKS and self.cards[parallel[0].user].kind != "group":
            return parallel
        places = dict.fromkeys(link.place for link in parallel)
        if len(places) > MOST_PARALLEL_LINKS or SEVERAL in places:
            return [Link(parallel[0].source, parallel[0].user, SEVERAL, sum(link.uses for link in parallel))]
        return [_together([link for link in parallel if link.place == place]) for place in places]

    def starts(self) -> list[Start]:
        whole = self.whole
        if not self.group:
            return [Start(*self.end_here(start.card, start.place), start.seed) for start in whole.starts]
        arriving: dict[tuple[int, int], list[Link]] = {}
        seeds = [Link(each.card, -1, each.place, 0, fitted=each.seed, is_known=True) for each in whole.starts]
        for link in (*seeds, *whole.links):
            if link.source in self.members and link.user not in self.members:
                arriving.setdefault(self.end_here(link.source, link.place), []).append(link)
        totals = {end: _together(links) for end, links in arriving.items()}
        return [Start(*end, total.fitted, total.uses, total.is_known) for end, total in totals.items()]

    def with_pins_here(self, card: Card) -> Card:
        pins = [replace(pin, card=None if pin.card is None else self.card_of.get(pin.card)) for pin in card.pins]
        return replace(card, pins=pins)


def _together(links: list[Link]) -> Link:
    total, is_known = summed(links)
    first, uses = links[0], sum(link.uses for link in links)
    joins = any(link.joins_old_graph for link in links)
    return Link(first.source, first.user, first.place, uses, "", "", total, total, is_known, joins)

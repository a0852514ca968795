"""A backward pass told as moments: what each card and link of a page shows at each step, and the sentence for it."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

from ...recording.replay.passes import Step
from ...recording.replay.readings import Reading
from ...wording import counted, listed
from ..facts import Card, Graph, Link, Start, Value
from . import overview
from .overview import RECORD_IT, shown

MOST_TERMS = 4


@dataclass(frozen=True)
class CardState:
    waiting: str = ""  # How much of its gradient has come, such as "waiting 1/2".
    has_gradient: bool = False  # All of it has.
    has_stored: bool = False  # A leaf has added it into its `.grad`.
    is_freed: bool = False
    mood: Literal["", "active", "wrong"] = ""


@dataclass(frozen=True)
class LinkState:
    carried: str = ""
    sentence: str = ""
    mood: Literal["", "active", "passed", "wrong"] = ""


@dataclass(frozen=True)
class Moment:
    sentences: tuple[str, ...]
    cards: tuple[CardState, ...]
    links: tuple[LinkState, ...]
    focus: int


def tell_story(graph: Graph) -> list[Moment]:
    """The graph after the forward pass, then each step backward that is known."""
    return _Story(graph).told()


class _Story:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.is_dry = graph, graph.source == "dry run"
        self.cards = [CardState(is_freed=card.is_freed) for card in graph.cards]
        self.links = [LinkState() for _ in graph.links]
        self.moments: list[Moment] = []
        self.expected, self.received = Counter[int](), Counter[int]()
        for link in graph.links:
            self.expected[link.source] += link.uses * _takes_gradient(graph.cards[link.source])
        for start in graph.starts:
            self.expected[start.card] += start.uses or 1
        self.terms: dict[tuple[int, int], list[Link]] = {}  # What has come to each result of each card.

    def told(self) -> list[Moment]:
        graph = self.graph
        is_reached = not graph.within or any(card.has_run for card in graph.all_cards())
        unreached = ["The pass does not run anything here."] * (graph.has_steps and not is_reached)
        self.snapshot(overview.opening(graph) + unreached, graph.starts[0].card)
        if not graph.has_steps or not is_reached:
            return self.moments
        self.start()
        for number, card in enumerate(graph.cards):
            if card.has_run and any(each.kind in ("operation", "fold") for each in card.contents):
                if stop := next((each for each in card.contents if each.stops_the_pass), None):
                    self.stop(number, stop)
                    return self.moments
                self.run(number)
        self.snapshot(overview.ending(graph), self.moments[-1].focus)
        return self.moments

    def snapshot(self, sentences: list[str], focus: int) -> None:
        self.moments.append(Moment(tuple(sentences), tuple(self.cards), tuple(self.links), focus))
        self.cards = [replace(each, mood="") if each.mood == "active" else each for each in self.cards]
        self.links = [replace(each, mood="passed") if each.mood == "active" else each for each in self.links]

    def change(self, number: int, **changes: Any) -> None:
        self.cards[number] = replace(self.cards[number], **changes)

    def start(self) -> None:
        graph, sentences = self.graph, []
        for number, expected in self.expected.items():
            if expected > 1 and graph.cards[number].kind != "outside":
                self.change(number, waiting=f"waiting 0/{expected:,}")
        for start in graph.starts:
            self.deliver(Link(start.card, -1, start.place, start.uses, fitted=start.seed, is_known=start.is_known))
            sentences.append(self.starting(start))
            self.change(start.card, mood="active")
        if len(sentences) > 2 * MOST_TERMS:
            sentences[MOST_TERMS:] = [f"{len(sentences) - MOST_TERMS:,} more results are used outside too."]
        self.snapshot(sentences, graph.starts[0].card)
        self.fill_leaves([start.card for start in graph.starts])

    def starting(self, start: Start) -> str:
        label = self.graph.label(start.card, start.place)
        if not start.uses:
            why = f", the derivative of {label} with respect to itself" if str(start.seed) == "1" else ""
            return f"The pass starts with grad({label}) = {shown(start.seed)}{why}."
        amount = (
            shown(start.seed) if start.seed else "no gradient" if start.is_known else "a gradient that is not known"
        )
        return f"From outside this group, {label} gets: {amount}."

    def run(self, number: int) -> None:
        graph, card = self.graph, self.graph.cards[number]
        self.change(number, mood="active")
        sent, sentences = [], []
        for position, link in enumerate(graph.links):
            if link.user == number and _takes_gradient(graph.cards[link.source]):
                sentences.append(self.sending(link, card))
                is_nan = link.sent is not None and link.sent.flaw == "nan"
                carried = str(link.fitted) if link.fitted and link.fitted.is_whole else ""
                self.links[position] = LinkState(carried, sentences[-1], "wrong" if is_nan else "active")
                self.deliver(link)
                sent.append(link)
        if len(sentences) > MOST_TERMS:
            sentences[MOST_TERMS - 1 :] = [f"Point at the other {len(sentences) - MOST_TERMS + 1} edges to read them."]
        sentences = self.about_node(card, card.step, sentences) if card.step else self.about_many(card, sentences)
        for each in card.contents:
            if each.sends_first_nan:
                self.change(number, mood="wrong")
                sentences.append(overview.first_nan(graph, each))
        ends = dict.fromkeys((link.source, link.place) for link in sent if link.sent)
        sums = list(filter(None, (self.summing(*end) for end in ends)))
        self.snapshot(sentences + sums[:MOST_TERMS] + (self.freeing(card, card.step) if card.step else []), number)
        self.change(number, is_freed=bool(card.step and card.step.frees))
        self.fill_leaves([link.source for link in sent])

    def about_node(self, card: Card, step: Step, sentences: list[str]) -> list[str]:
        if step.unknown:
            return [f"What {card.name} sends back is not known, as {step.unknown}. {RECORD_IT}"]
        if step.has_hooks:
            sentences.append(f"A hook here {'is skipped' if self.is_dry else 'ran, and may have changed this'}.")
        if card.retains_grad:
            sentences.append(f"After retain_grad(), a real pass also adds the gradient of {card.label} into its .grad.")
        return sentences

    def about_many(self, card: Card, sentences: list[str]) -> list[str]:
        if card.kind == "fold":
            return [f"The pass goes through the {card.name} folded here."]
        verb = "runs" if all(each.has_run for each in card.inside if each.kind == "operation") else "runs some of"
        reasons = [each.step.unknown for each in card.inside if each.step and each.step.unknown]
        return [
            f"The pass {verb} the {overview.size_of(card)} of {card.title}.",
            *sentences,
            *overview.leaving(self.graph, [each for each in card.inside if each.kind == "leaf"]),
            *(f"Some gradients are not known, as {reason}. {RECORD_IT}" for reason in reasons[:1]),
        ]

    def sending(self, link: Link, card: Card) -> str:
        receiver, sender = self.graph.label(link.source, link.place), card.name if card.step else card.title
        if link.sent is None and link.is_known:
            return f"{card.title} sends no gradient to {receiver}."
        if link.sent is None:
            return f"{card.title} has {counted(link.uses, 'edge')} to {receiver}, with no single gradient to show."
        if link.uses > 1:
            return f"{sender} sends to {receiver}, summed over {link.uses:,} uses: {shown(link.sent)}."
        amount = " = ".join(dict.fromkeys(filter(None, [link.formula, link.worked, shown(link.sent)])))
        sentence = f"{sender} sends to {receiver}: {amount}."
        if link.fitted and link.fitted.shape != link.sent.shape:
            shape = link.fitted.shape
            sentence += f" {receiver} was broadcast, so this is summed back to shape {shape}: {link.fitted}."
        return sentence

    def freeing(self, card: Card, step: Step) -> list[str]:
        if not card.pins:
            return []
        labels = listed([pin.label for pin in card.pins])
        if not step.frees:
            return [f"The graph is retained, so it keeps what it saved: {labels}."]
        return [f"{'A real pass would now free' if self.is_dry else 'It then frees'} what it saved: {labels}."]

    def deliver(self, link: Link) -> None:
        number = link.source
        self.terms.setdefault((number, link.place), []).append(link)
        self.received[number] += link.uses or 1
        received, expected = self.received[number], self.expected[number]
        if self.graph.cards[number].kind != "outside":
            waiting = f"waiting {received:,}/{expected:,}" if received < expected else ""
            self.change(number, waiting=waiting, has_gradient=not waiting)

    def summing(self, number: int, place: int) -> str:
        """What has to be said of a value that is used more than once."""
        card, terms = self.graph.cards[number], self.terms[number, place]
        value = card.values.get(place)
        if value is None or card.kind == "outside" or value.uses + self.is_root(number, place) < 2:
            return ""
        used = f"{value.label} is used {_times(value.uses)}" + " and starts the pass" * self.is_root(number, place)
        if missing := value.uses - sum(link.uses for link in terms):
            return f"{used}, so it waits for {missing:,} more."
        if value.total is None or not all(link.fitted for link in terms):
            return ""
        return f"{used}, so its gradient is a sum: {_sum_text([link.fitted for link in terms], value)}."

    def is_root(self, number: int, place: int) -> bool:
        return any(start[:2] == (number, place) and not start.uses for start in self.graph.starts)

    def fill_leaves(self, numbers: list[int]) -> None:
        for number in dict.fromkeys(numbers):
            card = self.graph.cards[number]
            if card.kind == "leaf" and card.step and self.cards[number].has_gradient:
                self.change(number, mood="active", has_stored=card.step.finished)
                self.snapshot([self.accumulating(card, card.step)], number)

    def accumulating(self, card: Card, step: Step) -> str:
        name, condition = card.label, overview.unless_hooks(self.graph, [card])
        if step.unknown:
            return f"What would go into {name}.grad is not known, as {step.unknown}."
        if not step.finished:
            return f"The pass stopped at {name}, with an error."
        hook = f" A hook on {name} {'is skipped' if self.is_dry else 'ran too'}." if step.has_hooks else ""
        becomes = "would become" if self.is_dry else "becomes"
        before, [arrived], after = step.grad_before, step.arrived, step.grad_after
        if arrived is None or after is None or after is before:
            return f"{name} takes no gradient, so {name}.grad is {after}.{hook}"
        if before is None:
            change = f". {condition}it {becomes}" if condition else f", and {becomes}"
            return f"{name} is a leaf, so it keeps its gradient: {name}.grad was None{change} {after}.{hook}"
        working = f"{before} + {arrived} = " if after.is_whole and (self.is_dry or not step.has_hooks) else ""
        joint = f". {condition}" if condition else ": "
        return f"Gradients add up until they are cleared{joint}{name}.grad {becomes} {working}{after}.{hook}"

    def stop(self, number: int, card: Card) -> None:
        """`card` is the operation, which may be inside the group that has this number."""
        assert card.step is not None
        self.change(number, mood="wrong")
        inside = f", inside {self.graph.cards[number].title}" if self.graph.cards[number].inside else ""
        sentences = [
            f"{'backward() would stop' if self.is_dry else 'The pass stopped'} at {card.title}{inside}, with an error."
        ]
        if card.step.was_freed:
            sentences.append(
                f"What {card.name} saved was freed by an earlier pass{card.freed_by and ', '}{card.freed_by}."
            )
            sentences += self.edges_to_cut()[:2]
        else:
            cause = card.step.error or f"It came from {card.name}, its hook or a check for nan."
            sentences += overview.overwriting(card) or [cause]
        self.snapshot(sentences, number)

    def edges_to_cut(self) -> list[str]:
        sentences = []
        for position, link in enumerate(self.graph.links):
            if link.joins_old_graph:
                old, new = self.graph.label(link.source, link.place), self.graph.cards[link.user].title
                sentences.append(
                    f"{new} uses {old} from that earlier graph. Cut there with detach(), or compute it afresh."
                )
                self.links[position] = LinkState("cut", sentences[-1], "wrong")
        return sentences


def _takes_gradient(card: Card) -> bool:
    return any(each.kind != "constant" for each in card.contents)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _sum_text(parts: list[Reading | None], value: Value) -> str:
    if not 1 < len(parts) <= MOST_TERMS or not all(each and each.is_whole for each in parts):
        return str(value.total)
    return f"{' + '.join(f'({each})' if str(each)[0] == '-' else str(each) for each in parts)} = {value.total}"

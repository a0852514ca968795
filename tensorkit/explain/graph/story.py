"""A backward pass told as moments: what each card and link shows at each step, and the sentence for it."""

from dataclasses import dataclass, replace
from typing import Literal

from ..recording.passes import Step
from ..recording.readings import Reading, added
from ..wording import counted, listed
from .facts import Card, Graph, Link, Pin

MOST_TERMS = 4


@dataclass(frozen=True)
class CardState:
    flowing: str = ""  # The gradient that has come to it in this pass, or how much of it is awaited.
    stored: str = ""  # Its `.grad`.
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


def pin_text(pin: Pin, is_freed: bool) -> str:
    if is_freed:
        return f"freed {pin.label}"
    text = f"saved {pin.label}" + ("" if pin.version is None else f" at v{pin.version}")
    return text + (f", now v{pin.version_now}" if pin.is_overwritten else "")


def _overwriting(card: Card) -> list[str]:
    return [
        f"{card.name} saved {pin.label} at version {pin.version}, and it is now at version {pin.version_now}."
        + (f" It was overwritten by {pin.overwritten_by}." if pin.overwritten_by else "")
        for pin in card.pins
        if pin.is_overwritten
    ]


def _shown(reading: Reading | None) -> str:
    if reading is None:
        return "None"
    return str(reading) if reading.is_whole else f"{reading}, shape {reading.shape}"


class _Story:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.is_dry = graph, graph.source == "dry run"
        self.cards = [CardState(stored=self.stored_at_first(card), is_freed=card.is_freed) for card in graph.cards]
        self.links = [LinkState() for _ in graph.links]
        self.moments: list[Moment] = []
        self.expected = [0] * len(graph.cards)
        for link in graph.links:
            self.expected[link.source] += link.uses * (graph.cards[link.source].kind != "constant")
        for number, _ in graph.roots:
            self.expected[number] += 1
        self.received = [0] * len(graph.cards)
        self.terms: list[list[tuple[int, Reading | None]]] = [[] for _ in graph.cards]  # Which result, and how much.

    def stored_at_first(self, card: Card) -> str:
        grads = [value.grad for value in card.values.values()]
        if card.kind == "leaf":
            return str(card.step.grad_before if card.step else grads[0])
        return "" if self.graph.source == "recording" else ", ".join(str(grad) for grad in grads if grad)

    def told(self) -> list[Moment]:
        graph = self.graph
        self.snapshot(self.opening(), graph.roots[0][0])
        if not graph.seeds:
            return self.moments
        self.start()
        for number, card in enumerate(graph.cards):
            if card.kind in ("operation", "fold") and card.has_run:
                if card.step and not card.step.finished:
                    self.stop(number, card.step)
                    return self.moments
                self.run(number)
        self.snapshot(self.ending(), self.moments[-1].focus)
        return self.moments

    def snapshot(self, sentences: list[str], focus: int) -> None:
        self.moments.append(Moment(tuple(sentences), tuple(self.cards), tuple(self.links), focus))
        self.cards = [replace(each, mood="") if each.mood == "active" else each for each in self.cards]
        self.links = [replace(each, mood="passed") if each.mood == "active" else each for each in self.links]

    def change(self, number: int, **changes: object) -> None:
        self.cards[number] = replace(self.cards[number], **changes)  # type: ignore[arg-type]

    # Before and after

    def opening(self) -> list[str]:
        graph = self.graph
        root = listed(list(dict.fromkeys(self.label(*root) for root in graph.roots)))
        if graph.source == "no graph":
            return [
                f"{root} has no graph, so backward() would raise. Either no input requires grad, or the graph was "
                "cut by no_grad(), detach(), item() or an integer result.",
                *graph.notices,
            ]
        leaves = counted(graph.leaf_count, "leaf", "leaves")
        size = f"The graph of {root} has {counted(graph.operation_count, 'operation')} and {leaves}."
        folds = [card.name for card in graph.cards if card.kind == "fold"]
        sentences = [f"{size} Folded away: {listed(folds)}." if folds else size, self.what_is_shown()]
        sentences += [sentence for card in graph.cards for sentence in _overwriting(card)][:2]
        if self.is_dry and (hooked := [card.label for card in graph.cards if card.step and card.step.has_hooks]):
            sentences.append(f"It skips the hooks on {listed(hooked)}, so the real gradients may differ.")
        return sentences + graph.notices

    def what_is_shown(self) -> str:
        if self.is_dry:
            return "The steps are a dry run of backward(), which frees nothing and changes no .grad."
        if self.graph.source == "recording":
            return "The steps replay the backward pass that was recorded."
        if self.graph.source == "no room":
            return "The GPU has no room for a dry run, so there are no steps."
        if self.graph.source == "PyTorch":
            return "It is PyTorch's, so only its structure is shown, with no steps."
        has_freed = any(card.is_freed for card in self.graph.cards)
        left = "it frees saved values, not nodes" if has_freed else "no node drawn here had saved anything to free"
        return f"backward() has been through it: {left}. To step through a pass, run it under `with explain.record():`."

    def ending(self) -> list[str]:
        graph = self.graph
        if graph.is_cut_short:
            return ["The recording filled up here, so the rest of the pass is not known."]
        leaves = [(card, state) for card, state in zip(graph.cards, self.cards, strict=True) if card.kind == "leaf"]
        filled = [f"{card.label}.grad = {state.stored}" for card, state in leaves if card.has_run]
        sentences = ["The dry run is over, and nothing has changed." if self.is_dry else "The pass is over."]
        if filled:
            sentences[0] += f" {'backward() would leave' if self.is_dry else 'It left'} {listed(filled, 4)}."
        if passed_over := [card.label for card, _ in leaves if not card.has_run]:
            sentences.append(
                f"It did not touch the .grad of {listed(passed_over)}: autograd.grad() returns gradients instead, "
                "backward(inputs=...) fills only some, and an error ends a pass early."
            )
        else:
            sentences.append("Only leaves keep their gradient, unless retain_grad() is called.")
        if graph.first_nan is not None:
            sentences.append(f"The nan began at {graph.cards[graph.first_nan].title}.")
        return sentences

    # The steps

    def start(self) -> None:
        graph, sentences = self.graph, []
        for number, expected in enumerate(self.expected):
            if expected > 1:
                self.change(number, flowing=f"waiting 0/{expected:,}")
        for (number, place), seed in zip(graph.roots, graph.seeds, strict=True):
            label = self.label(number, place)
            why = f", the slope of {label} against itself" if str(seed) == "1" else ""
            sentences.append(f"The pass starts with grad({label}) = {_shown(seed)}{why}.")
            sentences += self.deliver(number, place, 1, seed)
            self.change(number, mood="active")
        self.snapshot(sentences, graph.roots[0][0])
        self.fill_leaves([number for number, _ in graph.roots])

    def run(self, number: int) -> None:
        card = self.graph.cards[number]
        step, sentences, sums, receivers = card.step, [], [], []
        self.change(number, mood="active")
        for position, link in enumerate(self.graph.links):
            if link.user == number and self.graph.cards[link.source].kind != "constant":
                sentence = self.sending(link, card)
                is_nan = link.sent is not None and link.sent.flaw == "nan"
                self.links[position] = LinkState(str(link.fitted or ""), sentence, "wrong" if is_nan else "active")
                sentences.append(sentence)
                sums += self.deliver(link.source, link.place, link.uses, link.fitted)
                receivers.append(link.source)
        if len(sentences) > MOST_TERMS:
            sentences[MOST_TERMS - 1 :] = [f"Point at the other {len(sentences) - MOST_TERMS + 1} edges to read them."]
        if step is None:
            sentences = [f"The pass goes through the {card.name} folded here: {card.contents}."]
        elif step.unknown:
            sentences = [
                f"What {card.name} sends back is not known, as {step.unknown}. "
                "Run backward() under `with explain.record():` to see it."
            ]
        elif step.has_hooks:
            sentences.append(f"A hook here {'is skipped' if self.is_dry else 'ran, and may have changed this'}.")
        if card.retains_grad:
            sentences.append(f"After retain_grad(), {card.label} also adds its gradient into {card.label}.grad.")
        if number == self.graph.first_nan:
            self.change(number, mood="wrong")
            sentences.append("This is the first nan. It spreads to all that follows, and detect_anomaly() raises here.")
        self.snapshot(sentences + sums[:MOST_TERMS] + (self.freeing(card, step) if step else []), number)
        self.change(number, is_freed=bool(step and step.frees))
        self.fill_leaves(receivers)

    def sending(self, link: Link, card: Card) -> str:
        receiver = self.label(link.source, link.place)
        if card.step is None or link.uses > 1:
            return f"{card.title} sends {counted(link.uses, 'gradient')} to {receiver}."
        if link.sent is None:
            return f"{card.title} sends {'an unknown' if card.step.unknown else 'no'} gradient to {receiver}."
        amount = " = ".join(dict.fromkeys(filter(None, [link.formula, link.worked, _shown(link.sent)])))
        sentence = f"{card.name} sends to {receiver}: {amount}."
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

    def deliver(self, number: int, place: int, uses: int, amount: Reading | None) -> list[str]:
        """Count gradients in, and say what has to be said if the card is used more than once."""
        card, terms = self.graph.cards[number], self.terms[number]
        self.received[number] += uses
        terms.append((place, amount))
        received, expected = self.received[number], self.expected[number]
        if received < expected:
            self.change(number, flowing=f"waiting {received:,}/{expected:,}")
            waits = f"{card.label} is used {expected:,} times, so it waits for {expected - received:,} more."
            is_news = card.kind != "fold" and self.uses_left_here(number) == 0
            return [waits] if is_news else []
        totals = [self.total(number, each) for each in card.values]
        is_unknown = card.step is None or bool(card.step.unknown)
        self.change(number, flowing=", ".join(str(each or ("?" if is_unknown else None)) for each in totals))
        parts = [amount for each, amount in terms if each == place]
        total = self.total(number, place)
        if card.kind == "fold" or total is None or (len(parts) == 1 and uses == 1):
            return []
        sum_text = str(total)
        if len(terms) == expected and len(parts) <= MOST_TERMS and all(each and each.is_whole for each in parts):
            sum_text = f"{' + '.join(f'({each})' if str(each)[0] == '-' else str(each) for each in parts)} = {total}"
        count = expected if len(card.values) == 1 else len(parts)
        return [f"{self.label(number, place)} is used {count:,} times, so its gradient is a sum: {sum_text}."]

    def uses_left_here(self, number: int) -> int:
        """How many more gradients the running node has for this card, as both edges of `x * x` lead to x."""
        return sum(
            link.source == number and not state.mood and self.cards[link.user].mood == "active"
            for link, state in zip(self.graph.links, self.links, strict=True)
        )

    def total(self, number: int, place: int) -> Reading | None:
        """The engine's own sum. A hook may have replaced that, or the pass ended there, and then we add up."""
        step, terms = self.graph.cards[number].step, self.terms[number]
        if step and (self.is_dry or not step.has_hooks):
            return step.arrived[place]
        parts = [amount for each, amount in terms if each == place]
        is_known = parts and None not in parts and len(terms) == self.expected[number]
        return added([each for each in parts if each]) if is_known else None

    def fill_leaves(self, numbers: list[int]) -> None:
        for number in dict.fromkeys(numbers):
            card = self.graph.cards[number]
            if card.kind == "leaf" and card.step and self.received[number] == self.expected[number]:
                self.change(number, mood="active", stored="?" if card.step.unknown else str(card.step.grad_after))
                self.snapshot([self.accumulating(card.label, card.step)], number)

    def accumulating(self, name: str, step: Step) -> str:
        if step.unknown:
            return f"What would go into {name}.grad is not known, as {step.unknown}."
        hook = f" A hook on {name} {'is skipped' if self.is_dry else 'ran first'}." if step.has_hooks else ""
        becomes = "would become" if self.is_dry else "becomes"
        before, [arrived], after = step.grad_before, step.arrived, step.grad_after
        if arrived is None or after is None:
            return f"{name} takes no gradient, so {name}.grad stays as it is.{hook}"
        if before is None:
            return f"{name} is a leaf, so it keeps its gradient: {name}.grad was None, and {becomes} {after}.{hook}"
        return f"Gradients add up until they are cleared: {name}.grad {becomes} {before} + {arrived} = {after}.{hook}"

    def stop(self, number: int, step: Step) -> None:
        card = self.graph.cards[number]
        self.change(number, mood="wrong")
        sentences = [f"backward() {'would stop' if self.is_dry else 'stopped'} at {card.title}, with an error."]
        if step.was_freed:
            sentences.append(f"What {card.name} saved was freed by an earlier pass, {card.freed_by}.")
            for position, link in enumerate(self.graph.links):
                if link.joins_old_graph:
                    old, new = self.label(link.source, link.place), self.graph.cards[link.user].title
                    advice = f"{new} uses {old} from that earlier graph. Cut there with detach(), or compute it afresh."
                    self.links[position] = LinkState("cut", advice, "wrong")
                    sentences += [advice] * (len(sentences) < MOST_TERMS)
        else:
            sentences += _overwriting(card) or [step.error or f"It came from {card.name}, its hook or a check for nan."]
        self.snapshot(sentences, number)

    def label(self, number: int, place: int) -> str:
        card = self.graph.cards[number]
        return card.values[place].label if place in card.values else f"the {card.name}"

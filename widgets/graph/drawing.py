"""Draws a graph at each moment of its backward pass. No card moves or changes its size from one moment to the next."""

from dataclasses import dataclass, replace
from functools import cache

from tensorkit.drawing.svg import Markup, shortened, tag, text_width
from tensorkit.explain.graph.facts import Card, Graph
from tensorkit.explain.graph.story import CardState, LinkState, Moment, pin_text
from tensorkit.explain.graph.text import about_link, about_pin, about_state

from .layout import lay_out

NARROWEST, WIDEST = 92, 212
PADDING = 7
LINE = 15
MOST_PINS, MOST_VALUES = 3, 3
HUE_OF = {"leaf": "hue0", "operation": "hue3", "constant": "slot", "fold": "slot"}


@dataclass(frozen=True)
class _Line:
    words: str
    style: str = ""
    font: str = "small"
    key: str | None = None
    say: str | None = None


def _head(card: Card, state: CardState) -> list[_Line]:
    """The node: its name, and what it saved."""
    if card.kind != "operation":
        return []
    lines = [_Line(card.name, "bold")]
    for pin in card.pins[:MOST_PINS]:
        style = "freed" if state.is_freed else "alarm bold" if pin.is_overwritten else ""
        key = None if pin.card is None else f"card{pin.card}"
        short = replace(pin, label=shortened(pin.label, 61 if pin.is_overwritten else 121, "small"))
        lines.append(_Line(pin_text(short, state.is_freed), style, key=key, say=about_pin(card, pin, state.is_freed)))
    if len(card.pins) > MOST_PINS:
        lines[-1] = _Line(f"and {len(card.pins) - MOST_PINS + 1} more")
    return lines


def _body(card: Card, state: CardState, has_steps: bool) -> list[_Line]:
    """The tensor: its name, its value and its gradient."""
    lines = [_Line(card.title, "bold", "code")]
    if card.kind == "fold":
        lines += [_Line(kind, "muted") for kind in card.contents.split(", ") if kind]
    values = list(card.values.values())[:MOST_VALUES]
    role = {"leaf": "leaf", "constant": "no grad"}.get(card.kind, "")
    shapes = ", ".join(dict.fromkeys(str(value.shape) for value in values if value.shape))
    if role or shapes:
        lines.append(_Line(" · ".join(filter(None, [role, shapes and f"shape {shapes}"])), "muted"))
    for value in values:
        known = f"{'now' if value.may_differ else 'value'} {value.reading}"
        lines.append(_Line(known) if value.reading else _Line("value unknown", "muted"))
    if has_steps and card.kind != "constant":
        is_count = state.flowing.startswith("waiting")
        words = state.flowing if is_count or not state.flowing else f"grad {state.flowing}"
        lines.append(_Line(words, "alarm bold" if "nan" in words else "flow" if is_count else "flow bold"))
    if state.stored:
        lines.append(_Line(f".grad {state.stored}", "alarm bold" if "nan" in state.stored else "bold"))
    return lines


class GraphDrawing:
    def __init__(self, graph: Graph, moments: list[Moment]) -> None:
        self.graph, self.has_steps = graph, len(moments) > 1
        self.sizes = [self._size(card, {each.cards[n] for each in moments}) for n, card in enumerate(graph.cards)]
        self.layout = lay_out(self.sizes, [(link.source, link.user) for link in graph.links])
        self.card, self.link, self.label = cache(self._card), cache(self._link), cache(self._label)

    def pieces(self, moment: Moment) -> list[Markup]:
        """The parts of one frame, from the back to the front. Most are the same as in the frame before."""
        links = sorted(enumerate(moment.links), key=lambda pair: ["", "passed", "active", "wrong"].index(pair[1].mood))
        return [
            *(self.link(*each) for each in links),
            *(self.card(*each) for each in enumerate(moment.cards)),
            *filter(None, (self.label(*each) for each in links)),
        ]

    def centre_of(self, number: int) -> tuple[float, float]:
        (x, y), (width, height) = self.layout.corners[number], self.sizes[number]
        return x + width / 2, y + height / 2

    def _size(self, card: Card, states: set[CardState]) -> tuple[float, float]:
        versions = [_head(card, state) + _body(card, state, self.has_steps) for state in states]
        widest = max(text_width(line.words, line.font) for lines in versions for line in lines)
        height = max(map(len, versions)) * LINE + (16 if card.kind == "operation" else 10)
        return min(WIDEST, max(NARROWEST, round(widest) + 1 + 2 * PADDING)), height

    def _card(self, number: int, state: CardState) -> Markup:
        card, (width, height), (x, y) = self.graph.cards[number], self.sizes[number], self.layout.corners[number]
        head, body = _head(card, state), _body(card, state, self.has_steps)
        head_height = len(head) * LINE + 6 if head else 0
        parts = [tag("rect", style="face", width=width, height=height, rx=6)]
        if head:
            band = f"M0 {head_height}V6q0 -6 6 -6H{width - 6:g}q6 0 6 6V{head_height}z"
            parts.append(tag("path", style="band", d=band))
        parts.append(tag("rect", style="rim", width=width, height=height, rx=6))
        parts += [_written(line, width, 14 + row * LINE, "on-band") for row, line in enumerate(head)]
        parts += [_written(line, width, head_height + 16 + row * LINE) for row, line in enumerate(body) if line.words]
        return tag(
            "g",
            *parts,
            style=f"node {card.kind} {HUE_OF[card.kind]} {state.mood and f'is-{state.mood}'}".strip(),
            transform=f"translate({x:g} {y:g})",
            data_keys=f"card{number}",
            data_say=about_state(card, state),
        )

    def _link(self, number: int, state: LinkState) -> Markup:
        link, route = self.graph.links[number], self.layout.routes[number]
        path = f"M{route[0][0]:g} {route[0][1]:g}V{route[1][1]:g}"
        for (x0, y0), (x1, y1), (_, end) in zip(route[1::2], route[2::2], route[3::2], strict=False):
            middle = (y0 + y1) / 2
            path += f"V{end:g}" if x0 == x1 else f"C{x0:g} {middle:g} {x1:g} {middle:g} {x1:g} {y1:g}V{end:g}"
        # The arrow turns round once the gradient has gone back along the link.
        (x, y), rise = (route[0], 8) if state.mood else (route[-1], -8)
        is_constant = self.graph.cards[link.source].kind == "constant"
        return tag(
            "g",
            tag("path", style="wire", d=path),
            tag("path", style="solid", d=f"M{x:g} {y:g}l-4 {rise}h8z"),
            style=f"link {state.mood and f'is-{state.mood}'} {'no-grad' * is_constant}".strip(),
            data_say=state.sentence or about_link(self.graph, link),
        )

    def _label(self, number: int, state: LinkState) -> Markup:
        """The gradient that a link carried, if there is room. The sentence always has it."""
        width = text_width(state.carried, "small") + 6
        if not state.carried or width > self.layout.room_for_label[number] - 2:
            return Markup()
        x, y = self.layout.routes[number][-1]
        return tag(
            "g",
            tag("rect", style="paper", x=x - width / 2, y=y - 17, width=width, height=13, rx=3),
            tag(
                "text",
                state.carried,
                style=f"small centred bold {'alarm' if state.mood == 'wrong' else 'flow'}",
                x=x,
                y=y - 7,
            ),
            data_say=state.sentence,
        )


def _written(line: _Line, width: float, y: float, style: str = "") -> Markup:
    words = shortened(line.words, width - 2 * PADDING, line.font)
    if words != line.words and line.font == "small" and ", " in words:  # Half a number would pass for another number.
        ending = ", … nan" if "nan" in line.words[words.rindex(", ") :] else ", …"
        words = words[: words.rindex(", ", 0, max(words.index(", ") + 2, len(words) - len(ending) + 2))] + ending
    classes = " ".join(filter(None, [line.font, line.style, style]))
    return tag("text", words, style=classes, x=PADDING, y=y, data_keys=line.key, data_say=line.say)

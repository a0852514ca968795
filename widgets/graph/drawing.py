"""Draws a page at each moment of its backward pass. No card moves or changes its size from one moment to the next."""

from collections.abc import Mapping
from functools import cache

from tensorkit.drawing.svg import Markup, shortened, tag, text_width
from tensorkit.explain.graph.facts import Graph
from tensorkit.explain.graph.pages.story import CardState, LinkState, Moment
from tensorkit.explain.graph.pages.text import about_card, about_link

from . import faces
from .faces import LINE, Line
from .layout import lay_out

NARROWEST = 92
PADDING = 7
TALLEST = 700
TALLEST_IN_FULL = 860  # A page with no groups may be a little taller, to keep its detail.
HUE_OF = {"leaf": "hue0", "operation": "hue3", "group": "hue2"}

# The kinds of card that are written in full, and the gap between rows. The first that fits on a screen is used.
DENSITIES = (({"operation", "leaf", "constant", "outside"}, 40), ({"leaf", "constant"}, 30), (set[str](), 24))


class GraphDrawing:
    """`opens` has the page behind each card that is a group."""

    def __init__(self, graph: Graph, moments: list[Moment], opens: Mapping[int, str], is_flat: bool = False) -> None:
        self.graph, self.opens, self.has_steps = graph, opens, len(moments) > 1
        self.face = cache(self._face)
        for kinds, gap in DENSITIES:
            self.in_full = [card.kind in kinds or card.stops_the_pass for card in graph.cards]
            self.sizes = [self._size(n, {each.cards[n] for each in moments}) for n in range(len(graph.cards))]
            self.layout = lay_out(self.sizes, [(link.source, link.user) for link in graph.links], gap)
            tallest = TALLEST_IN_FULL if all(self.in_full) else TALLEST
            if is_flat or self.layout.height <= tallest:
                break
        self.has_room_for_labels = gap >= 30
        self.card, self.link, self.label = cache(self._card), cache(self._link), cache(self._label)

    def pieces(self, moment: Moment) -> list[Markup]:
        """The parts of one frame, from the back to the front. Most are the same as in the frame before."""
        links = sorted(enumerate(moment.links), key=lambda pair: ["", "passed", "active", "wrong"].index(pair[1].mood))
        return [
            *(self.link(*each) for each in links),
            *(self.card(*each) for each in enumerate(moment.cards)),
            *filter(None, (self.label(*each) for each in links)),
        ]

    def center_of(self, number: int) -> tuple[float, float]:
        (x, y), (width, height) = self.layout.corners[number], self.sizes[number]
        return x + width / 2, y + height / 2

    def _face(self, number: int, state: CardState, is_in_full: bool) -> tuple[list[Line], list[Line]]:
        card = self.graph.cards[number]
        if is_in_full:
            return faces.head(card, state), faces.body(self.graph, card, state, self.has_steps)
        return [], faces.brief(self.graph, card, state)

    def _size(self, number: int, states: set[CardState]) -> tuple[float, float]:
        versions = [self.face(number, state, self.in_full[number]) for state in states]
        widest = max(line.width for head, body in versions for line in (*head, *body))
        height = max(len(head + body) * LINE + (16 if head else 10) for head, body in versions)
        return max(NARROWEST, round(widest) + 1 + 2 * PADDING), height

    def _card(self, number: int, state: CardState) -> Markup:
        card, (width, height), (x, y) = self.graph.cards[number], self.sizes[number], self.layout.corners[number]
        head, body = self.face(number, state, self.in_full[number])
        head_height = len(head) * LINE + 6 if head else 0
        parts = [tag("rect", style="face", width=width, height=height, rx=6)]
        if head:
            band = f"M0 {head_height}V6q0 -6 6 -6H{width - 6:g}q6 0 6 6V{head_height}z"
            parts.append(tag("path", style="band", d=band))
        parts.append(tag("rect", style="rim", width=width, height=height, rx=6))
        parts += [_written(line, width, 14 + row * LINE, "on-band") for row, line in enumerate(head)]
        parts += [_written(line, width, head_height + 16 + row * LINE) for row, line in enumerate(body)]
        parts += [_sign(width - 12, 12)] * (number in self.opens)
        return tag(
            "g",
            *parts,
            style=f"node {card.kind} {HUE_OF.get(card.kind, 'slot')} {state.mood and f'is-{state.mood}'}".strip(),
            transform=f"translate({x:g} {y:g})",
            data_keys=f"card{number}",
            data_say=about_card(self.graph, card, state),
            data_opens=self.opens.get(number),
            data_chooses=None if number in self.opens else f"card{number}",
        )

    def _link(self, number: int, state: LinkState) -> Markup:
        link, route = self.graph.links[number], self.layout.routes[number]
        path = f"M{route[0][0]:g} {route[0][1]:g}V{route[1][1]:g}"
        for (x0, y0), (x1, y1), (_, end) in zip(route[1::2], route[2::2], route[3::2], strict=False):
            middle = (y0 + y1) / 2
            path += f"V{end:g}" if x0 == x1 else f"C{x0:g} {middle:g} {x1:g} {middle:g} {x1:g} {y1:g}V{end:g}"
        # The arrow turns around once the gradient has gone back along the link.
        (x, y), rise = (route[0], 8) if state.mood else (route[-1], -8)
        is_constant = self.graph.cards[link.source].kind == "constant"
        return tag(
            "g",
            tag("path", style="wire", d=path),
            tag("path", style="solid", d=f"M{x:g} {y:g}l-4 {rise}h8z"),
            style=f"link {state.mood and f'is-{state.mood}'} {'no-grad' * is_constant}".strip(),
            data_say=state.sentence or about_link(self.graph, link),
            data_chooses=f"link{number}" if link.fitted else None,
        )

    def _label(self, number: int, state: LinkState) -> Markup:
        """The gradient that a link carried, if there is room. The sentence always has it."""
        width = text_width(state.carried, "small") + 6
        if not state.carried or not self.has_room_for_labels or width > self.layout.room_for_label[number] - 2:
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


def _sign(x: float, y: float) -> Markup:
    """A plus in a box, which says that a card opens."""
    return tag("path", style="sign", d=f"M{x - 5:g} {y - 5:g}h10v10h-10zm2 5h6m-3 -3v6")


def _written(line: Line, width: float, y: float, style: str = "") -> Markup:
    if line.picture:
        return tag("g", line.picture, transform=f"translate({PADDING} {y - 10:g})")
    words = shortened(line.words, width - 2 * PADDING, line.font)
    classes = " ".join(filter(None, [line.font, line.style, style]))
    return (
        tag("text", words, style=classes, x=PADDING, y=y, data_keys=line.key, data_say=line.say) if words else Markup()
    )

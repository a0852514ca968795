"""The graph of a forward pass, from top to bottom. A box that opens is drawn both ways, and the browser shows one."""

from __future__ import annotations

from typing import Any, NamedTuple

from tensorkit.drawing.opening import Length, Sheet, longest
from tensorkit.drawing.svg import Box, Markup, place, row, shortened, tag, text
from tensorkit.explain.model import text as words
from tensorkit.explain.model.facts import ModelFacts
from tensorkit.explain.model.outline.nodes import Link, Node

from .boxes import BOX_HEIGHT, Colors, face, shapes_label, style_of
from .layout import Extent, Layout
from .strands import Plan

LEAST_WIDTH = 540
ABOUT_COLORS = 'A size in color is an axis of the input. To name them: ModelView(model, x).name_axes("batch time").'
PADDING = 12  # Inside an open box.
STACK = 3  # Repeats show as two more cards behind the first, each this far out.


class Drawn(NamedTuple):
    """Its markup has the strand at x = 0."""

    extent: Extent
    markup: str


class ModelDrawing:
    def __init__(self, facts: ModelFacts, root: Node, colors: Colors) -> None:
        self.facts, self.root, self.colors = facts, root, colors
        self.plans: dict[Node, Plan] = {}
        self.weight_keys = {weight: f"w{number}" for number, weight in enumerate(root.weights)}

    def draw(self, sheet: Sheet, chosen: Node | None = None) -> tuple[Length, Length, Markup]:
        """Its width, its height and its markup."""
        self.sheet, self.chosen = sheet, chosen
        heading, ((left, right, height, _), graph) = self._heading(), self._inside(self.root)
        width = longest(LEAST_WIDTH, heading.width, left + right + 8)
        # The middle strand stays in the middle while there is room, so that a box does not move from under a click.
        middle = longest(left + 4, longest(width / -2, right + 4 - width) * -1)
        top = heading.height + 14
        pieces = sheet.moved((width - heading.width) / 2, 0, heading.markup), sheet.moved(middle, top, graph)
        return width, height + top + 4, tag("g", *pieces, style="model")

    def _heading(self) -> Box:
        name = text(shortened(self.facts.root.kind, 200), style="bold")
        line = row([name, text(words.heading(self.facts, self.root), "small", "muted")], gap=10, align=0.8)
        target = tag("rect", style="target", width=line.width, height=line.height)
        line = Box(line.width, line.height, tag("g", target, line.markup, **self._behavior(self.root, opens=False)))
        legend = self.colors.legend(LEAST_WIDTH)
        legend = Box(
            legend.width, legend.height, tag("g", legend.markup, data_say=ABOUT_COLORS) if legend.markup else Markup()
        )
        width = max(line.width, legend.width)
        return place([(line, (width - line.width) / 2, 0), (legend, (width - legend.width) / 2, line.height + 4)])

    def _inside(self, box: Node) -> Drawn:
        plan = self.plans[box] = self.plans.get(box) or Plan(box)
        drawn = {node: self._node(node) for node in box.inside}
        labels = {link: shapes_label(link.tensors, self.colors) for link in box.links if _is_labeled(link, plan)}
        extents = {node: each.extent for node, each in drawn.items()}
        layout = Layout(plan, extents, {link: label.width for link, label in labels.items()})
        pieces = [self._link(link, layout, labels.get(link)) for link in box.links]
        nodes = [self.sheet.moved(*layout.top_of(node), each.markup) for node, each in drawn.items() if each.markup]
        return Drawn(Extent(layout.left, layout.right, layout.height), Markup("".join(nodes + pieces)))

    def _link(self, link: Link, layout: Layout, label: Box | None) -> Markup:
        line, head = layout.wire(link)
        parts = [
            self.sheet.tag("path", style="line", d=line),
            self.sheet.tag("path", style="solid", d=head) if head else "",
        ]
        if label:
            target = tag("rect", style="target", width=label.width, height=label.height)
            about = words.about_tensors(link.tensors, self.colors.names)
            parts.append(
                self.sheet.moved(
                    *layout.label_of(link),
                    tag("g", target, label.markup, data_say=about, data_keys=f"from-{link.source.name}"),
                )
            )
        return tag("g", *parts, style="flow-link", data_keys=f"from-{link.source.name} to-{link.target.name}")

    def _node(self, node: Node) -> Drawn:
        if node.kind in ("entry", "exit"):
            return Drawn(Extent(0, 0, 0), "")
        sheet, label = self.sheet, face(node)
        half, behind = label.width / 2, 2 * STACK * bool(node.copies)
        closed = sheet.moved(-half, 0, self._stack(node, label.width, BOX_HEIGHT), self._bar(node, label, label.width))
        extent = Extent(half, half + behind, BOX_HEIGHT + behind, label.width)
        if not node.inside or (sheet.is_still and node.name not in sheet.opened):
            return Drawn(extent, closed)
        opened = self._open(node, behind)
        left, right, height = (
            sheet.either(node.name, *pair) for pair in zip(opened.extent[:3], extent[:3], strict=True)
        )
        markup = sheet.while_closed(node.name, closed) + sheet.while_open(node.name, opened.markup)
        return Drawn(Extent(left, right, height, label.width), Markup(markup))

    def _open(self, node: Node, behind: float) -> Drawn:
        sheet, (inner, graph), label = self.sheet, self._inside(node), face(node, is_open=True)
        half = label.width / 2
        left, right = longest(inner.left + PADDING, half), longest(inner.right + PADDING, half)
        top = BOX_HEIGHT + (0 if node.inside[0].kind == "entry" else PADDING)
        width, height = left + right, inner.height + top + (0 if node.inside[-1].kind == "exit" else PADDING)
        frame = [sheet.tag("rect", style=style, width=width, height=height, rx=6) for style in ("paper", "frame")]
        around = [self._stack(node, width, height), tag("g", *frame, style=style_of(node))]
        markup = sheet.moved(left * -1, 0, *around, self._bar(node, label, width, is_open=True)) + sheet.moved(
            0, top, graph
        )
        return Drawn(Extent(left, right + behind, height + behind), Markup(markup))

    def _stack(self, node: Node, width: Length, height: Length) -> Markup:
        offsets = (2 * STACK, STACK) if node.copies else ()
        cards = [self.sheet.tag("rect", style="behind", x=at, y=at, width=width, height=height, rx=6) for at in offsets]
        return tag("g", *cards, style=style_of(node)) if cards else Markup()

    def _bar(self, node: Node, label: Box, width: Length, is_open: bool = False) -> Markup:
        """A closed box, or the top of an open one."""
        radius = 6 if node.steps and node.kind != "operation" else BOX_HEIGHT / 2
        layers = [
            self.sheet.tag("rect", style=style, width=width, height=BOX_HEIGHT, rx=radius)
            for style in ("paper", "tint")
        ]
        style = f"box {style_of(node)}" + " chosen" * (node is self.chosen)
        failure = None if is_open else self.facts.failure  # An open box leaves the marks to those inside it.
        if failure and node.holds(failure.step):
            style += " failed"
        elif failure and any(map(node.holds, failure.sources)):
            style += " named"
        return tag("g", *layers, label.markup, style=style, **self._behavior(node, opens=bool(node.inside)))

    def _behavior(self, node: Node, opens: bool) -> dict[str, Any]:
        if self.sheet.is_still:
            return {}
        shared = [] if node.inside and node.is_block else words.shared_weights(node)
        keys = [f"to-{node.name}", *[self.weight_keys.get(weight, "w") for weight in shared[:8]]]
        say = words.about_node(node, self.facts, self.colors.names)
        return {
            "data_say": say,
            "data_keys": " ".join(keys),
            "data_chooses": node.name,
            "data_opens": node.name if opens else None,
        }


def _is_labeled(link: Link, plan: Plan) -> bool:
    """A single tensor that enters or leaves an open box has its shape written just outside."""
    if plan.has_own_label(link):
        return True
    is_only_entry = link.source.kind == "entry" and len(plan.rows[0]) == 1
    is_only_exit = link.target.kind == "exit" and len(plan.into[link.target]) == len(plan.out_of[link.source]) == 1
    return plan.label_below(link.source) is link and not is_only_entry and not is_only_exit

"""What is written on a box, and on a link."""

from __future__ import annotations

from collections.abc import Sequence

from tensorkit.drawing.svg import Box, Markup, flow, row, shortened, tag, text, text_width
from tensorkit.explain.model.axes.factors import Dim
from tensorkit.explain.model.axes.names import AxisNames, followed_names
from tensorkit.explain.model.facts import TensorFacts
from tensorkit.explain.model.outline.nodes import Node
from tensorkit.explain.model.text import badge, drawn_copy, title

BOX_HEIGHT = 24
AXIS_HUES = ("hue1", "hue2", "hue3", "hue0", "hue5", "hue6")


class Colors:
    """Each of the inputs' axes has a color, which its size keeps wherever the axis goes."""

    def __init__(self, inputs: Sequence[TensorFacts], names: AxisNames) -> None:
        self.names = names
        axes = [name for tensor in inputs for dim in tensor.dims for name in followed_names(dim[0].axis, names)]
        self.hues = dict(zip(dict.fromkeys(axes), AXIS_HUES, strict=False))

    def style_of(self, dim: Dim) -> str:
        found = followed_names(dim[0].axis, self.names) if len(dim) == 1 and dim[0].is_whole else []
        return f"axis {self.hues[found[0]]}" if len(found) == 1 and found[0] in self.hues else ""

    def legend(self, width: float) -> Box:
        """An input's name is written once, before those of its axes that have only a number."""
        groups: dict[str, list[Box]] = {}
        for name, hue in self.hues.items():
            axis, _, owner = (name, "", "") if name in self.names.values() else name.partition(" of ")
            label = [text(shortened(f"{owner}:", 130, "small"), "small", "muted")] if owner else []
            groups.setdefault(owner, label).append(_key(shortened(axis, 130, "small"), hue))
        return flow([flow(keys, width, gap=9) for keys in groups.values()], width, gap=18, leading=2)


def _key(name: str, hue: str) -> Box:
    dot = Box(8, 14, tag("circle", style=f"solid {hue}", cx=4, cy=7, r=4))
    return row([dot, text(name, "small", f"axis {hue}")], gap=4)


def shapes_label(tensors: Sequence[TensorFacts], colors: Colors) -> Box:
    """Such as "(2, 8, 64)", or "3 of (2, 8, 64)"."""
    first, pieces = tensors[0], [("(", "")]
    for at, (size, dim) in enumerate(zip(first.shape, first.dims, strict=True)):
        pieces += [(", ", "")] * (at > 0) + [(str(size), colors.style_of(dim))]
    pieces.append((",)" if len(first.shape) == 1 else ")", ""))
    if len(tensors) > 1 and all(each.shape == first.shape for each in tensors):
        pieces.insert(0, (f"{len(tensors)} of ", ""))
    elif len(tensors) > 1:
        pieces.append((f" and {len(tensors) - 1} more", ""))
    elif "float" not in first.dtype:
        pieces.append((f" {first.dtype}", ""))
    if any(each.has_nan for each in tensors):
        pieces.append((" nan", "failing"))
    spans = [tag("tspan", words, style=style) if style else words for words, style in pieces]
    width = text_width("".join(words for words, _ in pieces), "small")
    return Box(width, 14, tag("text", *spans, style="small shape", y=11))


def is_sum(node: Node) -> bool:
    """The sum of two tensors is drawn as a plus sign, as in the papers."""
    return node.kind == "operation" and node.steps[0].name in ("add", "add_") and len(node.steps[0].inputs) == 2


def face(node: Node, is_open: bool = False) -> Box:
    """The words on a box, with their margins."""
    if is_sum(node):
        return Box(BOX_HEIGHT, BOX_HEIGHT, tag("path", style="sign", d="M7 12h10M12 7v10"))
    name, kind = title(node)
    pieces = [_chevron(is_open)] if node.inside else []
    pieces += [text(shortened(name, 190), style="bold")] if name else []
    pieces += [text(shortened(kind, 250 if not name else 190))] if kind else []
    pieces += [_badge(words, is_count=bool(node.copies))] if (words := badge(node)) else []
    if is_open and node.copies and node.call and drawn_copy(node):
        pieces.append(text(shortened(f"drawn: {node.call.name}", 150, "small"), "small", "muted"))
    line = row(pieces, gap=7, align=0.5)
    return Box(
        line.width + 22,
        BOX_HEIGHT,
        tag("g", line.markup, transform=f"translate(11 {(BOX_HEIGHT - line.height) / 2:g})"),
    )


def _chevron(is_open: bool) -> Box:
    return Box(8, 16, tag("path", style="sign", d="M0 6l4 4 4-4" if is_open else "M2 4l4 4-4 4"))


def _badge(words: str, is_count: bool) -> Box:
    width = text_width(words, "small") + 10
    pill = tag("rect", width=width, height=16, rx=8)
    label = tag("text", words, style="small bold centred", x=width / 2, y=12)
    return Box(width, 16, Markup(tag("g", pill, label, style="count" if is_count else "mark")))


def style_of(node: Node) -> str:
    if node.kind in ("input", "output", "stored", "operation"):
        return node.kind
    if node.call and not node.is_block:
        return "learned" if node.weights else "fixed"
    return "block" if node.call else "stretch"

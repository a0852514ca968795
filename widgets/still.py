"""A drawing as a picture that needs no kernel, no script and no trust."""

import base64
import html
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .svg import WIDTH, Box, Markup, column, framed, paragraph, place, tag

MARGIN = 12


@dataclass(frozen=True)
class Frame:
    """One step of a widget: a drawing, and the sentence that goes under it."""

    drawing: Box
    sentence: str = ""


@cache
def static_file(name: str) -> str:
    return (Path(__file__).parent / "static" / name).read_text(encoding="utf-8")


def svg_element(drawing: Box, *backdrop: Markup, margin: float = 2) -> Markup:
    width, height = math.ceil(drawing.width + 2 * margin), math.ceil(drawing.height + 2 * margin)
    return tag(
        "svg",
        *backdrop,
        place([(drawing, margin, margin)]).markup,
        xmlns="http://www.w3.org/2000/svg",
        style="tensorkit",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
    )


def standalone_svg(frame: Frame, stylesheets: Sequence[str] = ()) -> str:
    """The frame as an SVG file, with its background, its sentence, and the styles of theme.css and `stylesheets`."""
    drawing = frame.drawing
    if frame.sentence:
        width = min(WIDTH, max(drawing.width, 420))
        drawing = column([drawing, framed(paragraph(frame.sentence, width - 20), "note", least_width=width)], gap=14)
    background = tag("rect", style="paper", width="100%", height="100%", rx=6)
    svg = svg_element(drawing, tag("style", _light_theme(stylesheets)), background, margin=MARGIN)
    return re.sub(r' data-\w+="[^"]*"', "", svg)  # Only the live widget has a use for these.


def image_html(frame: Frame, description: str, stylesheets: Sequence[str] = ()) -> str:
    """The frame as an `<img>`, the one form of SVG that JupyterLab shows in a notebook that it does not trust."""
    source = "data:image/svg+xml;base64," + base64.b64encode(standalone_svg(frame, stylesheets).encode()).decode()
    return f'<img class="tensorkit-picture" alt="{html.escape(description)}" src="{source}">'


def _light_theme(stylesheets: Sequence[str]) -> str:
    """An image cannot see JupyterLab's variables, so each one gives way to its fallback."""
    css = re.sub(r"/\*.*?\*/", "", "\n".join(map(static_file, ["theme.css", *stylesheets])), flags=re.DOTALL)
    return " ".join(re.sub(r"var\(--[\w-]+, ([^)]+)\)", r"\1", css).split())

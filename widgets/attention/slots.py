"""Parts of a drawing whose words depend on the chosen head and query.

Each is drawn with the text that names its fields, which attention.js fills in. For the still picture, Python does.
"""

from collections.abc import Callable
from typing import TypeAlias

from tensorkit.drawing.svg import Markup, tag

TEXT_WIDTH = 520  # Titles and notes stay within this, so that a small picture need not scroll in a narrow pane.

# Fills in a text at a row and a column. A row of None is the chosen query's.
Filler: TypeAlias = Callable[[str, int | None, int], str]


def slot(
    fill: Filler | None, text: str, style: str, x: float, y: float, row: int | None = None, column: int = 0
) -> Markup:
    """A line of text. Put it in a group whose `data_row` and `data_column` say the same."""
    if fill:
        return tag("text", fill(text, row, column), style=fill(style, row, column), x=x, y=y)
    if "{" in style:
        return tag("text", x=x, y=y, data_text=text, data_class=style)
    return tag("text", style=style, x=x, y=y, data_text=text)

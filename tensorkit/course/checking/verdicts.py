"""What a check or a prediction tells the learner, as plain text and as HTML."""

import html
import re
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ...explain.inspect.values import Sample, values_text
from .side_by_side import side_by_side

Status: TypeAlias = Literal["right", "wrong", "blank"]

MARKS = {"right": "✓", "wrong": "✗", "blank": "○"}
COLORS = {"right": "#009e73", "wrong": "#e06c0b", "blank": "#999999"}
LAST_RESORT = "Still stuck? Write `.solution()` in place of `.check(...)` to see one answer."


@dataclass(frozen=True)
class Comparison:
    """The arguments of a call that went wrong and, if the fault is in a tensor, the learner's beside the target."""

    given: tuple[tuple[str, Sample | str], ...]
    results: tuple[tuple[str, Sample], ...]  # A labeled pair, or nothing.
    gpu_note: str = ""


@dataclass(frozen=True, repr=False)
class Verdict:
    """The outcome of a check or a prediction. It is true only when `status` is "right"."""

    status: Status
    message: str  # Words in `backticks` are code.
    comparison: Comparison | None = field(default=None, kw_only=True)
    hints: tuple[str, ...] = field(default=(), kw_only=True)

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        lines = [f"{MARKS[self.status]} {self.message}"]
        if self.comparison:
            shown = [*self.comparison.given, *self.comparison.results]
            lines += [f"  {name}: {x if isinstance(x, str) else values_text(x)}" for name, x in shown]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        parts = [f"<div><b>{MARKS[self.status]}</b> {_marked_up(self.message)}</div>"]
        if pair := self.comparison:
            picture = side_by_side(pair.given, pair.results, pair.gpu_note)
            parts.append(f'<div style="margin-top: 8px">{picture}</div>')
        if self.hints:
            parts.append(_one_at_a_time(self.hints))
        return _card("".join(parts), COLORS[self.status])


@dataclass(frozen=True, repr=False)
class Note:
    """A hint or a solution."""

    words: str
    code: str = ""

    def __repr__(self) -> str:
        return f"{self.words}\n\n{self.code}".strip()

    def _repr_html_(self) -> str:
        code = f"<pre><code>{html.escape(self.code)}</code></pre>" if self.code else ""
        return _card(_marked_up(self.words) + code, "#0072b2")


def _card(content: str, color: str) -> str:
    return f'<div style="border-left: 4px solid {color}; padding: 6px 12px; max-width: 680px">{content}</div>'


def _marked_up(words: str) -> str:
    marked = re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(words, quote=False))
    # An error indents what it lines up, such as two shapes and a ^ under the sizes that clash.
    lined_up = r'<span style="font-family: monospace; white-space: pre-wrap">\g<0></span>'
    return re.sub(r"(?m)^ +\S.*", lined_up, marked).replace("\n", "<br>")


def _one_at_a_time(hints: tuple[str, ...]) -> str:
    """Each hint is folded inside the one before. This needs no kernel and no script."""
    folded = f'<div style="margin-top: 6px">{_marked_up(LAST_RESORT)}</div>'
    for number, hint in reversed(list(enumerate(hints, start=1))):
        summary = f'<summary style="cursor: pointer">Hint {number} of {len(hints)}</summary>'
        folded = f'<details style="margin-top: 6px">{summary}{_marked_up(hint)}{folded}</details>'
    return folded

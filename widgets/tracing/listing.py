"""Draws where a step is: the calls that led to it, and the lines around its own."""

from collections.abc import Mapping, Sequence

from tensorkit.drawing.svg import WIDTH, Box, Markup, column, place, shortened, tag, text, text_width
from tensorkit.explain.tracing.steps import Listing, Step
from tensorkit.explain.wording import counted

MOST_LINES = 10  # Less one for each call on the stack.
MOST_CALLERS = 4
MOST_ROWS_OF_A_LINE = 3
ROW_HEIGHT = 22
CALLER_HEIGHT = 18
BADGE_WIDTH = 64
CALL_MARK_WIDTH = 14
GUTTER = 36
CODE_WIDTH = WIDTH - GUTTER - CALL_MARK_WIDTH - BADGE_WIDTH - 8
BADGE_STYLES = {"view": "hue0", "alias": "hue6", "copy": "hue3", "new": "hue2", "write": "hue1"}


def badge_of(step: Step) -> str:
    if step.has_raised or step.is_lost:
        return "error" if step.has_raised else "lost"
    return "skipped" if step.skipped else step._opens or step.kind


def draw_listing(listing: Listing, step: Step, latest: Mapping[int, Step], callers: Sequence[Step]) -> Box:
    """`latest` has the last step so far of each line that has run. The outermost of the `callers` comes first."""
    stack = [_stack(callers, step, listing)] if callers else []
    first, last = listing.first, listing.first + len(listing.lines) - 1
    shown = min(MOST_LINES - min(len(callers), MOST_CALLERS), len(listing.lines))
    top = max(first, min(step.line - shown // 2, last - shown + 1))
    rows = [_line(number, listing.lines[number - first], step, latest) for number in range(top, top + shown)]
    if shown < len(listing.lines):
        extent = f"; {step.function} ends at line {last}" if callers else f" of {last}"
        rows.append(text(shortened(f"  lines {top} to {top + shown - 1}{extent}", WIDTH, "small"), "small", "muted"))
    whole = column([*stack, column(rows)], gap=4)
    return Box(WIDTH, whole.height, tag("g", whole.markup, style="trace"))


def _stack(callers: Sequence[Step], step: Step, listing: Listing) -> Box:
    """The call stack, with the most recent call last, as in a traceback."""
    entries = [(f"{each.function or 'the cell'}, line {each.line}", each._code) for each in callers]
    if len(entries) > MOST_CALLERS:
        entries[1 : 2 - MOST_CALLERS] = [(f"… {counted(len(entries) - MOST_CALLERS + 1, 'more call')}", "")]
    rows = [_stack_row(depth, where, words, "muted") for depth, (where, words) in enumerate(entries)]
    rows.append(_stack_row(len(entries), step.function, f"defined in {listing.place}", "bold"))
    height = len(rows) * CALLER_HEIGHT + 6
    panel = Box(WIDTH, height, tag("rect", style="panel", width=WIDTH, height=height, rx=4))
    whole = place([(panel, 0, 0), (column(rows), 8, 5)])
    return Box(WIDTH, height, tag("g", whole.markup, style="stack"))


def _stack_row(depth: int, where: str, words: str, style: str) -> Box:
    label = text(shortened(f"{'  ' * (depth - 1)}{'└ ' if depth else ''}{where}", 290, "small"), "small", style)
    left = max(label.width + 14, 220)
    row = place([(label, 0, 0), (text(shortened(words, WIDTH - left - 16, "small"), "small", "muted"), left, 0)])
    return Box(row.width, CALLER_HEIGHT, row.markup)


def _line(number: int, words: str, step: Step, latest: Mapping[int, Step]) -> Box:
    is_current = number in step._lines
    rows = _wrapped(words.expandtabs(4).rstrip(), MOST_ROWS_OF_A_LINE if is_current else 1)
    height = ROW_HEIGHT + 16 * (len(rows) - 1)
    has_run = number in latest or any(number in each._lines for each in latest.values())
    band = tag("rect", style="failed" if step.has_raised else "current", width=WIDTH, height=height, rx=4)
    parts = [band] if is_current else []
    parts.append(tag("text", str(number), style="small muted number", x=GUTTER - 8, y=15))
    for i, row in enumerate(rows):
        parts.append(tag("text", row, style="code" if has_run else "code ahead", x=GUTTER, y=15 + 16 * i))
    return Box(WIDTH, height, tag("g", *parts, *(_marks(latest[number]) if number in latest else ())))


def _wrapped(words: str, most_rows: int) -> list[str]:
    """The line that is running must be readable to its end."""
    rows: list[str] = []
    while len(rows) < most_rows - 1 and text_width(words) > CODE_WIDTH:
        fitting = shortened(words, CODE_WIDTH)[:-1]
        rows.append(fitting.rpartition(" ")[0] if " " in fitting[-20:] else fitting)
        words = "    " + words[len(rows[-1]) :]
    return [*rows, shortened(words, CODE_WIDTH)]


def _marks(step: Step) -> list[Markup]:
    """The step's kind, and an arrow if it has calls to step into."""
    left, marks = WIDTH - BADGE_WIDTH - 4, []
    if step.inner:
        marks.append(tag("text", "↓", style="code bold calls", x=left - CALL_MARK_WIDTH, y=15))
    if (badge := badge_of(step)) != "other":
        pill = tag("rect", x=left, y=2, width=BADGE_WIDTH, height=18, rx=9)
        label = tag("text", badge, style="code centred", x=left + BADGE_WIDTH / 2, y=15)
        marks.append(tag("g", pill, label, style=f"badge {BADGE_STYLES.get(badge, badge)}"))
    return marks

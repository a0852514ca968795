"""Draws the device facts: the two memories side by side, and under them an arrow for each line that sent data."""

from collections.abc import Mapping, Sequence

from tensorkit.drawing.grids import CELL_GAP, ELLIPSIS_WIDTH, cell, cell_width, ellipsis, empty_cell, hue, name_tag
from tensorkit.drawing.svg import WIDTH, Box, Markup, column, flow, paragraph, place, row, shortened, tag, text
from tensorkit.explain.devices import text as device_text
from tensorkit.explain.devices.facts import DeviceFacts, Gauge, Memory, Resident
from tensorkit.explain.recording.transfers import Transfers

GAP = 24
PADDING = 10
PANEL = (WIDTH - GAP) / 2
INSIDE = PANEL - 2 * PADDING
CARD_PADDING = 6
MOST_TAGS = 4
RAIL = 24  # From each side of the picture to the line that hangs from that memory.
ROW_HEIGHT = 50
HOST, GPU = hue(0), hue(2)


def draw_devices(facts: DeviceFacts) -> Box:
    residents = [resident for memory in (facts.host, *facts.gpus) for resident in memory.residents]
    keys = {name: f"storage{number}" for number, resident in enumerate(residents) for name in resident.names}
    host = _contents(facts.host, HOST, keys)
    gpus = column([_contents(memory, GPU, keys) for memory in facts.gpus], gap=16) if facts.gpus else _no_gpu()
    height = max(host.height, gpus.height) + 2 * PADDING
    memories = row(
        [_panel(host, height, "panel"), _panel(gpus, height, "panel" if facts.gpus else "panel absent")], GAP
    )
    return memories if facts.transfers is None else column([memories, _traffic(facts.transfers, keys)])


def _panel(contents: Box, height: float, style: str) -> Box:
    frame = Box(PANEL, height, tag("rect", style=style, width=PANEL, height=height, rx=6))
    return place([(frame, 0, 0), (contents, PADDING, PADDING)])


def _pointable(box: Box, say: str, key: str | None = None, style: str = "") -> Box:
    backing = tag("rect", style="backing", width=box.width, height=box.height, rx=4)
    group = tag("g", backing, box.markup, style=f"spot {style}".strip(), data_say=say, data_keys=key)
    return Box(box.width, box.height, group)


def _no_gpu() -> Box:
    return column([text("No GPU", style="bold"), paragraph(device_text.NO_GPU, INSIDE, style="muted")], gap=8)


def _contents(memory: Memory, style: str, keys: Mapping[str, str]) -> Box:
    parts = [text(device_text.memory_title(memory), style="bold")]
    if memory.gauge:
        parts.append(_pointable(_gauge(memory.gauge), device_text.about_gauge(memory, memory.gauge), style="gauge"))
    for resident in memory.residents:
        sentence = device_text.about_resident(resident, memory)
        parts.append(_pointable(_card(resident, style), sentence, keys[resident.names[0]], f"resident {style}"))
    if memory.left_out:
        parts.append(paragraph(device_text.left_out_label(memory), INSIDE, "small", "muted"))
    if not memory.residents:
        parts.append(text("Nothing named here lies in it.", "prose", "muted"))
    return column(parts, gap=8)


def _gauge(gauge: Gauge) -> Box:
    share = min(1, gauge.allocated / max(1, gauge.capacity))
    track = tag("rect", style="track", width=INSIDE, height=8, rx=2)
    used = tag("rect", style=f"solid {GPU}", width=max(2.0, INSIDE * share) if share else 0, height=8, rx=2)
    label = flow(
        [text(shortened(gauge.name, INSIDE, "small"), "small"), text(device_text.gauge_label(gauge), "small", "muted")],
        INSIDE,
        gap=8,
        leading=0,
    )
    return column([Box(INSIDE, 8, Markup(track + used)), label], gap=3)


def _card(resident: Resident, style: str) -> Box:
    room = INSIDE - 2 * CARD_PADDING
    tags = [name_tag(name, style) for name in resident.names[:MOST_TAGS]]
    if len(resident.names) > MOST_TAGS:
        tags.append(text(f"and {len(resident.names) - MOST_TAGS} more", "small", "muted"))
    labels = paragraph(" · ".join(device_text.resident_labels(resident)), room, "small", "muted")
    card = column([flow([*tags, _values(resident, style, room)], room, gap=6, align=0.5, leading=4), labels], gap=4)
    return place([(Box(INSIDE, card.height + 2 * CARD_PADDING), 0, 0), (card, CARD_PADDING, CARD_PADDING)])


def _values(resident: Resident, style: str, room: float) -> Box:
    if not resident.first_values:
        return empty_cell(style)
    width = cell_width(resident.first_values)
    shown = resident.first_values[: max(1, int((room - 50 - ELLIPSIS_WIDTH) / (width + CELL_GAP)))]
    is_cut = device_text.has_more_values(resident) or shown != resident.first_values
    return row([*(cell(value, width, style) for value in shown), *[ellipsis()] * is_cut], CELL_GAP)


def _traffic(transfers: Sequence[Transfers], keys: Mapping[str, str]) -> Box:
    """Time runs down the page, between a line that hangs from each memory."""
    rows, notice = device_text.rows_of(transfers)
    parts = [
        _pointable(_arrow(each), device_text.about_transfers(each), keys.get(each._source or ""), "transfer")
        for each in rows
    ]
    if notice or not rows:
        words = paragraph(notice or "Nothing crossed.", WIDTH - 2 * RAIL - 2 * PADDING, style="muted")
        parts.append(place([(words, (WIDTH - words.width) / 2, 6)]))
    body = place([(Box(WIDTH, 0), 0, 0), (column(parts, gap=10), 0, 10)])
    rails = (
        tag("path", style=f"rail {style}", d=f"M{x} 0v{body.height:g}")
        for x, style in ((RAIL, HOST), (WIDTH - RAIL, GPU))
    )
    return body.overlaid(*rails)


def _arrow(transfers: Transfers) -> Box:
    left, right, y = RAIL + 2, WIDTH - RAIL - 2, 25
    start, tip, back = (left, right, -10) if transfers.to_gpu else (right, left, 10)
    dashes = "dotted" if transfers._is_own else "dashed" if transfers.is_hidden else ""
    shaft = tag("path", style=f"shaft {dashes}".strip(), d=f"M{start} {y}H{tip + back}")
    head = tag("path", style="solid", d=f"M{tip} {y}l{back} -5v10z")
    arrow = Box(WIDTH, ROW_HEIGHT, tag("g", shaft, head, style=hue(1) if transfers.is_hidden else "slot"))
    indent = RAIL + 18
    where = text(shortened(device_text.place_of(transfers), 200), style="muted")
    code = text(shortened(transfers.code, WIDTH - 2 * indent - where.width - 12))
    cause = text(device_text.cause_label(transfers), style="bold" if transfers.is_hidden else "muted")
    amount = text(device_text.amount(transfers))
    return place([(arrow, 0, 0), (row([where, code], 12), indent, 4), (row([amount, cause], 12), indent, y + 5)])

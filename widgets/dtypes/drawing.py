"""The drawing of a promotion: the operands on the ladder of kinds, the two answers, and a line of releases."""

from tensorkit.drawing.grids import Behavior, cell, hue
from tensorkit.drawing.svg import WIDTH, Box, column, framed, paragraph, place, row, shortened, tag, text, text_width
from tensorkit.explain.dtypes.history import Answer, History, Trial, era_name
from tensorkit.explain.dtypes.rules import KINDS, RANKS, RECORDED, release_name

RUNG_HEIGHT, LADDER_WIDTH, LABEL_WIDTH = 62, 394, 62
CARD_WIDTH = WIDTH - LADDER_WIDTH - 14
CHIP_SIZES = ((112, 32), (134, 43), (156, 54))  # The higher the rank, the bigger.
SHORT_RANKS = ("Python number", "0-d tensor", "tensor with dimensions")
ERA_HUES = (2, 3, 4, 5, 6)


def draw_promotion(history: History, trial: Trial, names: tuple[str, str]) -> Box:
    def line(side: int) -> Box:
        return paragraph(f"{names[side]} = {history.values[side]}", WIDTH, "code", "muted")

    heading = paragraph(history.template.format(*names), WIDTH, "code", "bold")
    values = [line(side) for side in (0, 1) if names[side] != history.values[side]]
    steps = f"in {trial.working._name}: {trial.conversion}" if trial.working and trial.conversion else ""
    cards = [_card(f"PyTorch {release_name(trial.release)}", trial.answer, steps), _card("NumPy 2", history.numpy)]
    middle = row([_ladder(history, trial, names), column(cards, gap=6)], gap=14)
    return column([column([heading, *values]), middle, _timeline(history, trial)], gap=12)


def _ladder(history: History, trial: Trial, names: tuple[str, str]) -> Box:
    pieces = []
    for kind, name in enumerate(KINDS):
        top = (len(KINDS) - 1 - kind) * (RUNG_HEIGHT + 4)
        is_chosen = trial.working is not None and trial.working._kind == kind
        rung = tag("rect", style="panel chosen" if is_chosen else "panel", width=LADDER_WIDTH, height=RUNG_HEIGHT, rx=6)
        label = column([text(name, "prose", "bold"), *[text("chosen", "small")] * is_chosen])
        pieces += [
            (Box(LADDER_WIDTH, RUNG_HEIGHT, rung), 0.0, float(top)),
            (label, 8, top + (RUNG_HEIGHT - label.height) / 2),
        ]
        for side, operand in enumerate(history.operands):
            if operand.kind == kind:
                chip = _chip(history, side, names[side])
                center = LABEL_WIDTH + 84 + 162 * side
                pieces.append((chip, center - chip.width / 2, top + (RUNG_HEIGHT - chip.height) / 2))
    return place(pieces)


def _chip(history: History, side: int, name: str) -> Box:
    operand = history.operands[side]
    width, height = CHIP_SIZES[operand.rank]
    ending = f": {operand.dtype._name}" if operand.rank else ""
    title = shortened(name, width - 8 - text_width(ending)) + ending
    say = f"{name} is {RANKS[operand.rank]}, of the {KINDS[operand.kind]} kind. A bigger box has a higher priority."
    chip = tag(
        "g",
        tag("rect", width=width, height=height, rx=5),
        tag("text", title, style="code", x=width / 2, y=height / 2 - 3),
        tag("text", SHORT_RANKS[operand.rank], style="small", x=width / 2, y=height / 2 + 11),
        style=f"cell {hue(side)}",
        data_say=say,
    )
    return Box(width, height, chip)


def _card(title: str, answer: Answer, steps: str = "") -> Box:
    room = CARD_WIDTH - 20
    lines = [
        text(title, "prose", "muted"),
        paragraph(steps, room, "small", "muted"),
        text(answer.title, "code", "bold"),
    ]
    return framed(column([*lines, paragraph(answer.values, room, "code")], gap=2), least_width=CARD_WIDTH)


def _timeline(history: History, current: Trial) -> Box:
    """A cell for each release, colored by its answer, and under them a line for each run of equal answers."""
    width = (WIDTH + 2) / len(history.trials) - 2
    cells, legend = [], []
    for number, era in enumerate(history.eras()):
        style = hue(ERA_HUES[number % len(ERA_HUES)]) if era[0].answer.values else "slot ghost"
        for trial in era:
            name = release_name(trial.release)
            say = f"PyTorch {name}: {trial.answer}. {trial.reason}"
            cells.append(cell(name, width, style, Behavior(say=say, style="now" if trial is current else "")))
        answer = paragraph(str(era[0].answer), WIDTH - 120, "code", "bold" if current in era else "")
        legend.append(row([cell(era_name(era), 104, style), answer], gap=10, align=0.5))
    gap = f"The releases between {' and '.join(map(release_name, RECORDED[-2:]))} were not recorded."
    return column([row(cells, gap=2), column(legend, gap=2), text(gap, "small", "muted")], gap=8)

"""The exercises of the lesson "Names, objects and memory"."""

from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed
from tensorkit.explain import shares_memory


def _averages(torch: Any) -> list[tuple[Tensor, Tensor]]:
    return [
        (torch.tensor([4.0, 8.0, 0.0]), torch.tensor([8.0, 4.0, 12.0])),
        (torch.tensor([[1.0, 2.0], [3.0, 4.0]]), torch.tensor([[5.0, -2.0], [3.0, 0.0]])),
        (torch.tensor([-1.5]), torch.tensor([0.25])),
    ]


@exercise(
    inputs=_averages,
    hints=[
        "`average = ...` would rebind the local name, and the caller would see nothing. You need writes.",
        "Scale `average` with `*=`, and then add to it with `+=`.",
    ],
)
def update(average: Tensor, latest: Tensor) -> None:
    average *= 0.75
    average += 0.25 * latest


@update.mistake("The weights are the wrong way around: `average` keeps three quarters.")
def _(average: Tensor, latest: Tensor) -> None:
    average[:] = 0.25 * average + 0.75 * latest


@update.mistake("`average = ...` rebinds the local name. Write to the old one, with `*=` and `+=`.")
def _(average: Tensor, latest: Tensor) -> None:
    average = 0.75 * average + 0.25 * latest


@update.mistake("You returned a new tensor, which those who hold the old one never see.")
def _(average: Tensor, latest: Tensor) -> Tensor:
    return 0.75 * average + 0.25 * latest


@update.mistake("`latest` belongs to the caller too. `0.25 * latest` scales it without writing to it.")
def _(average: Tensor, latest: Tensor) -> None:
    average *= 0.75
    latest *= 0.25
    average += latest


@update.mistake("`+=` adds to what is there. Here the old values should shrink to three quarters first.")
def _(average: Tensor, latest: Tensor) -> None:
    average += 0.75 * average + 0.25 * latest


def _frames(torch: Any) -> list[tuple[Tensor, Tensor, Tensor]]:
    return [
        (torch.tensor([9, 9, 9]), torch.tensor([5, 7, 4]), torch.tensor([1, 2, 4])),
        (torch.ones(2, 2), torch.tensor([[0.5, 1.0], [0.25, 0.0]]), torch.full((2, 2), 0.25)),
        (mixed(torch, 1, 3), -mixed(torch, 1, 3), torch.tensor([[4.0, -0.5, 1.0]])),
    ]


@exercise(
    inputs=_frames,
    hints=[
        "`buffer = ...` rebinds a name. Which two spellings put a result into memory that exists already?",
        "The function form of `-` is `torch.sub`, and it takes `out=`.",
    ],
)
def subtract_into(buffer: Tensor, frame: Tensor, background: Tensor) -> None:
    torch.sub(frame, background, out=buffer)


@subtract_into.mistake("`buffer = ...` only rebinds the local name. Use `out=buffer`, or `buffer[:] = ...`.")
def _(buffer: Tensor, frame: Tensor, background: Tensor) -> None:
    buffer = frame - background  # noqa: F841


@subtract_into.mistake("The buffer still holds the previous frame, and `+=` adds to that. Overwrite it.")
def _(buffer: Tensor, frame: Tensor, background: Tensor) -> None:
    buffer += frame - background


@subtract_into.mistake("After `buffer = frame`, the name `buffer` points at the frame, so the write went there.")
def _(buffer: Tensor, frame: Tensor, background: Tensor) -> None:
    buffer = frame
    buffer -= background


@subtract_into.mistake("The buffer is right, so just leave out the `return`.")
def _(buffer: Tensor, frame: Tensor, background: Tensor) -> Tensor:
    return buffer.copy_(frame - background)


def _tables(torch: Any) -> list[tuple[Tensor, int, int]]:
    return [
        (torch.tensor([[1, 2], [3, 4], [5, 6]]), 0, 2),
        (torch.arange(12.0).reshape(4, 3), 2, 1),
        (torch.tensor([[1, 2], [3, 4]]), 1, 1),
        (mixed(torch, 4, 2), 3, 0),
        (mixed(torch, 2, 1), 0, 1),
    ]


@exercise(
    inputs=_tables,
    hints=[
        "The first write destroys one of the rows. You need its values somewhere else by then.",
        "`table[i]` is a view, and `table[i].clone()` is a copy. Keep that, and then write both rows.",
    ],
)
def swap_rows(table: Tensor, i: int, j: int) -> None:
    kept = table[i].clone()
    table[i] = table[j]
    table[j] = kept


@swap_rows.mistake("You kept only a view of row `i`, so writing to that row changed it too. Keep a clone of row `i`.")
def _(table: Tensor, i: int, j: int) -> None:
    table[i], table[j] = table[j], table[i]


@swap_rows.mistake("A view of row `j` does not survive a write to row `j`. Keep a clone.")
def _(table: Tensor, i: int, j: int) -> None:
    table[j], table[i] = table[i], table[j]


@swap_rows.mistake("Only names were swapped. To write to the table, put `table[i]` on the left of `=`.")
def _(table: Tensor, i: int, j: int) -> None:
    first, second = table[i], table[j]
    first, second = second, first


def _pairs(torch: Any) -> list[tuple[Tensor, Tensor]]:
    x = torch.tensor([1, 2, 3, 4])
    # Which of two storages lies first is chance, and an answer must not depend on it.
    first, second = sorted([x.clone(), x.clone()], key=lambda copy: copy.data_ptr())
    return [
        (x, x),
        (x, x.clone()),
        (x, x[:]),
        (x, x[1:]),
        (x[:2], x[2:]),
        (x, x + 1),
        (x[1:], x),
        (x[1:], x[1:]),
        (x, x.detach()),
        (x.view(2, 2), x[3]),
        (x[1:], x.clone()[1:]),
        (first, second),
        (second, first),
    ]


@exercise(
    inputs=_pairs,
    hints=[
        "Ask about the objects first, with `is`. Only then ask about the memory.",
        "Two tensors read one storage when their `untyped_storage().data_ptr()` are equal.",
    ],
)
def relation(a: Tensor, b: Tensor) -> str:
    if a is b:
        return "alias"
    if a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr():
        return "view"
    return "separate"


@relation.mistake("`==` compares the numbers, one by one. To ask whether it is one object, use `is`.")
def _(a: Tensor, b: Tensor) -> str:
    return "alias" if a == b else "separate"


@relation.mistake("`data_ptr()` is where a tensor starts, and a view can start further on. Ask the storage.")
def _(a: Tensor, b: Tensor) -> str:
    return "alias" if a is b else "view" if a.data_ptr() == b.data_ptr() else "separate"


@relation.mistake("`shares_memory` looks for a common element. Two halves of one storage have none.")
def _(a: Tensor, b: Tensor) -> str:
    return "alias" if a is b else "view" if shares_memory(a, b) else "separate"


@relation.mistake("An alias has the same storage too, so test `a is b` first.")
def _(a: Tensor, b: Tensor) -> str:
    return "view" if a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr() else "separate"


def _quizzes(torch: Any) -> list[tuple[Tensor, list[int], int]]:
    return [
        (torch.tensor([[3, 0], [1, 1], [2, 4]]), [0, 1, 0], 2),
        (torch.tensor([[1.0, 2.0, 0.5], [4.0, 0.0, 1.0], [2.0, 2.0, 2.0]]), [2, 0, 2], 3),
        (mixed(torch, 1, 4), [1], 2),
        (mixed(torch, 4, 1), [0, 0, 0, 0], 1),
    ]


@exercise(
    inputs=_quizzes,
    hints=[
        "How many tensor objects are there in `totals`? Try `totals[0] is totals[1]`.",
        "Multiplying a list repeats its references, and copies no tensor. Then `+=` writes to the one tensor.",
        "Make a new tensor for each team, with a list comprehension.",
    ],
)
def team_totals(rounds: Tensor, teams: list[int], team_count: int) -> list[Tensor]:
    totals = [torch.zeros_like(rounds[0]) for _ in range(team_count)]
    for points, team in zip(rounds, teams, strict=True):
        totals[team] += points
    return totals


@team_totals.mistake("`totals[team] = points` forgets that team's earlier rounds. They have to be added up.")
def _(rounds: Tensor, teams: list[int], team_count: int) -> list[Tensor]:
    totals = [torch.zeros_like(rounds[0])] * team_count
    for points, team in zip(rounds, teams, strict=True):
        totals[team] = points
    return totals

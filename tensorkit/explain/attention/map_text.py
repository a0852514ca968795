"""What is said of a head's heat map. These fields have a row and a column for each cell."""

from functools import lru_cache

import numpy as np

from ..wording import counted
from .facts import Head
from .sheets import Choice, Fields, first_that_applies, literal
from .tokens import Axes, Tokens

UNKNOWN_ZERO = "The weights alone do not tell whether it was masked, or too small for its dtype."


@lru_cache(maxsize=8)
def position_names(tokens: Tokens | None, count: int) -> list[str]:
    """What follows the word "query" or "key" in a sentence."""
    if tokens is None:
        return [str(position) for position in range(count)]
    return [f"{position} (“{literal(token)}”)" for position, token in enumerate(tokens)]


def map_fields(head: Head, tokens: Axes) -> Fields:
    rows, columns = head.cells.shape
    queries = _block_names("query", "queries", tokens[0], head.shape[0], head.block[0])
    keys = _block_names("key", "keys", tokens[1], head.shape[1], head.block[1])
    return {
        "cell": head.cells,
        "cell-query": Choice(queries, np.arange(rows, dtype=np.intp)[:, None]),
        "cell-key": Choice(keys, np.arange(columns, dtype=np.intp)),
        "say-cell": _of_cells(head) if head.block == (1, 1) else _of_blocks(head),
    }


def _block_names(noun: str, plural: str, tokens: Tokens | None, count: int, block: int) -> list[str]:
    names = []
    for first in range(0, count, block):
        last = min(first + block, count) - 1
        names.append(
            f"{plural} {first} to {last}" if first < last else f"{noun} {position_names(tokens, count)[first]}"
        )
    return names


def _of_cells(head: Head) -> Choice:
    weight = "The weight that {cell-query} gives to {cell-key} is"
    if head.steps is None:
        return first_that_applies({f"{weight} exactly 0. {UNKNOWN_ZERO}": head.is_hidden}, f"{weight} {{cell}}.")
    cases = {
        "For {cell-query}, {cell-key} is masked, so its weight is exactly 0.": head.is_hidden,
        f"{weight} 0, but no mask was seen to hide it before the softmax.": head.cells == 0,
        f"{weight} {{cell}}. That is small, but it is not masked.": (head.cells > 0) & (head.cells < 0.005),
    }
    return first_that_applies(cases, f"{weight} {{cell}}.")


def _of_blocks(head: Head) -> Choice:
    place = "This cell stands for {cell-query} and {cell-key}."
    hidden = "All of them are masked." if head.steps else "All of their weights are exactly 0."
    cases = {f"{place} {hidden}": head.is_hidden, f"{place} At least one weight is nan.": np.isnan(head.cells)}
    extreme = "largest weight" if head.is_distribution else "number farthest from 0"
    return first_that_applies(cases, f"{place} The {extreme} among them is {{cell}}.")


def map_notes(head: Head) -> list[str]:
    """What a reader must know so as not to be misled by the map."""
    notes = []
    if head.block != (1, 1):
        extreme = "largest weight" if head.is_distribution else "number farthest from 0"
        notes.append(f"Each cell shows the {extreme} in a block of up to {head.block[0]} × {head.block[1]}.")
    if len(head.kept) < head.shape[0]:
        kept = f"queries {head.kept[0]} to {head.kept[-1]}" if len(head.kept) > 1 else f"query {head.kept[0]}"
        notes.append(f"Only {kept} can be chosen; query= moves that range.")
    if head.steps is None:
        if not head.is_distribution:
            notes.append("Unlike a softmax over the keys, these numbers are negative or do not sum to 1 in each row.")
        return notes
    method = head.steps.method
    if method.softmax_along != "keys":
        notes.append(f"The softmax runs along {_axis(method.softmax_along)}, not along the keys: check its dim.")
    if changes := [name for name in method.after_softmax if name != "dropout"]:
        notes.append(f"The weights are shown as the model changed them after the softmax ({', '.join(changes)}).")
    elif method.after_softmax or method.unseen_dropout:
        notes.append("The weights are shown before dropout.")
    if method.fused_in:
        notes.append(f"The weights were computed again from the arguments of {method.fused_in}.")
    return notes


def _axis(along: str) -> str:
    return "the queries" if along == "queries" else along


def size_of(head: Head) -> str:
    return f"{counted(head.shape[0], 'query', 'queries')} by {counted(head.shape[1], 'key')}"

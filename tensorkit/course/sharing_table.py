"""Which operations give a view and which a copy, found by running each on several kinds of tensor."""

import copy
import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..explain.inspect.footprints import is_array, is_tensor, shares_memory
from ..explain.wording import kind_of

# Each is a 4 by 4 tensor, so that one expression suits them all.
KINDS = {
    "plain": "torch.ones(4, 4)",
    "transposed": "torch.ones(4, 4).t()",
    "every other column": "torch.ones(4, 8)[:, ::2]",
    "left half": "torch.ones(4, 8)[:, :4]",
    "expanded": "torch.ones(4).expand(4, 4)",
    "float64": "torch.ones(4, 4, dtype=torch.float64)",
}

OPERATIONS = {
    "Indexing": "x[0]; x[0, 1]; x[:, 1:3]; x[::2]; x[None]; x[torch.tensor(1)]; x[[0, 2]]; x[torch.tensor([1])]; "
    "x[x > 0]",
    "Taking parts": "x.select(0, 1); x.narrow(0, 1, 2); x.diagonal(); x.unfold(0, 2, 1); x.split(2); x.chunk(2); "
    "x.unbind(); x.diag(); x.index_select(0, torch.tensor([1])); x.masked_select(x > 0); "
    "x.gather(0, torch.tensor([[1]]))",
    "Moving axes": "x.t(); x.T; x.transpose(0, 1); x.permute(1, 0); x.movedim(0, 1); x.flip(0); x.roll(1)",
    "Changing shape": "x.unsqueeze(0); x.squeeze(); x.unflatten(0, (2, 2)); x.as_strided((2,), (1,)); x.view(-1); "
    "x.reshape(-1); x.flatten(); x.ravel(); x.contiguous()",
    "Stretching, joining": "x.expand(2, 4, 4); x.broadcast_to((2, 4, 4)); x.repeat(1, 1); x.tile((2,)); "
    "x.repeat_interleave(2); torch.cat([x]); torch.stack([x])",
    "Arithmetic": "x + 0; x.abs(); x.sum(0); x.masked_fill(x > 0, 2); x.sort().values",
    "Casting": "x.float(); x.to(torch.float64); x.to(x.dtype, copy=True)",
    "Graphs, backups": "x.detach(); x.data; x.requires_grad_(); copy.copy(x); x.clone(); copy.deepcopy(x)",
    "NumPy": "x.numpy(); np.asarray(x); torch.from_numpy(a); torch.as_tensor(a); torch.tensor(a); x.numpy().copy(); "
    "torch.as_tensor(a, dtype=torch.float32)",
}

ITSELF, VIEW, COPY, ERROR = "x itself", "view", "copy", "error"
SHADES = {ITSELF: "#0072b230", VIEW: "#0072b230", COPY: "#e69f0038", ERROR: "transparent"}


def outcomes(torch: Any, expression: str) -> tuple[str, ...]:
    """What the expression gives for each kind of `x`. If it fails for every kind, its error is raised."""
    found, errors = [], []
    for code in KINDS.values():
        x = eval(code, {"torch": torch})
        a = eval(code, {"torch": torch}).numpy()  # Not x.numpy(), after which x could not be resized.
        try:
            found.append(_relation(eval(expression, {"torch": torch, "np": np, "copy": copy, "x": x, "a": a}), x, a))
        except RuntimeError as error:
            found.append(ERROR)
            errors.append(error)
    if len(errors) == len(KINDS):
        raise errors[0]
    return tuple(found)


def _relation(result: Any, x: Any, a: Any) -> str:
    parts = result if isinstance(result, tuple | list) and result else [result]
    for part in parts:
        if not is_array(part):
            raise TypeError(f"The expression must give tensors or arrays, but it gives {kind_of(part)}.")
    if result is x:
        return ITSELF
    if all(0 in part.shape for part in parts):
        raise ValueError("The result has no elements, so it is neither a view nor a copy.")
    return VIEW if any(_reads(part, x) or shares_memory(part, a) for part in parts) else COPY


def _reads(part: Any, x: Any) -> bool:
    """`as_strided` can pick the locations between the elements of `x`, and that is still no copy."""
    is_on_its_storage = is_tensor(part) and part.untyped_storage().data_ptr() == x.untyped_storage().data_ptr()
    return is_on_its_storage or shares_memory(part, x)


@dataclass(frozen=True, repr=False)
class Table:
    """Rows of cells under a heading. A cell is words, or a list of expressions."""

    heading: tuple[str, ...]
    rows: tuple[tuple[str | list[str], ...], ...]

    def __repr__(self) -> str:
        rows = (self.heading, *self.rows)
        return "\n".join(" | ".join(each if isinstance(each, str) else "; ".join(each) for each in row) for row in rows)

    def _repr_html_(self) -> str:
        heading = "".join(f'<th style="text-align: left">{html.escape(words)}</th>' for words in self.heading)
        body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in self.rows)
        return f'<table style="table-layout: auto"><thead><tr>{heading}</tr></thead><tbody>{body}</tbody></table>'


def _cell(content: str | list[str]) -> str:
    if isinstance(content, list):
        pieces = (f'<code style="white-space: nowrap">{html.escape(each)}</code>' for each in content)
        return f'<td style="text-align: left; line-height: 1.7">{"&ensp; ".join(pieces)}</td>'
    shade = f"; background-color: {SHADES[content]}" if content in SHADES else ""
    return f'<td style="text-align: left; white-space: nowrap{shade}">{html.escape(content)}</td>'


class Survey:
    """Every one of the `OPERATIONS`, run with this library: tensorkit or PyTorch."""

    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._found = {
            topic: {expression: outcomes(torch, expression) for expression in expressions.split("; ")}
            for topic, expressions in OPERATIONS.items()
        }

    def always(self) -> Table:
        """The operations that shared memory every time, beside those that never did."""
        rows = [
            (topic, _giving_only(found, {ITSELF, VIEW}), _giving_only(found, {COPY}))
            for topic, found in self._found.items()
        ]
        return Table(("", "Always the same memory", "Always new memory"), tuple(rows))

    def either(self) -> Table:
        """The rest, with what each kind of tensor gave."""
        found = {expression: row for topic in self._found.values() for expression, row in topic.items()}
        settled = _giving_only(found, {ITSELF, VIEW}) + _giving_only(found, {COPY})
        return _by_kind((expression, row) for expression, row in found.items() if expression not in settled)

    def ask(self, *expressions: str) -> Table:
        """The same table for expressions of your own, in which `x` is a tensor and `a` is a NumPy array."""
        for expression in expressions:
            if not isinstance(expression, str):
                raise TypeError(f'Put the expression in quotes, as in ask("x.t()"). This is {kind_of(expression)}.')
        return _by_kind((expression, self._answer(expression)) for expression in expressions)

    def _answer(self, expression: str) -> tuple[str, ...]:
        try:
            return outcomes(self._torch, expression)
        except Exception as error:
            raise ValueError(f"There is no answer for {expression!r}.\n{type(error).__name__}: {error}") from None


def _giving_only(found: Mapping[str, tuple[str, ...]], allowed: set[str]) -> list[str]:
    return [expression for expression, row in found.items() if set(row) <= allowed]


def _by_kind(found: Iterable[tuple[str, tuple[str, ...]]]) -> Table:
    return Table(("If x is", *KINDS), tuple(([expression], *row) for expression, row in found))

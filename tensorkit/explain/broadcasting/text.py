"""What a broadcast picture says: about the whole, about one cell, and as plain text."""

import math

from ..inspect.footprints import Index
from ..inspect.values import Cell, Sample, values_text
from ..wording import counted, listed, subscripted
from .facts import DERIVATIVES, UNKNOWN, BroadcastFacts, Gradient

MOST_TERMS_SPELLED_OUT = 6


def forward_summary(facts: BroadcastFacts) -> str:
    alignment = facts.alignment
    if facts.result is None:
        return " ".join([facts.problem, *_left_out(facts.grids(), facts.most_terms)])
    sentences = []
    if alignment.is_product:
        a, b = alignment.names
        row = f"a row of {a}" if len(alignment.shapes[0]) > 1 else a
        column = f"a column of {b}" if len(alignment.shapes[1]) > 1 else b
        terms = counted(alignment.shapes[0][-1], "product")
        sentences.append(f"Each element of the result is {row} times {column}: a sum of {terms}.")
    for side, name in enumerate(alignment.names):
        if alignment.stretched(side) != alignment.shapes[side]:
            subject = f"The number {name}" if facts.inputs[side].is_number else name
            sentences.append(f"{subject} is read as {alignment.stretched(side)}.")
    if any(column.stretches(side) for column in alignment.columns for side in (0, 1)) and facts.result.blocks:
        sentences.append("Dashed cells take no memory: stride 0 reads the solid cell again.")
    elif not alignment.is_product and not sentences:
        sentences.append("The shapes are equal, so nothing is stretched.")
    return " ".join(sentences + _left_out([facts.result, *(each.values for each in facts.inputs)], facts.most_terms))


def backward_summary(facts: BroadcastFacts) -> str:
    gradients = [each for each in facts.gradients if each]
    if not gradients:
        if facts.op in DERIVATIVES:
            return "Gradients of complex numbers are not drawn."
        return f"The result of {facts.op} changes only in jumps, so it sends no gradient back."
    sentences = ["This is result.sum().backward(), which gives each element of the result the gradient 1."]
    if any(each.dims for each in gradients):
        sentences.append(
            "An element that was read many times gets the sum of its shares, so the shape is its own again."
        )
    sides = zip(facts.alignment.names, facts.inputs, facts.gradients, strict=True)
    if idle := [name for name, each, gradient in sides if gradient and not each.requires_grad]:
        names = listed(list(dict.fromkeys(idle)))
        sentences.append(f"Autograd does this only for floating-point tensors that require grad, unlike {names}.")
    if len(set(facts.alignment.names)) == 1 and facts.alignment.names[0].isidentifier():
        sentences.append("One tensor is on both sides, so its .grad is the two gradients added up.")
    grids = [grid for each in gradients for grid in (each.shares, each.summed)]
    return " ".join(sentences + _left_out(grids, facts.most_terms))


def _left_out(grids: list[Sample], most_terms: int) -> list[str]:
    sentences = []
    if partial := [grid for grid in grids if not grid.is_whole]:
        total = counted(math.prod(partial[0].shape), "element")
        sentences.append(f"Only the corners are drawn: {partial[0].drawn} of the {total} of {partial[0].shape}.")
    if any(cell.text == UNKNOWN for grid in grids for cell in grid.cells()):
        sentences.append(f"A {UNKNOWN} was not worked out, because its grid needs more than {most_terms:,} terms.")
    return sentences


def summing(gradient: Gradient) -> str:
    dims = gradient.dims
    return f"sum over {'dim' if len(dims) == 1 else 'dims'} {', '.join(map(str, dims))}" if dims else "not stretched"


class CellSentences:
    """The sentence for each cell of a broadcast that succeeds."""

    def __init__(self, facts: BroadcastFacts) -> None:
        self.facts, self.alignment = facts, facts.alignment
        self.texts = [{cell.index: cell.text for cell in each.values.cells()} for each in facts.inputs]

    def element(self, side: int, index: Index) -> str:
        return subscripted(self.alignment.names[side], self.alignment.source(side, index))

    def of_result(self, cell: Cell) -> str:
        name, op = subscripted("result", cell.index), self.facts.op
        if self.alignment.is_product:
            (row, xs), (column, ys) = self._line(0, cell.index), self._line(1, cell.index)
            terms = [f"{_bracketed(x)}×{_bracketed(y)}" if x and y else "…" for x, y in zip(xs, ys, strict=True)]
            terms = [term for i, term in enumerate(terms) if terms[i : i + 2] != ["…", "…"]]
            return f"{name} = {row} · {column} = {' + '.join(terms) or 'an empty sum'} = {cell.text}"
        x, y = (_bracketed(texts[cell.index]) for texts in self.texts)
        sources = f"{self.element(0, cell.index)} {op} {self.element(1, cell.index)}"
        if op in ["+", "-", "*", "/", "**", "//", "%"]:
            return f"{name} = {sources} = {x} {op} {y} = {cell.text}"
        return f"{name} is {sources}, or {x} {op} {y}, which is {cell.text}."

    def _line(self, side: int, index: Index) -> tuple[str, list[str | None]]:
        """The row or column that this element of a product reads: its code, and its values, None for a gap."""
        at, dim = self.alignment.met(side, index), self.alignment.inner_dim(side)
        length = self.alignment.shapes[0][-1]
        steps = range(length) if length <= 8 else (0, 1, 2, -1, length - 1)
        texts = [self.texts[side].get((*at[:dim], k, *at[dim:])) for k in steps]
        source: list[object] = list(self.alignment.source(side, (*at[:dim], 0, *at[dim:])))
        source[dim - len(at) - 1] = ":"
        name = self.alignment.names[side]
        return f"{name}[{', '.join(map(str, source))}]" if len(source) > 1 else name, texts

    def of_input(self, side: int, cell: Cell) -> str:
        name = self.element(side, cell.index)
        if self.alignment.is_ghost(side, cell.index):
            return f"This cell takes no memory. It is {name}, read again for {subscripted('result', cell.index)}."
        is_literal = name.strip("(-)")[:1].isdigit() or name == cell.exact
        subject = f"The number {name}" if is_literal else f"{name} is {cell.exact}, and"
        return f"{subject} is read for {counted(self._readings(side), 'element')} of the result."

    def _readings(self, side: int) -> int:
        return math.prod(self.alignment.stretched(side)) // max(1, math.prod(self.alignment.shapes[side]))

    def of_share(self, side: int, cell: Cell) -> str:
        return f"This reading of {self.element(side, cell.index)} adds {cell.text} to its gradient."

    def of_gradient(self, side: int, gradient: Gradient, cell: Cell) -> str:
        name, count = subscripted(f"grad({self.alignment.names[side]})", cell.index), self._readings(side)
        shares = [
            each.text for each in gradient.shares.cells() if self.alignment.source(side, each.index) == cell.index
        ]
        if count == 1:
            return f"{name} is {cell.text}, its only share."
        spelled_out = len(shares) == count and 0 < count <= MOST_TERMS_SPELLED_OUT
        terms = " + ".join(map(_bracketed, shares)) if spelled_out else f"the sum of {counted(count, 'share')}"
        return f"{name} = {terms} = {cell.text}"


def _bracketed(number: str) -> str:
    return f"({number})" if number.startswith("-") else number


def plain_text(facts: BroadcastFacts, backward: bool) -> str:
    alignment = facts.alignment
    (a, b), (first, second) = alignment.names, alignment.shapes
    outcome = "fails" if facts.result is None else f"gives {alignment.result}, {facts.dtype}"
    lines = [f"{a} {facts.op} {b}: {first} with {second} {outcome}"]
    if facts.result is not None:
        lines.append(f"  result = {values_text(facts.result)}")
    for name, gradient in zip(alignment.names, facts.gradients, strict=True):
        if backward and gradient:
            lines.append(f"  grad({name}) = {values_text(gradient.summed)} ({summing(gradient)})")
    summary = backward_summary(facts) if backward else forward_summary(facts)
    return "\n".join(filter(None, [*lines, summary, facts.advice]))

"""Finding the attention in a model, by listening to one forward pass."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..recording.dataflow import origin
from ..recording.forward.running import Arguments, ForwardListener, Hearing, Keywords, library_of, run_forward
from ..recording.nested import instances_in
from ..recording.run import ModuleCall, Operation, Value
from . import fused
from .axes import NoSuchItemError, batch_size, heads_of_item
from .facts import Calculation, Layer, floats_of
from .lineage import Found, Lineage, Lineages, merged
from .products import PRODUCTS, Product, product_of
from .summaries import head_from_calculation
from .trails import TRANSPOSES, trail_to
from .written import Softmax, Weights, calculations, weights_in

NOTHING_FOUND = (
    "No attention was found in this forward pass. AttentionView looks for nn.MultiheadAttention, "
    "F.scaled_dot_product_attention, and a softmax of a product of queries and keys, as in softmax(q @ k.T) @ v. "
    "For any other kind, compute the weights and pass them: AttentionView(weights)."
)


def layers_from_model(
    model: Any, args: Arguments, kwargs: Keywords, batch_index: int, query: int | None
) -> tuple[list[Layer], list[str]]:
    """The layers in the order in which they ran, and sentences on anything that may be missing."""
    if library_of(model, (args, kwargs)) is None:
        raise TypeError("To look inside a function, AttentionView needs a tensor to call it with: AttentionView(f, x).")
    finder = _Finder(batch_index, query)
    forward = run_forward(model, args, kwargs, finder)
    if error := forward.error or finder.refusal:
        raise error
    gaps = list(forward.run.gaps)
    if forward.is_cut_short:
        gaps.append("The forward pass was too long, and was stopped. Any later attention is missing.")
    if not finder.found:
        raise ValueError(" ".join([NOTHING_FOUND, *gaps]))
    return merged(finder.found), gaps


class _Finder(ForwardListener):
    def __init__(self, batch_index: int, query: int | None) -> None:
        self.batch_index, self.query = batch_index, query
        self.found: list[Found] = []
        self.refusal: NoSuchItemError | None = None
        self.modules: dict[ModuleCall | None, Any] = {}
        self.products: dict[Operation, Product] = {}
        self.softmaxes: dict[Operation, Softmax] = {}
        self.subscripts: dict[Operation, Any] = {}  # What was between the brackets.
        self.exponents: dict[Value, Any] = {}  # Tensors that may be the input of a softmax written with exp.

    def begin(self, hearing: Hearing, args: Arguments, kwargs: Keywords) -> None:
        self.tensor_type, self.value_of = hearing.library.Tensor, hearing.value_of
        self.lineages = Lineages([hearing.value_of(each) for each in instances_in((args, kwargs), self.tensor_type, 5)])

    def before_call(self, call: ModuleCall, module: Any, args: Arguments, kwargs: Keywords) -> None:
        self.modules[call] = module

    def after_operation(self, operation: Operation, args: Arguments, kwargs: Keywords, result: Any) -> None:
        self.lineages.note(operation)
        if operation.outputs and operation.outputs[0].size:
            with self.calculating():
                self.hear(operation, args, kwargs, result)

    @contextmanager
    def calculating(self) -> Iterator[None]:
        """The recording would turn an error into a note, but a bad argument must be refused."""
        try:
            with np.errstate(all="ignore"):
                yield
        except NoSuchItemError as error:
            self.refusal = error

    def hear(self, operation: Operation, args: Arguments, kwargs: Keywords, result: Any) -> None:
        name = operation.name
        if name in fused.FUSED:
            self.hear_fused(operation, fused.arguments_of(name, args, kwargs, self.modules.get(operation.call)))
        elif name in PRODUCTS:
            product = product_of(operation, args, kwargs, self.tensor_type)
            if product and not any(self.hear_sum(operation, product, side) for side in (0, 1)):
                self.products[operation] = product
        elif name in ("softmax", "special_softmax"):
            scores, dim = args[0] if args else kwargs["input"], operation.argument(1, "dim", kwargs.get("axis"))
            implicit = 0 if scores.ndim in (1, 3) else 1
            self.hear_softmax(operation, operation.inputs[0], scores, implicit if dim is None else dim, result)
        elif name == "__getitem__" and len(operation.inputs) == 1:
            self.subscripts[operation] = args[1]
        elif args and (name == "exp" or _subtracts_maximum(operation)):
            self.exponents[operation.inputs[0]] = args[0]
        elif name == "div" and (spelled := _spelled_softmax(operation)):
            self.hear_softmax(operation, spelled[0], self.exponents[spelled[0]], spelled[1], result)

    def hear_fused(self, operation: Operation, call: dict[str, Any]) -> None:
        queries, keys = (self.lineages.of(self.value_of(call[name])) for name in ("query", "key"))
        if operation.name == "scaled_dot_product_attention":
            heads, axes = fused.dot_product_heads(call, self.batch(queries, call["query"].shape[-2]), self.batch_index)
        else:
            heads, axes = fused.multi_head_heads(call, self.batch_index)
        self.add(operation, heads, axes, queries, keys)
        self.lineages.note_attention(operation, queries, keys)

    def hear_softmax(self, operation: Operation, value: Value, scores: Any, dim: int, result: Any) -> None:
        if scores.ndim and (trail := trail_to(value, self.products, self.subscripts)):
            product, sources = self.products[trail.start], trail.sources(self.subscripts)
            numbers = floats_of(scores), floats_of(result)
            self.softmaxes[operation] = Softmax(operation, dim % scores.ndim, *numbers, product, trail, sources)

    def hear_sum(self, operation: Operation, product: Product, side: int) -> bool:
        """Whether this product is a weighted sum with the weights on this side."""
        operand, summed = product.operands[side], product.summed(side)
        trail = trail_to(operand.value, self.softmaxes, self.subscripts)
        if trail is None or len(summed) != 1:
            return False
        softmax, elements = self.softmaxes[trail.start], trail.sources(self.subscripts)
        weights = weights_in(softmax, elements, operand.labels.index(summed[0]))
        if weights is None or self.lineages.of(weights.keys.value).is_only_parameters:
            return False  # Scores against fixed vectors are what a classifier or a gate computes.
        if (first := int(elements.flat[0])) not in softmax.summed:
            softmax.summed.add(first)
            self.add_written(weights, product, side, trail.changes)
        if elements.size == softmax.output.size:
            del self.softmaxes[trail.start]  # All of it has been read, and it may be large.
        self.lineages.note_attention(operation, *self.lineages_of(weights))
        return True

    def end(self, result: Any) -> None:
        """A softmax with no weighted sum after it is usually a classifier's. It counts only in two plain cases."""
        for softmax in self.softmaxes.values():
            elements = np.arange(softmax.output.size, dtype=np.intp).reshape(softmax.output.shape)
            if softmax.summed or not (weights := weights_in(softmax, elements, softmax.dim)):
                continue
            queries, keys = self.lineages_of(weights)
            rows, columns = weights.by_head(elements).shape[-2:]
            is_self_attention = queries.input == keys.input and rows == columns
            is_bare_formula = softmax.operation.call is None and weights.keys.value.made_with in TRANSPOSES
            if None not in (queries.input, keys.input) and (is_self_attention or is_bare_formula):
                with self.calculating():
                    self.add_written(weights)

    def add_written(
        self, weights: Weights, total: Product | None = None, side: int = 0, after: tuple[str, ...] = ()
    ) -> None:
        queries, keys = self.lineages_of(weights)
        *leading, rows, columns = weights.by_head(weights.elements).shape
        batch = self.batch(keys, columns) if queries.input is None else self.batch(queries, rows)
        heads, axes = heads_of_item(tuple(leading), batch, self.batch_index)
        self.add(weights.softmax.operation, calculations(weights, heads, total, side, after), axes, queries, keys)

    def add(
        self, operation: Operation, heads: Iterable[Calculation], axes: str, queries: Lineage, keys: Lineage
    ) -> None:
        summaries = tuple(head_from_calculation(head, self.query) for head in heads)
        layer = Layer("", summaries, axes.strip(), queries.input, keys.input)
        self.found.append(Found(layer, operation, max(queries.depth, keys.depth)))

    def lineages_of(self, weights: Weights) -> tuple[Lineage, Lineage]:
        return self.lineages.of(weights.queries.value), self.lineages.of(weights.keys.value)

    def batch(self, lineage: Lineage, length: int) -> int | None:
        if lineage.input is None:
            return None
        given = self.lineages.inputs[lineage.input]
        return batch_size(given.shape, given.is_float, length)


def _subtracts_maximum(operation: Operation) -> bool:
    return operation.name == "sub" and origin(operation.inputs[-1]).made_with in ("max", "amax")


def _spelled_softmax(division: Operation) -> tuple[Value, int] | None:
    """The input and the dim, if this is `e / e.sum(dim)` with `e = exp(input)` or `e = exp(input - its maximum)`."""
    top, total = division.inputs[0], origin(division.inputs[-1]).source
    if not top.source or top.made_with != "exp" or not total or total.name != "sum":
        return None
    dim, scores = total.argument(1, "dim", total.kwargs.get("axis")), top.source.inputs[0]
    if total.inputs[0].made_with != "exp" or not isinstance(dim, int):
        return None
    return (scores.source.inputs[0] if scores.source and _subtracts_maximum(scores.source) else scores), dim

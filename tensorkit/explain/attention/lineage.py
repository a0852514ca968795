"""Where queries and keys come from. That tells self-attention from cross-attention, and heads from layers."""

from dataclasses import dataclass, replace

from ..recording import run
from ..recording.run import Operation, Value
from .facts import Layer


@dataclass(frozen=True)
class Lineage:
    input: int | None = None  # The first of the model's input tensors that it depends on.
    depth: int = 0  # How many attentions it has been through.
    is_only_parameters: bool = False


class Lineages:
    def __init__(self, inputs: list[Value]) -> None:
        self.inputs = inputs
        self.of_results: dict[Operation | None, Lineage] = {}

    def of(self, value: Value) -> Lineage:
        if value in self.inputs:
            return Lineage(self.inputs.index(value))
        return self.of_results.get(value.source) or Lineage(is_only_parameters=value.parameter is not None)

    def note(self, operation: Operation) -> None:
        parents = [self.of(value) for value in operation.inputs]
        self.of_results[operation] = Lineage(
            input=min((parent.input for parent in parents if parent.input is not None), default=None),
            depth=max((parent.depth for parent in parents), default=0),
            is_only_parameters=bool(parents) and all(parent.is_only_parameters for parent in parents),
        )

    def note_attention(self, operation: Operation, queries: Lineage, keys: Lineage) -> None:
        """The result has a row for each query, so it belongs to the queries' sequence."""
        sequence = keys.input if queries.input is None else queries.input
        self.of_results[operation] = Lineage(sequence, max(queries.depth, keys.depth) + 1)


@dataclass(frozen=True)
class Found:
    """One softmax, or one fused call."""

    layer: Layer
    operation: Operation
    depth: int

    @property
    def module(self) -> run.Layer | None:
        return self.operation.call.layer if self.operation.call else None


def merged(found: list[Found]) -> list[Layer]:
    """Single heads that work side by side, as those in a ModuleList do, become one layer."""
    groups: list[list[Found]] = []
    for each in sorted(found, key=lambda each: each.operation.time):
        if groups and _are_side_by_side(groups[-1][0], each):
            groups[-1].append(each)
        else:
            groups.append([each])
    return [_layer_of(group) for group in groups]


def _are_side_by_side(first: Found, second: Found) -> bool:
    def likeness(each: Found) -> object:
        layer, parent = each.layer, each.module and each.module.parent
        return each.depth, parent, layer.shape, len(layer.heads), layer.query_input, layer.key_input

    return len(first.layer.heads) == 1 and likeness(first) == likeness(second)


def _layer_of(group: list[Found]) -> Layer:
    layer, module = group[0].layer, group[0].module
    if module and module is not group[-1].module:
        module = module.parent or module
    name = (module.path.partition(".")[2] or module.kind) if module else ""
    if len(group) == 1:
        return replace(layer, name=name)
    axes = f"{len(group)} single heads that work side by side are shown as one layer. {layer.axes}"
    return replace(layer, name=name, heads=tuple(each.layer.heads[0] for each in group), axes=axes.strip())

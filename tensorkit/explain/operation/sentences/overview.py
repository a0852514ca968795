"""The sentences for the picture as a whole. Each is read from the links, and so holds for any function."""

import math
from collections.abc import Iterator, Mapping

from ...inspect.footprints import Index
from ...inspect.operands import Numbers
from ...inspect.values import excerpt, values_text
from ...wording import counted, listed
from ..arithmetic import plain
from ..facts import OperationFacts, Place, Shown
from .pointing import Pointed
from .regions import by_tensor

MOST_INPUTS_SAID = 4


def forward_summary(facts: OperationFacts) -> str:
    if facts.no_links:
        return facts.no_links
    if not facts.origins:
        return "The result has no elements."
    found = [*_einsum(facts), *_windows(facts)] or [*_rearranged(facts)] or [*_counts(facts)]
    return " ".join(found) or "Point at an element to see what it is linked to."


def _einsum(facts: OperationFacts) -> Iterator[str]:
    if not all(tensor.letters or not tensor.shape for tensor in facts.tensors) or facts.operations != ("einsum",):
        return
    given = [letter for tensor in facts.inputs for axis in tensor.letters for letter in axis.split("/") if letter]
    kept = [letter for tensor in facts.results for letter in tensor.letters if letter]
    if summed := [letter for letter in dict.fromkeys(given) if letter not in kept]:
        verb, pronoun = ("is", "it") if len(summed) == 1 else ("are", "they")
        yield f"{listed(summed)} {verb} not in the result, so {pronoun} {verb} summed over."
    elif given:
        yield "Every letter is in the result, so no letter is summed over."
    if kept and all(facts.results[0].letters):
        yield f"The result has one element for each {listed(kept)}."


def _windows(facts: OperationFacts) -> Iterator[str]:
    for tensor in facts.inputs:
        if window := tensor.window:
            dims = len(window.size)
            size = " × ".join(map(str, window.size))
            settings = [f"stride {_setting(window.stride)}"]
            if any(window.after):
                is_even = window.before == window.after
                settings.append(f"padding {_setting(window.before) if is_even else repr('same')}")
            if set(window.dilation) != {1}:
                settings.append(f"dilation {_setting(window.dilation)}")
            counts = facts.results[0].shape[-dims:]
            places = "1 place" if set(counts) == {1} else " × ".join(map(str, counts)) + " places"
            yield f"A window of {size} slides over {tensor.name} with {listed(settings)}, and stops in {places}."
            yield f"Each place gives one element in each channel of {facts.results[0].name}."


def _setting(numbers: Index) -> str:
    return str(numbers[0] if len(set(numbers)) == 1 else numbers)


def _rearranged(facts: OperationFacts) -> Iterator[str]:
    """If nothing is computed: whether the order was kept, or how the inputs were joined."""
    copies = {place: origin.copy_of for place, origin in facts.origins.items() if origin.copy_of}
    filled = [place for place, origin in facts.origins.items() if not origin.values]
    if not copies or len(copies) + len(filled) < len(facts.origins) or len(facts.results) != 1:
        return
    [result] = facts.results
    sources = [facts.tensors[at] for at in sorted({at for at, _ in copies.values()})]
    names = listed([source.name for source in sources])
    choosers = sorted({at for origin in facts.origins.values() for at, _ in origin.choosers})
    if filled and (facts.doubts or not facts.follows_all):
        return
    if choosers or filled:
        fills = list(dict.fromkeys(plain(result.values[index]) for _, index in filled))
        either = f"one element of {' or '.join(source.name for source in sources)}"
        either += f", or else {fills[0] if len(fills) == 1 else 'a number from no input'}" if fills else ""
        chosen = f", as chosen by {listed([facts.tensors[at].name for at in choosers])}" if choosers else ""
        yield f"Each {_element(result)} is {either}{chosen}."
    elif not result.is_whole:
        yield f"Each {_element(result)} is one element of {names}."
    elif len(sources) > 1:
        yield _joined(result, sources, copies) or f"Each element of {result.name} is a copy of one from {names}."
    elif len(set(copies.values())) == len(copies) == sources[0].values.size:
        order = "the same order" if list(copies.values()) == sorted(copies.values()) else "another order"
        yield f"{result.name} has the elements of {names}. Read row by row, they come in {order}."
    else:
        yield f"Each element of {result.name} is one element of {names}."
    if result.view_of:
        yield f"It is a view of {result.view_of}: nothing was copied."


def _element(result: Shown) -> str:
    return f"{'' if result.is_whole else 'drawn '}element of {result.name}"


def _joined(result: Shown, sources: list[Shown], copies: dict[Place, Place]) -> str:
    names = listed([source.name for source in sources])
    if len(copies) != sum(source.values.size for source in sources):
        return ""
    for dim, size in enumerate(result.shape):
        owners = {(index[dim], at) for (_, index), (at, _) in copies.items()}
        if len(owners) != size:  # Some index along this dim holds elements of two inputs.
            continue
        pairs = [(_without(index, [dim]), source) for (_, index), (_, source) in copies.items()]
        if all(rest == source for rest, source in pairs):
            return f"{names} are stacked along a new dim {dim}, which has one index for each: its size is {size}."
        if all(len(source) == len(result.shape) and rest == _without(source, [dim]) for rest, source in pairs):
            sizes = " + ".join(str(source.shape[dim]) for source in sources)
            return f"{names} are joined along dim {dim}, whose size becomes {sizes} = {size}. No dim is added."
    return ""


def _without(index: Index, dims: list[int]) -> Index:
    return tuple(at for dim, at in enumerate(index) if dim not in dims)


def _counts(facts: OperationFacts) -> Iterator[str]:
    """How many elements of each input go into one of a result, and along which dims they lie."""
    if not facts.follows_all or facts.doubts:
        return
    at = len(facts.inputs)
    result = facts.tensors[at]
    origins = [origin for place, origin in facts.origins.items() if place[0] == at]
    groups = [by_tensor(sorted(origin.values + origin.choosers)) for origin in origins]
    parts, shapes = [], []
    for number, tensor in enumerate(facts.inputs):
        sets = [group.get(number, []) for group in groups]
        if any(sets):
            dims = _whole_dims(sets, tensor.shape)
            parts.append(_share(tensor, [len(each) for each in sets], dims))
            shapes.append(_shape_change(tensor, result, dims))
    if len(parts) > MOST_INPUTS_SAID:
        parts, shapes = [parts[0], f"elements of {len(parts) - 1} other tensors"], []
    if parts:
        yield f"{f'Each {_element(result)}' if result.shape else result.name} is made from {listed(parts)}."
    if len(shapes) == 1 and shapes[0]:
        yield shapes[0]


def _whole_dims(sets: list[list[Index]], shape: Index) -> list[int]:
    """The dims that each set runs all the way along, if it has one index along each of the others."""
    dims = [dim for dim in range(len(shape)) if len({index[dim] for index in sets[0]}) > 1]
    count = math.prod(shape[dim] for dim in dims)
    is_regular = all(len(each) == count and len({_without(index, dims) for index in each}) == 1 for each in sets)
    return dims if is_regular else []


def _dims(dims: list[int]) -> str:
    return f"dim {dims[0]}" if len(dims) == 1 else f"dims {listed([str(dim) for dim in dims])}"


def _share(tensor: Shown, counts: list[int], dims: list[int]) -> str:
    if min(counts) == tensor.values.size and (counts[0] > 1 or not tensor.shape):
        return f"all of {tensor.name}" if tensor.shape else tensor.name
    if dims:
        return f"the {counts[0]} elements of {tensor.name} along {_dims(dims)}"
    return f"{'at most ' * (min(counts) < max(counts))}{counted(max(counts), 'element')} of {tensor.name}"


def _shape_change(tensor: Shown, result: Shown, dims: list[int]) -> str:
    if not dims:
        return ""
    change = f"{tensor.shape} becomes {result.shape}."
    if result.shape == _without(tensor.shape, dims):
        return f"The shape loses {_dims(dims)}: {change}"
    if result.shape == tuple(1 if dim in dims else size for dim, size in enumerate(tensor.shape)):
        return f"The shape keeps {_dims(dims)}, with size 1: {change}"
    return "The shape stays the same." if result.shape == tensor.shape else ""


def backward_summary(facts: OperationFacts) -> str:
    if facts.no_backward:
        return facts.no_backward
    results = [tensor for tensor in facts.results if tensor.gradient is not None]
    if not results:
        return " ".join(f"{tensor.name} has no gradient, because {tensor.no_gradient}." for tensor in facts.results[:2])
    names = listed([tensor.name for tensor in results])
    if facts.seed_is_counting:
        start = (
            f"The gradient of {names} is set to 1, 2, 3, … here, because with all ones an input's would cancel to 0."
        )
    elif len(results) == 1:
        start = f"This is {names}{'.sum()' * bool(results[0].shape)}.backward(), so the gradient of {names} is "
        start += "all ones." if results[0].shape else "1."
    else:
        start = f"The gradients of {names} are all ones, as if their sums were the loss."
    if facts.supposed:
        start += (
            f" It supposes that {listed(facts.supposed)} {'requires' if len(facts.supposed) == 1 else 'require'} grad."
        )
    return start


def footnotes(facts: OperationFacts) -> list[str]:
    notes = [*facts.doubts, *facts.notes]
    if not facts.follows_all and not facts.no_links:
        notes.append("Only the elements that are drawn were followed.")
    return notes


def example(facts: OperationFacts, cells: Mapping[Place, Pointed]) -> Place | None:
    """The element to point at in a still picture: the first of a result that lights as many as any."""
    places = [place for place in cells if facts.tensors[place[0]].is_result]
    return max(places, key=lambda place: len(cells[place].lit), default=None)


def _values_text(values: Numbers) -> str:
    return values_text(excerpt(values.shape, lambda indices: [values[index] for index in indices], (6, 8, 16)))


def plain_text(facts: OperationFacts, is_backward: bool, sentence: str) -> str:
    lines = [f"OperationView: {facts.call}"]
    for tensor in facts.tensors:
        values = tensor.gradient if is_backward else tensor.values
        if values is not None:
            lines.append(f"{tensor.name}{'.grad' * is_backward} {tensor.shape}: {_values_text(values)}")
    return "\n".join([*lines, sentence, *footnotes(facts)])

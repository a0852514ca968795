"""What each cell says and lights when it is pointed at, in the forward pass and in the backward pass."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...wording import counted, listed, subscripted
from ..arithmetic import Arithmetic, plain
from ..expressions import Apply, apply, written
from ..facts import OperationFacts, Origin, Place
from .regions import regions

MOST_VALUES_SAID = 3
MOST_DERIVATIVES_SAID = 12
PADDING_DOES = {
    "conv": "Padding is 0, so it adds nothing.",
    "avg_pool": "Padding is 0, so it adds nothing to the sum.",
    "max_pool": "Padding counts as -inf, so it is never larger than an element.",
}


@dataclass(frozen=True)
class Pointed:
    say: str
    lit: Sequence[Place] = ()
    pale: Sequence[Place] = ()  # Those of the lit cells that add nothing: no gradient passes, or they lie over padding.


def forward_cells(facts: OperationFacts) -> dict[Place, Pointed]:
    cells = {}
    for at, tensor in enumerate(facts.tensors):
        for index in tensor.drawn:
            place = at, index
            if facts.no_links:
                cells[place] = Pointed(f"{_valued(facts, place)}. Its links are not known.")
            else:
                cells[place] = _result(facts, place) if tensor.is_result else _input(facts, place)
    windows: dict[Place, list[Place]] = {}
    for place, origin in facts.origins.items():
        for cell in origin.padding:
            windows.setdefault(cell, []).append(place)
    for cell, results in windows.items():
        say = f"This is padding, not an element of {facts.tensors[cell[0]].name}. It lies under the window of"
        cells[cell] = Pointed(f"{say} {regions(facts, results)}. {_padding_does(facts, cell)}", results)
    return cells


def _name(facts: OperationFacts, place: Place, suffix: str = "") -> str:
    return subscripted(facts.tensors[place[0]].name + suffix, place[1])


def _value(facts: OperationFacts, place: Place) -> str:
    return plain(facts.tensors[place[0]].values[place[1]])


def _valued(facts: OperationFacts, place: Place) -> str:
    return f"{_name(facts, place)} = {_value(facts, place)}"


def _several(facts: OperationFacts, places: Sequence[Place]) -> str:
    """A few elements with their values, or many as slices."""
    if len(places) <= MOST_VALUES_SAID and len({at for at, _ in places}) == len(places):
        return listed([_valued(facts, place) for place in places])
    return regions(facts, places)


def _padding_does(facts: OperationFacts, cell: Place) -> str:
    window = facts.tensors[cell[0]].window
    return PADDING_DOES[window.kind] if window else ""


def _result(facts: OperationFacts, place: Place) -> Pointed:
    origin = facts.origins[place]
    sentences = [_made_from(facts, place, origin)]
    if origin.choosers:
        sentences.append(f"The choice was made by {_several(facts, origin.choosers)}.")
    if origin.padding:
        covered = counted(len(origin.padding), "cell")
        sentences.append(f"The window also covers {covered} of padding. {_padding_does(facts, origin.padding[0])}")
    if facts.doubts:
        sentences.append("These links are not certain.")
    lit = [*origin.values, *origin.choosers, *origin.padding, *origin.idle_weights]
    return Pointed(" ".join(sentences), lit, origin.idle_weights)


def _made_from(facts: OperationFacts, place: Place, origin: Origin) -> str:
    start = _valued(facts, place)
    if origin.copy_of:
        is_view = facts.tensors[place[0]].view_of == facts.tensors[origin.copy_of[0]].name
        return f"{start} is {'the same memory as' if is_view else 'a copy of'} {_name(facts, origin.copy_of)}."
    if not origin.values:
        if facts.doubts or not facts.follows_all:
            return f"{start}. No {'' if facts.follows_all else 'drawn '}element was found to give it this value."
        return f"{start} does not take its value from any element of an input."
    among = "It is" if facts.follows_all else "Among the drawn elements, it is"
    if not (arithmetic := origin.arithmetic):
        return f"{start}. {among} made from {_several(facts, origin.values)}."
    sources = f"{among} made from {regions(facts, origin.values)}."
    ending = _ending(arithmetic, _value(facts, place))
    if arithmetic.last_operation:
        return f"{start}. {sources} The last step, {arithmetic.last_operation}, is {ending}"
    if arithmetic.in_names:
        return f"{_name(facts, place)} = {arithmetic.in_names} = {ending}" + f" {sources}" * bool(arithmetic.legend)
    return f"{_name(facts, place)} = {ending} {sources}"


def _ending(arithmetic: Arithmetic, value: str) -> str:
    where = f", where {arithmetic.legend}" if arithmetic.legend else ""
    return f"{arithmetic.in_numbers} {'≈' if arithmetic.is_rounded else '='} {value}{where}."


def _input(facts: OperationFacts, place: Place) -> Pointed:
    reached = facts.reach[place]
    unsure = " These links are not certain." * bool(facts.doubts)
    if not reached:
        verb = "was not found to reach any" if facts.doubts else "reaches no"
        return Pointed(
            f"{_valued(facts, place)} {verb} element of {listed([each.name for each in facts.results])}.{unsure}"
        )
    drawn = [target for target in reached if target in facts.origins]
    only_chooses = len(drawn) == len(reached) and all(place in facts.origins[target].choosers for target in drawn)
    verb = "helps to choose the value of" if only_chooses else "reaches"
    say = f"{_valued(facts, place)} {verb} {regions(facts, reached)}."
    if len(drawn) < len(reached):
        say += f" That is {counted(len(reached), 'element')}, with {len(drawn)} of them drawn."
    return Pointed(say + unsure, drawn)


def backward_cells(facts: OperationFacts) -> dict[Place, Pointed]:
    cells = {}
    for at, tensor in enumerate(facts.tensors):
        for index in tensor.drawn if tensor.gradient is not None else ():
            cells[at, index] = (_sent if tensor.is_result else _received)(facts, (at, index))
    return cells


def _gradient(facts: OperationFacts, place: Place) -> float:
    gradient = facts.tensors[place[0]].gradient
    assert gradient is not None
    return float(gradient[place[1]])


def _sent(facts: OperationFacts, place: Place) -> Pointed:
    start = f"The gradient of {_name(facts, place)}, which is {plain(_gradient(facts, place))},"
    derivatives = facts.origins.get(place, Origin()).derivatives
    if derivatives is None:
        return Pointed(f"{start} is not followed by itself at this size.")
    lit = [source for source, derivative in derivatives.items() if derivative != 0]
    pale = [source for source, derivative in derivatives.items() if derivative == 0]
    if not lit:
        say = f"{start} goes to no {'' if facts.follows_all else 'drawn '}element."
    else:
        factors = [plain(derivatives[source]) for source in lit]
        say = f"{start} goes to {regions(facts, lit, '.grad')}{'' if facts.follows_all else ', among those drawn'}"
        if len(set(factors)) == 1:
            say += ", unchanged." if factors[0] == "1" else f", times the derivative {factors[0]}."
        elif len(lit) <= MOST_DERIVATIVES_SAID:
            say += f", times the derivatives {listed(factors, MOST_DERIVATIVES_SAID)}."
        else:
            say += ", times the derivative with respect to each."
    if pale:
        say += f" The paler {'element was read, but gets' if len(pale) == 1 else 'elements were read, but get'} 0."
    return Pointed(say, [*lit, *pale], pale)


def _received(facts: OperationFacts, place: Place) -> Pointed:
    name, total = _name(facts, place, ".grad"), _gradient(facts, place)
    start = f"{name} = {plain(total)}"
    if place not in facts.reach:
        return Pointed(f"{start}.")
    reached = [target for target in facts.reach[place] if facts.tensors[target[0]].gradient is not None]
    if not reached and total == 0 and not facts.doubts:
        return Pointed(f"{start}, because no result with a gradient was made from {_name(facts, place)}.")
    rows = {target: facts.origins.get(target, Origin()).derivatives for target in reached}
    known = {target: row.get(place, 0.0) for target, row in rows.items() if row is not None}
    lit = [target for target, derivative in known.items() if derivative != 0]
    pale = [target for target, derivative in known.items() if derivative == 0]
    terms = [(_gradient(facts, target), known[target]) for target in lit]
    products = [gradient * derivative for gradient, derivative in terms]
    adds_up = math.isclose(sum(products), total, abs_tol=1e-5 * sum(map(abs, products)), rel_tol=1e-3)
    path = f"{_name(facts, place)} reaches {regions(facts, reached)}"
    if len(known) < len(reached) or not adds_up:
        return Pointed(f"{start}. {path}." if reached else f"{start}.", reached, pale)
    if not lit:
        return Pointed(f"{start}. {path}, but no gradient comes back that way.", pale, pale)
    formula = apply("+", *(Apply("×", term) for term in terms))
    is_exact = all(math.isclose(float(plain(n)), n, rel_tol=1e-6) for n in (total, *(d for _, d in terms)))
    say = f"{name} = {written(formula, plain)} {'=' if is_exact else '≈'} {plain(total)}. "
    say += f"{'Each term' if len(lit) > 1 else 'That'} is a gradient from {regions(facts, lit)} times the derivative"
    say += f" with respect to {_name(facts, place)}." + " Nothing comes from the paler cells." * bool(pale)
    return Pointed(say, [*lit, *pale], pale)

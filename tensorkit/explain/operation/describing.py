"""From a function and its arguments to the facts of the picture."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..inspect.footprints import footprint, gpu_note, shares_memory
from ..wording import counted, listed
from .capture import Given
from .excerpts import kept_indices, kept_where_used
from .facts import OperationFacts, Shown
from .gradients import Backward, NoBackward, backward_of
from .letters import letters_of
from .links import needed_steps, spoken
from .origins import Tracer
from .running import Call, called
from .tape import values_of

MOST_INPUTS, MOST_RESULTS = 14, 8
MOST_DERIVATIVE_WORK = 20_000_000  # Elements handled by the backward passes, of which each drawn result needs one.


def describe_operation(
    function: Any, args: Sequence[Any], kwargs: Mapping[str, Any], names: Mapping[int, str] | None = None
) -> OperationFacts:
    """Call `function(*args, **kwargs)` once, on copies. `names` are the learner's own for some tensors, by id."""
    # The real call may warn, but the experiments on made-up numbers must not.
    with (
        called(function, args, kwargs, names or {}) as call,
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        return _described(call)


def _described(call: Call) -> OperationFacts:
    capture = call.capture
    used = _used_inputs(call)
    inputs = dict(list(used.items())[:MOST_INPUTS])
    results = dict(list(call.results.items())[:MOST_RESULTS])
    tensors = {name: given.original for name, given in inputs.items()} | results
    kept = kept_indices([tuple(tensor.shape) for tensor in tensors.values()])
    shown = [
        Shown(name, footprint(tensor).dtype, values_of(tensor), indices, name in results)
        for (name, tensor), indices in zip(tensors.items(), kept, strict=True)
    ]
    for at, result in enumerate(results.values(), start=len(inputs)):
        bases = [name for name, given in inputs.items() if shares_memory(given.copy, result)]
        shown[at] = replace(shown[at], view_of=bases[0] if bases and bases[0] not in call.written else "")
    facts = OperationFacts(
        call=call.text,
        operations=tuple(spoken(step) for step in capture.steps if step.name != "__set__"),
        tensors=tuple(shown),
        notes=_notes(call, [*inputs], [*used][MOST_INPUTS:] + [*call.results][MOST_RESULTS:]),
        device_note=gpu_note(*tensors.values()),
    )
    backward = None
    try:
        slots = [capture.slots.get(result) for result in results.values()]
        real = [(slot, tensor.values) for slot, tensor in zip(slots, facts.results, strict=True) if slot]
        backward = backward_of(capture, call.arguments, real)
        facts = _with_gradients(facts, backward, inputs)
    except NoBackward as reason:
        facts = replace(facts, no_backward=str(reason))
    if capture.gap:
        return replace(facts, no_links=f"The links are not shown, because {capture.gap}.")
    work = sum(len(result.drawn) for result in facts.results) * (capture.shadow.count + 2000 * len(capture.steps))
    tracer = Tracer(capture, list(inputs.values()), list(results.values()))
    facts = tracer.traced(facts, backward if work <= MOST_DERIVATIVE_WORK else None)
    if len(used) > len(inputs):
        facts = replace(facts, follows_all=False)
    return _with_letters(facts, tracer)


def _used_inputs(call: Call) -> dict[str, Given]:
    """The arguments, and the other tensors that the results can depend on. In training, running statistics are not."""
    capture = call.capture
    if capture.gap:
        return call.inputs
    results = [capture.shadow.read(result) for result in call.results.values()]
    is_read = np.zeros(capture.shadow.count, bool)
    for snapshot in results:
        is_read[snapshot.ids] = True
    for step in needed_steps(capture.steps, results, capture.shadow.count):
        for at, operand in enumerate(step.operands):
            is_read[operand.ids] |= at == 0 or at not in step.written
    passed = {id(given) for given in call.arguments}
    return {
        name: given
        for name, given in call.inputs.items()
        if id(given) in passed or (given.before and is_read[given.before.ids].any())
    }


def _notes(call: Call, drawn: list[str], left_out: list[str]) -> tuple[str, ...]:
    notes = []
    if drawing := list(dict.fromkeys(spoken(step) for step in call.capture.steps if step.random_states)):
        notes.append(f"The random numbers in {listed(drawing)} are those of one draw, and the links are for that draw.")
    if call.written:
        notes.append(
            f"It writes in place to {listed(sorted(call.written))}. Here it wrote to copies, so yours are unchanged."
        )
    if unnamed := [name for name in call.unnamed if name in drawn]:
        notes.append(f"No operation was seen to make {listed(unnamed)}, so the links start there.")
    if left_out:
        notes.append(f"Not drawn: {counted(len(left_out), 'more tensor')} ({listed(left_out, 4)}).")
    return tuple(notes)


def _with_gradients(facts: OperationFacts, backward: Backward, inputs: dict[str, Given]) -> OperationFacts:
    tensors, supposed = [], []
    for tensor, given in zip(facts.inputs, inputs.values(), strict=True):
        gradient = backward.gradients.get(given.slot)
        reason = "no gradient reaches it" if given.slot in backward.leaves else "it does not require grad"
        kept = tensor.kept if gradient is None else kept_where_used(tensor.kept, gradient != 0)
        tensors.append(replace(tensor, kept=kept, gradient=gradient, no_gradient=_no_gradient(tensor, reason)))
        if gradient is not None and not given.original.requires_grad:
            supposed.append(tensor.name)
    for tensor, result in zip(facts.results, backward.results, strict=True):
        seed = values_of(backward.seed(result, backward.is_counting)) if result.requires_grad else None
        reason = _no_gradient(tensor, "it is not part of a computational graph")
        tensors.append(replace(tensor, gradient=seed, no_gradient=reason))
    return replace(facts, tensors=tuple(tensors), seed_is_counting=backward.is_counting, supposed=tuple(supposed))


def _no_gradient(tensor: Shown, otherwise: str) -> str:
    return otherwise if "float" in tensor.dtype else f"its dtype is {tensor.dtype}"


def _with_letters(facts: OperationFacts, tracer: Tracer) -> OperationFacts:
    """Put an einsum's letters on the tensors that are its own operands and result."""
    steps = [step for step in tracer.capture.steps if letters_of(step)]
    if len(steps) != 1:  # Two of them may use one letter for different things.
        return facts
    [step] = steps
    letters: dict[Any, set[tuple[str, ...]]] = {}
    for slot, each in zip([*step.slots, *step.returned], letters_of(step), strict=True):
        letters.setdefault(slot, set()).add(each)
    tensors = list(facts.tensors)
    for at, slot in enumerate(tracer.slots):
        if spellings := sorted(letters.get(slot, ())):  # A tensor that is given twice has two.
            axes = zip(*spellings, strict=True)
            tensors[at] = replace(tensors[at], letters=tuple("/".join(dict.fromkeys(axis)) for axis in axes))
    return replace(facts, tensors=tuple(tensors))

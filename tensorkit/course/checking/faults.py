"""Comparing the learner's trial with the solution's, and saying in a sentence how they differ."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...explain.wording import counted, kind_of, listed
from .trials import ModelSnapshot, Opaque, Path, Snapshot, Trial, callables_in, describe

TOLERANCES = {"float16": 1e-2, "bfloat16": 5e-2}
TOLERANCE = 1e-4  # Room for a different order of operations in float32.


@dataclass(frozen=True)
class Fault:
    sentence: str
    yours: Snapshot | None = None
    target: Snapshot | None = None
    labels: tuple[str, str] = ("yours", "target")  # What a picture calls those two.
    inputs: Mapping[str, Any] = field(default_factory=dict)  # What the result was called on, if the fault is there.


def faults(yours: Trial, target: Trial, check_sharing: bool, what: str = "your result") -> Iterator[Fault]:
    """The differences, with the most basic first."""
    if target.result is not None:
        yield from differences(what, yours.result, target.result)
    for name in target.after:
        yield from _argument_faults(name, yours, target)
    if target.result is None and yours.result is not None:
        yield Fault(f"Your function returns {_kind(yours.result)}, but should return nothing.")
    for mine, wanted in _paired(yours.result, target.result):
        if check_sharing:
            yield from _sharing_faults(mine, wanted)
        if mine.requires_grad != wanted.requires_grad:
            problem = "is cut off from the graph" if wanted.requires_grad else "should not require grad"
            yield Fault(f"Right values, but {what} {problem}.")
        if wanted.requires_grad and wanted.is_leaf and not mine.is_leaf:
            yield Fault(f"Right values, but {what} is not a leaf, so it would never get a `.grad`.")
    for name, argument in target.after.items():
        for mine, wanted in _paired(yours.after[name], argument):
            if mine.requires_grad != wanted.requires_grad:
                yield Fault(f"After the call, `{name}` should {'' if wanted.requires_grad else 'not '}require grad.")
    if yours.left_grad_off and not target.left_grad_off:
        yield Fault("Your function leaves the recording of gradients switched off.")
    if yours.backward_error and not target.backward_error:
        yield Fault(f"Right values, but `backward()` through {what} fails: {yours.backward_error.rstrip('.')}.")
    for name, grad in target.grads_after.items():
        for fault in differences(f"`{name}.grad`", yours.grads_after[name], grad):
            yield replace(fault, labels=(f"{name}.grad afterward", "should be"))
    for name in target.gradients:
        for fault in _gradient_faults(name, yours, target):
            yield replace(fault, labels=(f"gradient for {name}", "should be"))
    yield from _call_faults(yours, target, check_sharing, what)


def _call_faults(yours: Trial, target: Trial, check_sharing: bool, what: str) -> Iterator[Fault]:
    """How the modules, classes and functions in two results differ when they are called."""
    parts, outcomes = dict(callables_in(yours.result)), dict(yours.result_calls)
    for path, wanted in callables_in(target.result):
        if (part := parts.get(path)) is wanted or part is None:
            continue
        calls = [(call, x) for call, x in target.result_calls if call.path == path and isinstance(x, Trial)]
        name = _name_of(path, what)
        if not calls and not isinstance(wanted, ModelSnapshot) and part != wanted:
            yield Fault(f"{_capitalized(name)} {_contrast(part, wanted)}.")
        for call, expected in calls:
            outcome = outcomes[call]
            opening = f"Calling {name}{' in evaluation mode' if call.training is False else ''}"
            if isinstance(outcome, Trial):
                for fault in faults(outcome, expected, check_sharing, "its output"):
                    sentence = f"{opening} goes wrong. {fault.sentence}"
                    yield replace(fault, sentence=sentence, inputs=fault.inputs or expected.before)
            elif not call.is_guess or not any(
                isinstance(outcomes[other], Trial) for other, _ in calls if other.training == call.training
            ):
                yield Fault(f"{opening} raises an error.\n{type(outcome).__name__}: {outcome}", inputs=expected.before)


def _name_of(path: Path, what: str) -> str:
    return " of ".join([*(f"item {key!r}" for key in reversed(path)), what])


def _capitalized(words: str) -> str:
    return words[:1].upper() + words[1:]


def _gradient_faults(name: str, yours: Trial, target: Trial) -> list[Fault]:
    """The weighted sum decides. The plain sum is shown where it can be, because it is the one that a learner tries."""
    wanted, weighted = target.gradients[name], target.weighted_gradients[name]
    what = f"the gradient that reaches `{name}`"
    opening = "if the elements of the result are weighted 1, 2, 3 and so on, "
    found = list(differences(opening + what, yours.weighted_gradients.get(name), weighted))
    # The shares of a softmax always add up to 1, so the gradient of their plain sum is only rounding error.
    if not found or (wanted and weighted and _largest(wanted) < TOLERANCE * _largest(weighted)):
        return found
    return list(differences(what, yours.gradients.get(name), wanted)) or found


def _largest(snapshot: Snapshot) -> float:
    return float(np.abs(snapshot.numbers[np.isfinite(snapshot.numbers)]).max(initial=0))


def _argument_faults(name: str, yours: Trial, target: Trial) -> Iterator[Fault]:
    wanted = target.after[name]
    is_model = isinstance(wanted, ModelSnapshot)  # It has many parts, so the sentence must say which is wrong.
    for fault in differences(f"`{name}`", yours.after[name], wanted):
        if not is_model and are_alike(target.before[name], wanted):
            sentence = f"Your function changed its argument `{name}`, which should stay as it was."
        elif are_alike(yours.before[name], yours.after[name]) and (fault.yours or not is_model):
            sentence = f"Your function should change `{name}` itself, but left it as it was."
        else:
            sentence = f"After the call, {fault.sentence[0].lower()}{fault.sentence[1:]}"
        label = f"{name} afterward" if isinstance(wanted, Snapshot) else f"part of {name} afterward"
        yield Fault(sentence, fault.yours, fault.target, (label, "should be"))


def are_alike(first: Any, second: Any) -> bool:
    return next(differences("", first, second), None) is None


def differences(what: str, yours: Any, target: Any) -> Iterator[Fault]:
    """How two frozen values differ in kind, shape, dtype or values. A shape that would broadcast is still wrong."""
    subject = _capitalized(what)
    if _kind(yours) != _kind(target):
        advice = " Is a `return` missing?" if yours is None and what == "your result" else ""
        yield Fault(f"{subject} is {_kind(yours)}, but should be {_kind(target)}.{advice}")
    elif isinstance(target, tuple):
        for position, (mine, wanted) in enumerate(zip(yours, target, strict=True)):
            yield from differences(f"item {position} of {what}", mine, wanted)
    elif isinstance(target, dict):
        for key, wanted in target.items():
            yield from differences(f"item {key!r} of {what}", yours[key], wanted)
    elif isinstance(target, Snapshot):
        if problem := _array_problem(yours, target):
            yield Fault(f"{subject} {problem}.", yours, target)
    elif isinstance(target, ModelSnapshot):
        yield from _model_differences(what, yours, target)
    elif not callable(target) and not _same_number(yours, target):
        yield Fault(f"{subject} {_contrast(yours, target)}.")


def _settings(layer: str) -> str:
    """A printed layer, less what cannot change its output: `inplace`, and a size written as (2, 2) for 2."""
    layer = re.sub(r"(, )?inplace=\w+", "", layer)
    return re.sub(r"(kernel_size|stride|padding|dilation)=\((\d+)(, \2)+\)", r"\1=\2", layer)


def _model_differences(what: str, yours: ModelSnapshot, target: ModelSnapshot) -> Iterator[Fault]:
    subject = _capitalized(what)
    for position, (mine, wanted) in enumerate(zip(yours.layers, target.layers, strict=False)):
        if _settings(mine) != _settings(wanted):
            yield Fault(f"Layer {position} of {what} is `{mine}`, but should be `{wanted}`.")
    if len(yours.layers) != len(target.layers):
        yield Fault(f"{subject} has {counted(len(yours.layers), 'layer')}, but should have {len(target.layers)}.")
    if len(yours.state) != len(target.state):
        yield Fault(f"{subject} holds {counted(len(yours.state), 'tensor')}, but should hold {len(target.state)}.")
    # By position, because the learner may have chosen other names for the layers.
    for (key, tensor), wanted in zip(yours.state.items(), target.state.values(), strict=False):
        yield from differences(f"the `{key}` of {what}", tensor, wanted)
    if yours.training != target.training:
        yield Fault(f"{subject} is in {mode_of(yours)}, but should be in {mode_of(target)}.")


def mode_of(model: ModelSnapshot) -> str:
    if all(model.training):
        return "training mode"
    return "a mixture of modes" if any(model.training) else "evaluation mode"


def _contrast(yours: object, target: object) -> str:
    """Floats get four figures, unless it takes more to tell them apart. Later ones vary from machine to machine."""
    for figures in (4, 6):
        mine, wanted = (float(f"{x:.{figures}g}") if isinstance(x, float) else x for x in (yours, target))
        if mine != wanted:
            break
    return f"is `{describe(mine)}`, but should be `{describe(wanted)}`"


def _array_problem(yours: Snapshot, target: Snapshot) -> str | None:
    if yours.numbers.shape != target.numbers.shape:
        mine = f"has shape {yours.numbers.shape}" if yours.numbers.ndim else "is a 0-d tensor"
        wanted = f"have shape {target.numbers.shape}" if target.numbers.ndim else "be a 0-d tensor"
        return f"{mine}, but should {wanted}".replace("tensor", "array" if target.is_numpy else "tensor")
    if yours.dtype != target.dtype:
        return f"has dtype {yours.dtype}, but should have dtype {target.dtype}"
    if yours.device != target.device:
        return f"is on {yours.device}, but should be on {target.device}"
    if target.numbers.dtype.kind in "fc":
        tolerance = TOLERANCES.get(target.dtype, TOLERANCE)
        scale = _largest(target) or 1
        right = np.isclose(yours.numbers, target.numbers, rtol=tolerance, atol=tolerance * scale / 100, equal_nan=True)
    else:
        right = yours.numbers == target.numbers
    wrong = right.size - np.count_nonzero(right)
    if wrong and target.numbers.ndim == 0:
        return _contrast(yours.numbers.item(), target.numbers.item())
    return f"has the right shape, but {counted(wrong, 'wrong value')}" if wrong else None


def _same_number(yours: Any, target: Any) -> bool:
    if isinstance(target, float):
        both_nan = math.isnan(yours) and math.isnan(target)
        return both_nan or math.isclose(yours, target, rel_tol=TOLERANCE, abs_tol=TOLERANCE / 100)
    return bool(yours == target)


def _kind(value: Any) -> str:
    if isinstance(value, Snapshot):
        return "a NumPy array" if value.is_numpy else "a tensor"
    if isinstance(value, ModelSnapshot):
        return value.kind
    if isinstance(value, Opaque):
        return value.description
    if isinstance(value, tuple):
        return f"a sequence of {counted(len(value), 'item')}"
    if isinstance(value, dict):
        return f"a dict with the keys {sorted(map(str, value))}"
    if callable(value):
        return "a class" if isinstance(value, type) else "a function"
    if value is ...:
        return "still `...`"
    return "a number" if type(value) in (int, float) else kind_of(value)


def _paired(yours: Any, target: Any) -> Iterator[tuple[Snapshot, Snapshot]]:
    """The tensors and arrays that stand in the same place in two results."""
    if isinstance(yours, Snapshot) and isinstance(target, Snapshot):
        yield yours, target
    elif isinstance(yours, tuple) and isinstance(target, tuple):
        for mine, wanted in zip(yours, target, strict=False):
            yield from _paired(mine, wanted)
    elif isinstance(yours, dict) and isinstance(target, dict):
        for key, wanted in target.items():
            yield from _paired(yours.get(key), wanted)
    elif isinstance(yours, ModelSnapshot) and isinstance(target, ModelSnapshot):
        yield from _paired(tuple(yours.state.values()), tuple(target.state.values()))


def _sharing_faults(yours: Snapshot, target: Snapshot) -> Iterator[Fault]:
    if missing := [f"`{name}`" for name in target.shares_with if name not in yours.shares_with]:
        yield Fault(f"Right values, but it is a copy. It should share memory with {listed(missing)}.")
    if extra := [f"`{name}`" for name in yours.shares_with if name not in target.shares_with]:
        yield Fault(f"Right values, but it shares memory with {listed(extra)}. It should have memory of its own.")

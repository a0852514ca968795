"""Where the first nan or inf that reached the loss or the weights was born."""

import math

from ...recording.dataflow import ancestors, origin, selected_from
from ...recording.run import Backward, LateNan, Operation, Parameter, Value
from ..evidence import Evidence, first, last, made_by
from ..findings import Finding, Places, beginning_at, finding
from ..lessons import FIRST_NAN, MASKED_NAN
from ..phrases import described, names_of, on, range_of
from ..source_lines import writing_a_nan

KIND = "nan-or-inf"
_HARM = "One update with a gradient of nan or inf ruins the weights for good."
_CLEAN_THE_DATA = "Drop or fill in those entries first. `isfinite()` finds them, and `nan_to_num()` replaces them."
_FROM_DATA = {"tensor", "as_tensor", "from_numpy", "__setitem__", "full", "fill_"}
_TAKING_DATA = ("linear", "matmul", "conv", "mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss", "binary_cross")
_FIXES = {
    "log": "Keep its input above 0. For probabilities, use `log_softmax`, `logsigmoid` or a loss that takes logits.",
    "sqrt": "Keep its input above 0, as in `(x + 1e-8).sqrt()`. At 0 its derivative is infinite.",
    "pow": "A fractional power needs an input above 0. Add a small number to it first.",
    "div": "Keep the divisor away from 0, by adding a small number such as 1e-8 to it.",
    "exp": "Subtract the largest value first, or use `softmax`, `logsumexp` or `softplus`, which do.",
    "acos": "Clamp its input to just inside -1 and 1.",
    "softmax": "Leave at least one place in each row unmasked.",
    "std": "It needs at least two values, and its derivative needs them to differ. Try `(var + 1e-8).sqrt()`.",
    "cross_entropy": "If every target of a batch is ignored, the mean is 0 / 0. Skip such a batch.",
    "mean": "The mean of no elements is nan. Skip an empty selection.",
}
_FIXED_LIKE = {
    "nll_loss": "cross_entropy",
    "var": "std",
    "rdiv": "div",
    "reciprocal": "div",
    "log2": "log",
    "asin": "acos",
    "rsqrt": "sqrt",
    "log_softmax": "softmax",
}
_WITH_A_STEEP_END = {"sqrt", "pow", "acos", "asin", "std", "atan2"}
_RISKY = _WITH_A_STEEP_END | {"log", "div", "rsqrt", "exp"}


def check(evidence: Evidence) -> Finding | None:
    if not evidence.is_training:
        return None
    late = evidence.run.late_nan
    for backward in evidence.backwards:
        if late and late.passes <= backward.passes:
            break
        if not backward.loss.is_finite:
            return _in_forward(evidence, backward)
        # With a GradScaler, a gradient that overflows is expected, and its step is skipped.
        used = evidence.learning_from.get(backward, {})
        spoiled = [each for each in used if not math.isfinite(backward.gradients[each].after)]
        if spoiled and backward.spoiled_by:
            return _in_backward(backward, backward.spoiled_by, spoiled)
    if not late:
        return None
    updates = round(evidence.run.updates * late.passes / max(evidence.run.passes, 1))
    return beginning_at(updates, _outside_a_window(evidence, late))


def birth_of(value: Value) -> Value:
    """Go back to the value that was made from finite ones. An -inf that masks something counts as finite."""
    while True:
        if value.parameter:
            written = [each for write in value.parameter.writes for each in write.outputs]
            earlier = first(each for each in written if not each.is_finite)
        else:
            inputs = [each for each in value.source.inputs if not each.is_finite] if value.source else []
            inputs = [each for each in inputs if each.has_nan or not (value.has_nan and _is_a_mask(each))]
            earlier = first(each for each in inputs if each.has_nan) or first(inputs)
        if not earlier or (
            value.parameter and earlier.source and not all(map(_is_finite_or_new, earlier.source.inputs))
        ):
            return value
        value = earlier


def _is_finite_or_new(value: Value) -> bool:
    """A write into a parameter that was spoiled already is not where that began."""
    return value.is_finite or not value.memory.parameter


def _is_a_mask(value: Value) -> bool:
    maker = birth_of(value).source
    arguments = [*maker.args, *maker.kwargs.values()] if maker else []
    return any(isinstance(each, float) and math.isinf(each) for each in arguments)


def _in_forward(evidence: Evidence, backward: Backward) -> Finding:
    born = birth_of(backward.loss)
    what, maker, use = "nan" if born.has_nan else "inf", born.source, first(born.uses)
    when = f"It reaches the loss at backward pass {backward.passes + 1:,}."
    places: Places
    if born.parameter:
        message = f"{names_of([born.parameter])} holds {what} already when it is used {on(use)}."
        fix = "Check how it is initialized and updated."
        places = [(last(born.parameter.writes), "writes to it"), (use, "uses it")]
    elif not maker or maker.name in _FROM_DATA:
        message = f"The data holds {what}: it is in a tensor of shape {born.shape} {on(maker or use)}."
        fix, places = _CLEAN_THE_DATA, [(maker, "brings it in"), (use, "uses it")]
        if evidence.run.numpy_warning and not (maker and maker.inputs):
            place, words = evidence.run.numpy_warning
            message += f' Before that, NumPy warned {on(place)}: "{words}".'
            places.insert(0, (place, "made NumPy warn"))
        elif born.has_nan:
            places.insert(1, (writing_a_nan(evidence.files), "has a nan written in it"))
    else:
        message = f"{described(maker)} makes the first {what} that matters. It was given {_inputs_of(maker)}."
        fix, places = _fix_for(maker), [(maker, "makes it"), *_suppliers(maker)]
    places.append((backward.loss.source, "computes the loss"))
    return finding(KIND, f"{message} {when} {_HARM}", fix, FIRST_NAN, places, backward)


def _in_backward(backward: Backward, maker: Operation, spoiled: list[Parameter]) -> Finding:
    message = (
        f"The loss is finite, but at backward pass {backward.passes + 1:,} the derivative of {described(maker)} is "
        f"not, for {_inputs_of(maker)}. That reaches the gradient of {names_of(spoiled)}. {_HARM}"
    )
    deriving = (maker, "has no finite derivative there")
    # In `where(x > 0, x.log(), 0)` or a product with a masked nan, the forward pass had one that never showed.
    hidden = first(each for each in (*maker.inputs, *maker.outputs) if not each.is_finite)
    if not hidden:
        return finding(KIND, message, _fix_for(maker), FIRST_NAN, [deriving, *_suppliers(maker)], backward)
    masking = first(use for each in maker.outputs for use in each.uses)
    fix = "Masking a nan afterward does not keep it out of the gradient. Replace the bad values before this operation."
    places: Places = [(birth_of(hidden).source, "makes a nan or inf"), deriving, (masking, "goes on with it")]
    return finding(KIND, message, fix, MASKED_NAN, places + _suppliers(maker), backward)


def _outside_a_window(evidence: Evidence, late: LateNan) -> Finding:
    when = (
        f"The loss first became nan or inf at backward pass {late.passes + 1:,}, {on(late.place)}. "
        "That step was not watched closely."
    )
    if maker := late.operation:
        message = f"{when} But its graph shows that {described(maker)} had no finite result for its input. {_HARM}"
        return finding(KIND, message, _fix_for(maker), FIRST_NAN, [(maker, "makes it"), *_suppliers(maker)])
    inputs = [value for each in evidence.training_operations for value in each.inputs]
    data = first(birth_of(each) for each in inputs if not (each.is_finite or each.is_learned or _is_a_mask(each)))
    if data and not late.has_bad_parameters:
        where = data.source or data.uses[0]
        message = f"{when} The batches come from a tensor of shape {data.shape} {on(where)}, which holds one. {_HARM}"
        return finding(KIND, message, _CLEAN_THE_DATA, FIRST_NAN, [(where, "brings it in"), (data.uses[0], "uses it")])
    holder = late.first_holder
    given = first(each for each in holder.inputs if each.is_float and not each.is_learned) if holder else None
    if holder and given and holder.name.startswith(_TAKING_DATA):
        message = f"{when} The weights were finite, and {described(holder)} was given a nan or inf. {_HARM}"
        places: Places = [(selected_from(given).source, "makes its data"), (holder, "is given it")]
        places.append((writing_a_nan(evidence.files), "has a nan written in it"))
        return finding(KIND, message, _CLEAN_THE_DATA, FIRST_NAN, places)
    return _of_unknown_birth(evidence, late, when)


def _of_unknown_birth(evidence: Evidence, late: LateNan, when: str) -> Finding:
    watched = last(each for each in evidence.backwards if each.place == late.place and each.passes < late.passes)
    risky = [each for _, each in watched.nodes if each and _could_fail(each)] if watched else []
    if late.has_bad_parameters:  # The loss before was finite, so a derivative is the likelier cause.
        risky.sort(key=lambda each: each.name not in _WITH_A_STEEP_END)
    weights = "had one by then, so it came from an update" if late.has_bad_parameters else "were still finite"
    message = f"{when} The weights {weights}. Where it was born is not known"
    places: Places = [(each, f"has `{each.name}`, which can make one") for each in risky]
    places += [(watched.loss.source if watched else None, "computes the loss"), (late.place, "computes the gradients")]
    if risky:
        return finding(
            KIND, f"{message}, but {described(risky[0])} can make one.", _fix_for(risky[0]), FIRST_NAN, places
        )
    fix = "Check the data with `isfinite()`, or run under `torch.autograd.detect_anomaly()`."
    return finding(KIND, f"{message}.", fix, FIRST_NAN, places)


def _could_fail(operation: Operation) -> bool:
    """A division by a number cannot, nor can a whole power."""
    second = operation.argument(1, "other")
    if operation.name in ("div", "pow") and not isinstance(second, Value):
        return operation.name == "pow" and isinstance(second, float) and second < 1
    return operation.name in _RISKY


def _inputs_of(operation: Operation) -> str:
    phrases = []
    for each in operation.inputs[:2]:
        phrases.append({0: "no values", 1: f"the one value {each.low:.3g}"}.get(each.size, f"values {range_of(each)}"))
    return " and ".join(phrases) or "no tensor"


def _fix_for(operation: Operation) -> str:
    name = operation.name.rstrip("_")
    general = "Keep its input inside the range where it and its derivative are finite."
    return _FIXES.get(_FIXED_LIKE.get(name, name), general)


def _suppliers(operation: Operation) -> Places:
    inputs = operation.inputs[::-1] if operation.name.startswith("div") else operation.inputs  # The divisor matters.
    places: Places = [(made_by(origin(each)), "makes its input") for each in inputs[:2] if not each.parameter]
    if "softmax" in operation.name:
        mask = last(each for each in ancestors(operation.inputs) if each.name in ("triu", "tril"))
        places.append((mask, "makes the mask"))
    return places

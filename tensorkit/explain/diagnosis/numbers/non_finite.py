"""Where the first nan or inf that reached the loss or the weights was born."""

import math

from ...recording.dataflow import origin
from ...recording.run import Backward, LateNan, Operation, Value
from ..evidence import Evidence, made_by, names_of
from ..findings import Finding, Where, finding, on

KIND, LESSON = "nan-or-inf", "15-surprising-gradients"
_HARM = "One update with it turns the weights into nan, and they never recover."
_CLEAN_THE_DATA = "Drop or fill in those entries first. `isfinite()` finds them, and `nan_to_num()` replaces them."
_FROM_DATA = {"tensor", "as_tensor", "from_numpy", "__setitem__", "full", "fill_"}
_FIXES = {
    "log": "Use `log_softmax`, `logsigmoid` or a loss that takes logits. Or use `clamp(min=1e-8)` on its input.",
    "sqrt": "Keep its input above 0, as in `(x + 1e-8).sqrt()`. At 0 its derivative is infinite.",
    "pow": "A fractional power needs an input above 0. Add a small number to it first.",
    "div": "Keep the divisor away from 0, by adding a small number such as 1e-8 to it.",
    "exp": "Subtract the largest value first, or use `softmax`, `logsumexp` or `softplus`, which do.",
    "acos": "Clamp its input to just inside -1 and 1.",
    "softmax": "Leave at least one place in each row unmasked.",
    "std": "It needs at least two values, and its derivative needs them to differ. Try `(var + 1e-8).sqrt()`.",
    "mean": "The mean of no elements is nan. Skip an empty selection.",
}
_RISKY = {"sqrt", "log", "pow", "div", "acos", "asin", "std", "rsqrt", "exp", "atan2"}


def check(evidence: Evidence) -> Finding | None:
    late = evidence.run.late_nan
    for backward in evidence.backwards if evidence.is_training else ():
        if late and late.passes <= backward.passes:
            break
        if not backward.loss.is_finite:
            return _in_forward(evidence, backward, backward.loss)
        # With a GradScaler, a gradient that overflows is expected, and its step is skipped.
        spoiled = [
            each
            for each in evidence.learning_from.get(backward, ())
            if not math.isfinite(backward.gradients[each].after)
        ]
        if spoiled and backward.spoiled_by:
            return _in_backward(evidence, backward, backward.spoiled_by, names_of(spoiled))
    return _outside_a_window(evidence, late) if late and evidence.is_training else None


def birth_of(value: Value) -> Value:
    """Go back to the value that was made from finite ones. An -inf that masks something counts as finite."""
    while value.source:
        inputs = [each for each in value.source.inputs if not each.is_finite]
        bad = [each for each in inputs if each.has_nan] or [
            each for each in inputs if not (value.has_nan and _is_a_mask(each))
        ]
        if not bad:
            break
        value = bad[0]
    return value


def _is_a_mask(value: Value) -> bool:
    maker = birth_of(value).source
    return bool(
        maker and any(isinstance(each, float) and math.isinf(each) for each in (*maker.args, *maker.kwargs.values()))
    )


def _in_forward(evidence: Evidence, backward: Backward, value: Value) -> Finding:
    born = birth_of(value)
    what, maker = "nan" if born.has_nan else "inf", born.source
    when = f"It reaches the loss at backward pass {backward.passes + 1}."
    if born.parameter:
        message = f"{names_of([born.parameter])} holds {what} already when it is used {on(born.uses[0])}. {when}"
        places: list[tuple[Where, str]] = [(each, "writes to it") for each in born.parameter.writes[-1:]]
        return finding(
            KIND,
            message,
            "Check how it is initialized and updated.",
            LESSON,
            [*places, (born.uses[0], "uses it")],
            backward,
        )
    if not maker or maker.name in _FROM_DATA:
        where = maker or born.uses[0]
        return finding(
            KIND,
            f"The data holds {what}: it is in a tensor of shape {born.shape} {on(where)}. {when} {_HARM}",
            _CLEAN_THE_DATA,
            LESSON,
            [
                (where, "brings it in"),
                *((each, "uses it") for each in born.uses[:1]),
                (backward.loss.source, "computes the loss"),
            ],
            backward,
        )
    return finding(
        KIND,
        f"`{maker.name.strip('_')}` {on(maker)} makes the first {what} that matters, from {_ranges(maker)}. {when} "
        f"{_HARM}",
        _fix_for(maker),
        LESSON,
        [(maker, "makes it"), *_suppliers(maker), (backward.loss.source, "computes the loss")],
        backward,
    )


def _in_backward(evidence: Evidence, backward: Backward, maker: Operation, parameters: str) -> Finding:
    # In `where(x > 0, x.log(), 0)` or a product with a masked nan, the forward pass had one that never showed.
    hidden = next((each for each in (*maker.inputs, *maker.outputs) if not each.is_finite), None)
    first = birth_of(hidden).source if hidden else None
    masking = [each for value in maker.outputs for each in value.uses if hidden][:1]
    return finding(
        KIND,
        f"The loss is finite, but at backward pass {backward.passes + 1} the derivative of `{maker.name.strip('_')}` "
        f"{on(maker)} is not, for {_ranges(maker)}. That reaches the gradients of {parameters}. {_HARM}",
        "Masking a nan afterwards does not keep it out of the gradient. Replace the bad values before this operation."
        if hidden
        else _fix_for(maker),
        LESSON,
        [
            (first, "makes a nan or inf"),
            (maker, "has no finite derivative there"),
            *((each, "hides it") for each in masking),
            *_suppliers(maker),
        ],
        backward,
    )


def _outside_a_window(evidence: Evidence, late: LateNan) -> Finding:
    when = f"The loss {on(late.place)} first became nan or inf at backward pass {late.passes + 1}"
    when += ", which was not watched closely."
    if maker := late.operation:
        message = (
            f"{when} What `{maker.name}` {on(maker)} saved shows that its input was outside its range then. {_HARM}"
        )
        return finding(KIND, message, _fix_for(maker), LESSON, [(maker, "makes it"), *_suppliers(maker)])
    data = [
        value
        for each in evidence.training_operations
        for value in each.inputs
        if not (value.is_finite or value.is_learned)
    ]
    if not late.has_bad_parameters and (bad := next((birth_of(each) for each in data if not _is_a_mask(each)), None)):
        where = bad.source or bad.uses[0]
        message = (
            f"{when} The batches come from a tensor of shape {bad.shape} {on(where)}, which holds a nan or inf. {_HARM}"
        )
        return finding(KIND, message, _CLEAN_THE_DATA, LESSON, [(where, "brings it in"), (bad.uses[0], "uses it")])
    watched = [each for each in evidence.backwards if each.place == late.place and each.passes < late.passes][-1:]
    risky = [step for each in watched for _, step in each.nodes if step and step.name in _RISKY and _could_fail(step)]
    weights = (
        "The weights were nan by then, so it came from a gradient."
        if late.has_bad_parameters
        else "The weights were still finite."
    )
    return finding(
        KIND,
        f"{when} {weights} Where it was born is not known"
        + (": these lines have operations that can make one." if risky else "."),
        _fix_for(risky[0])
        if risky
        else "Check the data with `isfinite()`, or run under `torch.autograd.detect_anomaly()`.",
        LESSON,
        [*((each, f"has `{each.name}`, which can make one") for each in risky), (late.place, "computes the gradients")],
    )


def _could_fail(operation: Operation) -> bool:
    """A division by a number cannot, nor can a whole power."""
    if operation.name in ("div", "pow") and not isinstance(second := operation.argument(1, "other"), Value):
        return operation.name == "pow" and isinstance(second, float) and second < 1
    return True


def _ranges(operation: Operation) -> str:
    ranges = [f"{each.low:.3g} to {each.high:.3g}" if each.size else "no elements" for each in operation.inputs[:2]]
    return f"{'inputs' if len(ranges) > 1 else 'an input'} of {' and '.join(ranges)}" if ranges else "its arguments"


def _fix_for(operation: Operation) -> str:
    name = {
        "rdiv": "div",
        "reciprocal": "div",
        "log2": "log",
        "asin": "acos",
        "rsqrt": "sqrt",
        "log_softmax": "softmax",
    }.get(operation.name, operation.name)
    return _FIXES.get(name.rstrip("_"), "Keep its input inside the range where it and its derivative are finite.")


def _suppliers(operation: Operation) -> list[tuple[Where, str]]:
    inputs = operation.inputs[::-1] if operation.name.startswith("div") else operation.inputs
    return [(made_by(origin(each)), "makes its input") for each in inputs[:2] if not each.parameter]

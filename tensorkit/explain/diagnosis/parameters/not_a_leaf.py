"""What is meant as a parameter is the result of an operation, so its `.grad` stays None."""

from ...recording.run import Value
from ..evidence import Evidence, by_line, outermost_apart
from ..findings import Finding, Places, finding
from ..lessons import LEAVES, UPDATING
from ..phrases import described


def check(evidence: Evidence) -> Finding | None:
    """Most such programs raise. One that skips a `.grad` of None goes on, and asks the same tensor again and again."""
    reads = [each for each in evidence.operations if each.name == "grad" and each.passes and not each.outputs]
    for repeats in by_line(each for each in reads if each.inputs[0].requires_grad and not each.inputs[0].parameter):
        if len({each.passes for each in repeats}) > 3:
            return explain(repeats[0].inputs[0], [(repeats[0], "finds that its `.grad` is None")])
    return None


def explain(value: Value, symptoms: Places) -> Finding | None:
    maker = value.source
    if not maker:
        return None
    what = "a tensor that is no leaf" if value.requires_grad else "a new tensor that does not require grad"
    if value.is_from_gradient:
        fix, lesson = "Update in place, with `w -= lr * w.grad` under `torch.no_grad()`.", UPDATING
    else:
        fix, lesson = "Scale or convert the tensor first, and call `requires_grad_()` on it last.", LEAVES
    return finding(
        "not-a-leaf",
        f"{described(maker)} makes {what}, and that is used as a parameter. Only a leaf that requires grad gets a "
        "`.grad`, or can be given to an optimizer.",
        fix,
        lesson,
        [(maker, "makes it"), *symptoms, (outermost_apart(maker.stack, ()), "leads to that line")],
        maker,
    )

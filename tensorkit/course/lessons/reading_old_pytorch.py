"""The exercises of the lesson "Reading old PyTorch"."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import CodeType
from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import Exercise, Verdict, exercise
from tensorkit.course.checking.trials import Function
from tensorkit.course.exercises import STOPPED
from tensorkit.course.mixed_values import mixed
from tensorkit.explain.wording import kind_of

OLD_NAMES = {
    "Variable": "A tensor needs no wrapping.",
    "data": "Use `detach()`, `item()` or `no_grad`.",
    **{f"{kind}Tensor": "It names a device as well as a dtype." for kind in ("Float", "Double", "Half", "Byte")},
}


class _Port(Exercise):
    """Old code is ported when it gives the right results, and has none of the old names left in it."""

    def _judge(self, answer: Function) -> Verdict:
        verdict = super()._judge(answer)
        if verdict and hasattr(answer, "__code__"):
            for name in _names_in(answer.__code__):
                if name in OLD_NAMES:
                    return Verdict("wrong", f"Right results, but `{name}` is still there. {OLD_NAMES[name]}")
        return verdict


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # An inner function or a comprehension.
            yield from _names_in(constant)
        elif isinstance(constant, str) and constant.startswith("torch."):  # What x.type() is compared with.
            yield constant.rpartition(".")[2]


def _port(*, inputs: Callable[[Any], Sequence[Any]], hints: Sequence[str]) -> Callable[[Function], Exercise]:
    return lambda solution: _Port(solution, inputs=inputs, hints=hints)


@_port(
    inputs=lambda torch: [
        (torch.tensor([8.0, 4.0], requires_grad=True), 3),
        (torch.tensor([-2.0, 1.0, 6.0], requires_grad=True), 2),
        (torch.tensor([0.3], requires_grad=True), 1),
    ],
    hints=[
        "Both uses of `.data` have to go, and each has its own replacement.",
        "A write to a leaf goes under `with torch.no_grad():`. A Python number comes from `item()`.",
    ],
)
def decay(w: Tensor, steps: int) -> list[float]:
    history = []
    for _ in range(steps):
        with torch.no_grad():
            w *= 0.5
        history.append(w[0].item())
    return history


@decay.mistake("One element of a tensor is now a 0-d view, which the next write changes. Take its `item()`.")
def _(w: Tensor, steps: int) -> list[Any]:
    history = []
    for _ in range(steps):
        w.data *= 0.5
        history.append(w.data[0])
    return history


@decay.mistake("`w[0]` is a 0-d view, which the next write changes. Take its `item()`.")
def _(w: Tensor, steps: int) -> list[Any]:
    history = []
    for _ in range(steps):
        with torch.no_grad():
            w *= 0.5
        history.append(w[0])
    return history


@decay.mistake("`.data` was there to keep the write out of the graph. Today `no_grad` does that.")
def _(w: Tensor, steps: int) -> None:
    w *= 0.5


@decay.mistake("`w = w * 0.5` only rebinds a name. The old code wrote to the caller's tensor.")
def _(w: Tensor, steps: int) -> list[float]:
    return [w[0].item() / 2 ** (step + 1) for step in range(steps)]


def _images(torch: Any) -> list[Tensor]:
    floats = [torch.tensor([[0.25, 1.0]], dtype=dtype) for dtype in (torch.float32, torch.float64, torch.float16)]
    return [
        torch.tensor([[0, 51], [102, 255]], dtype=torch.uint8),
        *floats,
        torch.tensor([0, 1, 1], dtype=torch.uint8),
        torch.tensor([-0.5, 3.0], dtype=torch.float16),
    ]


@_port(
    inputs=_images,
    hints=[
        "The old test asks two questions at once: is it `float32`, and is it on the CPU? Neither is the one you need.",
        "Ask whether `image.dtype == torch.uint8`, or use `image.is_floating_point()`.",
    ],
)
def as_floats(image: Tensor) -> Tensor:
    if image.is_floating_point():
        return image
    return image.float() / 255


@as_floats.mistake("`float32` is only one of the float dtypes. The others were taken for bytes.")
def _(image: Tensor) -> Tensor:
    return image if image.dtype == torch.float32 else image.float() / 255


@as_floats.mistake("An image of floats should come back as it is, in its own dtype.")
def _(image: Tensor) -> Tensor:
    return image.float() if image.is_floating_point() else image.float() / 255


@as_floats.mistake("A cast keeps the values, so the bytes still have to be divided by 255.")
def _(image: Tensor) -> Tensor:
    return image if image.is_floating_point() else image.float()


@as_floats.mistake("The bytes came back as they were. If you use `is_floating_point`, call it, with `()`.")
def _(image: Tensor) -> Tensor:
    return image


def _data_sets(torch: Any) -> list[tuple[Tensor, ...]]:
    return [
        (torch.rand(6, 2), torch.randint(0, 3, (6,)), torch.rand(4, 2), torch.randint(0, 3, (4,))),
        (torch.rand(6, 3), torch.randint(0, 3, (6,)), torch.rand(4, 3), torch.randint(0, 3, (4,))),
        (
            mixed(torch, 7, 2),
            mixed(torch, 7, 2).argmax(1) * 2,
            -mixed(torch, 9, 2),
            torch.tensor([2, 0, 2, 0, 0, 1, 2, 2, 1]),
        ),
        # One that the model can learn, so that it makes fewer errors than any fixed guess does.
        (4 * torch.eye(3), torch.tensor([0, 1, 2]), 4 * torch.eye(3)[[2, 0, 1, 2]], torch.tensor([2, 0, 1, 2])),
    ]


@_port(
    inputs=_data_sets,
    hints=[
        "Two lines raise errors. Fix those first, with the help of the table of changes.",
        "Two more have changed in silence. What did `volatile` promise? What did `sum()` of a plain tensor give?",
        "You need `item()` twice, `~` once, and `with torch.no_grad():`. Then drop each `Variable` and `.data`.",
    ],
)
def train_and_test(x: Tensor, labels: Tensor, test_x: Tensor, test_labels: Tensor) -> dict[str, Any]:
    model = torch.nn.Linear(x.size(1), 3)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
    losses = []
    for _ in range(5):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(x), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    with torch.no_grad():
        scores = model(test_x)
    right = scores.argmax(1) == test_labels
    return {"losses": losses, "scores": scores, "errors": (~right).sum().item()}


def _ported_but_for(torch: Any, data: tuple[Tensor, ...], *left: str) -> dict[str, Any]:
    """What the script returns when some of its parts have been left as they were."""
    x, labels, test_x, test_labels = data
    model = torch.nn.Linear(x.size(1), 3)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
    losses = []
    for _ in range(5):
        optimizer.zero_grad()
        (loss := torch.nn.functional.cross_entropy(model(x), labels)).backward()
        optimizer.step()
        losses.append(loss if "losses" in left else loss.item())
    with torch.set_grad_enabled("scores" in left):
        scores = model(test_x)
    errors = (scores.argmax(1) != test_labels).sum()
    return {"losses": losses, "scores": scores, "errors": errors if "errors" in left else errors.item()}


LOSS_ADVICE = "A list of loss tensors keeps every iteration's graph. `loss.data[0]` was a number: use `item()`."
SUM_ADVICE = "In 0.3 the sum of a plain tensor was a Python number. Today it needs `item()`."


@train_and_test.mistake("A loss used to have shape `(1,)`, and now has no axis to index.")
def _(*data: Tensor) -> Tensor:
    raise IndexError("invalid index of a 0-dim tensor")  # As far as the two libraries word it alike.


@train_and_test.mistake("A mask used to hold the numbers 0 and 1. Now it holds bools, and `~` inverts it.")
def _(*data: Tensor) -> Tensor:
    return 1 - (data[1] == 0)


@train_and_test.mistake(LOSS_ADVICE)
def _(*data: Tensor) -> dict[str, Any]:
    return _ported_but_for(torch, data, "losses")


@train_and_test.mistake(LOSS_ADVICE)
def _(*data: Tensor) -> dict[str, Any]:
    return _ported_but_for(torch, data, "losses", "scores", "errors")


@train_and_test.mistake(SUM_ADVICE)
def _(*data: Tensor) -> dict[str, Any]:
    return _ported_but_for(torch, data, "scores", "errors")


@train_and_test.mistake(SUM_ADVICE)
def _(*data: Tensor) -> dict[str, Any]:
    return _ported_but_for(torch, data, "errors")


@train_and_test.mistake("`~right.sum()` sums first, and then inverts the number. Write `(~right).sum()`.")
def _(*data: Tensor) -> dict[str, Any]:
    results = _ported_but_for(torch, data)
    return {**results, "errors": ~(len(data[3]) - results["errors"])}


@train_and_test.mistake("`volatile` does nothing now, so the test was recorded. Run it under `torch.no_grad()`.")
def _(*data: Tensor) -> dict[str, Any]:
    return _ported_but_for(torch, data, "scores")


FALSE_CLAIMS = {1, 3, 4, 6, 8}
EXPERIMENTS = {
    1: "Print the shape of `torch.LongTensor(7)`.",
    2: "Make all three, and compare their shapes.",
    3: "Copy its line letter for letter, and then print `(w * 2).grad_fn`.",
    4: "Try it on a transposed matrix too.",
    5: "Call `torch.cat` both ways, and compare the results with `torch.equal`.",
    6: "Print `torch.tensor([9]) / 2`.",
    7: "Try it on a tensor that requires grad. Write to the array, and then look at the tensor.",
    8: "Keep `old = w.detach()` before the line, and then ask `shares_memory(old, w)`.",
}
BACKWARDS_ADVICE = "Those are the claims that hold. Return the others."


class _FactCheck(Exercise):
    """A wrong answer is told which experiment to run, where a plain check would give away the whole list."""

    def _judge(self, answer: Function) -> Verdict:
        verdict = super()._judge(answer)
        if verdict.status == "blank" or verdict.message == STOPPED:
            return verdict
        try:
            numbers = answer()
        except (Exception, SystemExit):
            return verdict
        if not isinstance(numbers, list | tuple | set):
            return replace(verdict, message=f"Your result is {kind_of(numbers)}, but should be a list of numbers.")
        if strays := [number for number in numbers if number not in list(EXPERIMENTS)]:
            return replace(verdict, message=f"There is no claim `{strays[0]!r}`. They go from 1 to {len(EXPERIMENTS)}.")
        misjudged = sorted(FALSE_CLAIMS ^ set(numbers))
        if not misjudged:
            return Verdict("right", f"Right, on all {len(EXPERIMENTS)} claims.")
        if len(misjudged) == len(EXPERIMENTS):
            return replace(verdict, message=BACKWARDS_ADVICE)
        score = f"You are right about {len(EXPERIMENTS) - len(misjudged)} of the {len(EXPERIMENTS)} claims."
        return replace(verdict, message=f"{score} Test claim {misjudged[0]} again. {EXPERIMENTS[misjudged[0]]}")


def _fact_check(solution: Function) -> Exercise:
    hints = [
        "One example that works proves little. Look for the input that would break the claim.",
        "A line that raises no error may still have done nothing. Check its effect.",
        f"{len(FALSE_CLAIMS)} of the claims are false.",
    ]
    return _FactCheck(solution, inputs=lambda torch: [()], hints=hints)


@_fact_check
def false_claims() -> list[int]:
    return [1, 3, 4, 6, 8]


@false_claims.mistake(BACKWARDS_ADVICE)
def _() -> list[int]:
    return [2, 5, 7]


@false_claims.mistake(EXPERIMENTS[3])
def _() -> list[int]:
    return [1, 4, 6, 8]


def _close_calls(torch: Any) -> tuple[Tensor, ...]:
    """One sensor is high, so that the alarm depends on another, which is at 0.5 or just above it."""
    levels = [[0.9, 0.5, 0], [0, 0.9, 0.5], [0.5, 0, 0.9], [0.9, 0.51, 0], [0, 0.9, 0.51], [0.51, 0, 0.9]]
    return torch.tensor([0, 60, 125, 180, 1439, 1380]), *torch.tensor(levels).t()


def _readings(torch: Any) -> list[tuple[Tensor, ...]]:
    return [
        (torch.tensor([30, 150, 200]), *torch.tensor([[0.9, 0.8, 0.1], [0.1, 0.7, 0.9], [0.2, 0.1, 0.6]])),
        (torch.tensor([59, 61, 600, 719]), *torch.tensor([[0.6, 0, 0, 1], [0.7, 0, 1, 0], [0.8, 0, 0, 1]])),
        _close_calls(torch),
    ]


@exercise(
    inputs=_readings,
    hints=[
        "Print `votes`. What is its dtype, and what was it in 2018?",
        "`True + True` is `True` in a tensor of bools. Cast with `long()` before you add.",
        "The last line has changed its meaning too. Whole hours need `//`.",
    ],
)
def alarm_hours(minutes: Tensor, smoke: Tensor, heat: Tensor, gas: Tensor) -> Tensor:
    votes = (smoke > 0.5).long() + (heat > 0.5).long() + (gas > 0.5).long()
    return minutes[votes >= 2] // 60


@alarm_hours.mistake("The alarms are back. But `/` no longer drops the fraction, as it did up to PyTorch 1.5.")
def _(minutes: Tensor, smoke: Tensor, heat: Tensor, gas: Tensor) -> Tensor:
    return minutes[(torch.stack([smoke, heat, gas]) > 0.5).sum(0) >= 2] / 60


@alarm_hours.mistake("That sounds the alarm when any one sensor is high. It should take two.")
def _(minutes: Tensor, smoke: Tensor, heat: Tensor, gas: Tensor) -> Tensor:
    return minutes[(smoke > 0.5) | (heat > 0.5) | (gas > 0.5)] // 60


@alarm_hours.mistake("The hours are integers now. But a sum of bools never reaches 2, even if you cast it afterward.")
def _(minutes: Tensor, smoke: Tensor, heat: Tensor, gas: Tensor) -> Tensor:
    return minutes[:0] // 60


@alarm_hours.mistake("The first `+` is still between two bools, so those two sensors have one vote between them.")
def _(minutes: Tensor, smoke: Tensor, heat: Tensor, gas: Tensor) -> Tensor:
    return minutes[(smoke > 0.5) + (heat > 0.5) + (gas > 0.5).long() >= 2] // 60

"""The exercises of the lesson "The memory of training"."""

import weakref
from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


def _models(torch: Any) -> list[Any]:
    partly_frozen = torch.nn.Sequential(torch.nn.Linear(4, 3), torch.nn.Linear(3, 1))
    partly_frozen[0].requires_grad_(False)
    return [torch.nn.Linear(3, 2), partly_frozen, torch.nn.Linear(2, 5).double()]


@exercise(
    inputs=_models,
    hints=[
        "Loop over `model.parameters()`. Each takes `numel() * element_size()` bytes.",
        "Count a parameter four times if it requires grad, and once if it is frozen.",
    ],
)
def adam_bytes(model: Any) -> int:
    total = 0
    for parameter in model.parameters():
        copies = 4 if parameter.requires_grad else 1
        total += copies * parameter.numel() * parameter.element_size()
    return total


@adam_bytes.mistake("A frozen parameter gets no gradient and no optimizer state, so it counts only once.")
def _(model: Any) -> int:
    return sum(4 * p.numel() * p.element_size() for p in model.parameters())


@adam_bytes.mistake("A frozen parameter still takes up its own bytes.")
def _(model: Any) -> int:
    return sum(4 * p.numel() * p.element_size() for p in model.parameters() if p.requires_grad)


@adam_bytes.mistake("Not every dtype takes 4 bytes. Ask for `element_size()`.")
def _(model: Any) -> int:
    return sum((16 if p.requires_grad else 4) * p.numel() for p in model.parameters())


@adam_bytes.mistake("16 bytes is right only for a float32 parameter that is not frozen.")
def _(model: Any) -> int:
    return sum(16 * p.numel() for p in model.parameters())


@adam_bytes.mistake("Count four tensors for a trained parameter: itself, its gradient, and Adam's two averages.")
def _(model: Any) -> int:
    return sum((3 if p.requires_grad else 1) * p.numel() * p.element_size() for p in model.parameters())


def _batches_to_split(torch: Any) -> list[tuple[Any, Any, Tensor, Tensor, int]]:
    class WatchedLinear(torch.nn.Linear):  # type: ignore[misc]
        """The whole batch at once gives the same step. So this layer notes it in a buffer, which the check compares."""

        def __init__(self, size: int) -> None:
            super().__init__(2, 3)
            self.size, self.awaiting_backward = size, 0
            self.register_buffer("kept_too_many_examples", torch.tensor(False))

        def forward(self, x: Tensor) -> Any:
            output = super().forward(x)
            if self.awaiting_backward + len(x) > self.size:
                self.kept_too_many_examples.fill_(True)
            if output.requires_grad:
                self.awaiting_backward += len(x)
                output.register_hook(self.note_backward)
            return output

        def note_backward(self, grad: Tensor) -> None:
            self.awaiting_backward -= len(grad)

    calls = []
    for count, size in [(4, 2), (5, 3)]:
        model = WatchedLinear(size)
        if count == 5:
            model(torch.ones(2)).sum().backward()
        optimizer = torch.optim.SGD(model.parameters(), lr=0.5, weight_decay=0.1)
        calls.append((model, optimizer, mixed(torch, count, 2) / 4, torch.arange(count) % 3, size))
    return calls


@exercise(
    inputs=_batches_to_split,
    hints=[
        "Call `zero_grad()` once before the loop, `backward()` inside it, and `step()` once after it.",
        "Loop over `zip(x.split(size), labels.split(size))`, and multiply each loss by its share of the examples.",
    ],
)
def accumulated_step(model: Any, optimizer: Any, x: Tensor, labels: Tensor, size: int) -> None:
    optimizer.zero_grad()
    for part, answers in zip(x.split(size), labels.split(size), strict=True):
        loss = torch.nn.functional.cross_entropy(model(part), answers)
        (loss * len(part) / len(x)).backward()
    optimizer.step()


@accumulated_step.mistake("The gradients add up to too much. Multiply each loss by its share of the examples.")
def _(model: Any, optimizer: Any, x: Tensor, labels: Tensor, size: int) -> None:
    optimizer.zero_grad()
    for part, answers in zip(x.split(size), labels.split(size), strict=True):
        torch.nn.functional.cross_entropy(model(part), answers).backward()
    optimizer.step()


@accumulated_step.mistake("Dividing by the number of micro-batches is right only if the last one is no shorter.")
def _(model: Any, optimizer: Any, x: Tensor, labels: Tensor, size: int) -> None:
    optimizer.zero_grad()
    for part, answers in zip(x.split(size), labels.split(size), strict=True):
        (torch.nn.functional.cross_entropy(model(part), answers) / len(x.split(size))).backward()
    optimizer.step()


@accumulated_step.mistake("`zero_grad()` inside the loop throws away all but the last micro-batch.")
def _(model: Any, optimizer: Any, x: Tensor, labels: Tensor, size: int) -> None:
    for part, answers in zip(x.split(size), labels.split(size), strict=True):
        optimizer.zero_grad()
        (torch.nn.functional.cross_entropy(model(part), answers) * len(part) / len(x)).backward()
    optimizer.step()


@accumulated_step.mistake("The model arrived with old gradients. Call `zero_grad()` before the loop.")
def _(model: Any, optimizer: Any, x: Tensor, labels: Tensor, size: int) -> None:
    for part, answers in zip(x.split(size), labels.split(size), strict=True):
        (torch.nn.functional.cross_entropy(model(part), answers) * len(part) / len(x)).backward()
    optimizer.step()


@accumulated_step.mistake("The step is right, but it saves no memory. Call `backward()` on each micro-batch in turn.")
def _(model: Any, optimizer: Any, x: Tensor, labels: Tensor, size: int) -> None:
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(model(x), labels).backward()
    optimizer.step()


def _inferences(torch: Any) -> list[tuple[Any, Tensor]]:
    class WatchedLinear(torch.nn.Linear):  # type: ignore[misc]
        """Casting or detaching afterward gives the same result. So this layer notes how it ran, in buffers."""

        def __init__(self, in_features: int, out_features: int) -> None:
            super().__init__(in_features, out_features)
            self.register_buffer("recorded_a_graph", torch.tensor(False))
            self.register_buffer("ran_in_float32", torch.tensor(False))

        def forward(self, x: Tensor) -> Any:
            output = super().forward(x)
            self.recorded_a_graph.fill_(output.requires_grad)
            self.ran_in_float32.fill_(output.dtype == torch.float32)
            return output

    return [(WatchedLinear(3, 2).eval(), mixed(torch, 2, 3)), (WatchedLinear(1, 3).eval(), mixed(torch, 4, 1))]


@exercise(
    inputs=_inferences,
    hints=[
        "You need two context managers. One `with` can take both, with a comma between them.",
        'They are `torch.no_grad()` and `torch.autocast("cpu", dtype=torch.bfloat16)`.',
    ],
)
def infer(model: Any, x: Tensor) -> Any:
    with torch.no_grad(), torch.autocast("cpu", dtype=torch.bfloat16):
        return model(x)


@infer.mistake("Autocast still records a graph. Add `torch.no_grad()`.")
def _(model: Any, x: Tensor) -> Any:
    with torch.autocast("cpu", dtype=torch.bfloat16):
        return model(x)


@infer.mistake("That computes in float32. Run the model under `torch.autocast` too.")
def _(model: Any, x: Tensor) -> Any:
    with torch.no_grad():
        return model(x)


@infer.mistake("`detach()` comes too late: the activations have already been saved. Use `torch.no_grad()`.")
def _(model: Any, x: Tensor) -> Any:
    with torch.autocast("cpu", dtype=torch.bfloat16):
        return model(x).detach()


@infer.mistake("That computes in float32, and casts only the result. Run the model under `torch.autocast`.")
def _(model: Any, x: Tensor) -> Any:
    with torch.no_grad():
        return model(x).to(torch.bfloat16)


@infer.mistake("Casting a module changes it in place, and its weights lose their digits for good. Use autocast.")
def _(model: Any, x: Tensor) -> Any:
    with torch.no_grad():
        return model.to(torch.bfloat16)(x.to(torch.bfloat16))


@exercise(
    inputs=lambda torch: [(10, 13, 24), (10, 13, 25), (7, 12, 7), (10, 12, 9), (10, 12, 3)],
    hints=[
        "The difference between the two peaks is the cost of one example. What is left of `peak_1` is the fixed cost.",
        "Take the fixed cost from the budget, divide with `//`, and do not go below 0.",
    ],
)
def largest_batch(peak_1: int, peak_2: int, budget: int) -> int:
    per_example = peak_2 - peak_1
    fixed = peak_1 - per_example
    return max((budget - fixed) // per_example, 0)


@largest_batch.mistake("The parameters and the optimizer's state are paid for once, not for each example.")
def _(peak_1: int, peak_2: int, budget: int) -> int:
    return budget // peak_1


@largest_batch.mistake("`peak_1` already includes one example.")
def _(peak_1: int, peak_2: int, budget: int) -> int:
    return max((budget - peak_1) // (peak_2 - peak_1), 0)


@largest_batch.mistake("If not even one example fits, return 0.")
def _(peak_1: int, peak_2: int, budget: int) -> int:
    return (budget - peak_1) // (peak_2 - peak_1) + 1


def _evaluations(torch: Any) -> list[tuple[Any, list[tuple[Tensor, Tensor]]]]:
    class WatchedLinear(torch.nn.Linear):  # type: ignore[misc]
        """A leak changes no result. So this layer notes it in a buffer, which the check compares."""

        def __init__(self) -> None:
            super().__init__(2, 3)
            self.register_buffer("graphs_piled_up", torch.tensor(False))
            self.saved: list[weakref.ref[Tensor]] = []

        def forward(self, x: Tensor) -> Any:
            if sum(saved() is not None for saved in self.saved) > 1:  # The last batch's loss may still have a name.
                self.graphs_piled_up.fill_(True)
            x = x.clone()  # Only the graph keeps this copy alive.
            self.saved.append(weakref.ref(x))
            return super().forward(x)

    batches = [(mixed(torch, count, 2), torch.arange(count) % 3) for count in (3, 4, 1, 2)]
    return [(WatchedLinear().eval(), batches), (WatchedLinear().eval(), batches[:3])]


@exercise(
    inputs=_evaluations,
    hints=[
        "The `item()` comes too late. What does `total` keep alive while the loop runs?",
        "Nothing here calls `backward()`, so nothing needs a graph. Put the loop under `torch.no_grad()`.",
    ],
)
def evaluate(model: Any, batches: Any) -> Any:
    total, count = 0.0, 0
    with torch.no_grad():
        for x, labels in batches:
            total += torch.nn.functional.cross_entropy(model(x), labels, reduction="sum").item()
            count += len(labels)
    return total / count


@evaluate.mistake("The loss is right, but the graphs of earlier batches were still alive when the next one began.")
def _(model: Any, batches: Any) -> Any:
    total = torch.tensor(0.0)
    for x, labels in batches:
        total += torch.nn.functional.cross_entropy(model(x), labels, reduction="sum")
    return total.item() / sum(len(labels) for _, labels in batches)

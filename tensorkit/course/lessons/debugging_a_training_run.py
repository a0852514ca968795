"""The exercises of the lesson "Debugging a training run"."""

from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


@exercise(
    inputs=lambda torch: [torch.tensor(labels) for labels in ([0, 0, 1, 0], [2, 0, 1], [1, 3, 0, 1, 2, 1, 3])],
    hints=[
        "`torch.bincount(labels)` counts each class. Divide by the number of labels to get the shares.",
        "Multiply each share by its own log, add those up, change the sign, and finish with `item()`.",
    ],
)
def baseline_loss(labels: Tensor) -> Any:
    shares = torch.bincount(labels) / len(labels)
    return -(shares * shares.log()).sum().item()


@baseline_loss.mistake("That is the loss of equal probabilities. Predicting each class's share can do better.")
def _(labels: Tensor) -> Any:
    return torch.tensor(len(labels.unique())).log().item()


@baseline_loss.mistake("The log of a share is negative. Put a minus in front.")
def _(labels: Tensor) -> Any:
    shares = torch.bincount(labels) / len(labels)
    return (shares * shares.log()).sum().item()


@baseline_loss.mistake("Use `sum`, not `mean`. Multiplying by the shares has already made it an average.")
def _(labels: Tensor) -> Any:
    shares = torch.bincount(labels) / len(labels)
    return -(shares * shares.log()).mean().item()


@baseline_loss.mistake("Those are counts. Divide them by `len(labels)` to get the shares.")
def _(labels: Tensor) -> Any:
    counts = torch.bincount(labels)
    return -(counts * counts.log()).sum().item()


@baseline_loss.mistake("The number is right. Finish with `item()`.")
def _(labels: Tensor) -> Any:
    shares = torch.bincount(labels) / len(labels)
    return -(shares * shares.log()).sum()


def _batches(torch: Any) -> list[tuple[Any, Any, Tensor, Tensor, int]]:
    calls = []
    for labels, iterations in [([2, 0], 3), ([1, 0, 0], 1)]:
        model = torch.nn.Linear(2, 3)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.25)
        calls.append((model, optimizer, mixed(torch, len(labels), 2), torch.tensor(labels), iterations))
    return calls


@exercise(
    inputs=_batches,
    hints=[
        "Begin with an empty list. Each iteration has `zero_grad()`, the loss, `backward()` and `step()`.",
        "The loss is `F.cross_entropy(model(images), labels)`. Append `loss.item()` at every iteration.",
    ],
)
def overfit(model: Any, optimizer: Any, images: Tensor, labels: Tensor, iterations: int) -> Any:
    losses = []
    for _ in range(iterations):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


@overfit.mistake("The gradients of earlier iterations are still in `.grad`. Call `optimizer.zero_grad()` in the loop.")
def _(model: Any, optimizer: Any, images: Tensor, labels: Tensor, iterations: int) -> Any:
    losses = []
    for _ in range(iterations):
        loss = torch.nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


@overfit.mistake("The weights never move. Call `backward()` and then `step()`, with no `zero_grad()` between.")
def _(model: Any, optimizer: Any, images: Tensor, labels: Tensor, iterations: int) -> Any:
    return [torch.nn.functional.cross_entropy(model(images), labels).item() for _ in range(iterations)]


@overfit.mistake("The training is right. Append `loss.item()`, so that the list does not keep every graph.")
def _(model: Any, optimizer: Any, images: Tensor, labels: Tensor, iterations: int) -> Any:
    losses = []
    for _ in range(iterations):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss)
    return losses


def _after_backward(torch: Any) -> list[Any]:
    """Gradients that are None, all 0, partly 0, all negative, and that add up to 0."""
    models = []
    for weight, bias in [(None, [0.0, 0.5]), ([[0.0], [0.0]], [-1.0, -2.0]), ([[1.0], [-1.0]], [-0.001, 0.0])]:
        model = torch.nn.Linear(1, 2)
        model.weight.grad = None if weight is None else torch.tensor(weight)
        model.bias.grad = torch.tensor(bias)
        models.append(model)
    return [*models, torch.nn.Sequential(torch.nn.Linear(1, 1))]


@exercise(
    inputs=_after_backward,
    hints=[
        "Loop over `model.named_parameters()`, which gives each name with its parameter.",
        "Test `parameter.grad is None` first. Only a tensor can be asked `(parameter.grad == 0).all()`.",
    ],
)
def without_gradient(model: Any) -> Any:
    names = []
    for name, parameter in model.named_parameters():
        if parameter.grad is None or (parameter.grad == 0).all():
            names.append(name)
    return names


@without_gradient.mistake("That finds the gradients that are `None`. A gradient of all zeros teaches nothing either.")
def _(model: Any) -> Any:
    return [name for name, each in model.named_parameters() if each.grad is None]


@without_gradient.mistake("Some zeros are normal, as for a pixel that is always blank. Use `all()`, not `any()`.")
def _(model: Any) -> Any:
    return [name for name, each in model.named_parameters() if each.grad is None or (each.grad == 0).any()]


@without_gradient.mistake("Positive and negative elements can add up to 0. Compare each element with 0.")
def _(model: Any) -> Any:
    return [name for name, each in model.named_parameters() if each.grad is None or each.grad.sum() == 0]


@without_gradient.mistake("`.grad` can be `None`, which is not a tensor. Test for that first, with `is None`.")
def _(model: Any) -> Any:
    return [name for name, each in model.named_parameters() if (each.grad == 0).all()]


def _before_a_step(torch: Any) -> list[tuple[Tensor, Any]]:
    calls = []
    for shape, is_optimized in [((2, 3), True), ((3, 1), True), ((1, 2), False)]:
        weight, other = mixed(torch, *shape).requires_grad_(), torch.ones(1, requires_grad=True)
        (weight * other).exp().sum().backward()
        calls.append((weight, torch.optim.SGD([weight if is_optimized else other], lr=0.1)))
    return calls


@exercise(
    inputs=_before_a_step,
    hints=[
        "`step()` writes into the weight, so take a copy first: `before = weight.detach().clone()`.",
        "After the step, divide `(weight - before).norm()` by `before.norm()`, and finish with `item()`.",
    ],
)
def update_ratio(weight: Tensor, optimizer: Any) -> Any:
    before = weight.clone()
    optimizer.step()
    return ((weight - before).norm() / before.norm()).item()


@update_ratio.mistake("Your `before` changed with the weight, because they share memory. Use `clone()`.")
def _(weight: Tensor, optimizer: Any) -> Any:
    before = weight.detach()
    optimizer.step()
    return ((weight - before).norm() / before.norm()).item()


@update_ratio.mistake("Divide by the norm of the weight as it was before the step.")
def _(weight: Tensor, optimizer: Any) -> Any:
    before = weight.clone()
    optimizer.step()
    return ((weight - before).norm() / weight.norm()).item()


@update_ratio.mistake("That is how much the norm changed. Subtract the weights first, and take the norm of that.")
def _(weight: Tensor, optimizer: Any) -> Any:
    before = weight.clone()
    optimizer.step()
    return ((weight.norm() - before.norm()) / before.norm()).item()


@update_ratio.mistake("That is the size of the update. Divide it by the size of the weight.")
def _(weight: Tensor, optimizer: Any) -> Any:
    before = weight.clone()
    optimizer.step()
    return (weight - before).norm().item()


@update_ratio.mistake("The number is right. Finish with `item()`.")
def _(weight: Tensor, optimizer: Any) -> Any:
    before = weight.clone()
    optimizer.step()
    return (weight - before).norm() / before.norm()


@exercise(
    inputs=lambda torch: [
        (mixed(torch, 5, 2), torch.arange(5), 2),
        (mixed(torch, 6, 1), torch.tensor([3, 1, 4, 0, 5, 9]), 3),
    ],
    hints=[
        "Look at what the model is given. Run `show_labelled` on the first batch that this function returns.",
        "The images are put in a new order. Are the labels?",
    ],
)
def make_batches(images: Tensor, labels: Tensor, batch_size: int) -> Any:
    order = torch.randperm(len(images))
    image_batches = images[order].split(batch_size)
    label_batches = labels[order].split(batch_size)
    return list(zip(image_batches, label_batches, strict=True))


@make_batches.mistake("Each call of `randperm` gives another order. Use the same one for the images and the labels.")
def _(images: Tensor, labels: Tensor, batch_size: int) -> Any:
    images, labels = images[torch.randperm(len(images))], labels[torch.randperm(len(images))]
    return list(zip(images.split(batch_size), labels.split(batch_size), strict=True))


@make_batches.mistake("Each image has its own label now, but the shuffle has gone. Shuffle both, in the same order.")
def _(images: Tensor, labels: Tensor, batch_size: int) -> Any:
    return list(zip(images.split(batch_size), labels.split(batch_size), strict=True))

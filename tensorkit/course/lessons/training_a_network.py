"""The exercises of the lesson "Training a network"."""

from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


@exercise(
    inputs=lambda torch: [(64, 16, 10), (4, 5, 3), (6, 1, 2)],
    result_inputs=lambda torch, pixels, hidden, classes: [mixed(torch, 3, 2, pixels // 2)],
    hints=[
        "Give `nn.Sequential` the four layers. `nn.Flatten()` and `nn.ReLU()` need no sizes, just parentheses.",
        "`nn.Linear` takes the number of inputs, then the number of outputs. The first is `nn.Linear(pixels, hidden)`.",
    ],
)
def make_network(pixels: int, hidden: int, classes: int) -> Any:
    return torch.nn.Sequential(
        torch.nn.Flatten(),
        torch.nn.Linear(pixels, hidden),
        torch.nn.ReLU(),
        torch.nn.Linear(hidden, classes),
    )


@make_network.mistake("With no activation function between them, two linear layers do no more than one.")
def _(pixels: int, hidden: int, classes: int) -> Any:
    return torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(pixels, hidden), torch.nn.Linear(hidden, classes))


@make_network.mistake("A linear layer needs each image as one row, so begin with `nn.Flatten()`.")
def _(pixels: int, hidden: int, classes: int) -> Any:
    return torch.nn.Sequential(torch.nn.Linear(pixels, hidden), torch.nn.ReLU(), torch.nn.Linear(hidden, classes))


@make_network.mistake("That is the order of the weight's shape. `nn.Linear` itself takes the inputs first.")
def _(pixels: int, hidden: int, classes: int) -> Any:
    first, last = torch.nn.Linear(hidden, pixels), torch.nn.Linear(classes, hidden)
    return torch.nn.Sequential(torch.nn.Flatten(), first, torch.nn.ReLU(), last)


@make_network.mistake("`pixels` is the number in the whole image, not along one side.")
def _(pixels: int, hidden: int, classes: int) -> Any:
    first, last = torch.nn.Linear(pixels * pixels, hidden), torch.nn.Linear(hidden, classes)
    return torch.nn.Sequential(torch.nn.Flatten(), first, torch.nn.ReLU(), last)


@make_network.mistake("Leave out the last `nn.ReLU()`. A logit must be free to be negative.")
def _(pixels: int, hidden: int, classes: int) -> Any:
    first, last = torch.nn.Linear(pixels, hidden), torch.nn.Linear(hidden, classes)
    return torch.nn.Sequential(torch.nn.Flatten(), first, torch.nn.ReLU(), last, torch.nn.ReLU())


def _scored(torch: Any) -> list[tuple[Tensor, Tensor]]:
    three = torch.tensor([[2.0, 0.0, 1.0], [0.0, 3.0, 1.0], [1.0, 4.0, 0.0]])
    four = torch.tensor([[1.0, -1.0], [0.0, 2.0], [-3.0, -2.0], [5.0, 6.0]])
    return [
        (three, torch.tensor([0, 1, 2])),
        (four, torch.tensor([1, 0, 0, 1])),
        (mixed(torch, 3, 5), torch.tensor([3, 0, 0])),
        (mixed(torch, 1, 2), torch.tensor([1])),
    ]


@exercise(
    inputs=_scored,
    hints=[
        "The prediction for an image is the index of the highest logit in its row: `argmax`, with a `dim`.",
        "Compare the predictions with the labels. The mean of that mask, cast to floats, is the accuracy.",
    ],
)
def accuracy(logits: Tensor, labels: Tensor) -> Any:
    return (logits.argmax(dim=1) == labels).float().mean().item()


@accuracy.mistake("That is how many are right. Divide by the number of images.")
def _(logits: Tensor, labels: Tensor) -> Any:
    return (logits.argmax(dim=1) == labels).sum().item()


@accuracy.mistake("That is a percentage. Give the fraction, from 0 to 1.")
def _(logits: Tensor, labels: Tensor) -> Any:
    return 100 * (logits.argmax(dim=1) == labels).float().mean().item()


@accuracy.mistake("Without `dim=1`, `argmax` finds one position in the whole batch. You need one for each row.")
def _(logits: Tensor, labels: Tensor) -> Any:
    return (logits.argmax() == labels).float().mean().item()


@accuracy.mistake("`dim=0` finds the best image for each class. You need the best class for each image.")
def _(logits: Tensor, labels: Tensor) -> Any:
    return (logits.argmax(dim=0) == labels).float().mean().item()


@accuracy.mistake("A mask has no mean until you cast it, with `.float()`.")
def _(logits: Tensor, labels: Tensor) -> Any:
    return (logits.argmax(dim=1) == labels).mean().item()


@accuracy.mistake("The number is right. Finish with `item()`.")
def _(logits: Tensor, labels: Tensor) -> Any:
    return (logits.argmax(dim=1) == labels).float().mean()


def _with_gradients(torch: Any) -> list[tuple[Tensor, Tensor]]:
    return [(logits.requires_grad_(), labels) for logits, labels in _scored(torch)]


@exercise(
    inputs=_with_gradients,
    hints=[
        "There are four steps: softmax along each row, pick the label's probability, take minus its log, and average.",
        "Two index tensors are read in pairs: `probabilities[torch.arange(len(labels)), labels]`.",
    ],
)
def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    probabilities = logits.softmax(dim=1)
    of_the_label = probabilities[torch.arange(len(labels)), labels]
    return -of_the_label.log().mean()


@cross_entropy.mistake("The log of a probability is negative. Put a minus in front, so that lower is better.")
def _(logits: Tensor, labels: Tensor) -> Tensor:
    return logits.softmax(dim=1)[torch.arange(len(labels)), labels].log().mean()


@cross_entropy.mistake("`dim=0` shares the probability among the images. Share it among the classes, with `dim=1`.")
def _(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.softmax(dim=0)[torch.arange(len(labels)), labels].log().mean()


@cross_entropy.mistake("`[:, labels]` takes every label from every row. Pair each row with its own label.")
def _(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.softmax(dim=1)[:, labels].log().mean()


@cross_entropy.mistake("`[labels]` picks whole rows. Give two index tensors: the row numbers, and then the labels.")
def _(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.softmax(dim=1)[labels].log().mean()


@cross_entropy.mistake("That is the sum. Take the mean, so that the loss does not grow with the batch.")
def _(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.softmax(dim=1)[torch.arange(len(labels)), labels].log().sum()


@cross_entropy.mistake("Take the log of each probability first, and the mean afterward.")
def _(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.softmax(dim=1)[torch.arange(len(labels)), labels].mean().log()


def _steps(torch: Any) -> list[tuple[Any, Any, Tensor, Tensor]]:
    calls = []
    for is_first_step in (True, False):
        model = torch.nn.Linear(2, 3)
        images, labels = torch.tensor([[1.0, 0.0], [0.5, 2.0]]), torch.tensor([2, 0])
        if not is_first_step:
            model(images).sum().backward()
        calls.append((model, torch.optim.SGD(model.parameters(), lr=0.5), images, labels))
    model = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(4, 2))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, weight_decay=0.5)
    return [*calls, (model, optimizer, mixed(torch, 3, 2, 2), torch.tensor([1, 0, 0]))]


@exercise(
    inputs=_steps,
    hints=[
        "Zero the gradients, run the forward and backward passes, and update. The optimizer does two of these.",
        "The forward pass is `loss = F.cross_entropy(model(images), labels)`.",
        "`optimizer.zero_grad()`, then the loss, `loss.backward()`, `optimizer.step()` and `return loss.item()`.",
    ],
)
def train_step(model: Any, optimizer: Any, images: Tensor, labels: Tensor) -> Any:
    optimizer.zero_grad()
    loss = torch.nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    return loss.item()


@train_step.mistake("The model arrived with old gradients, and they are in your step. Zero them before `backward()`.")
def _(model: Any, optimizer: Any, images: Tensor, labels: Tensor) -> Any:
    loss = torch.nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    return loss.item()


@train_step.mistake("Call `backward()` and then `step()`, each with its parentheses, and no `zero_grad()` between.")
def _(model: Any, optimizer: Any, images: Tensor, labels: Tensor) -> Any:
    loss = torch.nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.zero_grad()
    optimizer.step()
    return loss.item()


@train_step.mistake("`cross_entropy` takes the softmax itself. Give it the logits.")
def _(model: Any, optimizer: Any, images: Tensor, labels: Tensor) -> Any:
    optimizer.zero_grad()
    loss = torch.nn.functional.cross_entropy(model(images).softmax(dim=1), labels)
    loss.backward()
    optimizer.step()
    return loss.item()


@train_step.mistake("The step is right. Return `loss.item()`, so that the caller does not keep the graph.")
def _(model: Any, optimizer: Any, images: Tensor, labels: Tensor) -> Any:
    optimizer.zero_grad()
    loss = torch.nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    return loss


def _courses(torch: Any) -> list[tuple[Any, list[tuple[Tensor, Tensor]], int, float]]:
    batches = [(torch.tensor([[1.0, 0.0]]), torch.tensor([0])), (torch.tensor([[0.5, 2.0]]), torch.tensor([1]))]
    uneven = [(mixed(torch, count, 2), torch.arange(count) % 2) for count in (3, 2, 1)]
    return [(torch.nn.Linear(2, 2), *course) for course in [(batches, 2, 0.9), (batches, 3, 0.5), (uneven, 1, 0.75)]]


@exercise(
    inputs=_courses,
    hints=[
        "Momentum is a memory of earlier steps. Where is that memory kept?",
        "Count the optimizers that this function makes. One should last for the whole of the training.",
    ],
)
def train_with_momentum(model: Any, batches: Any, epochs: int, momentum: float) -> Any:
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=momentum)
    for _ in range(epochs):
        for images, labels in batches:
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(images), labels)
            loss.backward()
            optimizer.step()
    return loss.item()


@train_with_momentum.mistake("Better, but the momentum is still forgotten at the start of every epoch.")
def _(model: Any, batches: Any, epochs: int, momentum: float) -> Any:
    for _ in range(epochs):
        optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=momentum)
        for images, labels in batches:
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(images), labels)
            loss.backward()
            optimizer.step()
    return loss.item()


@train_with_momentum.mistake("Keep `zero_grad()`. Accumulated gradients never fade, as momentum does.")
def _(model: Any, batches: Any, epochs: int, momentum: float) -> Any:
    for _ in range(epochs):
        for images, labels in batches:
            loss = torch.nn.functional.cross_entropy(model(images), labels)
            loss.backward()
            torch.optim.SGD(model.parameters(), lr=0.05, momentum=momentum).step()
    return loss.item()

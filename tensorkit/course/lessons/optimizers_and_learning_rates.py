"""The exercises of the lesson "Optimizers and learning rates"."""

import math
from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise


def _with_velocity(torch: Any) -> list[tuple[Tensor, Tensor, Tensor, float, float]]:
    return [
        (torch.tensor([1.0, -2.0]), torch.tensor([3.0, -1.0]), torch.tensor([2.0, 4.0]), 0.1, 0.9),
        (torch.tensor([[0.5], [4.0]]), torch.tensor([[-2.0], [0.0]]), torch.zeros(2, 1), 0.25, 0.5),
    ]


@exercise(
    inputs=_with_velocity,
    hints=[
        "There is a line for each formula. Work out the new velocity first, and step with that.",
        "`velocity = beta * velocity + grad`. Then return the new `w` and the new `velocity`, in that order.",
    ],
)
def momentum_step(w: Tensor, grad: Tensor, velocity: Tensor, lr: float, beta: float) -> tuple[Tensor, Tensor]:
    velocity = beta * velocity + grad
    return w - lr * velocity, velocity


@momentum_step.mistake("That steps with the old velocity. Update the velocity first.")
def _(w: Tensor, grad: Tensor, velocity: Tensor, lr: float, beta: float) -> tuple[Tensor, Tensor]:
    return w - lr * velocity, beta * velocity + grad


@momentum_step.mistake("Some books write momentum as an average. PyTorch adds the whole gradient, with no `1 - beta`.")
def _(w: Tensor, grad: Tensor, velocity: Tensor, lr: float, beta: float) -> tuple[Tensor, Tensor]:
    velocity = beta * velocity + (1 - beta) * grad
    return w - lr * velocity, velocity


@momentum_step.mistake("Some books put the learning rate inside the velocity. PyTorch applies it in the update of `w`.")
def _(w: Tensor, grad: Tensor, velocity: Tensor, lr: float, beta: float) -> tuple[Tensor, Tensor]:
    velocity = beta * velocity - lr * grad
    return w + velocity, velocity


@momentum_step.mistake("The numbers are right, but `-=` writes to the caller's tensor. Make a new one.")
def _(w: Tensor, grad: Tensor, velocity: Tensor, lr: float, beta: float) -> tuple[Tensor, Tensor]:
    velocity = beta * velocity + grad
    w -= lr * velocity
    return w, velocity


def _with_averages(torch: Any) -> list[tuple[Tensor, Tensor, Tensor, Tensor, int, float]]:
    w, grad = torch.tensor([1.0, -2.0]), torch.tensor([3.0, -0.5])
    return [
        (w.clone(), grad.clone(), torch.tensor([0.5, 1.0]), torch.tensor([0.01, 0.04]), 3, 0.1),
        (w.clone(), grad.clone(), torch.zeros(2), torch.zeros(2), 1, 0.5),
        (torch.zeros(2), torch.tensor([0.0, 1e-8]), torch.zeros(2), torch.zeros(2), 1, 2.0),  # Here epsilon counts.
    ]


@exercise(
    inputs=_with_averages,
    hints=[
        "Update `m` and `v` first. Keep the corrected ones under other names, since you return the uncorrected ones.",
        "`m = 0.9 * m + 0.1 * grad`, and then `m_hat = m / (1 - 0.9**t)`. Do likewise for `v`, with `grad**2`.",
        "The new `w` is `w - lr * m_hat / (v_hat.sqrt() + 1e-8)`.",
    ],
)
def adam_step(w: Tensor, grad: Tensor, m: Tensor, v: Tensor, t: int, lr: float) -> tuple[Tensor, Tensor, Tensor]:
    m = 0.9 * m + 0.1 * grad
    v = 0.999 * v + 0.001 * grad**2
    m_hat = m / (1 - 0.9**t)
    v_hat = v / (1 - 0.999**t)
    return w - lr * m_hat / (v_hat.sqrt() + 1e-8), m, v


@adam_step.mistake("The bias correction is missing. Step with `m / (1 - 0.9**t)` and `v / (1 - 0.999**t)`.")
def _(w: Tensor, grad: Tensor, m: Tensor, v: Tensor, t: int, lr: float) -> tuple[Tensor, Tensor, Tensor]:
    m, v = 0.9 * m + 0.1 * grad, 0.999 * v + 0.001 * grad**2
    return w - lr * m / (v.sqrt() + 1e-8), m, v


@adam_step.mistake("Return the uncorrected `m` and `v`, or the next step will correct them a second time.")
def _(w: Tensor, grad: Tensor, m: Tensor, v: Tensor, t: int, lr: float) -> tuple[Tensor, Tensor, Tensor]:
    m, v = (0.9 * m + 0.1 * grad) / (1 - 0.9**t), (0.999 * v + 0.001 * grad**2) / (1 - 0.999**t)
    return w - lr * m / (v.sqrt() + 1e-8), m, v


@adam_step.mistake("Add `1e-8` after taking the square root, not before.")
def _(w: Tensor, grad: Tensor, m: Tensor, v: Tensor, t: int, lr: float) -> tuple[Tensor, Tensor, Tensor]:
    m, v = 0.9 * m + 0.1 * grad, 0.999 * v + 0.001 * grad**2
    return w - lr * m / (1 - 0.9**t) / (v / (1 - 0.999**t) + 1e-8).sqrt(), m, v


@adam_step.mistake("A gradient of 0 gives 0 / 0. Add `1e-8` to the denominator.")
def _(w: Tensor, grad: Tensor, m: Tensor, v: Tensor, t: int, lr: float) -> tuple[Tensor, Tensor, Tensor]:
    m, v = 0.9 * m + 0.1 * grad, 0.999 * v + 0.001 * grad**2
    return w - lr * m / (1 - 0.9**t) / (v / (1 - 0.999**t)).sqrt(), m, v


@exercise(
    inputs=lambda torch: [(0, 4, 10), (2, 4, 10), (3, 4, 10), (4, 4, 10), (6, 4, 10), (9, 4, 10), (3, 0, 4), (1, 3, 3)],
    hints=[
        "Use an `if` for the warm-up. The rest needs `math.cos` and `math.pi`.",
        "After the warm-up, `(t - warmup) / (total - warmup)` goes from 0 to 1.",
    ],
)
def warmup_cosine(t: int, warmup: int, total: int) -> float:
    if t < warmup:
        return (t + 1) / warmup
    progress = (t - warmup) / (total - warmup)
    return (1 + math.cos(math.pi * progress)) / 2


@warmup_cosine.mistake("Iterations count from 0, so `t / warmup` would waste the first on a learning rate of 0.")
def _(t: int, warmup: int, total: int) -> float:
    return t / warmup if t < warmup else (1 + math.cos(math.pi * (t - warmup) / (total - warmup))) / 2


@warmup_cosine.mistake("The cosine should start where the warm-up ends. Subtract `warmup` from `t` and from `total`.")
def _(t: int, warmup: int, total: int) -> float:
    return (t + 1) / warmup if t < warmup else (1 + math.cos(math.pi * t / total)) / 2


@warmup_cosine.mistake("A cosine goes from 1 to -1, and a negative rate climbs the loss. Add 1, and halve the sum.")
def _(t: int, warmup: int, total: int) -> float:
    return (t + 1) / warmup if t < warmup else math.cos(math.pi * (t - warmup) / (total - warmup))


def _gradients(torch: Any) -> list[tuple[list[Tensor], float]]:
    return [
        ([torch.tensor([3.0, -4.0]), torch.tensor([12.0])], 6.5),
        ([torch.tensor([[0.3], [-0.4]]), torch.tensor([0.1, 0.2, 0.0])], 2.0),
        ([torch.tensor([[0.5, -2.0], [1.0, 0.0]])], 0.5),
        ([torch.zeros(2)], 1.0),
    ]


@exercise(
    inputs=_gradients,
    check_sharing=False,
    hints=[
        "There is one norm for the whole list: add up the squares of every tensor's elements, and take the root.",
        "If that norm is above `max_norm`, multiply each gradient by `max_norm / norm`. Otherwise leave them alone.",
    ],
)
def clip(gradients: list[Tensor], max_norm: float) -> list[Tensor]:
    norm = math.sqrt(sum(grad.square().sum() for grad in gradients))
    return [grad * max_norm / max(norm, max_norm) for grad in gradients]


@clip.mistake("That clips each tensor by its own norm, which changes the direction. Use one norm for them all.")
def _(gradients: list[Tensor], max_norm: float) -> list[Tensor]:
    return [grad * max_norm / max(grad.norm().item(), max_norm) for grad in gradients]


@clip.mistake("That also makes small gradients larger. Scale only when the norm is above `max_norm`.")
def _(gradients: list[Tensor], max_norm: float) -> list[Tensor]:
    return [grad * max_norm / torch.cat([each.flatten() for each in gradients]).norm() for grad in gradients]


@clip.mistake("That clips each element, which changes the direction. Multiply them all by the same factor.")
def _(gradients: list[Tensor], max_norm: float) -> list[Tensor]:
    return [grad.clamp(-max_norm, max_norm) for grad in gradients]


@clip.mistake("Norms do not add up, but their squares do.")
def _(gradients: list[Tensor], max_norm: float) -> list[Tensor]:
    return [grad * max_norm / max(sum(each.norm().item() for each in gradients), max_norm) for grad in gradients]


@clip.mistake("Gradients that are all 0 have a norm of 0. Divide only when the norm is above `max_norm`.")
def _(gradients: list[Tensor], max_norm: float) -> list[Tensor]:
    norm = math.sqrt(sum(grad.square().sum() for grad in gradients))
    return [grad * min(1, max_norm / norm) for grad in gradients]


def _sweeps(torch: Any) -> list[tuple[Any, Any, list[float]]]:
    def make_model() -> Any:
        model = torch.nn.Linear(1, 1, bias=False)
        torch.nn.init.ones_(model.weight)
        return model

    def train(model: Any, optimizer: Any) -> float:
        optimizer.zero_grad()
        model.weight.square().sum().backward()
        optimizer.step()
        return float(model.weight.square().item())

    return [(make_model, train, [0.5, 0.1, 0.01]), (make_model, train, [0.2, 3.0])]


@exercise(
    inputs=_sweeps,
    hints=[
        "Compare its losses with the table in the section on sweeps. Which one agrees, and what is special about it?",
        "A new optimizer does not reset the weights. Each learning rate needs a new model.",
    ],
)
def sweep(make_model: Any, train: Any, rates: list[float]) -> list[float]:
    losses = []
    for lr in rates:
        model = make_model()
        losses.append(train(model, torch.optim.Adam(model.parameters(), lr=lr)))
    return losses


@sweep.mistake("The optimizer holds one model's parameters, and `train` is given another model. Make one for both.")
def _(make_model: Any, train: Any, rates: list[float]) -> list[float]:
    return [train(make_model(), torch.optim.Adam(make_model().parameters(), lr=lr)) for lr in rates]

"""The exercises of the lesson "Surprising gradients", and its plot of gradients."""

from collections.abc import Callable
from typing import Any, TypeAlias

import matplotlib.pyplot as plt

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise

Function: TypeAlias = Callable[[Tensor], Tensor]


def draw_gradients(library: Any, functions: dict[str, Function]) -> None:
    """Plot each elementwise function from -2 to 2, with the gradients that autograd gives for it."""
    curve, points = library.linspace(-2, 2, 401), library.arange(-8, 9) / 4
    rows = (len(functions) + 1) // 2
    figure = plt.figure(figsize=(4, 2.2 * rows), layout="constrained")
    for position, (name, f) in enumerate(functions.items(), start=1):
        x = points.clone().requires_grad_()
        f(x).sum().backward()
        panel = figure.add_subplot(rows, 2, position)
        panel.plot(curve, f(curve), label="value")
        panel.plot(points, x.grad, ".", label="gradient")
        panel.set(title=f"{name}: {x.grad[points == 0].item():g} at 0", xlabel="x", ylim=(-2.2, 2.2))
    figure.axes[0].legend(loc="lower left")
    plt.show()


def _fleets(torch: Any) -> list[Tensor]:
    fleets = [[[3.0, 4.0], [0.0, 0.0], [-5.0, 12.0]], [[0.0, 0.0, 0.0], [2.0, -3.0, 6.0]], [[0.003, -0.004]]]
    return [torch.tensor(positions, requires_grad=True) for positions in fleets]


@exercise(
    inputs=_fleets,
    hints=[
        "Either fix will do. You need one number for each row, so reduce along `dim=1`.",
        "Like `sum`, `norm` takes a `dim`.",
    ],
)
def distances(positions: Tensor) -> Tensor:
    return positions.norm(dim=1)


@distances.mistake("The root still sees a 0, where its derivative is `inf`. Nothing done after the root can help.")
def _(positions: Tensor) -> Tensor:
    return (positions**2).sum(dim=1).sqrt()


@distances.mistake("That is one number for the whole fleet. Reduce along `dim=1`.")
def _(positions: Tensor) -> Tensor:
    return positions.norm()


@distances.mistake("That is one number for each column. A robot is a row, so reduce along `dim=1`.")
def _(positions: Tensor) -> Tensor:
    return positions.norm(dim=0)


@distances.mistake("Those are the squares of the distances. The root is still needed.")
def _(positions: Tensor) -> Tensor:
    return (positions**2).sum(dim=1)


@distances.mistake("Unlike `sum`, `norm` does not take the axis first. Name it: `norm(dim=1)`.")
def _(positions: Tensor) -> Tensor:
    return positions.norm(1)


@distances.mistake("That moves the robot a little way from home. Add the epsilon after squaring.")
def _(positions: Tensor) -> Tensor:
    return ((positions + 1e-12) ** 2).sum(dim=1).sqrt()


def _journeys(torch: Any) -> list[tuple[Tensor, Tensor]]:
    return [
        (torch.tensor(km, requires_grad=True), torch.tensor(hours, requires_grad=True))
        for km, hours in [
            ([10.0, 3.0, 6.0], [2.0, 0.0, 0.5]),
            ([[0.0, 8.0], [0.0, 1.0]], [[0.0, 4.0], [1.0, 0.25]]),
            ([0.002, -1.5], [0.001, 3.0]),
        ]
    ]


@exercise(
    inputs=_journeys,
    hints=[
        "No division by 0 may happen at all, even in an element that you throw away.",
        "Use `where` twice: once to put 1 in place of each 0 in `hours`, and once to put 0 in the result.",
    ],
)
def speeds(km: Tensor, hours: Tensor) -> Tensor:
    safe = torch.where(hours > 0, hours, 1)
    return torch.where(hours > 0, km / safe, 0)


@speeds.mistake("The division by 0 still happened, and it is in the graph. Make `hours` safe before you divide.")
def _(km: Tensor, hours: Tensor) -> Tensor:
    return torch.where(hours > 0, km / hours, 0)


@speeds.mistake("The division is safe now, but the placeholder's result is still there. Replace it with 0.")
def _(km: Tensor, hours: Tensor) -> Tensor:
    return km / torch.where(hours > 0, hours, 1)


@speeds.mistake("An epsilon avoids `inf`, but gives a huge speed. Those elements should be 0.")
def _(km: Tensor, hours: Tensor) -> Tensor:
    return km / (hours + 1e-12)


@speeds.mistake("Dividing by 0 gives `inf` or `nan`. Those elements should be 0.")
def _(km: Tensor, hours: Tensor) -> Tensor:
    return km / hours


def running_totals(x: Tensor) -> Tensor:
    return (x**2).cumsum(0)


def neighbors_multiplied(x: Tensor) -> Tensor:
    return x[1:] * x[:-1]


def _rows(torch: Any) -> list[tuple[Function, list[float], int]]:
    return [
        (running_totals, [1.0, 2.0, 3.0], 1),
        (neighbors_multiplied, [2.0, 3.0, 5.0, 7.0], 2),
        (neighbors_multiplied, [4.0, -1.0, 6.0], 0),
        (running_totals, [-0.5, 1.5], 1),
        (neighbors_multiplied, [0.25, -2.5], 0),
    ]


@exercise(
    inputs=_rows,
    hints=[
        "Make a tensor of the values that requires grad, and call `f` on it. The answer will be in its `.grad`.",
        "Which weights keep one row, and drop the others? Make them with `zeros_like` of the output.",
        "A weight of 1 at `row` does it. So does picking that one output, and calling `backward()` on it.",
    ],
)
def jacobian_row(f: Function, values: list[float], row: int) -> Any:
    x = torch.tensor(values, requires_grad=True)
    y = f(x)
    weights = torch.zeros_like(y)
    weights[row] = 1
    y.backward(weights)
    return x.grad


@jacobian_row.mistake("That is all the rows added up. Give every other output a weight of 0.")
def _(f: Function, values: list[float], row: int) -> Any:
    x = torch.tensor(values, requires_grad=True)
    f(x).sum().backward()
    return x.grad


@jacobian_row.mistake("`.grad` has an element for each input, not a row for each output. Choose before `backward`.")
def _(f: Function, values: list[float], row: int) -> Any:
    x = torch.tensor(values, requires_grad=True)
    f(x).sum().backward()
    return x.grad[row]


@jacobian_row.mistake("The output has several elements, so `backward` needs a weight for each.")
def _(f: Function, values: list[float], row: int) -> Any:
    x = torch.tensor(values, requires_grad=True)
    f(x).backward()
    return x.grad


@jacobian_row.mistake("The weights go with the outputs, not the inputs. Make them with `zeros_like(f(x))`.")
def _(f: Function, values: list[float], row: int) -> Any:
    x = torch.tensor(values, requires_grad=True)
    weights = torch.zeros_like(x)
    weights[row] = 1
    f(x).backward(weights)
    return x.grad


def cube(t: Tensor) -> Tensor:
    return t**3


def square(t: Tensor) -> Tensor:
    return t * t


def wave(t: Tensor) -> Tensor:
    return t.sin()


def straight_line(t: Tensor) -> Tensor:
    return 3 * t + 1


@exercise(
    inputs=lambda torch: [(cube, 3.0), (wave, 0.5), (straight_line, 2.0), (cube, -1.5), (square, 0.0)],
    hints=[
        "Call `torch.autograd.grad` twice. The first call needs `create_graph=True`, and each returns a tuple.",
        "If the first derivative does not require grad, it is a constant. Just return `torch.tensor(0.0)`.",
    ],
)
def second_derivative(f: Function, number: float) -> Any:
    t = torch.tensor(number, requires_grad=True)
    (first,) = torch.autograd.grad(f(t), t, create_graph=True)
    if not first.requires_grad:
        return torch.tensor(0.0)
    (second,) = torch.autograd.grad(first, t)
    return second


@second_derivative.mistake(
    "The first derivative has no graph if `create_graph=True` is missing, or if `f` is a straight line. "
    "For the line, look at its `requires_grad` before you go on."
)
def _(f: Function, number: float) -> Any:
    t = torch.tensor(number, requires_grad=True)
    (first,) = torch.autograd.grad(f(t), t, create_graph=True)
    return torch.autograd.grad(first, t)[0]


@second_derivative.mistake("No first derivative had a graph, so all looked constant. Add `create_graph=True`.")
def _(f: Function, number: float) -> Any:
    t = torch.tensor(number, requires_grad=True)
    (first,) = torch.autograd.grad(f(t), t)
    return torch.autograd.grad(first, t)[0] if first.requires_grad else torch.tensor(0.0)


@second_derivative.mistake("That is the first derivative. Differentiate it once more.")
def _(f: Function, number: float) -> Any:
    t = torch.tensor(number, requires_grad=True)
    return torch.autograd.grad(f(t), t)[0]


@second_derivative.mistake("`torch.autograd.grad` returns a tuple. Take the tensor out of it.")
def _(f: Function, number: float) -> Any:
    t = torch.tensor(number, requires_grad=True)
    (first,) = torch.autograd.grad(f(t), t, create_graph=True)
    return torch.autograd.grad(first, t) if first.requires_grad else torch.tensor(0.0)


def _approaches(torch: Any) -> list[tuple[Tensor, float]]:
    return [
        (torch.tensor(position, requires_grad=True), limit)
        for position, limit in [
            ([0.0, 0.0], 1.0),
            ([0.2, -0.1], 0.5),
            ([3.0, 4.0], 2.0),
            ([-0.03, 0.0, 0.04], 7.5),
            ([-0.1], 8.0),
        ]
    ]


@exercise(
    inputs=_approaches,
    hints=[
        "The `inf` arrives at `total`, so that is the tensor to hook.",
        "The hook takes a gradient, and returns it with `clamp(max=limit)`.",
        "Call `total.register_hook(...)` on a line of its own, and then return `total.sqrt()`.",
    ],
)
def soft_landing(position: Tensor, limit: float) -> Tensor:
    total = (position**2).sum()
    total.register_hook(lambda grad: grad.clamp(max=limit))
    return total.sqrt()


@soft_landing.mistake(
    "No hook changed the gradient. It has to be registered on `total`, and to return the new gradient."
)
def _(position: Tensor, limit: float) -> Tensor:
    return (position**2).sum().sqrt()


@soft_landing.mistake("A hook on `position` is too late: the `inf` has met the 0 by then. Hook `total`.")
def _(position: Tensor, limit: float) -> Tensor:
    position.register_hook(lambda grad: grad.clamp(max=limit))
    return (position**2).sum().sqrt()


@soft_landing.mistake("A hook on the distance is too early: the root has yet to make the `inf`. Hook `total`.")
def _(position: Tensor, limit: float) -> Tensor:
    distance = (position**2).sum().sqrt()
    distance.register_hook(lambda grad: grad.clamp(max=limit))
    return distance


@soft_landing.mistake("That limits the value of `total`. To limit its gradient, clamp inside a hook.")
def _(position: Tensor, limit: float) -> Tensor:
    return (position**2).sum().clamp(max=limit).sqrt()


@soft_landing.mistake("That makes `limit` the lowest gradient, and not the highest. Write `clamp(max=limit)`.")
def _(position: Tensor, limit: float) -> Tensor:
    total = (position**2).sum()
    total.register_hook(lambda grad: grad.clamp(limit))
    return total.sqrt()


def _ramp_inputs(torch: Any) -> list[Tensor]:
    return [
        torch.tensor(x, requires_grad=True)
        for x in ([0.0, 30.0, 100.0], [[-2.0, 5.0], [500.0, -200.0]], [-0.5, 6.5, 19.25, 19.75, 20.25, 20.75])
    ]


@exercise(
    inputs=_ramp_inputs,
    hints=[
        "Print `curved`. What is in the element that `where` throws away?",
        "`exp` saved that `inf`, and multiplies the 0 that comes back by it.",
        "Keep large numbers out of `exp`, with another `where`, or with `clamp(max=20)`.",
    ],
)
def smooth_ramp(x: Tensor) -> Tensor:
    curved = (1 + x.clamp(max=20).exp()).log()
    return torch.where(x > 20, x, curved)


@smooth_ramp.mistake("A `nan` arises in the branch that is thrown away. Tidying that branch afterward is too late.")
def _(x: Tensor) -> Tensor:
    return torch.where(x > 20, x, (1 + x.exp().clamp(max=1e30)).log())


@smooth_ramp.mistake("Now nothing comes out above 20. Only the input of `exp` should be clamped.")
def _(x: Tensor) -> Tensor:
    x = x.clamp(max=20)
    return torch.where(x > 20, x, (1 + x.exp()).log())

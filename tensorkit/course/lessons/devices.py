"""The exercises of the lesson "Devices", and its comparison of speeds."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import matplotlib.pyplot as plt

import tensorkit as torch
from tensorkit import Tensor, cuda
from tensorkit.course.device_exercises import device_exercise, devices_for
from tensorkit.course.mixed_values import mixed
from tensorkit.devices import registry

Timer: TypeAlias = Callable[[Callable[[], object]], float]

SIZES = (16, 64, 128, 256, 512, 1024, 4096)
# Microseconds for a product of two square float32 matrices, by their size.
RECORDED: dict[str, dict[int, float]] = {
    "CPU": dict(zip(SIZES, (3.7, 11, 40, 79, 389, 2561, 143264), strict=True)),
    "GPU": dict(zip(SIZES, (29, 33, 34, 39, 39, 60, 2686), strict=True)),
    "GPU with transfers": dict(zip(SIZES, (130, 158, 174, 311, 568, 1840, 56874), strict=True)),
}
RECORDED_ON = "Recorded, not measured here: NumPy on 16 cores, and CuPy on an NVIDIA H200"


def compare_speeds(library: Any, timer: Timer) -> None:
    """Print and plot the time of a matrix product: measured if there is a real GPU, and otherwise as recorded."""
    with _simulation_off():
        if library.cuda.is_available():
            source, timings = f"Measured just now, on {library.cuda.get_device_name()}", _measure(library, timer)
        else:
            source, timings = RECORDED_ON, RECORDED
    print(f"{source}.\nMicroseconds for one product of n by n matrices:\n")
    print(f"{'n':>5}" + "".join(f"{name:>20}" for name in timings))
    for n in SIZES:
        print(f"{n:5}" + "".join(f"{times[n]:20,.0f}" for times in timings.values()))
    axes = plt.figure(figsize=(4, 3.8), layout="constrained").add_subplot()
    for (name, times), style in zip(timings.items(), ("o-", "s-", "^--"), strict=True):
        axes.loglog(SIZES, list(times.values()), style, label=name)
    axes.set_xticks(SIZES, map(str, SIZES), rotation=45)
    axes.minorticks_off()
    axes.set(xlabel="n", ylabel="microseconds (lower is faster)")
    axes.set_title(textwrap.fill(source, 40), fontsize="medium")
    axes.legend()
    plt.show()


@contextmanager
def _simulation_off() -> Iterator[None]:
    if not registry.simulating:
        yield
        return
    capacity = cuda.get_device_properties().total_memory
    cuda.simulate(False)
    try:
        yield
    finally:
        cuda.simulate(capacity=capacity)


def _measure(library: Any, timer: Timer) -> dict[str, dict[int, float]]:
    def times_for(n: int) -> list[float]:
        a, b = library.ones(n, n), library.ones(n, n)
        a_there, b_there = a.cuda(), b.cuda()
        return [timer(lambda: a @ b), timer(lambda: a_there @ b_there), timer(lambda: (a.cuda() @ b.cuda()).cpu())]

    rows = {n: times_for(n) for n in SIZES}
    return {name: {n: row[column] for n, row in rows.items()} for column, name in enumerate(RECORDED)}


def _batches(torch: Any) -> list[tuple[Tensor, Tensor, str]]:
    images = torch.tensor([[0, 128], [255, 64]], dtype=torch.uint8)
    batches = [(images, torch.tensor([3, 7])), (images.reshape(1, 2, 2), torch.tensor([9], dtype=torch.int32))]
    return [(*batch, device) for batch in batches for device in devices_for(torch)]


@device_exercise(
    inputs=_batches,
    hints=["`to` returns its result, and changes nothing.", "`to` takes a device, or a device and then a dtype."],
    check_sharing=False,
)
def prepare(images: Tensor, labels: Tensor, device: str) -> tuple[Tensor, Tensor]:
    return images.to(device, torch.float32), labels.to(device)


@prepare.mistake("`to` does not change a tensor. Return what it gives you.")
def _(images: Tensor, labels: Tensor, device: str) -> tuple[Tensor, Tensor]:
    images.to(device, torch.float32)
    labels.to(device)
    return images, labels


@prepare.mistake("Labels are used as indices, so they stay integers.")
def _(images: Tensor, labels: Tensor, device: str) -> tuple[Tensor, Tensor]:
    return images.to(device, torch.float32), labels.to(device, torch.float32)


@prepare.mistake("Scaling is often useful, but here the values should stay as they are.")
def _(images: Tensor, labels: Tensor, device: str) -> tuple[Tensor, Tensor]:
    return images.to(device) / 255, labels.to(device)


def _matrices(torch: Any) -> list[Tensor]:
    matrices = [torch.tensor([[1, 2], [3, 4]]), torch.tensor([[0.5, 1.5, 2.5]]), mixed(torch, 3, 1).half()]
    return [matrix.to(device) for device in devices_for(torch) for matrix in matrices]


@device_exercise(
    inputs=_matrices,
    hints=[
        "Make a row of shape `(1, x.shape[1])`, and join it on with `torch.cat`.",
        "`cat` promotes, so the dtype of the row matters. `x.new_zeros(...)` takes it, and the device, from `x`.",
    ],
)
def add_zero_row(x: Tensor) -> Tensor:
    return torch.cat([x, x.new_zeros(1, x.shape[1])])


@add_zero_row.mistake("`torch.zeros` makes `float32` on the CPU unless you say otherwise. Take both from `x`.")
def _(x: Tensor) -> Tensor:
    return torch.cat([x, torch.zeros(1, x.shape[1])])


@add_zero_row.mistake("That adds a column. A row has shape `(1, x.shape[1])`, and joins along dim 0.")
def _(x: Tensor) -> Tensor:
    return torch.cat([x, x.new_zeros(x.shape[0], 1)], dim=1)


def _results(torch: Any) -> list[Tensor]:
    results = [torch.tensor([1.0, 2.5], requires_grad=tracked) * 2 for tracked in (False, True)]
    results += [mixed(torch, 1, 3).double().requires_grad_(), torch.tensor([[3, -1], [0, 4]])]
    return [result.to(device) for device in devices_for(torch) for result in results]


@device_exercise(
    inputs=_results,
    hints=[
        "NumPy knows about neither graphs nor GPUs. Leave both.",
        "Call `detach()`, `cpu()` and `numpy()`, in order.",
    ],
    check_sharing=False,
)
def to_array(x: Tensor) -> Any:
    return x.detach().cpu().numpy()


@to_array.mistake("`x` can be part of a graph. Leave that too.")
def _(x: Tensor) -> Any:
    return x.cpu().numpy()


@to_array.mistake("It is ready for NumPy now. Finish with `numpy()`.")
def _(x: Tensor) -> Any:
    return x.detach().cpu()


def _values(torch: Any) -> list[tuple[Tensor, str]]:
    tensors = [torch.tensor([0.5, -1.0], dtype=torch.float64), mixed(torch, 1, 2, 3).double() / 3]
    return [(values, device) for values in tensors for device in devices_for(torch)]


@device_exercise(
    inputs=_values,
    hints=["A transfer or a cast is recorded if its input requires grad.", "Call `requires_grad_()` last."],
)
def make_weights(values: Tensor, device: str) -> Tensor:
    return values.to(device, torch.float32).requires_grad_()


@make_weights.mistake("`to` came after `requires_grad_()`, so it was recorded. Swap the two.")
def _(values: Tensor, device: str) -> Tensor:
    return values.clone().requires_grad_().to(device, torch.float32)


@make_weights.mistake("That makes `values` the leaf. Call `requires_grad_()` on the result of `to` instead.")
def _(values: Tensor, device: str) -> Tensor:
    return values.requires_grad_().to(device, torch.float32)


@make_weights.mistake("It is in the right place, but does not require grad. Finish with `requires_grad_()`.")
def _(values: Tensor, device: str) -> Tensor:
    return values.to(device, torch.float32)


def _images(torch: Any) -> list[Tensor]:
    batches = [torch.arange(1.0, 25.0).reshape(2, 3, 4), mixed(torch, 1, 6, 5)]
    return [images.to(device) for images in batches for device in devices_for(torch)]


@device_exercise(
    inputs=_images,
    hints=[
        "Print `window.device` just before the `return`.",
        "`to` returns a copy, and this one is thrown away. Keep it, or make `window` on the right device at once.",
    ],
)
def black_border(images: Tensor) -> Tensor:
    window = images.new_zeros(images.shape[1:])
    window[1:-1, 1:-1] = 1
    return images * window


@black_border.mistake("The devices agree now, but `*=` writes to the caller's images.")
def _(images: Tensor) -> Tensor:
    window = images.new_zeros(images.shape[1:])
    window[1:-1, 1:-1] = 1
    images *= window
    return images


@black_border.mistake("`zeros_like(images)` has the batch axis too, so the slices land on the wrong axes.")
def _(images: Tensor) -> Tensor:
    window = torch.zeros_like(images)
    window[1:-1, 1:-1] = 1
    return images * window

"""The GPU has a stream of random numbers of its own. It is repeatable, but its numbers are not PyTorch's."""

from ..core.tensor import Tensor
from ..devices import DeviceLike
from ..random import gpu_generator
from .device_info import named_gpu


def manual_seed(seed: int) -> None:
    """Start the GPU's stream again from a seed, and leave the CPU's alone. It is safe to call with no GPU.

    >>> cuda.manual_seed(42)
    """
    gpu_generator.manual_seed(int(seed))


manual_seed_all = manual_seed


def get_rng_state(device: DeviceLike = "cuda") -> Tensor:
    """A copy of the state of the GPU's stream, as bytes on the CPU.

    >>> cuda.get_rng_state().dtype
    torch.uint8
    """
    named_gpu(device)
    return gpu_generator.get_state()


def set_rng_state(new_state: Tensor, device: DeviceLike = "cuda") -> None:
    """Take the GPU's stream back to a state from `cuda.get_rng_state`.

    >>> before, first = cuda.get_rng_state(), rand(2, device="cuda")
    >>> cuda.set_rng_state(before)
    >>> equal(rand(2, device="cuda"), first)
    True
    """
    named_gpu(device)
    gpu_generator.set_state(new_state)

"""The GPU has a stream of random numbers of its own. It is repeatable, but its numbers are not PyTorch's."""

from ..random import gpu_generator


def manual_seed(seed: int) -> None:
    """Start the GPU's stream again from a seed, and leave the CPU's alone. It is safe to call with no GPU.

    >>> cuda.manual_seed(42)
    """
    gpu_generator.manual_seed(int(seed))


manual_seed_all = manual_seed

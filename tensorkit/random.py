"""The stream of random numbers. It is the Mersenne Twister, used just as PyTorch uses it on a CPU."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from . import devices
from .core import dtypes
from .core.metadata import describe
from .core.tensor import Tensor, wrap
from .devices.random_stream import Stream
from .namespaces import attribute_hooks

__all__ = ["default_generator", "fork_rng", "get_rng_state", "initial_seed", "manual_seed", "seed", "set_rng_state"]

# The layout of PyTorch's state, so that a state can pass between the two libraries.
_STATE = np.dtype(
    {
        "names": ["seed", "left", "seeded", "next", "words", "spare_normal", "has_spare"],
        "formats": ["u8", "i4", "i4", "u8", "624u8", "f8", "i4"],
        "offsets": [0, 8, 12, 16, 24, 5024, 5040],
        "itemsize": 5056,
    }
)


class Generator:
    """A stream of random numbers of its own, to pass as `generator=`.

    >>> rand(2, generator=Generator().manual_seed(7))
    tensor([0.5349, 0.1988])
    """

    def __init__(self, device: devices.DeviceLike = "cpu") -> None:
        self.device = devices.device(devices.backend_for(device, devices.CPU).device.type)
        if self.device.type == "meta":
            raise RuntimeError("The meta device has no generator, since it draws no numbers. Use Generator().")
        self.manual_seed(67280421310721)

    def manual_seed(self, seed: int) -> Generator:
        """Start the stream again from a seed."""
        if not -(2**63) <= seed < 2**64:
            raise ValueError(f"Overflow when unpacking long long: a seed has at most 64 bits, unlike {seed}")
        if not isinstance(seed, int | np.integer):
            raise RuntimeError(f"manual_seed expected a long, but got {type(seed).__name__}")
        self._seed = int(seed) % 2**64
        self._spare_normal: float | None = None
        vars(self).pop("_stream", None)
        return self

    def seed(self) -> int:
        """Start the stream again from an unpredictable seed, and return it."""
        return self.manual_seed(int.from_bytes(os.urandom(8))).initial_seed()

    def initial_seed(self) -> int:
        return self._seed

    def get_state(self) -> Tensor:
        """A copy of where the stream has got to, as bytes."""
        twister = self._stream.rewound().get_state(legacy=False)["state"]
        record = np.zeros(1, _STATE)
        has_spare, position = self._spare_normal is not None, twister["pos"]
        record[0] = self._seed, 625 - position, 1, position % 624, twister["key"], self._spare_normal or 0, has_spare
        return wrap(record.view(np.uint8), describe(dtypes.uint8, (_STATE.itemsize,)))

    def set_state(self, new_state: Tensor) -> Generator:
        """Go back to a state from `get_state`."""
        if not isinstance(new_state, Tensor) or new_state.dtype is not dtypes.uint8 or new_state.is_cuda:
            raise TypeError("RNG state must be a ByteTensor, as get_state() returns")
        if new_state.numel() != _STATE.itemsize:
            raise RuntimeError(f"Expected an RNG state of size {_STATE.itemsize}, but found {new_state.numel()}")
        record = new_state._array.flatten().view(_STATE)[0]
        if not record["seeded"] or not 1 <= record["left"] <= 624:
            raise RuntimeError("Invalid mt19937 state")
        self._seed = int(record["seed"])
        position = 625 - int(record["left"])
        self._stream.rewound().set_state(("MT19937", record["words"].astype("uint32"), position, 0, 0.0))
        self._spare_normal = float(record["spare_normal"]) if record["has_spare"] else None
        return self

    def clone_state(self) -> Generator:
        """A new generator that will give the same numbers as this one."""
        return unpickle(*self.__reduce__()[1])

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle cannot name this class, which under `as_torch` claims to be in `torch._C`."""
        return unpickle, (self.device.type, self.get_state()._array.tobytes())

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_twister" in state:  # A pickle from 0.1.0.
            self._stream = Stream(vars(self).pop("_twister"))

    @functools.cached_property
    def _stream(self) -> Stream:
        """Made on first use, as numpy.random is slow to import. As in PyTorch, a GPU's numbers are not the CPU's."""
        seed = self._seed % 2**32 if self.device.type == "cpu" else divmod(self._seed, 2**32)
        return Stream(np.random.RandomState(seed))


def unpickle(device: str, state: bytes) -> Generator:
    """Pickles name this function, so its place and its arguments must stay as they are."""
    generator = Generator()
    generator.device = devices.device(device)
    return generator.set_state(wrap(np.frombuffer(state, np.uint8), describe(dtypes.uint8, (len(state),))))


default_generator, gpu_generator = Generator(), Generator()
gpu_generator.device = devices.device("cuda")  # set by hand, so that no GPU is looked for yet
gpu_generator.manual_seed(default_generator.seed())


def manual_seed(seed: int) -> Generator:
    """Start the default stream again from a seed. That fixes the whole sequence of draws, not each one.

    >>> _ = manual_seed(42)
    >>> rand(2), rand(2)
    (tensor([0.8823, 0.9150]), tensor([0.3829, 0.9593]))
    """
    gpu_generator.manual_seed(int(seed))
    return default_generator.manual_seed(int(seed))


def seed() -> int:
    """Start the default stream again from an unpredictable seed, and return it.

    >>> seed() == initial_seed()
    True
    """
    return gpu_generator.manual_seed(default_generator.seed()).initial_seed()


def initial_seed() -> int:
    """The seed that the default stream last started from.

    >>> _ = manual_seed(42)
    >>> initial_seed()
    42
    """
    return default_generator.initial_seed()


def get_rng_state() -> Tensor:
    """A copy of the default stream's state, as bytes.

    >>> get_rng_state().dtype
    torch.uint8
    """
    return default_generator.get_state()


def set_rng_state(new_state: Tensor) -> None:
    """Take the default stream back to a state from `get_rng_state`.

    >>> before, first = get_rng_state(), rand(2)
    >>> set_rng_state(before)
    >>> equal(rand(2), first)
    True
    """
    default_generator.set_state(new_state)


@contextlib.contextmanager
def fork_rng(
    devices: Iterable[Any] | None = None,
    enabled: bool = True,
    _caller: str = "fork_rng",
    _devices_kw: str = "devices",
    device_type: str | None = None,
) -> Iterator[None]:
    """After the block, put the default streams back as they were. `devices=[]` leaves out the GPU's.

    >>> with random.fork_rng():
    ...     first = rand(2)
    >>> equal(rand(2), first)
    True
    """
    with_gpu = device_type in (None, "cuda") and (devices is None or list(devices))
    generators = [default_generator, gpu_generator] if with_gpu else [default_generator]
    states = [(each, each.get_state()) for each in generators if enabled and device_type != "meta"]
    try:
        yield
    finally:
        for generator, state in states:
            generator.set_state(state)


__getattr__, __dir__ = attribute_hooks(globals())

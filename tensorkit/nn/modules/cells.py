"""One step of a recurrent network: from an input and a state, the next state."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...ops.creation.factories import empty
from .. import functional as F
from .. import init
from ..parameter import Parameter
from .module import Module
from .showing import unusual

__all__ = ["GRUCell", "LSTMCell", "RNNCell"]

State = tuple[Tensor, ...]  # the hidden state, and for an LSTM the cell state after it


def gru_step(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
    """Blend the old state with a candidate for the new one. Gates, each between 0 and 1, say how much of each."""
    (hidden,) = state
    input_reset, input_keep, input_new = from_input.chunk(3, -1)
    hidden_reset, hidden_keep, hidden_new = from_hidden.chunk(3, -1)
    reset = (hidden_reset + input_reset).sigmoid()
    keep = (hidden_keep + input_keep).sigmoid()
    candidate = (input_new + hidden_new * reset).tanh()
    return ((hidden - candidate) * keep + candidate,)


def lstm_step(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
    """Keep some of the cell state, admit some of a candidate, and reveal some of the result as the hidden state."""
    _, cell = state
    admit, keep, candidate, reveal = (from_hidden + from_input).chunk(4, -1)
    cell = keep.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
    return reveal.sigmoid() * cell.tanh(), cell


class Recurrent(Module):
    """What a cell shares with the layers that repeat it. A `suffix` such as "_l0" picks one set of weights."""

    _gates: ClassVar[int] = 1  # how many matrices are stacked in each weight
    _states: ClassVar[int] = 1  # how many tensors make up the state

    def __init__(self, input_size: int, hidden_size: int, bias: bool) -> None:
        super().__init__()
        if min(input_size, hidden_size) <= 0:
            raise ValueError(
                f"input_size and hidden_size must be greater than zero, not {input_size} and {hidden_size}"
            )
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias

    def _choose(self, nonlinearity: str) -> None:
        if nonlinearity not in ("tanh", "relu"):
            raise ValueError(f"Unknown nonlinearity '{nonlinearity}'. Select from 'tanh' or 'relu'.")
        self.nonlinearity = nonlinearity

    def _add_weights(self, suffix: str, inputs: int, device: DeviceLike, dtype: dtypes.dtype | None) -> None:
        rows = self._gates * self.hidden_size
        sizes = {
            "weight_ih": (rows, inputs),
            "weight_hh": (rows, self.hidden_size),
            "bias_ih": (rows,),
            "bias_hh": (rows,),
        }
        for name, size in sizes.items():
            wanted = self.bias or name.startswith("weight")
            self.register_parameter(
                name + suffix, Parameter(empty(size, device=device, dtype=dtype)) if wanted else None
            )

    def reset_parameters(self) -> None:
        bound = 1 / math.sqrt(self.hidden_size)
        for each in self.parameters():
            init.uniform_(each, -bound, bound)

    def _project(self, name: str, input: Tensor) -> Tensor:
        return F.linear(input, getattr(self, f"weight_{name}"), getattr(self, f"bias_{name}"))

    def _step(self, from_input: Tensor, from_hidden: Tensor, state: State) -> State:
        """A plain RNN's step. The gated kinds put their own in its place."""
        total = from_hidden + from_input
        return (total.tanh() if self.nonlinearity == "tanh" else total.relu(),)

    def _advance(self, suffix: str, from_input: Tensor, state: State) -> State:
        return self._step(from_input, self._project(f"hh{suffix}", state[0]), state)

    def _handed_back(self, state: State) -> Any:
        """The caller gets a pair from an LSTM, and a bare tensor from the others."""
        return state if self._states > 1 else state[0]

    def _check(self, input: Tensor, ndim: int) -> None:
        if input.ndim not in (ndim, ndim + 1):
            raise ValueError(
                f"{type(self).__name__}: Expected input to be {ndim}D or {ndim + 1}D, got {input.ndim}D instead"
            )
        if input.shape[-1] != self.input_size:
            raise RuntimeError(
                f"input.size(-1) must be equal to input_size. Expected {self.input_size}, got {input.shape[-1]}"
            )

    def _start(self, input: Tensor, given: Any, *shape: int) -> State:
        """The state that the caller gave, checked, or else zeros."""
        if given is None:
            return (input.new_zeros(shape),) * self._states
        state = (given,) if isinstance(given, Tensor) else tuple(given)
        if len(state) != self._states:
            raise RuntimeError(
                f"{type(self).__name__} takes its state as {'one tensor' if self._states == 1 else 'a pair (h, c)'}"
            )
        for each in state:
            if each.shape != shape:
                raise RuntimeError(f"Expected hidden size {shape}, got {list(each.shape)}")
        return state


class _Cell(Recurrent):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias)
        self._add_weights("", input_size, device, dtype)
        self.reset_parameters()

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        self._check(input, 1)
        state = self._start(input, hx, *input.shape[:-1], self.hidden_size)
        return self._handed_back(self._advance("", self._project("ih", input), state))

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}" + unusual(self, bias=True)


class RNNCell(_Cell):
    """One step of an `RNN`: from an input and a hidden state, the next hidden state.

    >>> nn.RNNCell(3, 8)(ones(5, 3)).shape
    torch.Size([5, 8])
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, device=device, dtype=dtype)
        self._choose(nonlinearity)

    def extra_repr(self) -> str:
        return super().extra_repr() + unusual(self, nonlinearity="tanh")


class GRUCell(_Cell):
    """One step of a `GRU`.

    >>> nn.GRUCell(3, 8)(ones(5, 3)).shape
    torch.Size([5, 8])
    """

    _gates = 3
    _step = staticmethod(gru_step)


class LSTMCell(_Cell):
    """One step of an `LSTM`. Its state is a pair: the hidden state and the cell state.

    >>> [each.shape for each in nn.LSTMCell(3, 8)(ones(5, 3))]
    [torch.Size([5, 8]), torch.Size([5, 8])]
    """

    _gates = 4
    _states = 2
    _step = staticmethod(lstm_step)

"""One step of a recurrent network: from an input and a state, the next state."""

from __future__ import annotations

import math
from typing import Any

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...ops.creation.factories import empty
from .. import functional as F
from .. import init
from ..parameter import Parameter
from .module import Module
from .showing import unusual

__all__ = ["GRUCell", "LSTMCell", "RNNCell", "RNNCellBase"]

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


def rnn_step(from_input: Tensor, from_hidden: Tensor, nonlinearity: str) -> State:
    total = from_hidden + from_input
    return (total.tanh() if nonlinearity == "tanh" else total.relu(),)


def checked_nonlinearity(name: str) -> str:
    if name not in ("tanh", "relu"):
        raise ValueError(f"Unknown nonlinearity '{name}'. Select from 'tanh' or 'relu'.")
    return name


class Recurrent(Module):
    """What a cell shares with the layers that repeat it."""

    _has_cell_state = False

    def __init__(self, input_size: int, hidden_size: int, bias: bool) -> None:
        super().__init__()
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias

    def reset_parameters(self) -> None:
        bound = 1 / math.sqrt(self.hidden_size or 1)
        for each in self.parameters():
            init.uniform_(each, -bound, bound)

    def _project(self, name: str, input: Tensor) -> Tensor:
        """`name` picks one weight with its bias, as "ih" or "hh_l0" does."""
        return F.linear(input, getattr(self, f"weight_{name}"), getattr(self, f"bias_{name}") if self.bias else None)

    def _step(self, from_input: Tensor, from_hidden: Tensor, state: State) -> State:
        raise NotImplementedError(f"{type(self).__name__} has weights, but no forward of its own")

    def _as_state(self, given: Any) -> State:
        state = (given,) if isinstance(given, Tensor) else tuple(given)
        if len(state) != 1 + self._has_cell_state:
            wanted = "a pair (h, c)" if self._has_cell_state else "one tensor"
            raise RuntimeError(f"{type(self).__name__} takes its state as {wanted}")
        return state

    def _handed_back(self, state: State) -> Any:
        """The caller gets a pair from an LSTM, and a bare tensor from the others."""
        return state if self._has_cell_state else state[0]

    def _is_batched(self, input: Tensor, ndim: int) -> bool:
        """`ndim` is that of one example."""
        if input.ndim not in (ndim, ndim + 1):
            raise ValueError(
                f"{type(self).__name__}: Expected input to be {ndim}D or {ndim + 1}D, got {input.ndim}D instead"
            )
        return input.ndim > ndim

    def _check_features(self, input: Tensor) -> None:
        if input.shape[-1] != self.input_size:
            raise RuntimeError(
                f"input.size(-1) must be equal to input_size. Expected {self.input_size}, got {input.shape[-1]}"
            )


class RNNCellBase(Recurrent):
    """The base of the cells. Each weight is `num_chunks` matrices, stacked: one for each gate.

    >>> nn.RNNCellBase(3, 8, bias=True, num_chunks=4).weight_ih.shape
    torch.Size([32, 3])
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool,
        num_chunks: int,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias)
        rows = num_chunks * hidden_size
        self.weight_ih = Parameter(empty(rows, input_size, device=device, dtype=dtype))
        self.weight_hh = Parameter(empty(rows, hidden_size, device=device, dtype=dtype))
        for name in ("bias_ih", "bias_hh"):
            self.register_parameter(name, Parameter(empty(rows, device=device, dtype=dtype)) if bias else None)
        self.reset_parameters()

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        is_batched, shape = self._is_batched(input, 1), (*input.shape[:-1], self.hidden_size)
        self._check_features(input)
        state = (input.new_zeros(shape),) * (1 + self._has_cell_state) if hx is None else self._as_state(hx)
        for each in state:
            if each.shape != shape:
                error = RuntimeError if each.ndim in (1, 2) else ValueError
                raise error(f"Expected hidden size {shape}, got {list(each.shape)}")
        if not is_batched:
            input, state = input.unsqueeze(0), tuple(each.unsqueeze(0) for each in state)
        state = self._step(self._project("ih", input), self._project("hh", state[0]), state)
        return self._handed_back(state if is_batched else tuple(each.squeeze(0) for each in state))

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}" + unusual(self, bias=True)


_Cell = RNNCellBase  # as 0.1.0's pickles name it


class RNNCell(RNNCellBase):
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
        super().__init__(input_size, hidden_size, bias, 1, device, dtype)
        self.nonlinearity = checked_nonlinearity(nonlinearity)

    def _step(self, from_input: Tensor, from_hidden: Tensor, state: State) -> State:
        return rnn_step(from_input, from_hidden, self.nonlinearity)

    def extra_repr(self) -> str:
        return super().extra_repr() + unusual(self, nonlinearity="tanh")


class GRUCell(RNNCellBase):
    """One step of a `GRU`.

    >>> nn.GRUCell(3, 8)(ones(5, 3)).shape
    torch.Size([5, 8])
    """

    _step = staticmethod(gru_step)

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 3, device, dtype)


class LSTMCell(RNNCellBase):
    """One step of an `LSTM`. Its state is a pair: the hidden state and the cell state.

    >>> [each.shape for each in nn.LSTMCell(3, 8)(ones(5, 3))]
    [torch.Size([5, 8]), torch.Size([5, 8])]
    """

    _has_cell_state = True
    _step = staticmethod(lstm_step)

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 4, device, dtype)

"""Layers that read a sequence step by step, and carry a state from each step to the next."""

from __future__ import annotations

import math
from typing import Any, ClassVar, Unpack

from ..._tensor import Tensor
from ...lines import warn
from ...ops import checks
from ...ops.creation import empty
from ...ops.joining import cat, stack
from .. import functional as F
from .. import init
from ..parameter import Parameter
from ..utils.rnn import PackedSequence
from .linear import Placement
from .module import Module
from .showing import unusual

__all__ = ["GRU", "LSTM", "RNN", "GRUCell", "LSTMCell", "RNNCell"]

State = tuple[Tensor, ...]  # the hidden state, and for an LSTM the cell state after it


def _gru_step(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
    (input_reset, input_keep, input_new), (reset, keep, new) = from_input.chunk(3, -1), from_hidden.chunk(3, -1)
    reset, keep = (reset + input_reset).sigmoid(), (keep + input_keep).sigmoid()
    candidate = (input_new + new * reset).tanh()
    return ((state[0] - candidate) * keep + candidate,)


def _lstm_step(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
    admit, keep, candidate, reveal = (from_hidden + from_input).chunk(4, -1)
    cell = keep.sigmoid() * state[1] + admit.sigmoid() * candidate.tanh()
    return reveal.sigmoid() * cell.tanh(), cell


def _reordered(state: State, order: Tensor | None) -> State:
    return state if order is None else tuple(each.index_select(1, order) for each in state)


class _Recurrent(Module):
    _gates: ClassVar[int] = 1  # how many matrices are stacked in each weight
    _states: ClassVar[int] = 1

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

    def _add_weights(self, suffix: str, inputs: int, placement: Placement) -> None:
        rows = self._gates * self.hidden_size
        self.register_parameter(f"weight_ih{suffix}", Parameter(empty(rows, inputs, **placement)))
        self.register_parameter(f"weight_hh{suffix}", Parameter(empty(rows, self.hidden_size, **placement)))
        for name in ("bias_ih", "bias_hh"):
            self.register_parameter(name + suffix, Parameter(empty(rows, **placement)) if self.bias else None)

    def reset_parameters(self) -> None:
        bound = 1 / math.sqrt(self.hidden_size)
        for each in self.parameters():
            init.uniform_(each, -bound, bound)

    def _project(self, name: str, input: Tensor) -> Tensor:
        return F.linear(input, getattr(self, f"weight_{name}"), getattr(self, f"bias_{name}"))

    def _step(self, from_input: Tensor, from_hidden: Tensor, state: State) -> State:
        total = from_hidden + from_input
        return (total.tanh() if self.nonlinearity == "tanh" else total.relu(),)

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


class _Cell(_Recurrent):
    def __init__(self, input_size: int, hidden_size: int, bias: bool = True, **placement: Unpack[Placement]) -> None:
        super().__init__(input_size, hidden_size, bias)
        self._add_weights("", input_size, placement)
        self.reset_parameters()

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        self._check(input, 1)
        state = self._start(input, hx, *input.shape[:-1], self.hidden_size)
        state = self._step(self._project("ih", input), self._project("hh", state[0]), state)
        return state if self._states > 1 else state[0]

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
        **placement: Unpack[Placement],
    ) -> None:
        super().__init__(input_size, hidden_size, bias, **placement)
        self._choose(nonlinearity)

    def extra_repr(self) -> str:
        return super().extra_repr() + unusual(self, nonlinearity="tanh")


class GRUCell(_Cell):
    """One step of a `GRU`.

    >>> nn.GRUCell(3, 8)(ones(5, 3)).shape
    torch.Size([5, 8])
    """

    _gates, _step = 3, staticmethod(_gru_step)


class LSTMCell(_Cell):
    """One step of an `LSTM`. Its state is a pair: the hidden state and the cell state.

    >>> [each.shape for each in nn.LSTMCell(3, 8)(ones(5, 3))]
    [torch.Size([5, 8]), torch.Size([5, 8])]
    """

    _gates, _states, _step = 4, 2, staticmethod(_lstm_step)


class _Layers(_Recurrent):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        **placement: Unpack[Placement],
    ) -> None:
        super().__init__(input_size, hidden_size, bias)
        if num_layers <= 0:
            raise ValueError("num_layers must be greater than zero")
        if dropout and num_layers == 1:
            warn("dropout acts between recurrent layers, so with num_layers=1 it does nothing.")
        self.num_layers, self.batch_first, self.bidirectional = num_layers, batch_first, bidirectional
        self.dropout = float(checks.dropout_probability(dropout))
        self._directions = ("", "_reverse") if bidirectional else ("",)
        for layer in range(num_layers):
            for direction in self._directions:
                inputs = hidden_size * len(self._directions) if layer else input_size
                self._add_weights(f"_l{layer}{direction}", inputs, placement)
        self.reset_parameters()

    def _read(self, suffix: str, sequence: Tensor, sizes: list[int] | None, state: State) -> tuple[Tensor, State]:
        """One layer, in one direction. For a packed sequence, `sizes` says how many rows each step has."""
        order, outputs = -1 if suffix.endswith("_reverse") else 1, []
        projected = self._project(f"ih{suffix}", sequence)
        for from_input in (projected.split(sizes) if sizes else projected.unbind())[::order]:
            going = tuple(each[: len(from_input)] for each in state) if sizes else state
            going = self._step(from_input, self._project(f"hh{suffix}", going[0]), going)
            outputs.append(going[0])
            state = (
                tuple(cat([new, old[len(new) :]]) for new, old in zip(going, state, strict=True)) if sizes else going
            )
        return cat(outputs[::order]) if sizes else stack(outputs[::order]), state

    def _through_layers(self, sequence: Tensor, sizes: list[int] | None, first: State) -> tuple[Tensor, State]:
        last: list[State] = []
        for layer in range(self.num_layers):
            sequence, outputs = F.dropout(sequence, self.dropout, self.training and layer > 0), []
            for direction in self._directions:
                state = tuple(each[len(last)] for each in first)
                output, state = self._read(f"_l{layer}{direction}", sequence, sizes, state)
                outputs.append(output)
                last.append(state)
            sequence = cat(outputs, -1) if self.bidirectional else outputs[0]
        return sequence, tuple(stack(each) for each in zip(*last, strict=True))

    def forward(self, input: Tensor | PackedSequence, hx: Any = None) -> tuple[Any, Any]:
        count = self.num_layers * len(self._directions)
        if isinstance(input, PackedSequence):
            self._check(input.data, 2)
            sizes = input.batch_sizes.tolist()
            first = _reordered(self._start(input.data, hx, count, sizes[0], self.hidden_size), input.sorted_indices)
            data, last = self._through_layers(input.data, sizes, first)
            last = _reordered(last, input.unsorted_indices)
            return input._replace(data=data), last if self._states > 1 else last[0]
        self._check(input, 2)
        swaps = self.batch_first and input.ndim == 3
        sequence = input.transpose(0, 1) if swaps else input
        if not len(sequence):
            raise RuntimeError("Expected sequence length to be larger than 0 in RNN")
        first = self._start(input, hx, count, *sequence.shape[1:-1], self.hidden_size)
        sequence, last = self._through_layers(sequence, None, first)
        if swaps:  # the choice shows only in the name of the `grad_fn`
            sequence = sequence.transpose(0, 1) if self._states > 1 else sequence.transpose_(0, 1)
        return sequence, last if self._states > 1 else last[0]

    def extra_repr(self) -> str:
        changed = unusual(self, num_layers=1, bias=True, batch_first=False, dropout=0, bidirectional=False)
        return f"{self.input_size}, {self.hidden_size}{changed}"


class RNN(_Layers):
    """Reads a (step, batch, feature) input. It gives the top layer's state at each step, and each layer's last state.

    >>> [each.shape for each in nn.RNN(3, 8)(ones(10, 5, 3))]
    [torch.Size([10, 5, 8]), torch.Size([1, 5, 8])]
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(input_size, hidden_size, num_layers, *args, **kwargs)
        self._choose(nonlinearity)


class GRU(_Layers):
    """An `RNN` with gates that decide how much of the old state to keep.

    >>> nn.GRU(3, 8, batch_first=True)(ones(5, 10, 3))[0].shape
    torch.Size([5, 10, 8])
    """

    _gates, _step = 3, staticmethod(_gru_step)


class LSTM(_Layers):
    """An `RNN` with a second, gated state for what it remembers longest.

    >>> output, (hidden, cell) = nn.LSTM(3, 8, num_layers=2)(ones(10, 5, 3))
    >>> cell.shape
    torch.Size([2, 5, 8])
    """

    _gates, _states, _step = 4, 2, staticmethod(_lstm_step)

"""Layers that read a sequence step by step, and carry a state from each step to the next."""

from __future__ import annotations

from typing import Any

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...errors.lines import warn
from ...ops import checks
from ...ops.indexing.joining import cat, stack
from .. import functional as F
from ..utils.rnn import PackedSequence
from .cells import Recurrent, State, gru_step, lstm_step
from .showing import unusual

__all__ = ["GRU", "LSTM", "RNN"]


def _reordered(state: State, order: Tensor | None) -> State:
    return state if order is None else tuple(each.index_select(1, order) for each in state)


class _Layers(Recurrent):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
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
                self._add_weights(f"_l{layer}{direction}", inputs, device, dtype)
        self.reset_parameters()

    def flatten_parameters(self) -> None:
        """PyTorch moves the weights into one block here, for cuDNN. Without cuDNN there is nothing to do."""

    def _read(self, suffix: str, sequence: Tensor, sizes: list[int] | None, state: State) -> tuple[Tensor, State]:
        """One layer, in one direction. For a packed sequence, `sizes` says how many rows each step has."""
        projected = self._project(f"ih{suffix}", sequence)  # needs no state, so all the steps are done at once
        steps = projected.split(sizes) if sizes else projected.unbind()
        direction = -1 if suffix.endswith("_reverse") else 1
        outputs = []
        for from_input in steps[::direction]:
            if sizes:  # only the first rows are still going, and the others keep their state
                rows = len(from_input)
                going = self._advance(suffix, from_input, tuple(each[:rows] for each in state))
                state = tuple(cat([new, old[rows:]]) for new, old in zip(going, state, strict=True))
            else:
                going = state = self._advance(suffix, from_input, state)
            outputs.append(going[0])
        join = cat if sizes else stack
        return join(outputs[::direction]), state

    def _through_layers(self, sequence: Tensor, sizes: list[int] | None, first: State) -> tuple[Tensor, State]:
        """Each layer reads the output of the one below. `first` has a row for each layer and direction."""
        last: list[State] = []
        for layer in range(self.num_layers):
            if layer > 0:
                sequence = F.dropout(sequence, self.dropout, self.training)
            outputs = []
            for direction in self._directions:
                state = tuple(each[len(last)] for each in first)
                output, state = self._read(f"_l{layer}{direction}", sequence, sizes, state)
                outputs.append(output)
                last.append(state)
            sequence = cat(outputs, -1) if self.bidirectional else outputs[0]
        return sequence, tuple(stack(each) for each in zip(*last, strict=True))

    def _first_state(self, input: Tensor, given: Any, *batch: int) -> State:
        return self._start(input, given, self.num_layers * len(self._directions), *batch, self.hidden_size)

    def _forward_packed(self, input: PackedSequence, hx: Any) -> tuple[PackedSequence, Any]:
        self._check(input.data, 2)
        sizes = input.batch_sizes.tolist()
        first = _reordered(self._first_state(input.data, hx, sizes[0]), input.sorted_indices)
        data, last = self._through_layers(input.data, sizes, first)
        return input._replace(data=data), self._handed_back(_reordered(last, input.unsorted_indices))

    def forward(self, input: Tensor | PackedSequence, hx: Any = None) -> tuple[Any, Any]:
        if isinstance(input, PackedSequence):
            return self._forward_packed(input, hx)
        self._check(input, 2)
        swaps = self.batch_first and input.ndim == 3
        sequence = input.transpose(0, 1) if swaps else input
        if not len(sequence):
            raise RuntimeError("Expected sequence length to be larger than 0 in RNN")
        first = self._first_state(input, hx, *sequence.shape[1:-1])
        sequence, last = self._through_layers(sequence, None, first)
        if swaps:  # the choice shows only in the name of the `grad_fn`
            sequence = sequence.transpose(0, 1) if self._states > 1 else sequence.transpose_(0, 1)
        return sequence, self._handed_back(last)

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

    _gates = 3
    _step = staticmethod(gru_step)


class LSTM(_Layers):
    """An `RNN` with a second, gated state for what it remembers longest.

    >>> output, (hidden, cell) = nn.LSTM(3, 8, num_layers=2)(ones(10, 5, 3))
    >>> cell.shape
    torch.Size([2, 5, 8])
    """

    _gates = 4
    _states = 2
    _step = staticmethod(lstm_step)

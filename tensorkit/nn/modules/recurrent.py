"""Layers that read a sequence step by step, and carry a state from each step to the next."""

from __future__ import annotations

from typing import Any

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...devices import device as Device
from ...errors.lines import warn
from ...hints import Shape
from ...ops.creation.factories import empty
from ...ops.indexing.joining import cat, stack
from ...overrides import dispatch
from .. import functional as F
from ..parameter import Parameter
from ..utils.rnn import PackedSequence
from .cells import Recurrent, State, checked_nonlinearity, gru_step, lstm_step, rnn_step
from .showing import unusual

__all__ = ["GRU", "LSTM", "RNN", "RNNBase"]

_GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}  # how many matrices are stacked in each weight


class RNNBase(Recurrent):
    """The base of `RNN`, `GRU` and `LSTM`. A suffix such as "_l0_reverse" names the weights of one layer and direction.

    >>> isinstance(nn.LSTM(3, 8), nn.RNNBase)
    True
    """

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias)
        given: Any = proj_size, dtype or device
        if isinstance(given[0], str | Device | None):  # 0.1.0 had no `proj_size`, so `device` came in its place.
            proj_size, (device, dtype) = 0, given
        self.mode, self.num_layers, self.batch_first = mode, num_layers, batch_first
        self.dropout, self.bidirectional, self.proj_size = float(dropout), bidirectional, proj_size
        self._check_settings()
        self._directions = ("", "_reverse") if bidirectional else ("",)
        for layer in range(num_layers):
            for direction in self._directions:
                for name, shape in self._weight_shapes(layer).items():
                    setattr(self, f"{name}_l{layer}{direction}", Parameter(empty(shape, device=device, dtype=dtype)))
        self.reset_parameters()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "mode" not in state:  # pickled by 0.1.0
            gated = "LSTM" if self._has_cell_state else "GRU"
            self.mode, self.proj_size = f"RNN_{self.nonlinearity.upper()}" if isinstance(self, RNN) else gated, 0

    def _check_settings(self) -> None:
        if self.mode not in _GATES:
            raise ValueError(f"Unrecognized RNN mode: {self.mode}")
        for name in ("input_size", "hidden_size", "num_layers"):
            if isinstance(size := getattr(self, name), float):
                raise TypeError(f"{name} should be of type int, got: float")
            if size <= 0:
                raise ValueError(f"{name} must be greater than zero, not {size}")
        if self.proj_size and self.mode != "LSTM":
            raise ValueError("proj_size argument is only supported for LSTM")
        if not 0 <= self.proj_size < self.hidden_size:
            raise ValueError(f"proj_size has to be smaller than hidden_size and not negative, but is {self.proj_size}")
        if not 0 <= self.dropout <= 1:
            raise ValueError(f"dropout should be a number in range [0, 1], not {self.dropout}")
        if self.dropout and self.num_layers == 1:
            warn("dropout acts between recurrent layers, so with num_layers=1 it does nothing.")

    def _weight_shapes(self, layer: int) -> dict[str, Shape]:
        rows, outputs = _GATES[self.mode] * self.hidden_size, self.proj_size or self.hidden_size
        inputs = outputs * len(self._directions) if layer else self.input_size
        shapes: dict[str, Shape] = {"weight_ih": (rows, inputs), "weight_hh": (rows, outputs)}
        if self.bias:
            shapes |= {"bias_ih": (rows,), "bias_hh": (rows,)}
        if self.proj_size:
            shapes["weight_hr"] = self.proj_size, self.hidden_size
        return shapes

    @property
    def _all_weights(self) -> list[list[str]]:
        return [
            [f"{name}_l{layer}{direction}" for name in self._weight_shapes(layer)]
            for layer in range(self.num_layers)
            for direction in self._directions
        ]

    @property
    def _flat_weights_names(self) -> list[str]:
        """Programs that initialize a recurrent layer often read this and `_all_weights`."""
        return [name for names in self._all_weights for name in names]

    @property
    def all_weights(self) -> list[list[Parameter]]:
        """A list of parameters for each layer and direction."""
        return [[getattr(self, name) for name in names] for names in self._all_weights]

    def flatten_parameters(self) -> None:
        """PyTorch moves the weights into one block here, for cuDNN. Without cuDNN there is nothing to do."""

    # Checking a call. `batch_sizes` is that of a packed sequence, or else None.

    def check_input(self, input: Tensor, batch_sizes: Tensor | None) -> None:
        if input.ndim != (ndim := 3 if batch_sizes is None else 2):
            raise RuntimeError(f"input must have {ndim} dimensions, got {input.ndim}")
        if input.dtype is not (dtype := self.weight_ih_l0.dtype) and not dispatch.state.autocast:
            raise ValueError(
                f"RNN input dtype ({input.dtype}) does not match weight dtype ({dtype})\nUse input.to({dtype})."
            )
        self._check_features(input)

    def get_expected_hidden_size(self, input: Tensor, batch_sizes: Tensor | None) -> tuple[int, int, int]:
        batch = input.shape[0 if self.batch_first else 1] if batch_sizes is None else int(batch_sizes[0])
        return self.num_layers * len(self._directions), batch, self.proj_size or self.hidden_size

    def check_hidden_size(
        self, hx: Tensor, expected_hidden_size: Shape, msg: str = "Expected hidden size {}, got {}"
    ) -> None:
        if hx.shape != expected_hidden_size:
            raise RuntimeError(msg.format(expected_hidden_size, list(hx.shape)))

    def check_forward_args(self, input: Tensor, hidden: Any, batch_sizes: Tensor | None) -> None:
        self.check_input(input, batch_sizes)
        self.check_hidden_size(hidden, self.get_expected_hidden_size(input, batch_sizes))

    def permute_hidden(self, hx: Any, permutation: Tensor | None) -> Any:
        """The state with its batch in another order."""
        if permutation is None:
            return hx
        return self._handed_back(tuple(each.index_select(1, permutation) for each in self._as_state(hx)))

    # Reading

    def _advance(self, suffix: str, from_input: Tensor, state: State) -> State:
        state = self._step(from_input, self._project(f"hh{suffix}", state[0]), state)
        return (F.linear(state[0], getattr(self, f"weight_hr{suffix}")), *state[1:]) if self.proj_size else state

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

    def _state_widths(self) -> Shape:
        return (self.proj_size or self.hidden_size, self.hidden_size) if self._has_cell_state else (self.hidden_size,)

    def _first_state(self, input: Tensor, given: Any, batch_sizes: Tensor | None) -> Any:
        """The state that the caller gave, checked, or else zeros."""
        if given is None:
            rows, batch, _ = self.get_expected_hidden_size(input, batch_sizes)
            state = tuple(input.new_zeros(rows, batch, each) for each in self._state_widths())
        else:
            state = self._as_state(given)
        self.check_forward_args(input, self._handed_back(state), batch_sizes)
        return self._handed_back(state)

    def _forward_packed(self, input: PackedSequence, hx: Any) -> tuple[PackedSequence, Any]:
        first = self.permute_hidden(self._first_state(input.data, hx, input.batch_sizes), input.sorted_indices)
        data, last = self._through_layers(input.data, input.batch_sizes.tolist(), self._as_state(first))
        return input._replace(data=data), self.permute_hidden(self._handed_back(last), input.unsorted_indices)

    def _forward_batch(self, input: Tensor, hx: Any) -> tuple[Tensor, State]:
        first = self._as_state(self._first_state(input, hx, None))
        sequence = input.transpose(0, 1) if self.batch_first else input
        if not len(sequence):
            raise RuntimeError("Expected sequence length to be larger than 0 in RNN")
        sequence, last = self._through_layers(sequence, None, first)
        if self.batch_first:  # the choice shows only in the name of the `grad_fn`
            sequence = sequence.transpose(0, 1) if self._has_cell_state else sequence.transpose_(0, 1)
        return sequence, last

    def _forward_one(self, input: Tensor, hx: Any) -> tuple[Tensor, State]:
        """A single sequence goes through as a batch of one."""
        if hx is not None:
            state = self._as_state(hx)
            for each, size in zip(state, self._state_widths(), strict=True):
                if each.shape != (wanted := (self.num_layers * len(self._directions), size)):
                    raise RuntimeError(f"Expected hidden size {wanted}, got {list(each.shape)}, for an unbatched input")
            hx = [each.unsqueeze(1) for each in state]
        axis = 0 if self.batch_first else 1
        output, last = self._forward_batch(input.unsqueeze(axis), hx)
        return output.squeeze(axis), tuple(each.squeeze(1) for each in last)

    def forward(self, input: Tensor | PackedSequence, hx: Any = None) -> tuple[Any, Any]:
        if isinstance(input, PackedSequence):
            return self._forward_packed(input, hx)
        output, last = self._forward_batch(input, hx) if self._is_batched(input, 2) else self._forward_one(input, hx)
        return output, self._handed_back(last)

    def extra_repr(self) -> str:
        changed = unusual(self, proj_size=0, num_layers=1, bias=True, batch_first=False, dropout=0, bidirectional=False)
        return f"{self.input_size}, {self.hidden_size}{changed}"


_Layers = RNNBase  # as 0.1.0's pickles name it


class RNN(RNNBase):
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
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        self.nonlinearity = checked_nonlinearity(nonlinearity)
        mode = f"RNN_{nonlinearity.upper()}"
        super().__init__(
            mode,
            input_size,
            hidden_size,
            num_layers,
            bias,
            batch_first,
            dropout,
            bidirectional,
            proj_size,
            device,
            dtype,
        )

    def _step(self, from_input: Tensor, from_hidden: Tensor, state: State) -> State:
        return rnn_step(from_input, from_hidden, self.nonlinearity)


class GRU(RNNBase):
    """An `RNN` with gates that decide how much of the old state to keep.

    >>> nn.GRU(3, 8, batch_first=True)(ones(5, 10, 3))[0].shape
    torch.Size([5, 10, 8])
    """

    _step = staticmethod(gru_step)

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(
            "GRU",
            input_size,
            hidden_size,
            num_layers,
            bias,
            batch_first,
            dropout,
            bidirectional,
            proj_size,
            device,
            dtype,
        )


class LSTM(RNNBase):
    """An `RNN` with a second, gated state for what it remembers longest. `proj_size` narrows the first.

    >>> output, (hidden, cell) = nn.LSTM(3, 8, num_layers=2)(ones(10, 5, 3))
    >>> cell.shape
    torch.Size([2, 5, 8])
    """

    _has_cell_state = True
    _step = staticmethod(lstm_step)

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(
            "LSTM",
            input_size,
            hidden_size,
            num_layers,
            bias,
            batch_first,
            dropout,
            bidirectional,
            proj_size,
            device,
            dtype,
        )

    def get_expected_cell_size(self, input: Tensor, batch_sizes: Tensor | None) -> tuple[int, int, int]:
        layers, batch, _ = self.get_expected_hidden_size(input, batch_sizes)
        return layers, batch, self.hidden_size

    def check_forward_args(self, input: Tensor, hidden: Any, batch_sizes: Tensor | None) -> None:
        self.check_input(input, batch_sizes)
        sizes = self.get_expected_hidden_size(input, batch_sizes), self.get_expected_cell_size(input, batch_sizes)
        for index, size in enumerate(sizes):
            self.check_hidden_size(hidden[index], size, f"Expected hidden[{index}] size {{}}, got {{}}")

"""`record()`: notes on what autograd did, taken while the values still exist."""

import contextlib
import sys
import threading
import weakref
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ....core.graph import AccumulateGrad, Edge, Gradients, Node, clock
from ....core.tensor import Tensor
from ....observer import Listener, listeners
from .calls import Calls
from .nodes import Operand, key_of, op_of
from .notes import file_pass, open_notes
from .passes import Pass, Step
from .pytorch import PyTorchRecorder
from .readings import read

MOST_NOTES = 20_000  # An operation is one note, and so is a step of a backward pass.
ELEMENTS_PER_NOTE = 50_000  # Searching a big gradient for nan takes as long as many notes.
MOST_INPUTS = 16


@dataclass(eq=False)
class _Block:
    """One `with record():`. It heard nothing between two readings of autograd's clock, if it filled up."""

    room: int
    full_at: int | None = None
    ended_at: int | None = None


_full_blocks: deque[_Block] = deque(maxlen=100)


@contextlib.contextmanager
def record() -> Iterator[None]:
    """Note the values and gradients of this block, so that `GraphView` can replay a backward pass after it has run.

    It hears tensorkit, and PyTorch if that has been imported. It changes no result and keeps no tensor alive. After
    20,000 operations and backward steps it takes no more notes. A block inside another starts a count of its own.

    >>> import tensorkit
    >>> w = tensorkit.tensor(3.0, requires_grad=True)
    >>> with record():
    ...     loss = w * w
    ...     loss.backward()
    """
    block = _Block(MOST_NOTES)
    _recorder.blocks.append(block)
    _recorder.listen_if_there_is_room()
    try:
        with _hearing_this_thread():
            yield
    finally:
        block.ended_at = next(clock)
        _recorder.blocks.remove(block)
        _recorder.listen_if_there_is_room()


class _Thread(threading.local):
    calls: Calls | None = None


_thread = _Thread()


@contextlib.contextmanager
def _hearing_this_thread() -> Iterator[None]:
    """Its modules, and PyTorch. An outer block may be doing so already."""
    with contextlib.ExitStack() as undo:
        if _thread.calls is None:
            ours = sys.modules["tensorkit"]
            _thread.calls = Calls(ours, undo)
            undo.callback(setattr, _thread, "calls", None)
            if (pytorch := sys.modules.get("torch")) not in (None, ours):
                PyTorchRecorder(pytorch, undo, _recorder)
        yield


class _Progress(threading.local):
    """Where this thread's backward pass has got to."""

    def __init__(self) -> None:
        self.current: weakref.ref[Pass] | None = None
        self.begun: weakref.WeakKeyDictionary[Node, tuple[Pass, Step]] = weakref.WeakKeyDictionary()


class _Recorder(Listener):
    def __init__(self) -> None:
        self.blocks: list[_Block] = []
        self.progress = _Progress()
        self.lock = threading.Lock()

    def has_room(self) -> bool:
        return any(block.room > 0 for block in self.blocks[-1:])

    def listen_if_there_is_room(self) -> None:
        with self.lock:
            has_room = self.has_room()
            if has_room and self not in listeners:
                listeners.append(self)
            elif not has_room and self in listeners:
                listeners.remove(self)
                self.progress = _Progress()

    def count_notes(self, notes: int) -> bool:
        """Count these notes, and say whether there is room for more."""
        for block in self.blocks[-1:]:
            block.room -= notes
            if block.room <= 0:
                block.full_at = next(clock)
                _full_blocks.append(block)
                self.abandon_steps()
                self.listen_if_there_is_room()
                return False
        return True

    def count_step(self, edges: int, sizes: Sequence[int]) -> bool:
        return self.count_notes(1 + (edges + len(sizes)) // 4 + sum(sizes) // ELEMENTS_PER_NOTE)

    def abandon_steps(self) -> None:
        """With create_graph a step makes operations, so it can fill the recording. That must not look like an error."""
        for node, (notes, _) in list(self.progress.begun.items()):
            if self.progress.current and self.progress.current() is notes:
                notes.cut_short = True
                notes.steps.pop(key_of(node), None)

    def operation(self, node: Node, inputs: Sequence[Any]) -> None:
        notes = open_notes(node)
        notes.is_heard, notes.call = True, _thread.calls.running if _thread.calls else None
        # A computed input was noted as a result. A leaf is noted at each use, as it may be updated in between.
        notes.inputs = [
            Operand(input_name(node, position), read(each), weakref.ref(each), each._counter.value)
            for position, each in enumerate(inputs[:MOST_INPUTS])
            if isinstance(each, Tensor) and each._edge is None
        ]

    def result(self, edge: Edge, tensor: Tensor) -> None:
        if not isinstance(edge.node, AccumulateGrad):
            open_notes(edge.node).results.setdefault(edge.index, read(tensor))
            self.count_notes(1)

    def pass_begins(self, roots: Sequence[Edge], seeds: Gradients) -> None:
        notes = Pass(seeds)
        self.progress.current = weakref.ref(notes)
        file_pass([(root.node, root.index) for root in roots], notes)

    def before_step(self, node: Node, grads: Gradients) -> None:
        if notes := self.progress.current and self.progress.current():
            if self.count_step(len(node.edges), [grad._array.size for grad in grads if grad is not None]):
                self.progress.begun[node] = notes, notes.begin(node, grads)
            else:
                notes.cut_short = True

    def after_step(self, node: Node, outgoing: Gradients, frees: bool) -> None:
        if begun := self.progress.begun.pop(node, None):
            notes, step = begun
            self.progress.current = weakref.ref(notes)  # A custom backward may have run a pass of its own.
            notes.finish(node, step, outgoing, frees)


_recorder = _Recorder()


def input_name(node: Node, position: int) -> str:
    names = op_of(node).input_names
    return names[position] if position < len(names) else f"input {position}"


def was_missed(moment: int) -> bool:
    """Whether a recording was open, but already full, at this reading of autograd's clock."""
    return any((block.full_at or 0) < moment < (block.ended_at or moment + 1) for block in _full_blocks)

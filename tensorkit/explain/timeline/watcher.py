"""What both libraries' sources do with what they hear."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Callable, Sequence
from typing import Any

from ..recording.places import NOWHERE, Place, learners_frames
from .blocks import NEVER, Block, Kind
from .graphs import Graphs, HeldGraph, Saving
from .history import History, Moment
from .ledger import Ledger
from .names import Names
from .reading import Reader


class Watcher:
    """A subclass listens to its library, and calls `note_operation`."""

    def __init__(self, reader: Reader, history: History) -> None:
        self.reader, self.history, self.library = reader, history, reader.library
        self.ledger = Ledger(reader, history)
        self.graphs, self.names = Graphs(self.ledger), Names(self.ledger)
        self.undo = contextlib.ExitStack()
        self.place, self.phase = NOWHERE, ""
        self.is_stepping = self.is_in_backward = self.was_used = False
        self.running: tuple[str, Saving | None] = "", None  # The node that the backward pass is at.
        self.recomputed: list[Block] = []
        self.failure = ""

    def listen(self) -> None:
        modules = importlib.import_module(f"{self.library.__name__}.nn.modules.module")
        optimizers = importlib.import_module(f"{self.library.__name__}.optim.optimizer")
        self.undo.enter_context(modules.register_module_forward_pre_hook(self.before_module))
        self.undo.enter_context(modules.register_module_forward_hook(self.after_module))
        self.undo.enter_context(optimizers.register_optimizer_step_pre_hook(self.before_optimizer))
        self.undo.enter_context(optimizers.register_optimizer_step_post_hook(self.after_optimizer))

    def look(self, read: Callable[..., Any], *args: Any) -> Any:
        """Whatever goes wrong in our own reading is reported, and must not stop the program."""
        try:
            return read(*args)
        except Exception as error:
            self.failure = self.failure or f"{type(error).__name__}: {error}".split("\n")[0]
            return None

    def read_new_nodes(self) -> None:
        """Read what the latest operations' nodes have saved. That is not known until after each has run."""
        raise NotImplementedError

    def begin(self, earlier: list[Any]) -> None:
        self.ledger.note_earlier_tensors(earlier)
        self.names.read_all()

    def end(self) -> list[HeldGraph]:
        self.read_new_nodes()
        self.note_deaths()
        return self.graphs.held_by(self.names.read_all()) if self.was_used else []

    def note_deaths(self) -> None:
        self.ledger.live.note_deaths(self.history.now)
        self.graphs.note_deaths()

    def before_module(self, module: Any, args: Any) -> None:
        self.phase = "forward"

    def after_module(self, module: Any, args: Any, result: Any) -> None:
        self.look(self.names.note_output, module, result)

    def before_optimizer(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        self.is_stepping = True

    def after_optimizer(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        self.is_stepping = False
        self.look(self.ledger.note_state, optimizer)

    def note_operation(self, name: str, inputs: Sequence[Any], outputs: Sequence[Any], is_view: bool) -> None:
        self.was_used = True
        self.note_line()
        for tensor in inputs:
            self.count(tensor)
        made = [block for tensor in outputs if (block := self.count(tensor)) and block.born == self.history.now]
        if made or not is_view:
            self.note_deaths()
            self.note_recomputed(made)
            self.phase = self.phase_of(inputs)
            for block in made:
                block.operation, block.place, block.is_data = name, self.place, not self.phase
            node, saving = self.running if self.is_in_backward else ("", None)
            self.history.add(Moment(self.phase, name, self.place, node, saving.place if saving else NOWHERE))

    def note_line(self) -> None:
        frame = next(learners_frames(), None)  # There is none in the thread of PyTorch's backward pass on a GPU.
        if frame and (place := Place(frame.f_code.co_filename, frame.f_lineno)) != self.place:
            self.place = place
            self.names.read_frame(frame)

    def count(self, tensor: Any) -> Block | None:
        if block := self.ledger.block_of(tensor):
            # A reentrant checkpoint makes leaves of its inputs, in the backward pass.
            if block.kind is Kind.THE_REST and not self.is_in_backward and self.reader.is_parameter(tensor):
                block.kind = Kind.PARAMETERS
            self.history.count(block)
        return block

    def note_gradient(self, leaf: Any, grad: Any) -> None:
        if (block := self.ledger.find(leaf)) and block.kind is Kind.PARAMETERS:
            self.history.count(block)
            self.ledger.note_companion(grad, Kind.GRADIENTS, block, "grad")

    def note_recomputed(self, made: list[Block]) -> None:
        """What a checkpoint has computed again, and is still there when the backward pass goes on, is saved for it."""
        if self.is_in_backward and self.library.is_grad_enabled():
            self.recomputed += made
            return
        for block in self.recomputed if self.is_in_backward else ():
            if block.died == NEVER and not block.savers:
                block.saved_until = NEVER
        self.recomputed = []

    def phase_of(self, inputs: Sequence[Any]) -> str:
        if self.is_in_backward:
            return "backward"
        if not self.library.is_grad_enabled():
            return "step" if self.is_stepping else "no_grad"
        return "forward" if self.phase == "forward" or any(map(self.reader.requires_grad, inputs)) else ""

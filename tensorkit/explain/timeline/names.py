"""Names for blocks: the learner's variables, and the modules that own or compute them."""

from __future__ import annotations

import inspect
import itertools
import re
from collections import defaultdict
from types import FrameType
from typing import Any

from ..inspect.naming import named_attributes, named_tensors
from ..recording.nested import ByIdentity, instances_in
from ..recording.places import learners_frames
from .blocks import Block, Kind, Label
from .ledger import Ledger

MOST_ITEMS = 1000  # of one list or module


def variables_of(frame: FrameType) -> dict[str, Any]:
    variables = frame.f_locals
    if not frame.f_code.co_flags & inspect.CO_OPTIMIZED:
        return variables
    copied = dict(variables)
    if type(variables) is dict:  # Before Python 3.13 the frame keeps this dict, and so would keep deleted tensors.
        variables.clear()
    return copied


class Names:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.library = ledger, ledger.reader.library
        self.labels: ByIdentity[Label] = ByIdentity()

    def label(self, module: Any) -> Label:
        if found := self.labels.get(module):
            return found
        label = self.labels.set(module, Label(type(module).__name__))
        for part, tensor in [*module._parameters.items(), *module._buffers.items()]:
            if tensor is not None and (block := self.ledger.find(tensor)):
                block.module, block.part = label, part
        return label

    def note_output(self, module: Any, result: Any) -> None:
        label = self.label(module)
        for tensor in instances_in(result, self.library.Tensor):
            if (block := self.ledger.find(tensor)) and not (block.module or block.is_earlier):
                block.module = label

    def read_frame(self, frame: FrameType) -> None:
        """Quickly, between two lines: only the variables that its code mentions."""
        variables, code = variables_of(frame), frame.f_code
        for name in (*code.co_varnames, *code.co_cellvars, *code.co_names):
            if issubclass(type(variables.get(name)), self.library.Tensor) and (block := self.whole(variables[name])):
                block.variable = block.variable or name

    def read_all(self) -> dict[str, list[Any]]:
        """Thoroughly. Gives the tensors that each variable holds."""
        variables: dict[str, Any] = {}
        for frame in itertools.islice(learners_frames(), 3):
            variables = frame.f_globals | variables_of(frame) | variables
        for name, thing in variables.items():
            if issubclass(type(thing), self.library.nn.Module) and not name.startswith("_"):
                self.name_modules(thing, name, set())
        held = defaultdict(list)
        for code, tensor in named_tensors(variables, MOST_ITEMS):
            if isinstance(tensor, self.library.Tensor):
                held[re.split(r"[.\[]", code)[0]].append(tensor)
                if (block := self.whole(tensor)) and (not block.variable or self.is_better(code, block)):
                    block.variable = code
        return held

    def is_better(self, code: str, block: Block) -> bool:
        """A parameter is better known as `weights[0]` than by the variable of a loop over `weights`."""
        return block.kind is Kind.PARAMETERS and block.variable.isidentifier() and not code.isidentifier()

    def name_modules(self, module: Any, code: str, seen: set[int]) -> None:
        seen.add(id(module))
        label = self.label(module)
        if label.name == type(module).__name__ or label.name.isidentifier() > code.isidentifier():
            label.name = code
        for inner_code, inner in named_attributes(code, module):
            if isinstance(inner, self.library.nn.Module) and id(inner) not in seen:
                self.name_modules(inner, inner_code, seen)

    def whole(self, tensor: Any) -> Block | None:
        """The block of a tensor that is all of it. A slice's name is no name for the storage."""
        block = self.ledger.find(tensor)
        return block if block and self.ledger.is_all_of(tensor, block) else None

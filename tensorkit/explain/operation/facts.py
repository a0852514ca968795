"""What is known about one call, as plain data."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from ..inspect.footprints import Index
from ..inspect.operands import Numbers
from .arithmetic import Arithmetic
from .excerpts import Kept
from .letters import Letters
from .windows import Window

Place: TypeAlias = tuple[int, Index]  # Which tensor of the picture, and which element of it.


@dataclass(frozen=True, eq=False)
class Shown:
    """An input or a result."""

    name: str
    dtype: str
    values: Numbers
    kept: Kept
    is_result: bool
    letters: Letters = ()
    window: Window | None = None  # That slides over it.
    gradient: Numbers | None = None
    no_gradient: str = ""  # Why it has none.
    view_of: str = ""  # The input whose memory it shares.

    @property
    def shape(self) -> Index:
        return tuple(self.values.shape)

    @cached_property
    def drawn(self) -> list[Index]:
        return list(itertools.product(*self.kept))

    @property
    def is_whole(self) -> bool:
        return len(self.drawn) == math.prod(self.shape)


@dataclass(frozen=True)
class Origin:
    """Where one element of a result comes from."""

    values: tuple[Place, ...] = ()  # The elements that it is computed from.
    choosers: tuple[Place, ...] = ()  # Those that only choose among others, as an index or a mask does.
    padding: tuple[Place, ...] = ()  # The cells of padding under its window.
    idle_weights: tuple[Place, ...] = ()  # The weights that lie over those.
    arithmetic: Arithmetic | None = None
    copy_of: Place | None = None
    derivatives: dict[Place, float] | None = None  # With respect to those values that have a gradient, if known.


@dataclass(frozen=True, eq=False)
class OperationFacts:
    call: str
    operations: tuple[str, ...]  # Their names, in order.
    tensors: tuple[Shown, ...]  # The inputs, then the results.
    origins: dict[Place, Origin] = field(default_factory=dict)  # Of each drawn element of a result.
    reach: dict[Place, tuple[Place, ...]] = field(default_factory=dict)  # Of each drawn element of an input.
    follows_all: bool = True  # If not, only the drawn elements of the inputs were followed.
    no_links: str = ""  # Why there are none.
    doubts: tuple[str, ...] = ()  # Why a link may be wrong or missing.
    notes: tuple[str, ...] = ()
    no_backward: str = ""
    seed_is_counting: bool = False  # The results' gradients are 1, 2, 3, ... and not all ones.
    supposed: tuple[str, ...] = ()  # The inputs that have a gradient here, though they do not require one.
    device_note: str = ""

    @property
    def inputs(self) -> list[Shown]:
        return [tensor for tensor in self.tensors if not tensor.is_result]

    @property
    def results(self) -> list[Shown]:
        return [tensor for tensor in self.tensors if tensor.is_result]

"""The data that crossed between host and GPU while a block ran, summed up by the line that sent it."""

import contextlib
import linecache
import os
import sys
import sysconfig
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from types import FrameType
from typing import get_args

from ...core.tensor import Tensor
from ...devices import device, registry
from ...devices.gpu import Gpu
from ...errors.lines import PACKAGE_FOLDER, STANDARD_LIBRARY, Line, learners_line, line_number
from ...observer import Cause, HiddenCause, Listener, OwnCause

_EXPLAIN_FOLDER = PACKAGE_FOLDER + "explain" + os.sep
_LIBRARIES = (PACKAGE_FOLDER, "<frozen", STANDARD_LIBRARY, sysconfig.get_path("purelib") + os.sep)


@dataclass(frozen=True)
class Transfers:
    """All that one line sent in one direction, for one cause."""

    line: int
    code: str
    cause: str
    to_gpu: bool
    count: int = 0
    nbytes: int = 0  # Of all of them together.
    _within: str = field(default="", repr=False)  # The function or file that has the line, unless that is a cell.
    _largest: int = field(default=0, repr=False)
    _source: str | None = field(default=None, repr=False)  # A name of the tensor that was sent last, if it has one.

    @property
    def is_hidden(self) -> bool:
        """Whether the code asked only for a value, and not for a move."""
        return self.cause in get_args(HiddenCause)

    @property
    def _is_own(self) -> bool:
        """Whether it comes of how tensorkit works, and so says nothing about PyTorch."""
        return self.cause in get_args(OwnCause)


@dataclass
class _Tally:
    line: Line
    cause: str
    to_gpu: bool
    count: int = 0
    nbytes: int = 0
    largest: int = 0
    sent: weakref.ref[Tensor] | None = None


class _Thread(threading.local):
    looks = 0  # How many `uncounted` blocks are open.


_thread = _Thread()


@contextlib.contextmanager
def uncounted() -> Iterator[None]:
    """The block works for a picture or a check, so neither its transfers nor its GPU memory count as the learner's."""
    gpu = registry.find_gpu() if registry.simulating or "cupy" in sys.modules else None
    peak = gpu.peak if isinstance(gpu, Gpu) else 0
    _thread.looks += 1
    try:
        with gpu.open_bus() if isinstance(gpu, Gpu) else contextlib.nullcontext():
            yield
    finally:
        _thread.looks -= 1
        if isinstance(gpu, Gpu):
            gpu.peak = max(peak, gpu.allocated())


class TransferLog(Listener):
    """Keeps a tally for each place in the code, so a long loop takes no more room than one iteration of it."""

    def __init__(self) -> None:
        self._tallies: dict[tuple[int, int, str, bool], _Tally] = {}
        self._lock = threading.Lock()
        self._looks = _thread.looks  # A log that is opened inside a check still hears its own block.

    def transfer(self, tensor: Tensor | None, target: device, nbytes: int, cause: Cause) -> None:
        if _thread.looks > self._looks or (line := _line_outside_libraries()) is None:
            return
        to_gpu = target.type != "cpu"
        key = id(line[0]), line[1], cause, to_gpu
        with self._lock:
            tally = self._tallies.get(key) or self._tallies.setdefault(key, _Tally(line, cause, to_gpu))
            tally.count += 1
            tally.nbytes += nbytes
            tally.largest = max(tally.largest, nbytes)
            tally.sent = None if tensor is None else weakref.ref(tensor)

    def by_line(self, names: dict[int, str]) -> tuple[Transfers, ...]:
        """In the order in which each first happened. `names` has the name of each tensor under its id."""
        merged: dict[tuple[str, int, str, bool], Transfers] = {}
        for tally in list(self._tallies.values()):
            key = tally.line[0].co_filename, line_number(tally.line), tally.cause, tally.to_gpu
            so_far = merged.get(key) or Transfers(
                key[1], linecache.getline(*key[:2]).strip(), tally.cause, tally.to_gpu, _within=_within(tally.line)
            )
            merged[key] = replace(
                so_far,
                count=so_far.count + tally.count,
                nbytes=so_far.nbytes + tally.nbytes,
                _largest=max(so_far._largest, tally.largest),
                _source=names.get(id(tally.sent())) if tally.sent else None,
            )
        return tuple(merged.values())


def _line_outside_libraries() -> Line | None:
    """`display(x)` and `logging.info("%s", x)` print in somebody else's code, but the line to show is the learner's.

    There is none if a picture is reading the values that it draws.
    """
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_code.co_filename.startswith(_LIBRARIES):
        if frame.f_code.co_filename.startswith(_EXPLAIN_FOLDER):
            return None
        frame = frame.f_back
    return (frame.f_code, frame.f_lasti) if frame else learners_line()


def _within(line: Line) -> str:
    """Not the cell's number, which changes each time that it is run."""
    code = line[0]
    functions = [part for part in code.co_qualname.split(".") if not part.startswith("<")]
    if functions:
        return f"{functions[-1]}()"
    return os.path.basename(code.co_filename) if os.path.isfile(code.co_filename) else ""

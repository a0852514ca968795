"""Following a block of code from beginning to end."""

from __future__ import annotations

import contextlib
import sys
from dataclasses import dataclass

from .blocks import Kind
from .graphs import HeldGraph
from .history import History, Moment, Snapshot
from .ledger import tensors_and_optimizers
from .on_pytorch import PyTorchWatcher
from .on_tensorkit import TensorkitWatcher
from .watcher import Watcher

START, END = Moment("", "start"), Moment("", "end")


@dataclass(frozen=True)
class Timeline:
    """What happened on one device."""

    device: str
    snapshots: list[Snapshot]  # The fullest moment of each stretch.
    ending: Snapshot
    most: list[int]  # The most bytes of each Kind, at any moment.
    stride: int
    phase_changes: int
    passes: int
    earlier: int  # The bytes that were there before the block, and are counted.
    other_peaks: dict[str, int]  # By device.
    graphs: list[HeldGraph]  # That variables hold at the end.
    is_pytorch: bool
    error: str  # The kind of exception that ended the block, if one did.
    gaps: list[str]  # What could not be followed, in words.

    @property
    def peak(self) -> Snapshot:
        return max(self.snapshots, key=lambda snapshot: snapshot.total)

    @property
    def operations(self) -> int:
        return max(self.ending.number - 1, 0)


class Following:
    def __init__(self) -> None:
        self.history = History()
        self.watchers: list[Watcher] = [TensorkitWatcher(self.history)]
        if getattr(sys.modules.get("torch"), "__name__", "") == "torch" and hasattr(sys.modules["torch"], "_ops"):
            self.watchers.append(PyTorchWatcher(sys.modules["torch"], self.history))
        self.had_pytorch = "torch" in sys.modules
        self.undo = contextlib.ExitStack()

    def begin(self) -> None:
        earlier = tensors_and_optimizers([watcher.library for watcher in self.watchers])
        for watcher in self.watchers:
            watcher.look(watcher.begin, earlier)
        self.history.add(START)
        with contextlib.ExitStack() as undo:
            for watcher in self.watchers:
                undo.enter_context(watcher.undo)
                watcher.listen()
            self.undo = undo.pop_all()

    def end(self, device: str | None, error: str) -> Timeline:
        """The timeline of the devices whose names begin with `device`. By default a GPU's, or else the fullest."""
        self.undo.close()
        graphs = [graph for watcher in self.watchers for graph in watcher.look(watcher.end) or ()]
        history = self.history
        history.add(END)
        history.finish()
        peaks = {name: max(each.total for each in found) for name, found in history.snapshots.items() if found}
        offered = [name for name in peaks if name.startswith(device or "")]
        chosen = max(offered, key=lambda name: (name.startswith("cuda"), peaks[name]), default=device or "cpu")
        nothing = Snapshot(history.now - 1, END, [0] * len(Kind), [])
        used = [watcher for watcher in self.watchers if watcher.was_used]
        return Timeline(
            device=chosen,
            snapshots=history.snapshots[chosen] or [nothing],
            ending=history.endings.get(chosen, nothing),
            most=history.most[chosen],
            stride=history.stride,
            phase_changes=history.phase_changes,
            passes=sum(watcher.graphs.passes for watcher in used),
            earlier=history.earlier[chosen],
            other_peaks={name: peak for name, peak in peaks.items() if name != chosen},
            graphs=graphs,
            is_pytorch=any(isinstance(watcher, PyTorchWatcher) for watcher in used),
            error=error,
            gaps=self.gaps(),
        )

    def gaps(self) -> list[str]:
        gaps = [f"Part of the block could not be followed: {each.failure}." for each in self.watchers if each.failure]
        if not self.had_pytorch and getattr(sys.modules.get("torch"), "__name__", "") == "torch":
            gaps.append("PyTorch was imported inside the block, and so was not followed. Import it before.")
        return gaps

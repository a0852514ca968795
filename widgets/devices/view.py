"""DeviceView: what lies on the host and what on the GPU, and what crossed between them."""

import sys
import weakref
from collections.abc import Mapping
from typing import Any, Self

from IPython.core.getipython import get_ipython
from IPython.display import display

from tensorkit.drawing.still import Frame
from tensorkit.explain.devices.facts import DeviceFacts, arrays_in, describe_devices
from tensorkit.explain.devices.text import plain_text, summary
from tensorkit.explain.inspect.autograd_state import with_gradients
from tensorkit.explain.inspect.footprints import Array, is_array
from tensorkit.explain.inspect.naming import named_tensors
from tensorkit.explain.inspect.values import require_readable
from tensorkit.explain.recording.transfers import TransferLog, Transfers
from tensorkit.explain.wording import kind_of
from tensorkit.observer import listeners

from ..argument_names import all_named
from ..picture import Picture
from .drawing import draw_devices


class DeviceView(Picture):
    """Draw the host's memory beside the GPU's, with each tensor where it lies: `DeviceView(x, model)`.

    With no objects, it shows all the tensors and arrays that have a name where it is called.

    `with DeviceView() as view:` also records the transfers that the block makes, among them those that hide in
    `item()`, `print` and `if`. It then shows the memories as the block left them, under the cell.

    It keeps no tensor alive, so it never holds on to GPU memory.
    """

    _stylesheets = ("device.css",)

    def __init__(self, /, *unnamed: object, **objects: object) -> None:
        objects = all_named(sys._getframe(1), "DeviceView", unnamed, objects)
        # Before the widget exists, so that a wrong argument leaves nothing behind.
        arrays = _checked(objects) if objects else arrays_in(sys._getframe(1).f_locals)
        facts = describe_devices(arrays)
        self._given = _weakly(objects)
        self._log: TransferLog | None = None
        self._is_shown = False
        super().__init__()
        self._draw(facts, arrays)

    @property
    def transfers(self) -> tuple[Transfers, ...]:
        """What the last block sent: for each line, its `code`, `cause`, `to_gpu`, `is_hidden`, `count` and `nbytes`.

        Those that are tensorkit's own doing are drawn, but not listed here.
        """
        heard = self._facts.transfers or () if self._log is None else self._log.by_line({})
        return tuple(each for each in heard if not each._is_own)

    def _draw(self, facts: DeviceFacts, arrays: Mapping[str, Array]) -> None:
        self._facts = facts
        self._show([Frame(draw_devices(facts), summary(facts))], plain_text(facts))
        drawn = {name for memory in (facts.host, *facts.gpus) for each in memory.residents for name in each.names}
        self._watch({name: array for name, array in with_gradients(arrays).items() if name in drawn})

    def __enter__(self) -> Self:
        if self._log is not None:
            raise RuntimeError("This DeviceView is already recording. Make another for the inner block.")
        self._log, self._is_shown = TransferLog(), False
        listeners.append(self._log)
        return self

    def __exit__(self, *_error: object) -> None:
        if (log := self._stop_recording()) is None:
            return
        alive = {name: value for name, reference in self._given.items() if (value := reference()) is not None}
        arrays = _flattened(alive) if self._given else arrays_in(sys._getframe(1).f_locals)
        self._draw(describe_devices(arrays, log), arrays)
        if shell := get_ipython():
            shell.events.register("post_execute", self._show_unless_shown)

    def _stop_recording(self) -> TransferLog | None:
        log, self._log = self._log, None
        if log is not None:
            listeners.remove(log)
        return log

    def _show_unless_shown(self) -> None:
        """A `with` statement has no value for Jupyter to show, and the cell may or may not end in `view`."""
        if shell := get_ipython():
            shell.events.unregister("post_execute", self._show_unless_shown)
        if not self._is_shown and self.comm is not None:
            display(self)

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        self._is_shown = True
        return super()._repr_mimebundle_(**options)

    def close(self) -> None:
        """Take the widget off the page, and stop recording."""
        if hasattr(self, "_log"):  # ipywidgets also closes a widget whose arguments were refused.
            self._stop_recording()
        super().close()


def _checked(objects: Mapping[str, object]) -> dict[str, Array]:
    for name, value in objects.items():
        if is_array(value):
            require_readable(value, name)
        elif not _flattened({name: value}):
            for path, tensor in named_tensors({"x": value}):
                require_readable(tensor, name + path[1:])
            takes = "tensors and arrays, and modules, lists and dicts that hold tensors"
            raise TypeError(f"DeviceView takes {takes}, but {name} is {kind_of(value)} with no tensor in it.")
    return _flattened(objects)


def _flattened(objects: Mapping[str, object]) -> dict[str, Array]:
    """Each is looked into under a stand-in name, since a search of variables skips names such as `_x` and `Out`."""
    return {
        name + path[1:]: array for name, value in objects.items() for path, array in arrays_in({"x": value}).items()
    }


def _weakly(objects: Mapping[str, object]) -> dict[str, weakref.ref[Any]]:
    """A module is followed as a whole, for moving it replaces its buffers. A list cannot be, so its tensors are."""
    references = {}
    for name, value in objects.items():
        parts = {name: value} if type(value).__weakrefoffset__ else _flattened({name: value})
        references.update({path: weakref.ref(part) for path, part in parts.items()})
    return references

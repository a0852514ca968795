"""A loss curve that grows while a model trains."""

import base64
import math
import signal
import threading
import time
import traceback
from numbers import Real
from types import FrameType
from typing import Any, Self

from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display

from ..drawing.plots.line_plot import line_plot
from ..explain.inspect.footprints import is_array
from ..explain.wording import kind_of

PAUSE = 0.2  # Seconds of training between two drawings, so that drawing does not take all the time.
NOTHING = {"text/plain": "", "text/html": ""}


class LiveCurve:
    """Plots the losses that are added inside its `with` block, and keeps them in `history`.

    In a notebook, an interrupt stops the cell with the curve so far and a short message, and no traceback.

    >>> with LiveCurve(epochs=2) as curve:
    ...     curve.add(training=1.5)
    ...     curve.add(training=0.25)
    Epoch 2 of 2: training loss 0.25
    """

    def __init__(self, epochs: int) -> None:
        if not isinstance(epochs, int) or epochs < 1:
            raise ValueError(f"epochs must be an integer from 1 up, but it is {epochs!r}.")
        self.history: dict[str, list[float]] = {}
        self._epochs = epochs
        self._stage: DisplayHandle | None = None
        self._last_drawn = -math.inf
        self._interrupts = _Interrupts()

    def __enter__(self) -> Self:
        if get_ipython():
            self._interrupts.listen()
            self._stage = display(NOTHING, raw=True, display_id=True)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        stage, self._stage = self._stage, None
        if not stage:
            print(self)
            return
        # nbval does not follow updates. So the live output ends as it began, and the finished curve is a new one.
        try:
            stage.update(NOTHING, raw=True)
            display(self)
        finally:
            interrupts, self._interrupts = self._interrupts, _Interrupts()
            interrupts.stop_listening()
        # Compiled code can turn an interrupt into another error, so any error that follows one counts as it.
        if interrupts.postponed or (error and interrupts.arrived) or isinstance(error, KeyboardInterrupt):
            raise _short_interrupt(f"Interrupted after epoch {self._epochs_done()} of {self._epochs}.") from None

    def add(self, **losses: Any) -> None:
        """Note one epoch's losses, as in `add(training=0.4, validation=0.5)`. Each is a number or a 0-d tensor."""
        if not losses or (self.history and losses.keys() != self.history.keys()):
            example = ", ".join(f"{name}=..." for name in self.history or ["training"])
            raise ValueError(f"Every epoch needs the same named losses, as in add({example}).")
        numbers = {name: _number(name, loss) for name, loss in losses.items()}
        for name, number in numbers.items():
            self.history.setdefault(name, []).append(number)
        if self._stage and time.monotonic() - self._last_drawn >= PAUSE:
            self._stage.update(self)
            self._last_drawn = time.monotonic()
        if self._interrupts.arrived:  # It was postponed, or something swallowed it.
            raise KeyboardInterrupt

    def _epochs_done(self) -> int:
        return max(map(len, self.history.values()), default=0)

    def __repr__(self) -> str:
        latest = ", ".join(f"{name} loss {_rounded(losses[-1])}" for name, losses in self.history.items())
        return f"Epoch {self._epochs_done()} of {self._epochs}: {latest or 'no loss yet'}"

    def _repr_png_(self) -> str:
        title = repr(self).replace(": ", "\n", 1)
        return base64.b64encode(line_plot(self.history, self._epochs, title, "epoch", "loss")).decode()


class _Interrupts:
    """Notes that the learner has interrupted the kernel, and raises KeyboardInterrupt at once where that is safe."""

    def __init__(self) -> None:
        self.arrived = self.postponed = False

    def listen(self) -> None:
        # Only the main thread gets signals, and a handler that someone else has chosen must stay.
        is_main_thread = threading.current_thread() is threading.main_thread()
        if is_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self)

    def stop_listening(self) -> None:
        if signal.getsignal(signal.SIGINT) is self:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def __call__(self, _signal: int, frame: FrameType | None) -> None:
        self.arrived = True
        if any(_must_finish(caller) for caller, _ in traceback.walk_stack(frame)):
            self.postponed = True
        else:
            raise KeyboardInterrupt


def _must_finish(frame: FrameType) -> bool:
    """Half a drawing can fail with a long error of its own, and half a `with no_grad()` leaves the recording off."""
    return frame.f_code is LiveCurve.add.__code__ or frame.f_code.co_name in ("__enter__", "__exit__", "__del__")


def _short_interrupt(message: str) -> KeyboardInterrupt:
    interrupt, lines = KeyboardInterrupt(message), [message, "The rest of the cell did not run."]
    # IPython shows these lines in place of the traceback. It is still an error, so Run All stops too.
    interrupt._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
    return interrupt


def _number(name: str, loss: Any) -> float:
    """Just the number, so that no graph is kept alive."""
    if is_array(loss) and loss.ndim == 0:
        return float(loss.item())
    if not isinstance(loss, Real):
        what = f"has shape {tuple(loss.shape)}" if is_array(loss) else f"is {kind_of(loss)}"
        raise TypeError(f"The {name} loss must be one number, but it {what}.")
    return float(loss)


def _rounded(loss: float) -> str:
    """Later digits differ from one machine to another."""
    return f"{loss:.2f}" if abs(loss) < 1e4 else f"{loss:.1e}"

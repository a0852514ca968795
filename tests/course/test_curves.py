import base64
import contextlib
import io
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import nbformat
import numpy as np
import pytest
from matplotlib.image import imread

from tensorkit.course import curves
from tensorkit.course.curves import LiveCurve
from tensorkit.course.refresh import execute


class Stage:
    """Stands in for a notebook's output, and notes what it is asked to show."""

    def __init__(self):
        self.shown = []

    def update(self, what, raw=False):
        self.shown.append(what if raw else repr(what))


@pytest.mark.parametrize(("pause", "drawings"), [(0, 3), (3600, 1)])
def test_it_is_redrawn_during_the_loop_but_not_too_often(monkeypatch, pause, drawings):
    stage = Stage()
    monkeypatch.setattr(curves, "PAUSE", pause)
    monkeypatch.setattr(curves, "get_ipython", object)
    monkeypatch.setattr(curves, "display", lambda *_, **__: stage)
    with LiveCurve(3) as curve:
        for loss in (3, 2, 1):
            curve.add(training=loss)
        assert stage.shown == [f"Epoch {n} of 3: training loss {4 - n}.00" for n in (1, 2, 3)][:drawings]
    assert stage.shown[-1] == curves.NOTHING


def test_the_curve_so_far_outlasts_an_error(tmp_path):
    source = "from tensorkit.course.curves import LiveCurve\nwith LiveCurve(9) as c:\n    c.add(training=2)\n    1 / 0"
    cell = nbformat.v4.new_code_cell(source, metadata={"tags": ["raises-exception"]})
    execute(nbformat.v4.new_notebook(cells=[cell]), tmp_path)
    stage, curve, error = cell.outputs
    assert stage.data == curves.NOTHING
    assert curve.data["text/plain"] == "Epoch 1 of 9: training loss 2.00"
    assert base64.b64decode(curve.data["image/png"]).startswith(b"\x89PNG")
    assert error.ename == "ZeroDivisionError"


def test_only_the_number_is_kept(torch, capsys):
    with LiveCurve(1) as curve:
        curve.add(training=torch.tensor(3.0, requires_grad=True) * 2, validation=0.126)
    assert curve.history == {"training": [6.0], "validation": [0.126]}
    assert type(curve.history["training"][0]) is float
    assert capsys.readouterr().out == "Epoch 1 of 1: training loss 6.00, validation loss 0.13\n"


@pytest.mark.parametrize("losses", [[], [1.0, 1e30, float("inf"), float("nan")], [-1.0] * 50])
def test_any_run_can_be_drawn(losses):
    curve = LiveCurve(4)
    for loss in losses:
        curve.add(**{r"$\oops$": loss, "other": 1})
    assert base64.b64decode(curve._repr_png_()).startswith(b"\x89PNG")


def test_bad_input_is_explained_and_changes_nothing(torch):
    with pytest.raises(ValueError, match="from 1 up, but it is 0"):
        LiveCurve(0)
    curve = LiveCurve(2)
    curve.add(training=1, validation=2)
    with pytest.raises(ValueError, match=r"as in add\(training=..., validation=...\)"):
        curve.add(training=1)
    with pytest.raises(TypeError, match=r"validation loss must be one number, but it has shape \(2,\)"):
        curve.add(training=1, validation=torch.ones(2))
    with pytest.raises(TypeError, match="but it is None"):
        curve.add(training=None, validation=1)
    assert curve.history == {"training": [1], "validation": [2]}


class Kernel:
    """Stands in for IPython's `display`, and can be interrupted in the middle of a drawing."""

    def __init__(self, monkeypatch):
        self.drawn, self.interrupt_drawing = [], None
        monkeypatch.setattr(curves, "PAUSE", 0)
        monkeypatch.setattr(curves, "get_ipython", object)
        monkeypatch.setattr(curves, "display", self.update)

    def update(self, what, raw=False, **_):
        if not raw:
            if len(self.drawn) == self.interrupt_drawing:
                interrupt()
            self.drawn.append(repr(what))
        return self


@pytest.fixture
def kernel(monkeypatch):
    # A process that was started in the background ignores interrupts, and a kernel does not.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield Kernel(monkeypatch)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def interrupt():
    signal.raise_signal(signal.SIGINT)


def train(second_epoch=lambda: None):
    with LiveCurve(3) as curve:
        for epoch in (1, 2, 3):
            if epoch == 2:
                second_epoch()
            curve.add(training=epoch)


def epochs_before_it_stopped(kernel, **options):
    with pytest.raises(KeyboardInterrupt) as stop:
        train(**options)
    line, _ = stop.value._render_traceback_()
    epochs = int(re.fullmatch(r"Interrupted after epoch (\d) of 3\.", line)[1])
    assert kernel.drawn[-1] == f"Epoch {epochs} of 3: training loss {epochs}.00"
    return epochs


def test_an_interrupt_in_a_step_stops_it_at_once(kernel):
    assert epochs_before_it_stopped(kernel, second_epoch=interrupt) == 1


@pytest.mark.parametrize(("drawing", "epochs"), [(0, 1), (2, 3), (3, 3)])
def test_an_interrupt_lets_any_drawing_finish_and_still_stops_the_cell(kernel, drawing, epochs):
    kernel.interrupt_drawing = drawing
    assert epochs_before_it_stopped(kernel) == epochs
    assert len(kernel.drawn) == epochs + 1


def test_an_interrupt_that_is_swallowed_or_turned_into_another_error_still_counts(kernel):
    def swallow():
        with contextlib.suppress(KeyboardInterrupt):
            interrupt()

    def disguise():
        swallow()
        raise ValueError("Invalid array")

    assert epochs_before_it_stopped(kernel, second_epoch=swallow) == 2
    assert epochs_before_it_stopped(kernel, second_epoch=disguise) == 1


def test_an_interrupt_cannot_leave_the_recording_off(kernel, torch):
    class InterruptedNoGrad(torch.no_grad):
        def __exit__(self, *error):
            interrupt()
            super().__exit__(*error)

    def measure():
        with InterruptedNoGrad():
            pass

    with torch.enable_grad():  # For the sake of later tests, should this one fail.
        assert epochs_before_it_stopped(kernel, second_epoch=measure) == 2
        assert torch.is_grad_enabled()


def test_a_loop_may_catch_the_interrupt_itself(kernel):
    with LiveCurve(3) as curve, contextlib.suppress(KeyboardInterrupt):
        curve.add(training=1)
        interrupt()
        curve.add(training=2)
    assert curve.history == {"training": [1]}


def test_it_works_in_another_thread(kernel):
    with ThreadPoolExecutor() as pool:
        pool.submit(train).result()
    assert kernel.drawn[-1] == "Epoch 3 of 3: training loss 3.00"


def inked(curve, color):
    """The rows and columns of the pixels that have this color."""
    pixels = np.rint(imread(io.BytesIO(base64.b64decode(curve._repr_png_())))[..., :3] * 255)
    return np.nonzero((pixels == list(bytes.fromhex(color))).all(axis=-1))


def test_the_line_goes_where_the_losses_are_and_leaves_a_gap_at_a_nan():
    curve = LiveCurve(5)
    for loss in (4, 2, float("nan"), 1, 0):
        curve.add(training=loss)
    rows, columns = inked(curve, "0072b2")
    places = np.linspace(columns.min() + 2, columns.max() - 2, 5).round()
    heights = [rows[columns == place].mean() for place in places[[0, 1, 3, 4]]]
    assert np.interp(heights, [heights[0], heights[-1]], [4, 0]) == pytest.approx([4, 2, 1, 0], abs=0.05)
    assert places[2] not in columns


def test_one_spike_among_many_epochs_is_drawn():
    curve = LiveCurve(5000)
    for epoch in range(5000):
        curve.add(training=float(epoch == 1234))
    rows, _ = inked(curve, "0072b2")
    assert rows.max() - rows.min() > 150

"""%%trace in a real IPython shell: the cell behaves as usual, and the widget shows its steps."""

import gc
import json
import re
import subprocess
import sys
import weakref
from xml.etree import ElementTree

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from tensorkit_widgets import GraphView
from tensorkit_widgets.tracing import magic as trace_magic

NETWORK = """import tensorkit  # A cell is compiled statement by statement, which changes calls on what it imports.
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.fc, self.head = torch.nn.Linear(20, 16), torch.nn.Linear(4, 1)
    def forward(self, x):
        h = self.fc(x) * tensorkit.tensor(1).item()
        return self.head(h.view(8, 4, 4))
model = Net()"""
TRAINING = """optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for batch in torch.ones(20, 20).split(8):
    loss = model(batch).sum()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()"""


class Session:
    def __init__(self, shell):
        self.shell, self.views, self.tracebacks = shell, [], []
        shell._showtraceback = lambda _type, _error, lines: self.tracebacks.append("\n".join(lines))

    def run(self, cell):
        return self.shell.run_cell(cell, store_history=True)

    def trace(self, cell):
        return self.run(f"%%trace\n{cell}")

    @property
    def frames(self):
        return self.views[-1]._scene["frames"]

    @property
    def traceback(self):
        return re.sub(r"\x1b\[[\d;]*m", "", self.tracebacks[-1])


@pytest.fixture
def session(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # The shell replaces it.
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))
    session = Session(shell)
    monkeypatch.setattr(trace_magic, "display", session.views.append)
    trace_magic.register_trace_magic()
    session.run("import numpy as np, tensorkit as torch")
    yield session
    InteractiveShell.clear_instance()


def drawn(frame, style):
    """The words in each part of the frame that has this style."""
    parts = ElementTree.fromstring(frame["svg"]).iter()
    return ["".join(part.itertext()) for part in parts if style in part.get("class", "").split()]


def test_importing_outside_ipython_starts_no_shell():
    code = "import sys, IPython, tensorkit_widgets; print(IPython.get_ipython(), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["None", "False"]


def test_the_cell_runs_once_prints_and_gives_its_value(session, capsys):
    session.run("runs = []")
    assert session.trace("runs.append(1)\nprint('{runs} $runs')\nlen(runs) + 41").result == 42
    assert capsys.readouterr().out.count("{runs} $runs") == 1
    assert session.trace("'é' + 'é';  # quiet").result is None
    assert session.trace("here = %pwd\ntype(here)").result is str
    assert "%pwd" in session.frames[0]["svg"]


def test_the_frames(session, torch):
    session.shell.user_ns["torch"] = torch
    session.trace("a = np.ones(2)\nt = torch.from_numpy(a)\na[0] = 5\na = a + 1\nt[[0]][0] = 0")
    _, _, write, rebinding, lost = session.frames
    assert drawn(write, "changed") == ["5."] * 3  # In a, in t and in the storage.
    assert drawn(rebinding, "badge") == ["new", "view", "write", "new"]
    assert ("a" in drawn(rebinding, "left"), "a" in drawn(lost, "left")) == (True, False)
    assert "t[[0]]" in drawn(lost, "temporary")
    assert "thrown away" in session.views[-1].to_svg()
    assert "  4  a[0] = 5\n     write: a[0] = 5 wrote into storage A" in repr(session.views[-1])


def test_only_the_tensors_that_matter_are_drawn(session):
    session.run("x = torch.zeros(2); sharer = x[1:]; unrelated = torch.ones(2)")
    session.trace("x += 1")
    assert drawn(session.frames[0], "name") == ["x", "sharer"]


def test_an_error_looks_as_it_does_without_the_magic(session):
    cell = "x = torch.zeros(2, 3)\n\ny = x.t().view(-1)\nnever = 1"
    session.run(f"# %%trace\n{cell}")
    usual = session.traceback
    assert isinstance(session.trace(cell).error_in_exec, RuntimeError)
    assert session.traceback == usual.replace("In[2]", "In[3]")
    assert "Cell In[3], line 4" in session.traceback
    assert session.views[-1]._scene["start"] == 1
    assert drawn(session.frames[-1], "wrong") == ["1", "2"]  # Where the locations 0, 3, 1, 4, 2, 5 jump back.


def test_errors_name_the_traced_cell_and_the_editors_line(session):
    session.trace("w = torch.ones(2, requires_grad=True)\ny = w.exp()\ny += 1")
    assert "Cell In[2], line 4:  y += 1" in str(session.run("y.sum().backward()").error_in_exec)


def test_the_backward_pass_can_be_replayed(session):
    cell = "w = torch.tensor(3.0, requires_grad=True)\nloss = (w * w).exp().log()\nloss.backward()"
    counts = []
    for run in (session.run, session.trace):
        run(cell)
        counts.append(len(GraphView(session.shell.user_ns["loss"])._scene["frames"]))
    assert counts[0] == 1 < counts[1]


@pytest.mark.parametrize(
    ("cell", "error"),
    [
        ("%%trace fast\nran = 1", UsageError),
        ("%%trace --name 1x\nran = 1", UsageError),
        ("%%trace\n%%time\nran = 1", UsageError),
        ("%%trace\nran = 1\nb = = 2", SyntaxError),
        ("%%trace\nran = 1\nreturn", SyntaxError),
    ],
)
def test_a_wrong_cell_does_not_run(session, cell, error):
    assert isinstance(session.run(cell).error_in_exec, error)
    assert ("ran" in session.shell.user_ns, session.views) == (False, [])
    if error is SyntaxError:
        assert re.findall(r"Cell In\[\d+\], line \d+", session.traceback)[-1] == "Cell In[2], line 3"


def test_the_picture_can_be_given_a_name_and_saved(session, tmp_path):
    session.run("%%trace --name view\nx = torch.ones(2)\n1 / 0")
    session.shell.user_ns["view"].save(tmp_path / "error.svg")
    assert "raised ZeroDivisionError" in (tmp_path / "error.svg").read_text(encoding="utf-8")


def test_a_training_loop_fits_a_screen_and_opens_inside_the_call_that_failed(session, torch):
    session.shell.user_ns["torch"] = torch
    session.run(NETWORK)
    session.trace(TRAINING)
    failure = session.frames[session.views[-1]._scene["start"]]
    assert failure["sentence"].startswith("Line 8, in Net.forward: h.view(8, 4, 4) raised RuntimeError")
    assert all(words in drawn(failure, "stack")[0] for words in ("the cell, line 4", "defined in Cell In[2]"))
    assert {"x", "h", "self.fc.weight"} <= {name.partition(" ")[0] for name in drawn(failure, "name")}
    assert max(int(ElementTree.fromstring(frame["svg"]).get("height")) for frame in session.frames) < 600


def test_text_stays_text(session):
    session.trace("d = {'<b>&': torch.ones(1)}  # </svg><script>")
    assert drawn(session.frames[0], "name") == ["d['<b>&']"]
    assert "</svg><script>" in "".join(ElementTree.fromstring(session.views[-1].to_svg()).itertext())


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("x = torch.zeros(6, 6)\nfor i in range(100_000):\n    n = i\ny = x[0]", "more steps, left out"),
        ("xs = [torch.rand(6, 6) for _ in range(9)]\nfor i in range(500):\n    xs[0] += 1", "no room"),
        ("x = torch.zeros(4096, 4096)\nx[5] = 1", "Only the corners of x"),
    ],
)
def test_big_things_are_summarized(session, cell, words):
    session.trace(cell)
    view = session.views[-1]
    sent = json.dumps([view.get_state(), view._repr_mimebundle_()])
    assert words in sent
    assert len(sent) < 2_000_000


def test_the_widget_holds_no_tensor(session):
    session.trace("x = torch.zeros(1000)\nx += 1")
    reference = weakref.ref(session.shell.user_ns.pop("x"))
    gc.collect()
    assert reference() is None

"""%%diagnose, and the lessons under it."""

import sys

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from notebooks.running import RAISES, code_cells, read, tags
from traitlets.config import Config

import tensorkit_widgets
from tensorkit import explain
from tensorkit.course.lesson_files import find_lesson
from tensorkit.explain.recording import windows
from tensorkit_widgets.diagnosis import magic

MODEL = "model = torch.nn.Linear(3, 1)\nopt = torch.optim.SGD(model.parameters(), lr=0.1)\nx = torch.randn(4, 3)"
LOOP = "for step in range(6):\n    model(x).square().mean().backward()\n    opt.step()\nstep"

# The cells that show a fault on purpose, or have one for the learner to find.
FAULTY = {
    "00-tour": {},
    "10": {},
    "11": {"uncleared": "gradients-not-cleared", "exercise-train": "gradients-discarded"},
    "12": {},
    "14": {},
    "15": {"robot": "nan-or-inf"},
    "16": {},
    "17": {"exercise-fit": "trained-in-evaluation-mode"},
    "18": {},
    "20": {},
}


@pytest.fixture
def shell(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # The shell replaces it.
    monkeypatch.chdir(tmp_path)
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))
    shell.reports = []
    monkeypatch.setattr(magic, "display", shell.reports.append)
    magic.register_diagnose_magic()
    tensorkit_widgets._register_trace_magic()
    yield shell
    InteractiveShell.clear_instance()


def test_a_model_from_an_earlier_cell(shell, torch):
    shell.run_cell(f"import {torch.__name__} as torch\n{MODEL}", store_history=True)
    assert shell.run_cell(f"%%diagnose\n{LOOP}", store_history=True).result == 5
    [finding] = shell.reports[0].findings
    assert (finding.kind, finding.line) == ("gradients-not-cleared", 3)
    assert "Cell In[2], line 3" in repr(shell.reports[0]) and "`model.weight`" in finding.message


def test_a_cell_that_raises_gets_its_report(shell, torch):
    shell.run_cell(f"import {torch.__name__} as torch\n{MODEL}", store_history=True)
    assert isinstance(shell.run_cell("%%diagnose\nmodel(x.t())", store_history=True).error_in_exec, RuntimeError)
    assert [each.kind for each in shell.reports[0].findings] == ["shape-mismatch"]


def test_options(shell):
    shell.run_cell(f"import tensorkit as torch\n{MODEL}")
    shell.run_cell(f"%%diagnose --steps 4\n{LOOP}")
    assert shell.user_ns["step"] == 3
    assert isinstance(shell.run_cell(f"%%diagnose --step 4\n{LOOP}").error_in_exec, UsageError)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("lesson", FAULTY)
def test_only_a_lessons_deliberate_faults_are_found(lesson, shell, monkeypatch):
    monkeypatch.setattr("matplotlib.pyplot.show", lambda *_: None)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)  # Drawing took half of the time.
    monkeypatch.setattr(windows, "FIRST_PASSES", 12)
    monkeypatch.setattr(windows, "MOST_WITHOUT_A_GRAPH", 300)
    found = {}
    for cell in code_cells(read(find_lesson(lesson))):
        with explain.diagnose(library="tensorkit") as report:
            assert shell.run_cell(cell.source).success or RAISES in tags(cell)
        assert report._run.gaps == []
        if report.findings:
            found[cell.id] = report.findings[-1].kind
    assert found == FAULTY[lesson]

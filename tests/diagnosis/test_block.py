"""`with explain.diagnose() as report:`, and what its report says."""

import json
import re
from pathlib import Path

import pytest
from diagnosis import marked
from diagnosis.marked import diagnosed
from notebooks.running import read

from tensorkit import explain
from tensorkit.course.lesson_files import find_lesson
from tensorkit.explain.diagnosis import checks, lessons
from tensorkit.explain.diagnosis.titles import TITLES
from tensorkit.explain.recording import windows

START = "import torch\ntorch.manual_seed(0)\nx, y = torch.randn(8, 3), torch.randn(8)\n"
BY_HAND = START + (
    "w = torch.zeros(3, requires_grad=True)\nwhile True:\n    ((x @ w - y) ** 2).mean().backward()\n"
    "    w.data -= 0.001 * w.grad\n    w.grad = None\n"
)
ENDLESS = START + (
    "model = torch.nn.Linear(3, 1)\nopt = torch.optim.SGD(model.parameters(), lr=0.01)\nwhile True:\n    try:\n"
    "        opt.zero_grad()\n        ((model(x) - y) ** 2).mean().backward()  # <b>$1$</b>\n        opt.step()\n"
    "    except Exception:\n        pass\n"
)


@pytest.mark.parametrize("source", [BY_HAND, ENDLESS], ids=["by hand", "optimizer"])
@pytest.mark.parametrize("steps", [1, 7, 70])
def test_steps_ends_the_run(source, steps, torch, tmp_path):
    run = diagnosed(source, tmp_path / "train.py", torch, steps=steps)._run
    assert (run.passes, run.updates, run.was_cut_short) == (steps, steps, True)


def test_steps_ends_a_run_that_never_updates(torch, tmp_path):
    report = diagnosed(
        ENDLESS.replace("opt.step()", "").replace("- y", "- y[:, None]"), tmp_path / "a.py", torch, steps=5
    )
    assert [each.kind for each in report.findings] == ["no-step"]


def test_a_finding_in_each_form(torch, tmp_path):
    report = diagnosed(ENDLESS, tmp_path / "tr<a>in.py", torch, steps=5)
    [finding] = json.loads(report.to_json())["findings"]
    assert list(finding) == ["kind", "file", "line", "message", "fix", "related"]
    assert (finding["kind"], finding["line"]) == ("accidental-broadcast", 9)
    assert "shapes (8, 1) and (8,), which makes (8, 8)" in finding["message"] and "lesson 4" in finding["message"]
    assert all(list(each) == ["file", "line", "why"] for each in finding["related"])
    assert "tr<a>in.py, line 9" in repr(report)
    assert "&lt;b&gt;" in report._repr_html_() and "<a>" not in report._repr_html_()


def test_a_clean_run_says_what_was_checked(torch, tmp_path):
    text = repr(diagnosed(BY_HAND, tmp_path / "train.py", torch, steps=60))
    assert "No findings in 60 backward passes" in text and "Checked: the order of" in text
    assert re.search(r"Each operation in \d+ of the 60 backward passes", text)
    assert "read ahead" not in " ".join(text.split())  # These targets are no sequence.


def test_a_block_with_no_tensors_claims_nothing():
    with explain.diagnose() as report, pytest.raises(RuntimeError, match="has not ended"):
        report.findings  # noqa: B018
    assert "No operation on a tensor was seen" in repr(report) and "Checked" not in repr(report)


def test_a_fault_in_another_file(torch, tmp_path, monkeypatch):
    name = f"losses_for_{torch.__name__}"
    (tmp_path / f"{name}.py").write_text("def error(a, b):\n    return (a - b).abs().mean()\n", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    source = f"import {name}\n" + ENDLESS.replace("((model(x) - y) ** 2).mean()", f"{name}.error(model(x), y)")
    [finding] = diagnosed(source, tmp_path / "train.py", torch, steps=5).findings
    assert (finding.file, finding.line) == (str(tmp_path / f"{name}.py"), 2)
    assert "on line 2 combines" in finding.message
    assert Path(finding.related[0].file).name == "train.py"


def test_a_clean_run_names_the_parameters_that_it_took_to_be_frozen(torch, tmp_path):
    source = marked.START + "body, head = mlp(4), mlp()\nopt = sgd(head)\n"
    source += "for step in range(5):\n    fit(opt, F.cross_entropy(head(body(x)), y))\n"
    checked, unchecked = repr(diagnosed(source, tmp_path / "train.py", torch)).split("Not checked")
    assert "No findings" in checked and "mode" not in checked and "decay" not in checked
    assert "on purpose that `body.0.weight`" in unchecked


@pytest.mark.parametrize(
    "loss, line, words",
    [
        ("(x @ w + 30 - step).log().mean()", 6, "no finite result"),
        ("(x @ w)[: 8 * (step != 20)].square().mean()", 6, "nan or inf at backward pass 21"),
        ("(x / (step != 20) @ w).tanh().mean()", 6, "nan or inf at backward pass 21"),
        ("(w * (step != 20)).pow(2).sum().sqrt()", 6, "not known"),
    ],
)
def test_a_nan_between_windows(loss, line, words, torch, tmp_path, monkeypatch):
    monkeypatch.setattr(windows, "FIRST_PASSES", 16)
    source = START + (
        f"w = torch.ones(3, requires_grad=True)\nfor step in range(31):\n    loss = {loss}\n    loss.backward()\n"
        "    w.data -= 0.001 * w.grad\n    w.grad = None\n"
    )
    [finding] = diagnosed(source, tmp_path / "train.py", torch).findings
    assert (finding.kind, finding.line) == ("nan-or-inf", line) and words in finding.message


@pytest.mark.filterwarnings("ignore")
def test_a_nan_that_numpy_made_is_found_where_it_warned(torch, tmp_path):
    source = marked.START + "import warnings\nwarnings.simplefilter('always')\nlogs = np.log(x.numpy())\n"
    source += "x = torch.from_numpy(logs)\ntrain(mlp())\n"
    [finding] = diagnosed(source, tmp_path / "train.py", torch).findings
    assert "np.log" in source.splitlines()[finding.line - 1] and "invalid value" in finding.message


def test_every_kind_has_a_title_and_a_place_in_the_manual():
    sources = "".join(each.read_text(encoding="utf-8") for each in Path(checks.__file__).parent.rglob("*.py"))
    kinds = set(re.findall(r'(?:finding\(\s*|KIND(?:, LESSON)? = )"([a-z-]+)"', sources))
    manual = (Path(__file__).parents[2] / "docs/diagnosing.md").read_text(encoding="utf-8")
    assert len(kinds) > 25 and kinds <= TITLES.keys()
    assert [kind for kind in TITLES if f"`{kind}`" not in manual] == []


def test_a_check_that_fails_is_reported(torch, tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "CHECKS", [checks.Check(lambda evidence: 1 / 0), *checks.CHECKS])
    report = diagnosed(ENDLESS, tmp_path / "train.py", torch, steps=5)
    assert len(report.findings) == 1 and "ZeroDivisionError" in repr(report)


def test_every_section_that_a_finding_names_exists():
    named = [each for each in vars(lessons).values() if isinstance(each, lessons.Lesson)]
    assert len(named) > 20
    for lesson in named:
        text = "\n".join(cell.source for cell in read(find_lesson(lesson.notebook)).cells)
        assert f"# {lesson.section}" in text, lesson


@pytest.mark.parametrize("options", [{"library": "jax"}, {"steps": 0}, {"steps": 2.5}, {"steps": True}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))), explain.diagnose(**options):
        pass


def test_blocks_do_not_nest():
    with explain.diagnose(), pytest.raises(RuntimeError, match="already"), explain.diagnose():
        pass

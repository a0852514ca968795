"""Lesson 18 as a learner would fill it in, and every claim of its tutorial, put to the test."""

import re
import warnings

import pytest
from explain.libraries import import_pytorch, written_for
from notebooks.running import code_cells, read, run, shown

import tensorkit
from tensorkit.course.lesson_files import find_lesson
from tensorkit.course.lessons import reading_old_pytorch as exercises
from tensorkit.explain import promotion, shares_memory

LESSON = find_lesson("reading-old")
EDITS = {
    "rewrapped": {"...": "3"},
    "element-history": {"...": "[1, 1, 1]"},
    "exercise-decay": {"...": "return [w.detach().div_(2)[0].item() for _ in range(steps)]"},
    "volatile-call": {"...": "True"},
    "type-question": {"...": "[False, True]"},
    "exercise-as-floats": {"...": "return image / 255 if image.dtype == torch.uint8 else image"},
    "mask-sum": {"...": "[0, 1, 1]"},
    "exercise-script": {
        "model(Variable(x)), Variable(labels)": "model(x), labels",
        "loss.data[0]": "loss.item()",
        "scores = model(Variable(test_x, volatile=True))": "with torch.no_grad():\n        scores = model(test_x)",
        "scores.data": "scores",
        "(1 - right).sum()": "len(right) - int(right.sum())",
    },
    "exercise-claims": {"...": "{8, 6, 4, 3, 1}"},
    "exercise-alarm-hours": {"(smoke > 0.5)": "(smoke > 0.5).int()", "/ 60": "// 60"},
}


def test_a_learner_can_get_everything_right(torch):
    notebook = read(LESSON)
    questions = [cell for cell in code_cells(notebook) if "guess=" in cell.source or ".check(" in cell.source]
    assert [cell.id for cell in questions] == list(EDITS)
    for cell in questions:
        for old, new in EDITS[cell.id].items():
            cell.source = cell.source.replace(old, new)
    run(notebook, LESSON.parent, torch.__name__)
    verdicts = {cell.id: shown(cell)[-1]["text/plain"] for cell in questions}
    assert {name: verdict for name, verdict in verdicts.items() if not verdict.startswith("✓")} == {}


def test_the_false_claims_are_those_that_fail_when_run(torch):
    misspelled, tracked, doubled = torch.ones(2), torch.ones(2, requires_grad=True), torch.ones(2, requires_grad=True)
    misspelled.require_grad = True
    turned, old = torch.ones(2, 3).t(), doubled.detach()
    torch.reshape(turned, (-1,))[0] = 0
    doubled.data = doubled.data * 2
    holds = {
        1: torch.LongTensor(7).numel() == 1,
        2: torch.ones(2, 3).tolist() == torch.ones((2, 3)).tolist() == torch.ones([2, 3]).tolist(),
        3: (misspelled * 2).requires_grad,
        4: turned[0, 0] == 0,
        5: torch.equal(torch.cat([turned, turned], axis=1), torch.cat([turned, turned], dim=1)),
        6: torch.tensor([9]) / 2 == 4,
        7: shares_memory(tracked.data.numpy(), tracked),
        8: shares_memory(old, doubled),
    }
    assert {number for number, is_true in holds.items() if not is_true} == exercises.FALSE_CLAIMS
    prose = {cell.id: cell.source for cell in read(LESSON).cells}
    assert [int(each) for each in re.findall(r"^> (\d)\.", prose["tutorial"], re.MULTILINE)] == list(holds)
    corrected = re.findall(r"^\| (\d) \|", prose["claims-why"], re.MULTILINE)
    assert set(map(int, corrected)) == exercises.FALSE_CLAIMS


@pytest.mark.parametrize("claim", exercises.EXPERIMENTS)
def test_a_misjudged_claim_gets_its_experiment(claim):
    verdict = exercises.false_claims.check(lambda: list(exercises.FALSE_CLAIMS ^ {claim}))
    assert verdict.status == "wrong"
    assert verdict.message.endswith(f"7 of the 8 claims. Test claim {claim} again. {exercises.EXPERIMENTS[claim]}")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda: 3, "should be a list of numbers"),
        (lambda: [1, 9], "no claim `9`"),
        (lambda: ["1"], "no claim `'1'`"),
        (lambda: [[1, 3]], "no claim `[1, 3]`"),
        (lambda: 1 / 0, "ZeroDivisionError"),
        ([1, 3, 4, 6, 8], "not a function"),
    ],
)
def test_an_answer_of_the_wrong_form_is_told_so(answer, words):
    verdict = exercises.false_claims.check(answer)
    assert verdict.status == "wrong"
    assert words in verdict.message


def test_a_port_that_works_but_keeps_an_old_name_is_not_finished(torch):
    def decay(w, steps):
        return [w.data.mul_(0.5)[0].item() for _ in range(steps)]

    def by_text(image):
        return image / 255 if image.type() == "torch.ByteTensor" else image

    assert "`data` is still there" in exercises.decay.check(written_for(torch, decay)).message
    assert "`ByteTensor` is still there" in exercises.as_floats.check(written_for(torch, by_text)).message


def test_the_table_of_changes_has_the_right_releases():
    ints, mask = tensorkit.tensor([3]), tensorkit.tensor([True])
    assert [promotion("mul", ints, 0.5, release=each).result.is_floating_point() for each in ("1.2", "1.3")] == [0, 1]
    assert promotion("div", ints, 2, release="1.5").result.tolist() == [1]
    assert promotion("div", ints, 2, release="1.6").result is None
    assert [promotion("lt", ints, 4, release=each).result.dtype for each in ("1.1", "1.2")] == [
        tensorkit.uint8,
        tensorkit.bool,
    ]
    assert promotion("sub", 1, mask, release="1.2").result is None


def test_pytorchs_other_layouts_are_as_described():
    torch = import_pytorch()
    dense = torch.zeros(3, 5, dtype=torch.int64)
    dense[0, 3], dense[2, 1] = 7, 9
    sparse = dense.to_sparse()
    assert sparse.layout == torch.sparse_coo
    assert torch.equal(sparse.indices(), dense.nonzero().t())
    assert torch.equal(sparse.values(), dense[dense != 0])
    assert torch.equal(sparse.to_dense(), dense)
    assert sparse.float().type() == "torch.sparse.FloatTensor"
    with warnings.catch_warnings(action="ignore"):  # These two are still marked as being in beta.
        assert dense.to_sparse_csr().layout == torch.sparse_csr
        assert torch.nested.nested_tensor([torch.ones(1), torch.ones(2)], layout=torch.jagged).layout == torch.jagged


@pytest.mark.filterwarnings("ignore:volatile")
def test_each_stage_of_porting_the_script_gets_its_own_advice(torch):
    source = next(cell.source for cell in read(LESSON).cells if cell.id == "exercise-script").partition("\n\n\n")[0]
    stages = [
        ("has no axis to index.", "loss.data[0]", "loss"),
        ("`~` inverts it.", "(1 - right)", "(~right)"),
        ("keeps every iteration's graph", "append(loss)", "append(loss.item())"),
        ("sum of a plain tensor", ".sum()", ".sum().item()"),
        ("`volatile` does nothing now", "scores = model", "with torch.no_grad():\n        scores = model"),
        ("`Variable` is still there", "", ""),
    ]
    for advice, old, new in stages:
        scope = {"torch": torch, "Variable": torch.autograd.Variable}
        exec(source, scope)
        assert advice in exercises.train_and_test.check(scope["train_and_test"]).message
        source = source.replace(old, new)

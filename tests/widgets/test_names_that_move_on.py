"""A picture outlives the names in it. It must say so, and never claim a write that a variable did not get."""

import gc
import json
import random
import re
import weakref

import numpy as np
import pytest

import tensorkit_widgets
from tensorkit.explain import trace
from tensorkit_widgets.tracing.view import TraceView

REASSIGNED = "x has been reassigned since this cell ran. The picture shows the old one."


@pytest.fixture
def run(shell, torch):
    """Runs a cell, and returns the variable `view`."""

    def traced(source):
        steps = trace(source, shell.user_ns).steps
        return TraceView(source.splitlines(), steps, steps[0]._scene)

    def run_cell(code):
        shell.run_cell(code, store_history=True).raise_error()
        return shell.user_ns.get("view")

    widgets = {name: getattr(tensorkit_widgets, name) for name in tensorkit_widgets.__all__}
    shell.user_ns.update(widgets, torch=torch, np=np, traced=traced)
    return run_cell


def type_into(view, name, index, typed):
    view._edit(json.dumps([name, index]), typed)
    return view._scene["notice"]


@pytest.mark.parametrize(
    "picture",
    [
        "MemoryView(x=x)",
        "MemoryView(x=x, live=True)",
        "MemoryView()",
        "MemoryView(**{'x[0]': x[0]})",
        "StrideExplorer(x).apply('t()')",
        "StrideExplorer(x[1:])",
        "BroadcastView(x, 2)",
        "BroadcastView(1, x.sum(0))",
        "PromotionView('add', x, 1)",
        "GraphView((x * x).sum())",
        "traced('x.data += 1')",
        "DeviceView(x=x)",
        "DeviceView()",
    ],
)
def test_every_picture_says_when_its_name_is_reassigned_or_deleted(run, picture):
    view = run(f"x = torch.ones(2, 2, requires_grad=True)\nview = {picture}")
    run("_old = x\nx.data += 1")
    assert view._moved_on == ""
    run("x = x + 1")
    assert view._moved_on == f"{REASSIGNED} Run the cell again to bring it up to date."
    run("del x")
    assert view._moved_on == "x no longer exists. The picture shows the old one."
    run("x = _old")
    assert view._moved_on == ""


def test_names_inside_modules_and_lists_and_named_numbers(run):
    run("model, ws, limit = torch.nn.Sequential(torch.nn.Linear(1, 1)), [torch.ones(1, requires_grad=True)], 500")
    graph = run("view = GraphView(model(ws[0]))")
    broadcast = run("view = BroadcastView(ws[0], limit)")
    run("limit = 250 * 2")
    assert broadcast._moved_on == ""
    run("ws[0] = torch.ones(1); limit = 3; model[0].bias = None")
    assert broadcast._moved_on.startswith("ws[0] and limit have been reassigned")
    assert set(re.findall(r"\S*\[0\]\S*", graph._moved_on)) == {"ws[0]", "model[0].bias"}


def test_a_label_or_a_local_name_is_not_taken_for_a_variable(run):
    run("x, row, a = torch.ones(2, 2), torch.zeros(2), torch.ones(1)\ndef draw(x): return MemoryView(x=x)")
    views = [run(f"view = {code}") for code in ("MemoryView(row=x[0])", "draw(row)", "BroadcastView(x + 1, 2)")]
    run("x = row = a = None")
    assert [view._moved_on for view in views] == ["", "", ""]


def test_a_picture_that_looks_its_names_up_again_has_nothing_to_say(run):
    view = run("x = torch.ones(2)\nview = MemoryView(live=True)")
    run("x = torch.zeros(3)")
    assert (view._moved_on, "x = [0., 0., 0.]" in repr(view)) == ("", True)


def test_a_recorded_block_is_watched_from_its_end(run):
    view = run("x = torch.ones(2)\nwith DeviceView() as view:\n    x = x + 1\n    y = x + 1")
    assert view._moved_on == ""
    run("y = y + 1")
    assert view._moved_on.startswith("y has been reassigned")


@pytest.mark.parametrize("picture", ["BroadcastView(x, 2)", "DeviceView(x=x)"])
def test_watching_a_name_keeps_nothing_alive(run, shell, picture):
    view = run(f"x = np.ones(3)\nview = {picture}")
    is_alive = weakref.ref(shell.user_ns["x"])
    run("x = None")
    gc.collect()
    assert is_alive() is None and view._moved_on.startswith(REASSIGNED)


@pytest.mark.parametrize(
    ("later", "answer"),
    [
        ("pass", "x[1] is now 42. y[1] changed with it."),
        ("x = x.detach()", "x[1] is now 42. y[1] changed with it."),
        ("del x", "The number in the picture is now 42. y[1] changed with it."),
        ("y = 'text'", "x[1] is now 42. Your variable y did not change: it is not the one drawn here."),
        (
            "x = x.clone(); y = x[:]",
            "The number in the picture is now 42. Your variables x and y did not change: "
            "they are not the ones drawn here.",
        ),
        ("y = y[1:]", "x[1] is now 42. Your variable y changed too, by sharing memory with what is drawn here."),
    ],
)
def test_the_answer_to_an_edit(run, later, answer):
    view = run("x = torch.tensor([70, 85, 90])\ny = x[:]\nview = MemoryView(x=x, y=y)")
    run(later)
    assert type_into(view, "x", [1], "42") == answer


def test_the_gradient_of_a_reassigned_name_is_not_said_to_change(run):
    step = "w = torch.ones(2, requires_grad=True)\nw.sum().backward()"
    view = run(f"{step}\nview = MemoryView(w=w)")
    assert type_into(view, "w.grad", [0], "5").startswith("w.grad[0] is now 5.")
    run(step)
    assert "Your variable w.grad did not change" in type_into(view, "w.grad", [0], "6")


def test_every_claim_about_an_edit_is_true_of_the_variables(run, shell):
    forms = ["{}", "{}[:]", "{}.clone()", "{}[1:]", "{}[::2]", "{}.detach()", "torch.arange(6)", "{} + 0"]
    scope, denials = shell.user_ns, 0
    for seed in range(60):
        chooser = random.Random(seed)
        first, second = chooser.choices(forms[:5], k=2)
        run(f"a = torch.arange(9); b = {first.format('a')}; c = a[2:]")
        view = run(f"view = MemoryView(a=a, b=b, c={second.format('a')})")
        for _ in range(chooser.randrange(3)):
            run(f"{chooser.choice('abc')} = {chooser.choice(forms).format(chooser.choice('abc'))}")
        answer = type_into(view, chooser.choice("abc"), [chooser.randrange(3)], "99")
        for name, index in re.findall(r"(\w)\[(\d)\]", answer):
            assert scope[name][int(index)] == 99, (seed, answer)
        for names, claim in re.findall(r"Your variables? ([^.]*?) (did not change|changed too)", answer):
            for name in re.split(", | and ", names):
                assert (99 in scope[name].tolist()) == (claim == "changed too"), (seed, answer)
                denials += claim == "did not change"
    assert denials > 20

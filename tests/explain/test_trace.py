"""explain.trace: the same steps on tensorkit, PyTorch and NumPy, and code that runs as it would untraced."""

import gc
import operator
import pickle
import traceback
import weakref

import numpy as np
import pytest
from explain.learner_lines import ARRAYS, EVERYWHERE, SETUP, TENSORS
from explain.libraries import import_pytorch

import tensorkit
from tensorkit.explain import trace
from tensorkit.explain.inspect.footprints import is_array
from tensorkit.explain.tracing import checksums


@pytest.fixture(params=["tensorkit", "PyTorch", "NumPy"])
def lib(request):
    return import_pytorch() if request.param == "PyTorch" else tensorkit if request.param == "tensorkit" else np


def scope_for(lib):
    scope = {"lib": lib}
    exec(SETUP, scope)
    return scope


def kinds(source, scope):
    return [step.kind for step in trace(source, scope).steps]


def last_reason(source, lib):
    return trace(source, scope_for(lib), raises=False).steps[-1].reason


def variables(scope):
    return {name: value.tolist() if is_array(value) else type(value).__name__ for name, value in scope.items()}


@pytest.mark.parametrize(("source", "expected"), EVERYWHERE)
def test_kinds_in_every_library(lib, source, expected, capsys):
    traced, plain = scope_for(lib), scope_for(lib)
    assert kinds(source, traced) == expected
    printed = capsys.readouterr()
    exec(source, plain)
    assert (variables(traced), printed) == (variables(plain), capsys.readouterr())


@pytest.mark.parametrize(("source", "expected"), TENSORS)
def test_kinds_of_tensor_lines(torch, source, expected):
    assert kinds(source, scope_for(torch)) == expected


@pytest.mark.parametrize(("source", "expected"), ARRAYS)
def test_kinds_of_numpy_lines(source, expected):
    assert kinds(source, scope_for(np)) == expected


def test_pytorch_gets_the_same_sentences():
    pytorch = import_pytorch()
    for source, _ in EVERYWHERE + TENSORS:
        ours, theirs = (trace(source, scope_for(lib)).steps for lib in (tensorkit, pytorch))
        assert [step for step in ours if not step.has_raised] == [step for step in theirs if not step.has_raised]


def test_lines_follow_loops_and_branches():
    source = "\n# A comment\nfor i in range(2):\n    if i:\n        a = (1 +\n 2)\n    else:\n        b = 2\nc = 3"
    assert [step.line for step in trace(source, {}).steps] == [3, 4, 8, 3, 4, 5, 9]


def test_sentences(torch):
    source = "a = np.ones(3)\nt = torch.from_numpy(a)\na += 1\na = a + 1\nu = t.contiguous()\nf = t.float()"
    assert str(trace(source, {"np": np, "torch": torch})).splitlines() == [
        "line 1, new: np.ones(3) put its result in new memory. a reads storage A.",
        "line 2, view: torch.from_numpy(a) made a view: t is a new object on storage A, shared with a.",
        "line 3, write: a += 1 wrote into storage A, in place. a and t both read that storage.",
        "line 4, new: a + 1 put its result in new memory. a reads storage B. "
        "The name a moved: t still reads storage A, which did not change.",
        "line 5, alias: t.contiguous() returned the very object that it was given, "
        "so u is another name for the same object as t.",
        "line 6, copy: t.float() copied elements of t into new memory, to turn float64 into float32. "
        "f reads storage C.",
    ]


@pytest.mark.parametrize(
    ("source", "is_lost"),
    [
        ("x[mask][0] = 1", True),
        ("x[mask][0] += 1", True),
        ("x[[0, 1]][:, 0] = 1", True),
        ("x.T.reshape(-1)[0] = 1", True),
        ("x.reshape(-1)[0] = 1", False),
        ("x[0][mask[0]] = 1", False),
        ("x[mask] += 1", False),
        ("y = x[mask]; y[0] = 1", False),
        ("(lambda: data[50])()[0] = 1", False),
    ],
)
def test_a_lost_write_is_pointed_out(lib, source, is_lost):
    step = trace(source, scope_for(lib)).steps[-1]
    assert (step.is_lost, "lost" in step.reason and "temporary" in step.reason) == (is_lost, is_lost)


def test_running_again_tells_the_same_story(lib):
    source, scope = "a = lib.ones(3)\nb = a[1:]\na += 1\na = a + 1\nc = b[[0]]", {"lib": lib}
    assert trace(source, scope) == trace(source, scope)
    assert "b still reads" in trace("b = a[1:]\na = lib.ones(3)", scope).steps[1].reason


def test_a_write_that_autograd_cannot_see(torch):
    assert "cannot notice" in last_reason("x.requires_grad_()\nx.data += 1", torch)
    assert "cannot notice" not in last_reason("x.requires_grad_()\nx.detach().add_(1)", torch)


def test_parameters_inside_an_object_are_watched():
    pytorch = import_pytorch()
    source = """model = torch.nn.Sequential(torch.nn.Linear(2, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
model(torch.ones(2)).backward()
optimizer.step()"""
    steps = trace(source, {"torch": pytorch}).steps
    assert [step.kind for step in steps] == ["new", "other", "new", "write"]
    assert "model[0].weight and model[0].bias" in steps[-1].reason


def test_an_error_surfaces_from_the_learners_line(lib):
    scope = scope_for(lib)
    with pytest.raises(IndexError) as caught:
        trace("y = x[0]\nz = x[9]\nnever = 1", scope)
    [entry] = [each for each in traceback.extract_tb(caught.tb) if each.filename.startswith("<trace")]
    assert (entry.lineno, entry.line, "y" in scope, "never" in scope) == (2, "z = x[9]", True, False)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("y = x.t().view(-1) + 1", ["x.t().view(-1) raised RuntimeError", "x.t() does not step evenly"]),
        ("y = (x + v).sum()", ["x + v raised", "3 meets 4"]),
        ("x += v", ["3 meets 4"]),
        ("y = x @ x", ["A row of x has length 3, but a column of x has length 2"]),
        ("v[0] = 1 / 0", ["1 / 0 raised ZeroDivisionError"]),
        ("for i in range(10**4):\n    if i == 9000: x + v", ["3 meets 4"]),
        ("for i in map(int, '1a'): pass", ["raised ValueError"]),
    ],
)
def test_an_error_is_explained(torch, source, words):
    reason = last_reason(source, torch)
    assert all(each in reason for each in words), reason


def test_errors_that_the_code_handles():
    source = """import contextlib
try:
    try:
        1 / 0
    finally:
        a = 1
except ZeroDivisionError:
    b = 2
with contextlib.suppress(KeyError):
    {}[0]"""
    steps = trace(source, {}).steps
    assert [(step.line, step.has_raised) for step in steps[1:]] == [
        (4, True),
        (6, False),
        (8, False),
        (9, False),
        (10, True),
    ]
    steps = trace("try:\n    1 / 0\nfinally:\n    a = 1", {}, raises=False).steps
    assert [step.line for step in steps] == [2, 4]


def test_a_long_loop_is_summarized_and_the_trace_goes_on(lib):
    scope = scope_for(lib)
    steps = trace("for i in range(5000):\n    v += 1\ny = v[1:]", scope).steps
    assert len(steps) <= 202
    assert len(steps) - 2 + steps[-2].skipped == 10_000
    assert f"{steps[-2].skipped:,} more steps" in steps[-2].reason
    assert (steps[-1].line, steps[-1].kind, scope["v"][0]) == (3, "view", 5000)


def test_a_long_cell_is_summarized():
    scope = {"n": 0}
    steps = trace("n += 1\n" * 500, scope).steps
    assert (len(steps), steps[-1].skipped, scope["n"]) == (401, 100, 500)


def test_one_element_of_a_big_array(monkeypatch):
    def scope():
        return {"a": np.zeros(10**5), "poke": operator.methodcaller("put", 777, 1)}  # noqa: TID251

    assert kinds("poke(a)", scope()) == ["write"]
    monkeypatch.setattr(checksums, "ALLOWANCE", 0)
    assert kinds("a[777] = 1", scope()) == ["write"]
    assert "could have been missed" in trace("poke(a)", scope()).steps[0].reason


def test_looking_changes_nothing(torch):
    source = """torch.manual_seed(0)
calls = []
w = torch.randn(3, requires_grad=True)
_ = w.register_hook(lambda grad: calls.append(1))
h = w.exp()
h.sum().backward()
t = torch.zeros(2)
t.resize_(9).zero_()
facts = (w._version, h._version, t._version, w.grad.tolist(), calls, torch.rand(1).item())"""
    traced, plain = {"torch": torch}, {"torch": torch}
    trace(source, traced)
    exec(source, plain)
    assert (traced["facts"], set(traced)) == (plain["facts"], set(plain))


def test_nothing_is_kept_alive(lib):
    scope = {"lib": lib, "weakref": weakref}
    gc.disable()
    try:
        result = trace("x = lib.ones(3)\nold = weakref.ref(x)\nx = x + 1\nis_freed = old() is None\nx", scope)
        last = weakref.ref(scope.pop("x"))
        assert scope["is_freed"]
        assert last() is None
    finally:
        gc.enable()
    assert pickle.loads(pickle.dumps(result)) == result


def test_numpy_can_still_resize():
    source, scope = "a = np.ones(2)\nb = a + 1\na.resize(4)", {"np": np}
    try:
        exec(source, dict(scope))
    except ValueError:
        pytest.skip("This NumPy resizes no global variable, even with no trace")
    trace(source, scope)
    assert scope["a"].tolist() == [1, 1, 0, 0]


def test_the_learners_objects_are_not_asked_anything():
    source = """class Touchy:
    asked = 0
    def __getattr__(self, name): Touchy.asked += 1
    def __repr__(self): Touchy.asked += 1
    def __bool__(self):
        Touchy.asked += 1
        return True
thing = Touchy()
if thing: words = np.array(["a", "b"])"""
    scope = {"np": np}
    assert kinds(source, scope) == ["other"] * 4
    assert scope["Touchy"].asked == 1


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [((print, {}), TypeError, "string"), (("1", None), TypeError, "dict"), (("a = 1\nb =", {}), SyntaxError, "line 2")],
)
def test_wrong_arguments(arguments, error, words):
    with pytest.raises(error, match=words):
        trace(*arguments)
    assert not arguments[1]

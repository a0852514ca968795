"""A trace goes into the learner's own functions, says what is true of them, and leaves them as they were."""

import gc
import importlib
import operator
import sys
import textwrap
import traceback
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from explain.learner_lines import EVERYWHERE, SETUP, TENSORS

import tensorkit
from tensorkit.explain import trace
from tensorkit.explain.tracing import calls
from tensorkit.explain.tracing.steps import all_inside, where_it_raised

BUMP = "def bump(y):\n    y += 1\n    return y * 2\n"


def last_step(source, torch=tensorkit, **scope):
    return trace(source, {"torch": torch, "np": np, **scope}, raises=False).steps[-1]


def outline(steps):
    return [(step.function, step.line, step.kind) for step in steps]


def drawn(step):
    return {name for shelf in step._scene.shelves for thing in shelf.things for name in thing.names}


def test_the_lines_of_a_helper(torch):
    step = last_step(f"{BUMP}x = torch.ones(2)\nz = bump(x)", torch)
    assert outline(step.inner) == [("bump", 1, "other"), ("bump", 2, "write"), ("bump", 3, "new")]
    assert step.inner[0].reason == "bump is called. Its y is the same object as the cell's x, not a copy."
    assert step.inner[1].reason == "y += 1 wrote into storage A, in place. y and the cell's x both read that storage."
    assert step.reason.endswith("Inside bump, line 2 wrote in place: y += 1.")


@pytest.mark.parametrize(
    "source",
    [
        f"{BUMP}y = torch.ones(2)\ny = bump(y)",
        f"{BUMP}y = np.ones(2)\ny = bump(y)",
        "bump = eval('lambda y: y.add_(1) * 2')\ny = torch.ones(2)\ny = bump(y)",  # It has no source to step into.
        "bump = eval('lambda: y.fill(3) or y * 2')\ny = np.ones(2)\ny = bump()",
        "y = -torch.ones(2)\ny = torch.nn.ReLU(inplace=True)(y) * 2",
        "def f():\n    global y\n    y += 1\n    return y * 2\ny = torch.ones(2)\ny = f()",
    ],
)
def test_a_call_that_overwrites_what_its_result_then_replaces(torch, source):
    step = last_step(source, torch)
    assert step.kind == "write"
    assert "where the old y was" in step.reason
    assert "nothing was overwritten" not in step.reason
    assert "did not change" not in step.reason


def test_a_call_that_writes_only_to_its_own_tensor(torch):
    step = last_step("def f(y):\n    y = y * 2\n    y += 1\n    return y\ny = torch.ones(2)\ny = f(y)", torch)
    assert step.kind == "new"
    assert step.reason.endswith("its old elements did not change. Inside f, line 3 wrote in place: y += 1.")


def test_a_name_that_shares_overwritten_memory_is_not_told_that_it_did_not_change():
    assert "did not change" not in last_step(f"{BUMP}y = torch.ones(2)\nold = y\ny = bump(y)").reason


def test_a_line_has_the_same_kind_in_a_function_as_in_the_cell():
    for source, kinds in EVERYWHERE + TENSORS:
        scope = {"lib": tensorkit}
        exec(SETUP, scope)
        names = ", ".join(name for name in scope if name != "__builtins__")
        call = trace(f"def body({names}):\n{textwrap.indent(source, '  ')}\nbody({names})", scope).steps[-1]
        assert [step.kind for step in call.inner[1:]] == kinds, source


def test_a_parameter_is_not_the_global_of_that_name(torch):
    source = f"{BUMP}x = torch.ones(2)\nbump(x)\n[y for y in [1]]"
    steps = trace(source, {"torch": torch, "y": torch.zeros(5)}).steps
    assert all("y" not in drawn(step) for step in steps)
    assert drawn(steps[2].inner[1]) == {"y", "the cell's x"}


def test_a_module_with_layers_inside_layers(torch):
    source = """class Block(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = torch.nn.Linear(2, 2)
        self._calls = torch.zeros(())
    def forward(self, x):
        self._calls += 1
        return x + self.fc(x)
model = torch.nn.Sequential(torch.nn.Sequential(torch.nn.Sequential(Block())))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
model(torch.ones(2)).sum().backward()
optimizer.step()"""
    _, making, _, forward, update = trace(source, {"torch": torch}).steps
    assert {step.function for step in making.inner} == {"Block.__init__"}
    assert [(step.line, step.kind) for step in forward.inner] == [(6, "other"), (7, "write"), (8, "new")]
    assert "self.fc.weight" in drawn(forward.inner[-1])
    assert "where model[0][0][0].fc.weight and model[0][0][0].fc.bias are stored" in update.reason


def test_recursion_keeps_each_calls_variables_apart():
    source = "def f(n, t):\n    if n:\n        return f(n - 1, t[1:])\n    t += 1\nf(2, torch.ones(3))"
    [write] = [step for step in all_inside([last_step(source)]) if step.line == 4]
    assert drawn(write) == {"t", "f #2's t", "f's t"}


def test_a_tensor_in_a_closure_is_not_new_memory():
    source = "def make():\n    s = torch.zeros(2)\n    return lambda: s.add_(1)\ncount = make()\nt = count()"
    step = last_step(source)
    assert step.kind == "write"
    assert "t is another name for an object that was already there" in step.reason


def test_a_function_is_left_alone_where_a_compiler_would_read_it():
    scope = {"x": np.ones(1), "lib": SimpleNamespace(compile=operator.call)}
    steps = trace(f"{BUMP}bump(x)\nlib.compile(bump, x)", scope).steps
    assert [bool(step.inner) for step in steps[-2:]] == [True, False]


def test_a_generator_pauses_and_resumes():
    source = "def rows(t):\n    yield t[0]\n    yield from t[1:]\n    t += 1\nfor row in rows(x):\n    pass"
    steps = trace(source, {"x": tensorkit.zeros(2, 2)}).steps
    assert [[each.line for each in step.inner] for step in steps[1:]] == [[1, 2], [], [2, 3], [], [3, 4]]
    assert (steps[-1].line, steps[-1].kind) == (5, "write")  # It was the loop's last request that ran line 4.


def test_lambdas_on_one_line_and_calls_in_a_comprehension():
    step = last_step("f, g = lambda a: a[1:], lambda a: a + 1\nys = [g(f(torch.ones(2))) for _ in range(2)]")
    assert [each.kind for each in step.inner] == ["other", "view", "other", "new"] * 2


@pytest.mark.parametrize("iterations", [0, 500])  # The last of many calls is known only from the traceback.
def test_an_exception_is_followed_to_its_line(torch, iterations):
    source = f"""def inner(a, b):
    return a @ b
def outer(a, i):
    try:
        return inner(a, torch.ones(3 - (i == {iterations}), 2))
    finally:
        a = None
for i in range({iterations + 1}):
    outer(torch.ones(1, 3), i)"""
    step = last_step(source, torch)
    assert "The exception came from line 2, in inner." in step.reason
    assert "A row of a has length 3, but a column of b has length 2" in where_it_raised(step).reason


def test_an_exception_that_a_library_swallowed_is_not_blamed():
    step = last_step("class Empty:\n    def __getitem__(self, i):\n        raise IndexError\nlist(Empty())[0]")
    assert step.inner[-1].has_raised
    assert where_it_raised(step) is step


def test_a_traceback_is_as_it_would_be():
    with pytest.raises(ZeroDivisionError) as caught:
        trace("def f():\n    return (1 +\n        1 / 0)\nf()", {})
    entries = traceback.extract_tb(caught.tb)[-2:]
    assert [(each.name, each.lineno) for each in entries] == [("<module>", 4), ("f", 3)]


SAME_AS_UNTRACED = [
    "def f():\n    n = 0\n    def g():\n        nonlocal n\n        n += 1\n        return n\n    return g\n"
    "g = f()\nr = g(), g(), g.__qualname__",
    "class A:\n    def m(self): return 1\nclass B(A):\n    __k = 5\n    def m(self):\n"
    "        return super().m() + super(B, self).m() + self.__k\nr = B().m()",
    "class A:\n    @property\n    def p(self): return 1\n    @staticmethod\n    def s(a=2, *b, c=3): return a + c\n"
    "    @classmethod\n    def k(cls): return cls.__name__\nr = A().p, A.s(), A.k()",
    "def g():\n    try:\n        got = yield 1\n        yield got\n    except KeyError:\n        yield 'thrown'\n"
    "    finally:\n        r.append('end')\nr = []\nh = g()\nr += next(h), h.send(4), h.throw(KeyError)\nh.close()",
    "import contextlib\n@contextlib.contextmanager\ndef c():\n    r.append(1)\n    yield 2\n    r.append(3)\n"
    "r = []\nwith c() as v:\n    r.append(v)",
    "import functools\n@functools.cache\ndef fib(n):\n    'Hi.'\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
    "r = fib(40), fib.__doc__",
    "def f():\n    try:\n        return 1\n    finally:\n        return 2\nr = f()",
    "def f(a):\n    given = locals()\n    b = 2\n    return sorted(given)\ndef g(): return f(1)\nr = g()",
    "def f(x):\n    match x:\n        case [a, *_]: return a\n    while (x := x - 1) > 2: pass\n    return x\n"
    "r = f([7]), f(5)",
    "fs = [lambda a, i=i: lambda: a + i for i in range(2)]\nr = fs[1](2)()",
    "@torch.no_grad()\ndef f(w):\n    return (w * 2).requires_grad\nr = f(torch.ones(1, requires_grad=True))",
    "def f(x):\n    y = x * x\n    return y.sum()\nr = torch.func.vmap(torch.func.grad(f))(torch.ones(2, 2)).tolist()",
    "class Twice(torch.autograd.Function):\n    @staticmethod\n    def forward(ctx, x): return x * 2\n"
    "    @staticmethod\n    def backward(ctx, g): return g * 2\nw = torch.ones(1, requires_grad=True)\n"
    "Twice.apply(w).backward()\nr = w.grad.item(), w._version",
    "import weakref\ndef f():\n    t = torch.ones(1)\n    old = weakref.ref(t)\n    del t\n    return old()\nr = f()",
]


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("source", SAME_AS_UNTRACED)
def test_functions_do_what_they_would_untraced(torch, source):
    traced, plain = {"torch": torch, "__name__": "cell"}, {"torch": torch, "__name__": "cell"}
    steps = trace(source, traced).steps
    exec(source, plain)
    assert traced["r"] == plain["r"]
    assert any(step.inner for step in steps)


def test_functions_get_their_code_back_and_nothing_is_kept_alive():
    scope = {"torch": tensorkit}
    trace(f"{BUMP}def rows(t):\n    yield from t\n    yield bump(t)", scope)
    before = scope["bump"].__code__, scope["rows"].__code__
    gc.disable()
    try:
        trace("x = bump(torch.ones(1))\nlater = rows(x)\nnext(later)\nbump(None)", scope, raises=False)
        assert (scope["bump"].__code__, scope["rows"].__code__) == before
        assert [each.tolist() for each in scope.pop("later")] == [[10]]  # It goes on, unrecorded.
        reference = weakref.ref(scope.pop("x"))
        assert reference() is None
    finally:
        gc.enable()


def test_a_file_of_the_learners_unless_it_was_edited_after_its_import(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    file = tmp_path / "my_helpers.py"
    file.write_text("import numpy as np\n\ndef shift(a):\n    return np.abs(a) + 1\n", encoding="utf-8")
    importlib.invalidate_caches()
    scope = {"x": np.ones(1)}
    try:
        step = trace("import my_helpers\ny = my_helpers.shift(x)", scope).steps[-1]
        assert outline(step.inner) == [("shift", 3, "other"), ("shift", 4, "new")]
        file.write_text("import numpy as np\n\ndef shift(a):\n    return np.abs(a) - 100\n", encoding="utf-8")
        assert trace("y = my_helpers.shift(x)", scope).steps[-1].inner == ()
        assert scope["y"].tolist() == [2]
    finally:
        del sys.modules["my_helpers"]


def test_many_calls_and_long_loops_are_summarized():
    scope = {"x": np.zeros(1)}
    source = "def f(a):\n    for i in range(1000):\n        a += 1\n    return a\nys = [f(x) for _ in range(5)]\nf(x)"
    _, many, one = trace(source, scope).steps
    assert scope["x"].tolist() == [6000]
    assert "Some of its calls were not recorded" in many.reason
    assert len(many.inner) < calls.MOST_INNER_STEPS_OF_A_LINE + 5
    assert len(one.inner) - 3 + one.inner[-2].skipped == 2000
    assert one.inner[-1].reason.startswith("f returns a.")

"""An answer that never ends is stopped, and one that is only slow is not."""

import bdb
import contextlib
import itertools
import sys
from types import SimpleNamespace

import pytest

import tensorkit
from tensorkit.course import exercise
from tensorkit.course.checking import line_limit
from tensorkit.course.exercises import STOPPED
from tensorkit.course.lessons import build_it_yourself, fitting_a_line, reading_old_pytorch


@exercise(inputs=lambda torch: [torch.tensor([1.0, 2.0], requires_grad=True)])
def double(x):
    return x * 2


def defined(source, **scope):
    exec(source, scope)
    return scope["answer"]


def spin(*_):
    while True:
        pass


ENDLESS = {
    "on one line": "while True: pass",
    "on one line, as a blank": "while True: ...",
    "on one line, after others": "y = x * 2\n    while 1: continue",
    "with tensors": "while x.sum() > 0:\n        x = x + 1",
    "in a comprehension": "return [None for _ in itertools.count() if not x.shape]",
    "in a generator": "return max(0 for _ in itertools.count())",
    "in a helper": "spin()",
    "by recursion": "return (lambda f: f(f, 90))(lambda f, n: n and f(f, n - 1) + f(f, n - 1))",
    "in a hook": "y = x * 2\n    y.register_hook(spin)\n    return y",
    "under no_grad": "with torch.no_grad():\n        spin()",
    "catching Exception": "while True:\n        try:\n            spin()\n        except Exception:\n            pass",
    "catching everything": "while True:\n        try:\n            spin()\n        except:\n            pass",
    "giving up when stopped": "try:\n        spin()\n    except:\n        return x * 2",
}


@pytest.mark.parametrize("body", ENDLESS.values(), ids=ENDLESS)
def test_an_endless_answer_is_stopped(slowest_computer, torch, body):
    tracer = sys.gettrace()
    verdict = double.check(defined(f"def answer(x):\n    {body}", torch=torch, itertools=itertools, spin=spin))
    assert repr(verdict) == f"✗ {STOPPED}\n  x: [1., 2.]"
    assert sys.gettrace() is tracer
    assert torch.is_grad_enabled()


def test_it_is_stopped_with_the_real_clock_too():
    assert double.check(spin).message == STOPPED


def test_a_loop_that_uses_no_cpu_time_is_stopped_by_the_clock(monkeypatch):
    monkeypatch.setattr(line_limit, "time", SimpleNamespace(process_time=float, monotonic=itertools.count().__next__))
    assert double.check(spin).message == STOPPED


def test_a_backward_pass_that_never_looks_at_an_edge_again_is_stopped(slowest_computer):
    def gradient(root, leaf):
        ready = [root]
        while ready:
            value = ready[-1]
        return value

    assert build_it_yourself.gradient.check(gradient).message == STOPPED


def test_an_exercise_with_a_check_of_its_own_stops_it_too(slowest_computer):
    assert reading_old_pytorch.false_claims.check(spin).message == STOPPED


def test_a_returned_function_that_never_ends_is_stopped(slowest_computer):
    assert exercise(inputs=lambda torch: [2])(lambda n: lambda x: x * n).check(lambda n: spin).message == STOPPED


def test_a_long_winded_answer_is_given_time_to_finish(monkeypatch):
    monkeypatch.setattr(line_limit, "time", SimpleNamespace(process_time=float, monotonic=float))
    assert double.check(lambda x: [x for _ in range(50_000)][-1] * 2)


def test_a_loop_over_a_big_input_finishes_however_slow_the_computer(slowest_computer):
    task = exercise(inputs=lambda torch: [torch.arange(20_000)])(lambda x: x.sum().item())
    assert task.check(lambda x: sum(number for number in x.tolist()))


def test_the_work_of_a_library_is_not_held_against_the_answer(slowest_computer, torch):
    source = """
def answer(x):
    torch.optim.SGD([x], lr=0.1)
    list(map(contextlib.nullcontext, range(20_000)))
    return x * 2
"""
    assert double.check(defined(source, torch=torch, contextlib=contextlib))


def test_a_debugger_still_sees_each_line_and_keeps_its_place(slowest_computer):
    def answer(x):
        y = x + x
        return y

    class Debugger(bdb.Bdb):
        def user_line(self, frame):
            if frame.f_code in (answer.__code__, session.__code__):
                seen.append((frame.f_code.co_name, frame.f_lineno - frame.f_code.co_firstlineno))

    def session():
        verdicts = [double.check(answer), double.check(lambda x: spin())]
        return verdicts, sys.gettrace()

    seen, debugger, tracer = [], Debugger(), sys.gettrace()
    try:
        verdicts, afterward = debugger.runcall(session)
    finally:
        sys.settrace(tracer)
    assert [verdict.status for verdict in verdicts] == ["right", "wrong"]
    assert seen == [("session", 1), ("answer", 1), ("answer", 2), ("session", 2)]
    assert afterward is not None


def test_a_trace_function_is_put_back(slowest_computer):
    def watch(frame, event, arg):
        return None

    tracer = sys.gettrace()
    sys.settrace(watch)
    try:
        assert double.check(spin).message == STOPPED
        assert sys.gettrace() is watch
    finally:
        sys.settrace(tracer)


def test_a_trace_goes_on_after_a_check_that_was_stopped(slowest_computer):
    from tensorkit.explain import trace

    scope = {"task": fitting_a_line.step, "spin": spin, "x": tensorkit.zeros(3)}
    assert trace("verdict = task.check(spin)\ny = x[1:]", scope).steps[-1].kind == "view"
    assert scope["verdict"].message == STOPPED


def test_an_answer_cannot_end_the_program():
    assert double.check(lambda x: sys.exit("Enough.")).message.endswith("SystemExit: Enough.")

"""The steps of a StrideExplorer, against what the library really does with the same code."""

import math
import random
import re

import pytest

from tensorkit.explain.stride_text import view_verdict
from tensorkit.explain.view_steps import State, after, examples
from tensorkit.strides import Geometry

START = State(Geometry((2, 3, 4), (12, 4, 1)), 24)


def wander(seed):
    """The states along a random chain of the operations that the widget suggests."""
    chooser, state = random.Random(seed), START
    for _ in range(5):
        try:
            state = after(state, chooser.choice([*examples(state.geometry), "flatten()", "[..., None]"]))
        except ValueError:
            continue
        yield state


def real_tensor(torch, state):
    x = torch.arange(24).view(2, 3, 4)
    return x, eval("x" + "".join(state.steps), {"x": x})


def test_the_code_gives_the_geometry_the_values_and_the_sharing(torch):
    states = [state for seed in range(60) for state in wander(seed)]
    assert any(state.copied_from for state in states)
    for state in states:
        x, y = real_tensor(torch, state)
        assert (tuple(y.shape), y.stride(), y.storage_offset()) == state.geometry, state.steps
        assert y.flatten().tolist() == [state.original_slot(state.slot_read_at(at)) for at in range(y.numel())]
        assert (y.untyped_storage().data_ptr() != x.untyped_storage().data_ptr()) == bool(state.copied_from)


def test_the_verdict_is_the_librarys_and_its_two_steps_are_real(torch):
    refusals = 0
    for state in (state for seed in range(40) for state in wander(seed)):
        _, y = real_tensor(torch, state)
        count = math.prod(y.shape)
        for shape in [(count,), (count + 1,), *((n, 1, count // n) for n in range(1, count + 1) if count % n == 0)]:
            verdict = view_verdict(state, shape)
            try:
                assert f"strides {y.view(shape).stride()}" in verdict.reason
                assert verdict.is_possible
            except RuntimeError:
                assert not verdict.is_possible
            if found := re.match(r"Axis (\d)", verdict.reason):
                refusals += 1
                slots = torch.tensor([state.slot_read_at(at) for at in range(count)]).view(shape)
                slots = slots.movedim(int(found[1]), 0)
                steps = set(zip(slots[:-1].flatten().tolist(), slots[1:].flatten().tolist(), strict=True))
                (a, b), (c, d) = [(int(i), int(j)) for i, j in re.findall(r"slot (\d+) to (\d+)", verdict.reason)]
                assert {(a, b), (c, d)} <= steps
                assert b - a != d - c
    assert refusals > 50


def test_a_huge_copy_is_never_made():
    state = after(START, "expand(100000000, -1, -1, -1).contiguous()")
    assert (state.length, state.original_slot(state.length - 1)) == (24 * 10**8, 23)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("", "Write an operation"),
        ("t(", "Write an operation"),
        ("t() + 1", "Write an operation"),
        ("[0]" * 100, "Write an operation"),
        ("zero_()", "not an operation on offer"),
        ("view(n)", "Only plain numbers"),
        ("[[0, 1]]", "makes a copy"),
        ("[::-1]", "step must be greater than zero"),
        ("[5]", "IndexError"),
        ("view(5)", "invalid for input of size 24"),
        ("mT.view(-1)", "not compatible"),
        ("permute(0)", "RuntimeError"),
        ("contiguous(1, 2)", "TypeError"),
        ("expand(10000000000, -1, -1, -1)", "At most"),
        ("[None, None, None, None, None, None]", "At most 8 axes"),
    ],
)
def test_a_bad_operation_gets_a_sentence(code, words):
    with pytest.raises(ValueError, match=words):
        after(START, code)

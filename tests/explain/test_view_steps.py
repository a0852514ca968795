"""The steps of a StrideExplorer, against what the library really does with the same code."""

import random

import pytest

from tensorkit.core.strides import Geometry
from tensorkit.explain.strides.view_steps import State, after, examples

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
        assert y.flatten().tolist() == [state.original_location(state.location_read_at(at)) for at in range(y.numel())]
        assert (y.untyped_storage().data_ptr() != x.untyped_storage().data_ptr()) == bool(state.copied_from)


def test_a_huge_copy_is_never_made():
    state = after(START, "expand(100000000, -1, -1, -1).contiguous()")
    assert (state.length, state.original_location(state.length - 1)) == (24 * 10**8, 23)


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

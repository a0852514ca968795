"""Each claim that a StrideExplorer makes, against the real tensor that its code gives."""

import random
import re
from collections import Counter
from itertools import pairwise

from tensorkit.core.strides import Geometry
from tensorkit.explain.strides import text as stride_text
from tensorkit.explain.strides.view_steps import State, after, examples, strided_code

LENGTH = 120
SHAPES = [(120,), (10, 12), (4, 5, 6), (2, 1, 60), (120, 1)]


def random_views(torch, count):
    """Each state with `x`, the real tensor `y`, and the locations that y reads in order."""
    for seed in range(count):
        chooser = random.Random(seed)
        x = torch.arange(LENGTH).view(chooser.choice(SHAPES))
        state = State(Geometry(tuple(x.shape), x.stride()), LENGTH)
        if seed % 2:
            axes = range(chooser.randrange(4))
            shape, strides = (tuple(chooser.choice(each) for _ in axes) for each in ([1, 2, 3, 4], [0, 1, 2, 3, 4, 8]))
            state = after(state, strided_code(Geometry(shape, strides, chooser.randrange(9))))
        for _ in range(chooser.randrange(4)):
            try:
                state = after(state, chooser.choice([*examples(state.geometry), "[..., None]", "[..., ::3]"]))
            except ValueError:
                continue
        y = eval("x" + "".join(state.steps), {"x": x})
        locations = torch.arange(state.length).as_strided(y.shape, y.stride(), y.storage_offset())
        yield state, x, y, locations


def test_the_summary(torch):
    seen = Counter()
    for state, x, y, locations in random_views(torch, 600):
        words, order = stride_text.summary(state, "x", "y"), locations.flatten().tolist()
        steps = {b - a for a, b in pairwise(order)}
        if "no elements" in words:
            kind, is_true = "empty", y.numel() == 0
        elif "y is contiguous" in words:
            kind, is_true = "contiguous", steps <= {1}
        elif "a stride of 0" in words:
            kind, is_true = "repeating", 0 in y.stride() and len(set(order)) < len(order)
        elif found := re.search(r"skips locations, in equal steps of (\d+)", words):
            kind, is_true = "equal", steps == {int(found[1])} and int(found[1]) > 1
        else:
            named = set(map(int, re.search(r"unequal steps, such as (\S+) and (\S+)\.", words).groups()))
            kind, is_true = "unequal", len(named) == 2 and named <= steps
        assert is_true and ("not contiguous" in words) != y.is_contiguous(), (state.steps, words)
        seen[kind] += 1
        if order:
            assert re.search(r"(?:location|=) (\d+)\.", words)[1] == str(order[-1])
            is_copy = y.untyped_storage().data_ptr() != x.untyped_storage().data_ptr()
            assert ("had to copy" in words) == is_copy, state.steps
    assert len(seen) == 5 and min(seen.values()) > 5


def test_the_code_the_formula_and_the_arithmetic(torch):
    for state, x, y, locations in random_views(torch, 200):
        for line in stride_text.code_lines(state, "x", "y"):
            made = eval(re.sub("^y = |^# the same as ", "", line), {"x": x})
            assert (made.tolist(), made.stride(), made.storage_offset()) == (y.tolist(), y.stride(), y.storage_offset())
        formula = stride_text.formula(state).split(" = ")[1].replace("×", "*")
        for number, (index, location) in enumerate(stride_text.reading_order(state, 9), start=1):
            assert location == locations[index] == locations.flatten()[number - 1]
            assert location == eval(formula, dict(zip("ijklmnpq", index, strict=False)))
            working, place = stride_text.reading(state, "y", index).split(" is location ")[1].split(". ")
            assert {eval(side.replace("×", "*")) for side in working.split(" = ")} == {location}
            assert place.endswith(f"number {number} of {y.numel():,}.")


def test_the_verdict_on_a_view(torch):
    refusals = 0
    for state, _, y, locations in random_views(torch, 300):
        count = y.numel()
        for shape in [(-1,), (5, -1), *((n, count // n) for n in range(1, 7) if count % n == 0)]:
            verdict = stride_text.view_verdict(state, "y", shape)
            try:
                viewed = eval(verdict.headline.split(" is ")[0], {"y": y})
            except RuntimeError:
                viewed = None
            assert verdict.is_possible == (viewed is not None) == ("is possible" in verdict.headline), state.steps
            if viewed is not None:
                assert f"Shape {tuple(viewed.shape)} with strides {viewed.stride()}" in verdict.reason
                assert ("not a contiguous tensor" in verdict.reason) != y.is_contiguous()
            elif found := re.match(r"Axis (\d)", verdict.reason):
                refusals += 1
                along = locations.reshape(shape).movedim(int(found[1]), 0)
                real = set(zip(along[:-1].flatten().tolist(), along[1:].flatten().tolist(), strict=True))
                named = [
                    tuple(map(int, each)) for each in re.findall(r"location (\d+) to (\d+) \((\S+)\)", verdict.reason)
                ]
                assert all((a, b) in real and b - a == step for a, b, step in named), (state.steps, shape)
                assert len({step for _, _, step in named}) == 2, (state.steps, shape)
                assert y.reshape(shape).untyped_storage().data_ptr() != y.untyped_storage().data_ptr()
    assert refusals > 100

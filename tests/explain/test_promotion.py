"""The rules of each release, and tensorkit's own arithmetic, against the recorded table."""

import functools
import itertools

import numpy as np
import pytest
from explain import promotion_table as table
from explain.libraries import import_pytorch

import tensorkit
from tensorkit.explain import promotion
from tensorkit.explain.dtypes.promotions import FUNCTIONS, Mixture
from tensorkit.explain.dtypes.rules import parse_release


def differences(release, outcome):
    rows = table.recorded(release)
    assert len(rows) == 5400
    found = {case: (table.entry(outcome(*case)), wanted.replace("n/a", "error")) for case, wanted in rows.items()}
    return {case: pair for case, pair in found.items() if pair[0] != pair[1]}


@functools.cache
def mixture(op, left, right):
    op, out = ("add", table.dtype(op[4:])) if op.startswith("out_") else (op, None)
    return Mixture(op, table.operand(left), table.operand(right), out)


@pytest.mark.parametrize("release", table.RELEASES)
def test_the_rules_give_every_recorded_dtype_value_and_error(release):
    version = parse_release(release)
    assert differences(release, lambda *case: mixture(*case).outcome(version, *mixture(*case).values)[0]) == {}


def test_tensorkit_gives_every_dtype_value_and_error_of_the_latest_release():
    def by_tensorkit(op, left, right):
        a, b = table.operand(left), table.operand(right)
        try:
            if op.startswith("out_"):
                return tensorkit.add(a, b, out=table.operand(f"{op[4:]}:{max(a.ndim, b.ndim)}"))
            return a.add_(b) if op == "add_" else FUNCTIONS[op](a, b)
        except RuntimeError:
            return None

    assert differences("2.13.0", by_tensorkit) == {}


@pytest.mark.parametrize("op", FUNCTIONS)
def test_other_values_and_bfloat16_agree_with_pytorch(op):
    torch = import_pytorch()

    def operands(library):
        names = ["bool", "uint8", "int8", "int64", "float16", "bfloat16", "float64"]
        values = [library.tensor([200, 7]), library.tensor(100)]
        return [each.to(getattr(library, name)) for name in names for each in values] + [300, -1.5, True]

    for (a, real_a), (b, real_b) in itertools.product(zip(operands(tensorkit), operands(torch), strict=True), repeat=2):
        if torch.is_tensor(real_a) or torch.is_tensor(real_b):
            result = promotion(op, a, b).result
            try:
                wanted = FUNCTIONS[op](real_a, real_b)
            except RuntimeError:
                assert result is None, (a, b)
            else:
                assert (str(result.dtype), result.tolist()) == (str(wanted.dtype), wanted.tolist()), (a, b)


@pytest.mark.parametrize(
    ("op", "a", "b", "release", "wanted", "words"),
    [
        ("sub", 3.14, [3], "1.2", "int64 0", "priority decided"),
        ("sub", 3.14, [3], "1.3", "float32 0.1400001", "Kind decides"),
        ("div", [7], [2], "1.5", "int64 3", "dropped the fraction"),
        ("div", [7], [2], "1.6", "error", "refused /"),
        ("div", [7], [2], "1.10", "float32 3.5", "true division"),
        ("div", 7, [2], "1.6", "int64 3", "kept the tensor's dtype"),
        ("div", [7], 0.5, "1.2", "error", "divisor is then 0"),
        ("add_", [3], 3.14, "1.2", "int64 6", "lost its fraction"),
        ("add_", [3], 3.14, "1.3", "error", "lower kind"),
        ("mul", [0], float("nan"), "1.2", "int64 0", "is a guess"),
        ("<", [3], 3.14, "1.1", "uint8 0", "gives uint8"),
        ("mul", [3], 0.5, "2.4.1", "float32 1.5", "not recorded"),
    ],
)
def test_the_reason_names_the_rule(torch, op, a, b, release, wanted, words):
    a, b = (torch.tensor(each) if isinstance(each, list) else each for each in (a, b))
    found = promotion(op, a, b, release=release)
    assert table.entry(found.result) == wanted
    assert words in found.reason
    assert found.result is None or isinstance(found.result, torch.Tensor)


def test_operands_broadcast_and_are_left_alone(torch):
    a, b = torch.tensor([[1.0], [2.0]], requires_grad=True), torch.tensor([10.0, 20.0])
    assert promotion("add", a, b, "1.0").result.tolist() == [[11, 21], [12, 22]]
    assert promotion("add_", b, 1).result.tolist() == [11, 21]
    assert (b.tolist(), b._version) == ([10, 20], 0)
    assert b.resize_(100).shape == (100,)


def test_a_python_float_follows_the_default_dtype(torch):
    torch.set_default_dtype(torch.float64)
    try:
        assert promotion("mul", torch.tensor([3]), 0.5, "1.7").result.dtype == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)


T = tensorkit.ones(2)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (("pow", T, 2), {}, "is one of 'add'"),
        ((T, T, "add"), {}, "operation comes first"),
        (("add", 1, 2), {}, "must be a tensor"),
        (("add_", 1, T), {}, "must be a tensor"),
        (("add", T, [1]), {}, "second operand is a list"),
        (("add", T, np.ones(2)), {}, "from_numpy"),
        (("add", T, 2**70), {}, "64 bits"),
        (("add", T, tensorkit.ones(3)), {}, "do not broadcast"),
        (("add", T, T), {"release": 1.10}, "is text"),
        (("add", T, T), {"release": "0.4"}, "known releases"),
        (("add", T, T), {"release": "1.14"}, "known releases"),
        (("add", T.bfloat16(), T), {"release": "1.5"}, "not recorded"),
        (("sub", T, T), {"out": tensorkit.float32}, "only for"),
        (("add", T, T), {"out": T}, "Expected a dtype"),
    ],
)
def test_wrong_arguments_get_a_sentence(arguments, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        promotion(*arguments, **options)

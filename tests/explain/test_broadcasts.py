"""The facts of a broadcast, against what the library really computes."""

import itertools

import numpy as np
import pytest
from explain.libraries import import_pytorch

from tensorkit.explain.broadcasting.alignment import align, notice, suggest_fix
from tensorkit.explain.broadcasting.facts import DERIVATIVES, FUNCTIONS, describe_broadcast
from tensorkit.explain.broadcasting.text import CellSentences, backward_summary

SHAPES = [(), (1,), (3,), (0,), (2, 1), (2, 3), (3, 2), (2, 1, 3), (1, 3, 2), (4, 1, 3, 3), (11, 3), (3, 12)]


def random_tensor(torch, shape, seed):
    values = np.random.default_rng(seed).uniform(0.5, 2, shape[::-1]).T  # Not contiguous.
    return torch.from_numpy(values).requires_grad_()


def agrees(values, tensor):
    assert values.shape == tuple(tensor.shape)
    assert values.drawn > 0 or tensor.numel() == 0
    whole = tensor.detach().numpy()
    assert [float(cell.exact) for cell in values.cells()] == pytest.approx([whole[c.index] for c in values.cells()])


@pytest.mark.parametrize("op", DERIVATIVES)
def test_results_strides_and_gradients_are_pytorchs(op):
    torch = import_pytorch()
    for first, second in itertools.product(SHAPES[op == "@" :], repeat=2):
        operands = random_tensor(torch, first, 0), random_tensor(torch, second, 1)
        facts = describe_broadcast(*operands, op)
        try:
            result = FUNCTIONS[op](*operands)
        except RuntimeError:
            assert facts.result is None
            assert "must be equal" in facts.problem
            continue
        agrees(facts.result, result)
        assert facts.nbytes == result.nbytes
        result.sum().backward()
        for side, operand in enumerate(operands):
            stretched = operand.expand(facts.alignment.stretched(side))
            agrees(facts.inputs[side].values, stretched)
            agrees(facts.gradients[side].summed, operand.grad)
            for size, stride, real in zip(stretched.shape, facts.inputs[side].strides, stretched.stride(), strict=True):
                assert size <= 1 or stride == real


def test_the_gradient_of_a_product_is_summed_to_each_shape(torch):
    facts = describe_broadcast(torch.tensor([[10.0], [20.0]]), torch.tensor([1.0, 2.0, 3.0]), "*", ("p", "q"))
    p, q = facts.gradients
    assert ([cell.text for cell in p.summed.cells()], p.dims) == (["6.", "6."], (1,))
    assert ([cell.text for cell in q.summed.cells()], q.dims) == (["30.", "30.", "30."], (0,))
    assert CellSentences(facts).of_gradient(1, q, next(q.summed.cells())) == "grad(q)[0] = 10. + 20. = 30."


def test_each_library_keeps_its_own_dtype_rules(torch):
    small = torch.tensor([200], dtype=torch.uint8)
    assert describe_broadcast(small, torch.tensor(100)).dtype == "uint8"
    assert describe_broadcast(small, torch.tensor([100])).dtype == "int64"
    assert describe_broadcast(small, 2, "/").dtype == "float32"
    assert describe_broadcast(small.numpy(), 2, "/").dtype == "float64"
    assert describe_broadcast(small.bfloat16(), 0.5, "*").dtype == "bfloat16"
    assert describe_broadcast(np.arange(3)[::-1], small, "<").dtype == "bool"


def test_shapes_that_fit_can_still_fail(torch):
    facts = describe_broadcast(torch.ones(2, 2), torch.ones(2, 2).double(), "@")
    assert facts.result is None
    assert facts.problem.startswith("The shapes fit, but a @ b raises RuntimeError")


def test_a_comparison_has_no_gradient(torch):
    assert "no gradient" in backward_summary(describe_broadcast(torch.ones(2), 1, "<"))


def test_a_result_of_more_bytes_than_a_browser_can_count_is_drawn(torch):
    facts = describe_broadcast(torch.ones(50000, 1), torch.ones(50000))
    assert (facts.nbytes, {cell.text for cell in facts.result.cells()}) == (10**10, {"2."})


def test_a_result_too_big_for_memory_is_not_made(torch):
    huge = torch.ones(1).expand(10**9)
    facts = describe_broadcast(huge[:, None], huge)
    assert (facts.nbytes, {cell.text for cell in facts.result.cells()}) == (4 * 10**18, {"2."})
    assert {cell.text for cell in facts.gradients[0].summed.cells()} == {"1e+09"}
    assert "was not worked out" in backward_summary(describe_broadcast(huge[:, None], huge, "*"))


@pytest.mark.parametrize(
    ("first", "second", "op", "code"),
    [
        ((3, 4), (3,), "+", "b.unsqueeze(1)"),
        ((3,), (3, 4), "+", "a.unsqueeze(1)"),
        ((8, 3, 5, 5), (3,), "-", "b.unsqueeze(0).unsqueeze(2).unsqueeze(3)"),
        ((2, 3, 4), (2, 4), "+", "b.unsqueeze(1)"),
        ((3,), (4,), "*", "a.unsqueeze(1)"),
        ((2, 3), (3, 2), "+", "b.T"),
        ((2, 3), (4, 3), "@", "b.T"),
        ((2, 5, 3, 4), (2, 4, 6), "@", "b.unsqueeze(1)"),
    ],
)
def test_the_suggested_fix_works(torch, first, second, op, code):
    found = suggest_fix(align(("a", "b"), first, second, op == "@"), (False, False))
    assert found.code == code
    tensors = {"a": torch.ones(first), "b": torch.ones(second)}
    tensors[code[0]] = eval(code, dict(tensors))
    assert FUNCTIONS[op](tensors["a"], tensors["b"]).shape == found.result


def test_advice_suits_numpy_and_admits_when_there_is_none():
    assert describe_broadcast(np.ones((3, 4)), np.ones(3)).advice.startswith("b[:, None] has shape (3, 1)")
    assert describe_broadcast(np.ones((2, 3)), np.ones((4, 5)), "@").advice.startswith("No unsqueeze")


def test_only_doubtful_shapes_get_a_notice():
    def about(first, second):
        return notice(align(("a", "b"), first, second))

    assert "a.squeeze(1)" in about((5, 1), (5,))
    assert "b.squeeze(1)" in about((5,), (5, 1))
    assert "is square" in about((3, 3), (3,))
    assert about((5, 1), (4,)) == about((1, 1), (1,)) == about((2, 3), (3,)) == ""

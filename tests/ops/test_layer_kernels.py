"""Layers choose how to compute by size, layout and arguments. Each choice agrees with PyTorch, gradients included."""

import pytest
from networks.comparing import assert_same, assert_same_value, lines, names, on_both

import tensorkit
from tensorkit.nn import functional as F

CASES = """
    F.conv2d(new(7, 4, 50, 50), new(6, 2, 3, 3), new(6), padding=1, groups=2)
    F.conv2d(new(2, 9, 9, 3).permute(0, 3, 1, 2), new(2, 3, 2, 3), None, 2, 0, 2)
    F.conv2d(new(0, 2, 4, 4), new(3, 2, 3, 3), new(3))
    F.conv_transpose2d(new(7, 2, 50, 50), new(2, 4, 3, 3), new(4), 2, 1, 1)
    F.max_pool2d(new(2, 3, 7, 6).round(), 3, 2, 1, ceil_mode=True)
    F.max_pool2d(new(3, 7, 6).mT, (2, 3), 1, dilation=2)
    F.avg_pool2d(new(3, 6, 6), 3, 2, ceil_mode=True)
    F.adaptive_avg_pool2d(new(2, 3, 6, 8), (3, 2)), F.adaptive_avg_pool1d(new(2, 3), 6)
    F.adaptive_max_pool2d(new(2, 3, 6, 8).round(), (3, 2))
    F.batch_norm(new(8, 3, 20, 20) + 5, m := torch.zeros(3).double(), v := m + 1, new(3), new(3), True), m, v
    F.batch_norm(new(4, 3), torch.rand(3).double(), torch.rand(3).double(), new(3), new(3))
    F.layer_norm(new(4, 3, 2).mT, (2, 3), new(2, 3), new(2, 3))
    F.layer_norm(new(4, 3).detach(), (3,), None, new(3))
    F.embedding(tensor([[2, 0], [2, 1]]).t().int(), new(3, 4), 1, scale_grad_by_freq=True)
    F.embedding(tensor(1), new(3, 4))
    F.cross_entropy(new(3, 4), tensor([1, -100, 3])), F.cross_entropy(new(3, 4), tensor([1, 0, 3]), ignore_index=1)
    F.pad(new(2, 3, 4), (-1, 2, 1, -2), value=3.0)
    F.scaled_dot_product_attention(new(2, 3), new(2, 3), new(2, 3), tensor([[False, False], [True, False]]))
"""


@pytest.mark.parametrize("case", lines(CASES))
def test_results_and_gradients(case):
    def run(torch):
        leaves = []

        def new(*shape):
            leaves.append(torch.randn(shape).double().requires_grad_())
            return leaves[-1]

        results = eval(f"({case},)", {**names(torch), "new": new})
        sum((each * torch.rand(each.shape)).sum() for each in results).backward()
        return results, [each.grad for each in leaves]

    assert_same(*on_both(run))


@pytest.mark.parametrize("indices", [False, True])
def test_max_pooling_finds_nan_and_never_the_padding(indices):
    image = "tensor([[[-torch.inf, -torch.inf, 1.0, torch.nan], [-torch.inf, -2.0, 5.0, 0.0]]])"
    assert_same_value(f"F.max_pool2d({image}, 2, 1, 1, return_indices={indices})")


def test_batch_norm_of_many_float32_rows_does_not_drift():
    result = F.batch_norm(tensorkit.rand(300_000, 2) + 10, None, None, training=True).double()
    assert result.mean(0).abs().max() < 1e-4
    assert (result.std(0) - 1).abs().max() < 1e-3


def test_layer_norm_of_equal_elements_is_exactly_zero():
    assert not F.layer_norm(tensorkit.full((2, 48), 1000.1), (48,)).any()


@pytest.mark.parametrize(
    "call",
    lines("""
        F.pad(x, (1, 2), "reflect")
        F.interpolate(x, scale_factor=1.5, mode="linear")
        F.max_pool2d(x, 2, return_indices=True)[1]
        F.scaled_dot_product_attention(x, x, x, is_causal=True)
        x.cummax(1).indices
    """),
)
@pytest.mark.parametrize("length", [4, 5000], ids=["kept", "too large to keep"])
def test_a_table_serves_again_after_a_result_is_overwritten(call, length):
    def run(torch):
        scope = {**names(torch), "x": torch.rand(2, 3, length).double()}
        eval(call, scope).zero_()
        return eval(call, scope)

    assert_same(*on_both(run))

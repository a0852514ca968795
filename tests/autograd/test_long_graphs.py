"""Under Pyodide, freeing these by recursion crashes Python itself."""

import weakref

import pytest

import tensorkit as torch


class Saving(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * 1


def written_through_a_view(y):
    y[:1].add_(1)
    return y


@pytest.mark.parametrize("step", [lambda y: y + 1, torch.sin, torch.tanh, Saving.apply, written_through_a_view])
def test_a_long_graph_is_freed_at_once(step):
    y = torch.ones(2, requires_grad=True) * 1
    first = weakref.ref(y.grad_fn)
    for _ in range(3000):
        y = step(y)
    assert first() is not None
    del y
    assert first() is None

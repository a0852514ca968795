"""The engine at scale, and after things go wrong."""

import gc
import threading
import weakref

import pytest

import tensorkit as torch
from tensorkit.core.graph import Node


@pytest.fixture
def no_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def alive():
    return sum(issubclass(type(each), Node | torch.Tensor) for each in gc.get_objects())


@pytest.mark.parametrize("step", [lambda y: y * 1.0, lambda y: y.relu(), lambda y: y[:].mul_(1.0)._base])
def test_a_long_chain_runs_and_is_freed(step, no_collector):
    w = torch.ones(1, requires_grad=True)
    y = w.clone()
    first = weakref.ref(y.grad_fn)
    for _ in range(20_000):
        y = step(y)
    y.backward()
    del y
    assert (w.grad.item(), first()) == (1, None)


def test_each_node_of_a_repeated_diamond_runs_once():
    y = w = torch.ones((), dtype=torch.float64, requires_grad=True)
    visits = []
    for _ in range(100):
        y = y + y
        y.register_hook(visits.append)
    y.backward()
    assert (w.grad.item(), len(visits)) == (2.0**100, 100)


def test_saved_values_go_after_backward(no_collector):
    hidden = torch.ones(3, requires_grad=True).exp()
    memory, loss = weakref.ref(hidden._array), (hidden * hidden).sum()
    del hidden
    loss.backward(retain_graph=True)
    assert memory() is not None
    loss.backward()
    assert memory() is None


class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        result = x * x
        ctx.save_for_backward(x, result)
        return result

    @staticmethod
    def backward(ctx, grad):
        return 2 * grad * ctx.saved_tensors[0]


@pytest.mark.parametrize("runs_backward", [True, False])
def test_a_training_loop_leaves_nothing_for_the_collector(runs_backward, no_collector):
    w, counts = torch.ones(3, 3, requires_grad=True), []
    for _ in range(4):
        hidden = (w @ w).tanh().clone()
        hidden[0].mul_(w[1]).exp_()
        hidden.retain_grad()
        loss = Square.apply(hidden).softmax(1).max(1).values.sum() + torch.linalg.svd(w).S.sum()
        if runs_backward:
            loss.backward()
            with torch.no_grad():
                w -= 0.1 * w.grad
        counts.append(alive())
    assert counts[1] == counts[-1]


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, ValueError])
def test_all_is_normal_after_an_interruption(interruption):
    def interrupt(grad):
        raise interruption

    w = torch.ones(2, requires_grad=True)
    y = w * 3
    y.register_hook(interrupt)
    with pytest.raises(interruption):
        y.sum().backward()
    for mode in (torch.no_grad, torch.inference_mode):
        with pytest.raises(interruption), mode():
            interrupt(None)
    (w * 2).sum().backward()
    assert w.grad.tolist() == [2, 2]


def test_backward_can_be_called_inside_backward():
    inner, outer = torch.ones((), requires_grad=True), torch.ones((), requires_grad=True)
    y = inner * 5
    outer.register_hook(lambda grad: y.backward())
    (outer * 2).backward()
    assert (inner.grad.item(), outer.grad.item()) == (5, 2)


def test_grad_mode_belongs_to_one_thread():
    w, seen = torch.ones(1, requires_grad=True), []
    with torch.no_grad():
        thread = threading.Thread(target=lambda: seen.append((w / 0).requires_grad))
        thread.start()
        thread.join()
    assert seen == [True]

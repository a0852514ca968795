"""Hooks on what nodes save, and on a leaf's accumulation."""

import gc
import sys
import weakref

import pytest
from oracle import assert_agrees, fresh_settings

import tensorkit as torch

LOUD = "torch.autograd.graph.saved_tensors_hooks(lambda t: print('pack', t) or t, lambda t: print('unpack', t) or t)"
AS_LISTS = "torch.autograd.graph.saved_tensors_hooks(lambda t: t.tolist(), tensor)"


@pytest.mark.parametrize("result", ["u * v", "u * u", "u * 2", "u.exp()", "u.relu()", "(u * 1).sin_()", "u.max(0)[0]"])
def test_the_hooks_see_what_pytorchs_see(result):
    assert_agrees(f"with {LOUD}: y = {result}\ny.sum().backward(); u.grad")


@pytest.mark.parametrize("result", ["u.sin()", "u.exp()", "(u * 2).sin()", "(u * 2).mul_(u)", "u[1:].tanh()"])
def test_a_packed_tensor_keeps_its_place_in_the_graph(result):
    assert_agrees(
        f"with {AS_LISTS}: y = {result}\n"
        "(g,) = torch.autograd.grad(y.sum(), u, create_graph=True); torch.autograd.grad(g.sum(), u)"
    )


@pytest.mark.parametrize(
    "code",
    [
        f"with {AS_LISTS}: a = u * 1; y = a.sin()\na.add_(1); y.sum().backward(); u.grad",
        f"with {LOUD}, {AS_LISTS}: y = u.sin()\ny.grad_fn._saved_self.tolist()",
        f"with {AS_LISTS}: y = u.sin().sum()\ny.backward(); y.backward()",
        "with torch.autograd.graph.saved_tensors_hooks(lambda t: t.add_(1), print): (u * 1).sin()",
        "with torch.autograd.graph.saved_tensors_hooks(lambda t: t, lambda t: 3): u.sin().sum().backward()",
        "with torch.autograd.graph.save_on_cpu(): u.sin().sum().backward(); u.grad",
        "f = function(lambda c, t: c.save_for_backward(t) or t * t, lambda c, g: 2 * g * c.saved_tensors[0])\n"
        f"with {LOUD}: y = f.apply(u)\ny.sum().backward(); u.grad",
        "h = u.register_post_accumulate_grad_hook(lambda t: print(t is u, t.grad))\n"
        "(u * u).sum().backward(); u.sum().backward(); _ = torch.autograd.grad(u.sum(), u)\n"
        "h.remove(); u.sum().backward()",
        "(u * 2).register_post_accumulate_grad_hook(print)",
        "h = u.register_post_accumulate_grad_hook(lambda t: t); u.sum().backward()",
        "y = u * 2; y.grad_fn.metadata['line'] = 3"
        "; y.sum().grad_fn.next_functions[0][0].metadata, y.sum().grad_fn.metadata",
        "(w @ w.t()).grad_fn._saved_mat2.tolist(), (w @ u).grad_fn._saved_vec.tolist()",
        "u.softmax(0).grad_fn._saved_dim",
    ],
)
def test_agrees(code):
    assert_agrees(code)


def test_what_is_packed_is_let_go():
    gc.disable()
    try:
        with torch.autograd.graph.saved_tensors_hooks(torch.Tensor.tolist, torch.tensor):
            hidden = torch.ones(3, requires_grad=True).exp()
            loss = hidden.sin().sum()
        references = weakref.ref(hidden), weakref.ref(hidden.grad_fn)
        del hidden
        assert [each() is None for each in references] == [True, False]
        del loss
        assert references[1]() is None
    finally:
        gc.enable()


class Double(torch.autograd.Function):
    forward = staticmethod(lambda ctx, input: input * 2)
    backward = staticmethod(lambda ctx, grad: grad * 2)


@pytest.mark.parametrize(
    "work",
    [
        lambda w: (w * 2).sum().backward(),
        lambda w: Double.apply(w).sum().backward(),
        lambda w: torch.autograd.grad(w.sin().sum(), w),
        lambda w: torch.optim.SGD([w], lr=0.1).step(),
        lambda w: torch.no_grad()(torch.sin)(w),
    ],
)
def test_no_interrupt_leaves_grad_mode_off(work):
    """Python handles a signal as a function is entered, so interrupt at each entry in turn."""
    w = torch.ones(2, requires_grad=True)
    w.sum().backward()
    work(w)
    for entries in range(2000):
        left = iter(range(entries))

        def interrupt(frame, event, _, left=left):
            if event == "call" and frame.f_code.co_name != "<genexpr>" and next(left, None) is None:
                raise KeyboardInterrupt

        with fresh_settings(torch):
            try:
                sys.setprofile(interrupt)
                work(w)
                break
            except KeyboardInterrupt:
                assert torch.is_grad_enabled()
            finally:
                sys.setprofile(None)
    assert 3 < entries < 1999

"""What must still hold after a call is interrupted or refused, or a saved value is read from outside."""

import contextlib
import gc
import weakref

import pytest

import tensorkit as torch
from tensorkit.core.in_place import Overwrite, apply_


def test_an_interrupted_write_still_counts():
    class Interrupted(Overwrite):
        def forward_(self, xp, input):
            input *= 5
            raise KeyboardInterrupt

    w, x = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (w * x).sum()
    with pytest.raises(KeyboardInterrupt):
        apply_(Interrupted(), x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_failed_operator_lets_go_of_its_operands():
    x = torch.ones(2)
    reference = weakref.ref(x)
    gc.disable()
    try:
        with contextlib.suppress(RuntimeError):
            x + torch.ones(3)
        del x
        assert reference() is None
    finally:
        gc.enable()


def test_a_saved_result_keeps_its_history_when_read_under_no_grad():
    a, c = torch.tensor([1.0, 2.0], requires_grad=True), torch.ones(2, requires_grad=True)
    b = a.exp()
    with torch.no_grad():
        saved = b.grad_fn._saved_result
    torch.autograd.grad((c * c * saved).sum(), c, create_graph=True)[0].sum().backward()
    torch.testing.assert_close([a.grad, c.grad], [2 * b.detach()] * 2)


def test_a_write_to_a_leaf_is_reported_before_its_shape():
    with pytest.raises(RuntimeError, match="a leaf Variable that requires grad"):
        torch.ones(2, requires_grad=True).add_(torch.ones(3))


def test_a_stale_view_is_reported_before_its_overlap():
    base = torch.ones(2, 3, requires_grad=True) + 1
    with torch.no_grad():
        stale = base[0]
    base.add_(1)
    with pytest.raises(RuntimeError, match="created in no_grad"):
        base.copy_(stale)

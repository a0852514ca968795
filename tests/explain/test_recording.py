"""`explain.record()`."""

import weakref

import pytest

import tensorkit
from tensorkit import explain
from tensorkit.explain.graph.describing import describe_graph
from tensorkit.explain.graph.pages.story import tell_story
from tensorkit.explain.recording.replay import recorder
from tensorkit.observer import listeners


@pytest.fixture
def w():
    return tensorkit.tensor(2.0, requires_grad=True)


def told(root, **names):
    return "\n".join(" ".join(moment.sentences) for moment in tell_story(describe_graph([root], names)))


def test_it_replays_the_values_of_the_time(w):
    w.grad = tensorkit.tensor(10.0)
    with explain.record():
        loss = (w * w + 1) * 3
        loss.backward()
    with tensorkit.no_grad():
        w -= 100
    w.grad.zero_()
    assert [str(card.values[0].reading) for card in describe_graph([loss]).cards] == ["15", "5", "4", "2"]
    assert "w.grad becomes 10 + 12 = 22." in told(loss, w=w)


def test_it_sees_custom_backwards_hooks_and_passes_inside_passes(w):
    class Recomputed(tensorkit.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x**3

        @staticmethod
        def backward(ctx, grad):
            x = ctx.saved_tensors[0].detach().requires_grad_()
            with tensorkit.enable_grad():
                return tensorkit.autograd.grad(x**3, x, grad)

    w.register_hook(lambda grad: grad * 10)
    with explain.record():
        loss = Recomputed.apply(w) + w
        loss.backward()
    story = told(loss, w=w)
    assert "RecomputedBackward sends to w: 12. w is used 2 times, so its gradient is a sum: 1 + 12 = 13." in story
    assert "becomes 130. A hook on w ran too." in story


def test_autograd_grad_leaves_grad_alone(w):
    with explain.record():
        y = w * w
        tensorkit.autograd.grad(y, w)
    assert "a sum: 2 + 2 = 4." in told(y, w=w)
    assert "It did not touch the .grad of w" in told(y, w=w)


def test_it_nests_and_survives_an_exception(w):
    y = w.exp()
    y += 1
    with pytest.raises(RuntimeError, match="inplace"), explain.record():
        with explain.record():
            assert len(listeners) == 1
        y.backward()
    assert listeners == []
    assert "The pass stopped at y₁ = w.exp(), with an error." in told(y, y=y)


def test_it_keeps_nothing_alive(w):
    with explain.record():
        x = tensorkit.ones(3)
        h = w * x
        loss = (h * h).sum()
        loss.backward(retain_graph=True)
        references = [weakref.ref(each) for each in (x, h, loss, loss.grad_fn, h.grad_fn)]
        del x, h, loss
        assert [each() for each in references] == [None] * 5


def test_a_long_loop_is_let_go_and_an_inner_block_still_records(w, monkeypatch):
    monkeypatch.setattr(recorder, "MOST_NOTES", 50)
    with explain.record():
        for _ in range(100):
            late = w * w
            late.backward()
        assert listeners == []
        with explain.record():
            chosen = w * w
            chosen.backward()
        assert listeners == []
    assert w.grad.item() == 404
    assert "The recording was full after 50" in told(late)
    assert "w.grad becomes 400 + 4 = 404." in told(chosen, w=w)


@pytest.mark.parametrize("room", range(1, 12))
def test_filling_up_during_a_pass_is_not_taken_for_an_error(w, monkeypatch, room):
    monkeypatch.setattr(recorder, "MOST_NOTES", room)
    y = w.sin().sin().sin().sin().sin().sin()
    with explain.record():
        tensorkit.autograd.grad(y, w, create_graph=True)
    assert told(y).endswith("The recording filled up here, so the rest of the pass is not known.")

"""`utils.checkpoint` gives PyTorch's gradients, calls the function as often, and really frees what lies between."""

import contextlib
import gc
import importlib
import warnings
import weakref

import pytest
from networks.comparing import assert_same, on_both

import tensorkit
from tensorkit.utils.checkpoint import CheckpointError, checkpoint

both_ways = pytest.mark.parametrize("reentrant", [False, True])


def tools(torch):
    return importlib.import_module(f"{torch.__name__}.utils.checkpoint")


@both_ways
@pytest.mark.parametrize("preserve", [False, True])
def test_gradients_and_random_numbers(reentrant, preserve):
    def run(torch):
        layer, x, calls = torch.nn.Linear(3, 3), torch.randn(4, 3, requires_grad=True), []

        def block(x, factor, nothing):
            calls.append(("start", torch.is_grad_enabled()))
            y = torch.nn.functional.dropout(layer(x).tanh()).sin() * factor
            calls.append("end")
            return y, "label", y.argmax()

        options = {"use_reentrant": reentrant, "preserve_rng_state": preserve}
        y, label, index = tools(torch).checkpoint(block, x, 2, None, **options)
        between = torch.rand(1)
        y.sum().backward(retain_graph=True)
        y.square().sum().backward()
        starts = [each for each in calls if each != "end"]
        return y, label, index, y.grad_fn.name(), x.grad, layer.weight.grad, starts, between, torch.rand(1)

    assert_same(*on_both(run))


@pytest.mark.parametrize("outer", [False, True])
@pytest.mark.parametrize("inner", [False, True])
@pytest.mark.parametrize("early_stop", [False, True])
def test_nested_checkpoints_make_the_same_calls(outer, inner, early_stop):
    def run(torch):
        x, calls = torch.randn(3, requires_grad=True), []

        def small(x):
            calls.append("small")
            y = x.sin().exp()
            calls.append("small ends")
            return y

        def large(x):
            calls.append("large")
            y = tools(torch).checkpoint(small, x.cos(), use_reentrant=inner, early_stop=early_stop).sin()
            calls.append("large ends")
            return y

        tools(torch).checkpoint(large, x, use_reentrant=outer, early_stop=early_stop).sum().backward()
        return calls, x.grad

    assert_same(*on_both(run))


@both_ways
def test_autocast_is_as_it_was(reentrant):
    def run(torch):
        x, seen = torch.ones(2, 2, requires_grad=True), []

        def block(x):
            seen.append(str((y := x @ x).dtype))
            return y.sin()

        with torch.autocast("cpu"):
            y = tools(torch).checkpoint(block, x, use_reentrant=reentrant)
        y.sum().backward()
        return seen, x.grad

    assert_same(*on_both(run))


@both_ways
@pytest.mark.parametrize("segments", [1, 2, 3])
def test_sequential(reentrant, segments):
    def run(torch):
        layers, calls = torch.nn.Sequential(*[torch.nn.Linear(2, 2) for _ in range(7)]), []
        for number, layer in enumerate(layers):
            layer.register_forward_pre_hook(lambda *_, number=number: calls.append(number))
        x = torch.randn(3, 2, requires_grad=True)
        tools(torch).checkpoint_sequential(layers, segments, x, use_reentrant=reentrant).sum().backward()
        return calls, [each.grad for each in layers.parameters()]

    assert_same(*on_both(run))


def test_what_only_the_newer_way_can_do():
    def run(torch):
        w, x, log = torch.randn(3, requires_grad=True), torch.randn(3), []

        @contextlib.contextmanager
        def noting(name):
            log.append(name)
            yield

        def block(given, *, power):
            y = (given["x"] * w).sin() ** power
            return {"y": y * torch.autograd.grad(y.sum(), w, create_graph=True)[0]}

        y = tools(torch).checkpoint(block, {"x": x}, power=2, use_reentrant=False)["y"]
        (derivative,) = torch.autograd.grad(y.sum(), w, create_graph=True)
        contexts = lambda: (noting("first"), noting("second"))
        tools(torch).checkpoint(torch.sin, w, use_reentrant=False, context_fn=contexts).sum().backward()
        return derivative, torch.autograd.grad(derivative.sum(), w), log

    assert_same(*on_both(run))


@both_ways
def test_activations_are_freed_without_the_garbage_collector(reentrant):
    arrays = []

    def block(x):
        for _ in range(3):
            x = x.sin().exp()
            arrays.append(weakref.ref(x._array))
        return x.sum()

    x = tensorkit.ones(4, requires_grad=True)
    gc.disable()
    try:
        loss = checkpoint(block, x, use_reentrant=reentrant)
        assert [each() for each in arrays] == [None] * 3
        loss.backward(retain_graph=True)
        assert len(arrays) > 3
        assert all(each() is None for each in arrays)
        arrays.clear()
        loss = block(x)
        assert all(each() is not None for each in arrays)
    finally:
        gc.enable()


@pytest.mark.parametrize(
    "code",
    [
        "checkpoint(torch.sin, w)",
        "checkpoint_sequential([torch.sin] * 2, 2, w)",
        "checkpoint(w.mul, w.detach(), use_reentrant=True).sum().backward()",
        "checkpoint(torch.sum, w, dim=0, use_reentrant=True)",
        "checkpoint(torch.sin, w, use_reentrant=True, debug=True)",
        "checkpoint(torch.sin, w, use_reentrant=False, determinism_check='all')",
        "torch.autograd.grad(checkpoint(torch.sum, w, use_reentrant=True), w)",
        "checkpoint(torch.sum, w, use_reentrant=True).backward(inputs=[w])",
        "x = w * 1; y = checkpoint(torch.sin, x, use_reentrant=False); x += 1; y.sum().backward()",
        "x = w * 1; y = checkpoint(torch.sin, x, use_reentrant=True); x += 1; y.sum().backward()",
        "y = checkpoint(torch.sin, w, use_reentrant=False).sum(); y.backward(); y.backward()",
        "torch.no_grad()(checkpoint)(torch.sin, w, use_reentrant=False)",
    ],
)
def test_warnings_and_errors(code):
    def run(torch):
        names, error = {**vars(tools(torch)), "torch": torch, "w": torch.ones(2, requires_grad=True)}, None
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                exec(code, names)
            except Exception as raised:
                error = type(raised).__name__
        return error, [each.category.__name__ for each in caught]

    assert_same(*on_both(run))


@pytest.mark.parametrize(
    ("second", "message"), [(lambda x: x[:1].sin(), "different metadata"), (lambda x: x, "different number")]
)
def test_a_function_that_changes_is_reported(second, message):
    functions = iter([tensorkit.sin, second])
    y = checkpoint(lambda x: next(functions)(x), tensorkit.ones(2, requires_grad=True), use_reentrant=False)
    with pytest.raises(CheckpointError, match=message):
        y.sum().backward()

"""The learner's function runs once, and looking at it changes nothing."""

import gc
import weakref

import numpy as np
import pytest

import tensorkit
from tensorkit.explain.operation.describing import describe_operation


def test_the_function_runs_once_and_writes_to_nothing_of_the_learners(torch):
    x, outside, calls = torch.ones(3), torch.zeros(3), []
    weight = torch.ones(3, requires_grad=True)
    weight.register_hook(calls.append)
    earlier = weight.exp()

    def function(x):
        calls.append("forward")
        outside.add_(1)
        return x.mul_(2) * earlier + outside

    facts = describe_operation(function, [x], {})
    assert [tensor.name for tensor in facts.inputs] == ["x", "outside", "earlier"]
    assert facts.results[0].values == pytest.approx([2 * np.e + 1] * 3)
    assert calls == ["forward"] and weight.grad is None
    assert (x.tolist(), x._version, outside.tolist(), outside._version) == ([1, 1, 1], 0, [0, 0, 0], 0)
    earlier.sum().backward()  # Its graph has not been freed.


def test_a_module_keeps_its_state(torch):
    class Counting(torch.nn.BatchNorm1d):
        def forward(self, x):
            self.num_batches_tracked += 1
            self.running_var = self.running_var * 2
            return super().forward(x)

    layer = Counting(2)
    before = {name: (tensor, tensor.tolist()) for name, tensor in layer.state_dict(keep_vars=True).items()}
    facts = describe_operation(layer, [torch.tensor([[1.0, 2], [3, 8]])], {})
    assert {"x", "weight", "bias"} <= {tensor.name for tensor in facts.inputs}
    for name, tensor in layer.state_dict(keep_vars=True).items():
        assert tensor is before[name][0] and tensor.tolist() == before[name][1] and tensor.grad is None


@pytest.mark.parametrize("fails", [False, True])
def test_the_random_state_is_put_back(torch, fails):
    generator = torch.Generator().manual_seed(1)
    states = lambda: (torch.get_rng_state().tolist(), generator.get_state().tolist())
    before = states()

    def noisy(x):
        x = x + torch.rand(3, generator=generator) * torch.randn_like(x)
        if fails:
            raise KeyboardInterrupt
        return x

    if fails:
        with pytest.raises(KeyboardInterrupt):
            describe_operation(noisy, [torch.ones(3)], {})
        assert states() == before and not torch.overrides._get_current_function_mode_stack()
    else:
        facts = describe_operation(noisy, [torch.ones(3)], {})
        assert states() == before
        assert facts.results[0].values.tolist() == noisy(torch.ones(3)).tolist()


def test_a_custom_backward_is_not_run_and_not_guessed(torch):
    class Through(torch.autograd.Function):
        forward = staticmethod(lambda ctx, x: x.round())
        backward = staticmethod(lambda ctx, grad: pytest.fail("The learner's backward ran."))

    facts = describe_operation(Through.apply, [torch.ones(2, requires_grad=True)], {})
    assert facts.origins[1, (0,)].values == ((0, (0,)),)
    assert "custom Function" in facts.no_backward


def test_the_copies_have_the_real_strides(torch):
    with pytest.raises(RuntimeError, match="view size is not compatible"):
        describe_operation(torch.ones(3, 4)[:, :2].view, [6], {})


def test_a_function_that_only_writes_shows_what_it_wrote(torch):
    facts = describe_operation(lambda x: x.__setitem__(0, x[1] * 2), [torch.tensor([1, 5])], {})
    assert (facts.results[0].name, facts.results[0].values.tolist()) == ("x after", [10, 5])


def test_no_tensor_is_kept(torch):
    x = torch.ones(2, 2)
    reference = weakref.ref(x)
    gc.disable()
    try:
        facts = describe_operation(torch.softmax, [x, 0], {})
        del x
        assert facts.origins and reference() is None
    finally:
        gc.enable()


def test_on_the_simulated_gpu():
    tensorkit.cuda.simulate()
    try:
        x = tensorkit.ones(8, device="cuda")
        facts = describe_operation(tensorkit.nn.functional.dropout, [x], {})
        kept = tensorkit.nn.functional.dropout(x).tolist()
        assert [bool(origin.values) for origin in facts.origins.values()] == list(map(bool, kept))
        assert "simulated" in facts.device_note and not facts.doubts
        del x
    finally:
        gc.collect()
        tensorkit.cuda.simulate(False)


def test_bad_input_is_refused(torch):
    x = torch.ones(2)
    for function, args, message in [
        (x.sum(), [], "must be a function or a module, not a tensor"),
        (lambda x: x.sum().item(), [x], "must return a tensor, or several, but it returned a float"),
        (np.sum, [np.ones(2)], "follows tensors, but the function returned a NumPy scalar"),
        (torch.nn.LazyLinear(2), [x], "lazy module"),
        (torch.sum, [x.to("meta")], "on the meta device"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            describe_operation(function, args, {})

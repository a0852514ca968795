"""One forward pass is heard, and leaves no trace."""

import random

import numpy as np
import pytest

import tensorkit
from tensorkit.explain.recording.forward.running import ForwardListener, run_forward


class Notes(ForwardListener):
    def __init__(self):
        self.heard = []

    def before_call(self, call, module, args, kwargs):
        self.heard.append(call.layer.kind)

    def after_operation(self, operation, args, kwargs, result):
        if operation.outputs:
            self.heard.append(operation.name)

    def end(self, result):
        self.result = result.tolist()


def restless_model(torch, ending=None):
    nn = torch.nn

    class Restless(nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = nn.Sequential(nn.ReLU(inplace=True), nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Dropout())
            self.table = nn.Embedding(5, 4, max_norm=0.1)
            self.unlisted = [nn.BatchNorm1d(4)]
            self.register_buffer("average", torch.zeros(4))
            self.register_buffer("count", torch.zeros(()))
            self.calls, self.seen, self.generator = 0, [], torch.Generator()

        def forward(self, x):
            y = self.unlisted[0](self.layers(x)) + self.table(torch.tensor([1]))
            self.average = y.mean(0).detach()
            self.count += 1
            self.calls += 1
            self.seen.append(y)
            self.layers[1].weight.data.clamp_(-0.01, 0.01)
            self.layers.eval()
            torch.rand(2, generator=self.generator), random.random(), np.random.rand()
            self.layers[2].weight.sum().backward()
            if ending:
                raise ending
            return y

    return Restless()


def state_of(torch, model, x):
    modules = [*model.modules(), *model.unlisted]
    tensors = [x, *model.parameters(), *model.buffers(), *model.unlisted[0].buffers()]
    return (
        [(id(each), each.tolist(), each._version, each.grad) for each in tensors],
        [(each.training, list(vars(each))) for each in modules],
        (model.calls, list(model.seen), model.generator.get_state().tolist()),
        (torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[1:3][1]),
        (torch.nn.Module.__call__, torch.overrides._get_current_function_mode_stack()),
    )


@pytest.mark.parametrize("ending", [None, ValueError("no"), KeyboardInterrupt()], ids=repr)
def test_nothing_changes_however_the_pass_ends(torch, ending):
    model, x = restless_model(torch, ending), torch.randn(6, 3)
    before = state_of(torch, model, x)
    if isinstance(ending, KeyboardInterrupt):
        with pytest.raises(KeyboardInterrupt):
            run_forward(model, (x,), {}, Notes())
    else:
        forward = run_forward(model, (x,), {}, Notes())
        assert (forward.error, forward.run.gaps) == (ending, [])
    assert state_of(torch, model, x) == before


def test_it_hears_the_pass_that_the_learner_will_get(torch):
    nn, notes, x = torch.nn, Notes(), torch.randn(5, 3)
    model = nn.Sequential(nn.Linear(3, 4), nn.Dropout())
    run_forward(model, (x,), {}, notes)
    assert notes.heard == ["Sequential", "Linear", "linear", "Dropout", "dropout"]
    assert notes.result == model(x).tolist()


def test_the_random_state_of_the_simulated_gpu_is_put_back():
    tensorkit.cuda.simulate()
    try:
        notes, x = Notes(), tensorkit.ones(50, device="cuda")
        run_forward(tensorkit.nn.Dropout(), (x,), {}, notes)
        assert notes.result == tensorkit.nn.Dropout()(x).tolist()
    finally:
        tensorkit.cuda.simulate(False)


def test_a_lazy_layer_stays_lazy(torch):
    model, notes, x = (
        torch.nn.Sequential(torch.nn.LazyLinear(2), torch.nn.LazyBatchNorm1d()),
        Notes(),
        torch.randn(5, 3),
    )
    forward = run_forward(model, (x,), {}, notes)
    assert (forward.error, forward.run.gaps) == (None, [])
    assert all(each.has_uninitialized_params() for each in model)
    assert notes.result == model(x).tolist()
    assert model(torch.ones(2, 3)).shape == (2, 2)


def test_a_graph_that_was_waiting_can_still_run_backward(torch):
    model, x = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.BatchNorm1d(3)), torch.randn(5, 3)
    loss = model(x).square().sum()
    run_forward(model, (x,), {}, Notes())
    loss.backward()
    assert model[0].weight.grad is not None

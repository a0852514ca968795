"""The statistics of each layer, against ones that the training loop computes for itself."""

import importlib
import itertools
import math

import numpy as np
import pytest

from tensorkit import explain
from tensorkit.explain.recording import windows
from tensorkit.explain.recording.layers.progress import MOST_SAMPLES, Progress, Sample
from tensorkit.explain.recording.layers.sampling import GROWTH


@pytest.fixture(autouse=True)
def short_windows(monkeypatch, torch):
    """So that a short run has samples both inside and outside the stretches that a diagnosis watches closely."""
    monkeypatch.setattr(windows, "FIRST_PASSES", 2)
    monkeypatch.setattr(windows, "LEAST_PASSES", 1)
    torch.manual_seed(0)


def numbers(tensor):
    return np.array(tensor.tolist(), np.float64)


def rms(tensor):
    return math.sqrt((numbers(tensor) ** 2).mean())


def dead(activations, axis=-1):
    units = np.moveaxis(numbers(activations), axis, 0)
    return (units.reshape(len(units), -1) == 0).all(1).mean()


def progress_of(report):
    assert report._run.gaps == []
    return report._run.progress


def described(progress):
    return [(layer.name, layer.output) for layer in progress.layers]


def assert_agree(progress, expected):
    """`expected` has, for each iteration and layer, its spread, stuck share, gradient and update."""
    assert progress.samples
    for sample in progress.samples:
        for layer, wanted in zip(progress.layers, expected[sample.iteration], strict=True):
            found = sample.layers[layer]
            measured = [found.spread, found.stuck, found.gradient, found.update]
            assert measured == [each and pytest.approx(each) for each in wanted], (sample.iteration, layer.name)


def by_hand(weights, activations, shares, update):
    """Call it after backward. `update` changes the weights."""
    gradients, before = [rms(each.grad) for each in weights], [numbers(each) for each in weights]
    update()
    changes = [np.linalg.norm(numbers(w) - old) / np.linalg.norm(old) for w, old in zip(weights, before, strict=True)]
    spreads = [numbers(each).std() for each in activations]
    return [list(each) for each in zip(spreads, shares, gradients, changes, strict=True)]


@pytest.mark.parametrize("style", ["modules", "in place", "functions"])
def test_a_network_of_modules(torch, style):
    nn, expected = torch.nn, []
    model = nn.Sequential(nn.Linear(4, 16), nn.Linear(16, 8), nn.Linear(8, 3))
    relu = {"modules": nn.ReLU(), "in place": nn.ReLU(inplace=True), "functions": nn.functional.relu}[style]
    tanh = torch.tanh if style == "functions" else nn.Tanh()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
    x, y = torch.randn(3, 4), torch.randint(3, (3,))
    with explain.diagnose(library=torch.__name__) as report:
        for _ in range(45):
            model[0](x * 100).relu()  # An evaluation with grad mode left on is no part of the iteration.
            first = relu(model[0](x))
            second = tanh(model[1](first))
            scores = model[2](second)
            optimizer.zero_grad()
            nn.functional.cross_entropy(scores, y).backward()
            shares = [dead(first), (abs(numbers(second)) > 0.99).mean(), None]
            expected.append(by_hand([each.weight for each in model], [first, second, scores], shares, optimizer.step))
    progress = progress_of(report)
    assert described(progress) == [("model.0", "relu"), ("model.1", "tanh"), ("model.2", "linear")]
    measured = [sample.iteration for sample in progress.samples]
    assert measured == [*range(12), *range(12, 24, 2), 24, 27, 30, 33, 36, 40, 44]
    assert min(expected[44][0][1], expected[44][1][1]) > 0
    assert_agree(progress, expected)


def test_bare_tensors_with_updates_by_hand(torch):
    weights = [torch.randn(shape).requires_grad_() for shape in [(7, 4), (6, 4), (6, 1)]]
    bias, tokens, expected = torch.randn(1, requires_grad=True), torch.tensor([1, 5]), []

    def update():
        for each in [*weights, bias]:
            each.data -= 0.01 * each.grad
            each.grad = None

    with explain.diagnose(library=torch.__name__) as report:
        for _ in range(30):
            vectors = weights[0][tokens]
            hidden = (vectors @ weights[1].T).clamp(min=0)
            result = hidden @ weights[2] + bias
            (result - 1).square().mean().backward()
            expected.append(by_hand(weights, [vectors, hidden, result], [None, dead(hidden), None], update))
    progress = progress_of(report)
    assert described(progress) == [("weights[0]", "indexing"), ("weights[1]", "relu"), ("weights[2]", "matmul")]
    assert_agree(progress, expected)


def test_a_convolution_is_followed_through_normalization_and_a_residual_connection(torch):
    nn, expected = torch.nn, []
    first, norm, second = nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.Conv2d(4, 4, 3, padding=1)
    nn.init.constant_(norm.bias[:1], -50)
    optimizer = torch.optim.SGD([*first.parameters(), *second.parameters()], lr=0.1)
    x = torch.randn(2, 1, 5, 5)
    with explain.diagnose(library=torch.__name__) as report:
        for _ in range(4):
            a = norm(first(x)).relu()
            b = (second(a) + a).relu()
            optimizer.zero_grad()
            b.mean().backward()
            expected.append(by_hand([first.weight, second.weight], [a, b], [dead(a, 1), dead(b, 1)], optimizer.step))
    assert expected[0][0][1] == 0.25
    assert_agree(progress_of(report), expected)


def test_a_transformer_has_the_same_layers_at_every_sample(torch):
    model = torch.nn.TransformerEncoderLayer(8, 2, 16, activation="gelu")
    optimizer, x = torch.optim.SGD(model.parameters(), lr=0.1), torch.randn(3, 2, 8)
    with explain.diagnose(library=torch.__name__) as report:
        for _ in range(8):
            optimizer.zero_grad()
            (model(x) - x).square().mean().backward()
            optimizer.step()
    progress = progress_of(report)
    assert described(progress) == [
        ("model.self_attn.in_proj_weight", "MultiheadAttention"),
        ("model.self_attn.out_proj", "MultiheadAttention"),
        ("model.linear1", "gelu"),
        ("model.linear2", "linear"),
    ]
    for sample, layer in itertools.product(progress.samples, progress.layers):
        assert min(sample.layers[layer].spread, sample.layers[layer].gradient, sample.layers[layer].update) > 0


def test_with_accumulation_the_update_is_the_next_step(torch):
    model, x = torch.nn.Linear(2, 2), torch.randn(4, 2)
    with explain.diagnose(library=torch.__name__) as report:
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        for step in range(6):
            model(x).square().mean().backward()
            if step % 3 == 2:
                optimizer.step()
                optimizer.zero_grad()
    updates = [next(iter(sample.layers.values())).update for sample in progress_of(report).samples]
    assert updates[0] == updates[1] == updates[2] > updates[3] == updates[5] > 0


def test_two_losses_in_one_iteration_each_give_the_gradient_of_their_own_model(torch):
    generator, critic, expected = torch.nn.Linear(2, 2), torch.nn.Linear(2, 1), []
    optimizers = [torch.optim.SGD(each.parameters(), lr=0.01) for each in (generator, critic)]
    with explain.diagnose(library=torch.__name__) as report:
        for _ in range(26):
            fake = generator(torch.randn(4, 2))
            critic.zero_grad()
            (score := critic(fake.detach())).mean().backward()
            second = by_hand([critic.weight], [score], [None], optimizers[1].step)
            generator.zero_grad()
            critic(fake).square().mean().backward()
            expected.append(by_hand([generator.weight], [fake], [None], optimizers[0].step) + second)
    assert progress_of(report).iterations == 26
    assert_agree(progress_of(report), expected)


def test_weights_that_are_made_anew_and_gradients_from_autograd_grad(torch):
    w, x, expected = torch.randn(3, 2, requires_grad=True), torch.randn(4, 3), []
    with explain.diagnose(library=torch.__name__) as report:
        for _ in range(25):
            (grad,) = torch.autograd.grad((x @ w).square().mean(), [w])
            expected.append(rms(grad))
            w = (w - 0.1 * grad).detach().requires_grad_()
    progress = progress_of(report)
    [layer] = progress.layers
    for sample in progress.samples:
        assert sample.layers[layer].gradient == pytest.approx(expected[sample.iteration])
        assert sample.layers[layer].update != 0


def test_a_model_with_no_product_shows_its_parameters(torch):
    w, b = torch.ones(1, requires_grad=True), torch.ones(1, requires_grad=True)
    with explain.diagnose(library=torch.__name__) as report:
        (w * 3 + b).sum().backward()
    [sample] = progress_of(report).samples
    assert {layer.name: each.gradient for layer, each in sample.layers.items()} == {"w": 3, "b": 1}


def test_a_weight_that_the_optimizer_does_not_hold_has_an_update_of_zero(torch):
    model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Linear(2, 1))
    optimizer = torch.optim.SGD(model[0].parameters(), lr=0.1)
    with explain.diagnose(library=torch.__name__) as report:
        for _ in range(3):
            optimizer.zero_grad()
            model(torch.ones(1, 2)).sum().backward()
            optimizer.step()
    held, left_out = progress_of(report).layers
    assert [sample.layers[left_out].update for sample in progress_of(report).samples] == [0, 0, 0]
    assert all(sample.layers[held].update > 0 for sample in progress_of(report).samples)


def test_an_earlier_model_that_still_has_its_gradients_is_left_out(torch):
    earlier, model = torch.nn.Linear(2, 3), torch.nn.Linear(2, 1)
    earlier(torch.ones(1, 2)).sum().backward()
    with explain.diagnose(library=torch.__name__) as report:
        model(torch.ones(1, 2)).sum().backward()
    assert [layer.name for layer in progress_of(report).layers] == ["model"]


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_a_checkpointed_layer_has_its_gradient(torch, is_reentrant):
    checkpoint = importlib.import_module(f"{torch.__name__}.utils.checkpoint").checkpoint
    first, second = torch.nn.Linear(2, 2), torch.nn.Linear(2, 2)
    with explain.diagnose(library=torch.__name__) as report:
        checkpoint(second, first(torch.ones(1, 2)), use_reentrant=is_reentrant).sum().backward()
    [sample] = progress_of(report).samples
    assert [each.gradient for each in sample.layers.values()] == pytest.approx(
        [rms(first.weight.grad), rms(second.weight.grad)]
    )


def test_the_iteration_after_a_jump_of_the_loss_is_measured(torch):
    w = torch.ones(1, 1, requires_grad=True)
    with explain.diagnose(library=torch.__name__) as report:
        for step in range(42):
            (torch.full((1, 1), 1.0 if step < 37 else math.inf) @ w).sum().backward()
    assert [sample.iteration for sample in progress_of(report).samples][-2:] == [36, 38]


def test_the_samples_of_a_long_run_are_bounded_and_cover_all_of_it():
    progress, iteration = Progress(), 0
    while iteration < 1_000_000:
        progress.add(Sample(iteration, iteration))
        iteration += 1 + iteration // GROWTH
    kept = [sample.iteration for sample in progress.samples]
    assert (len(kept), kept[0]) == (MOST_SAMPLES, 0)
    assert max(np.diff([*kept, 1_000_000])) < 80_000

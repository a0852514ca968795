"""What every module can do, and what it says when it is misused."""

import copy
import re

import pytest
from networks.comparing import assert_same, names, on_both

import tensorkit as torch
from tensorkit import nn


def test_hooks_are_called_as_in_pytorch():
    def run(torch):
        net, calls = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Tanh(), torch.nn.Linear(3, 1)), []
        handles = [
            net[0].register_forward_pre_hook(lambda module, args: args[0] * 2),
            net[1].register_forward_hook(lambda module, args, output: calls.append((args, output))),
            net[1].register_forward_hook(lambda module, args, output: output + 1),
            net[2].register_full_backward_hook(lambda module, before, after: calls.append((before, after))),
            net[2].register_full_backward_hook(lambda module, before, after: (before[0] * 10,)),
        ]
        net(torch.ones(1, 2)).backward()
        for each in handles:
            each.remove()
        return net(torch.ones(1, 2)), calls, net[0].weight.grad

    ours, theirs = on_both(run)
    assert_same(ours, theirs)
    assert len(ours[1]) == 2


def test_buffers_are_saved_and_converted_but_not_learned():
    net = nn.BatchNorm1d(2)
    net.register_buffer("scratch", torch.zeros(1), persistent=False)
    weight = net.weight
    assert net.double() is net
    assert net.weight is weight is net.get_parameter("weight")
    assert [name for name, _ in net.named_parameters()] == ["weight", "bias"]
    assert list(net.state_dict()) == ["weight", "bias", "running_mean", "running_var", "num_batches_tracked"]
    assert [each.dtype for each in (weight, net.scratch, net.num_batches_tracked)] == [torch.float64] * 2 + [
        torch.int64
    ]


def test_eval_reaches_every_layer_and_train_undoes_it():
    net, x = nn.Sequential(nn.Sequential(nn.Dropout())), torch.ones(6)
    assert net.eval()(x).tolist() == [1] * 6
    assert net.train()(x).tolist() == [0, 0, 2, 0, 0, 0]


def test_a_state_that_does_not_fit_changes_nothing():
    net = nn.Linear(2, 1)
    before = net.weight.tolist()
    with pytest.raises(RuntimeError, match="size mismatch for bias"):
        net.load_state_dict({"weight": torch.ones(1, 2), "bias": torch.ones(3)})
    assert net.weight.tolist() == before


def test_a_lazy_layer_can_be_copied_converted_and_given_to_an_optimizer_first():
    layer = copy.deepcopy(nn.LazyLinear(2)).double()
    optimizer = torch.optim.SGD(layer.parameters(), 1.0)
    layer(torch.ones(3, dtype=torch.float64)).sum().backward()
    expected = layer.weight - 1
    optimizer.step()
    assert layer.weight.equal(expected)


def test_filling_a_lazy_layers_data_is_allowed_and_changes_nothing():
    torch.manual_seed(0)
    lazy = nn.LazyLinear(2)
    assert lazy.weight.data.normal_(0, 0.01).shape == lazy.bias.data.fill_(0).shape == (0,)
    lazy(torch.ones(3))
    torch.manual_seed(0)
    assert lazy.weight.equal(nn.Linear(3, 2).weight)


def test_a_lazy_norm_without_weights_takes_its_size_from_the_saved_statistics():
    lazy = nn.LazyBatchNorm1d(affine=False)
    lazy.load_state_dict(nn.BatchNorm1d(3, affine=False).state_dict())
    assert lazy.running_var.tolist() == [1, 1, 1]


@pytest.mark.parametrize("making", ["BatchNorm1d(3)", "LayerNorm(3)", "GroupNorm(1, 3)"])
def test_reset_parameters_makes_a_norm_as_new(making):
    used, new = (eval(f"nn.{making}") for _ in range(2))
    for each in used.state_dict().values():
        each.fill_(7)
    used.reset_parameters()
    assert_same(used.state_dict(), new.state_dict())


def test_switching_tracking_off_freezes_a_batch_norms_statistics():
    def run(torch):
        norm = torch.nn.BatchNorm1d(3)
        norm(torch.randn(4, 3))
        norm.track_running_stats = False
        return norm(torch.randn(4, 3)), norm.eval()(torch.randn(4, 3)), norm.state_dict()

    assert_same(*on_both(run))


def test_lazy_layers_take_their_sizes_from_a_saved_state():
    saved = nn.Sequential(nn.Conv2d(3, 2, 1), nn.BatchNorm2d(2), nn.Linear(4, 1))
    lazy = nn.Sequential(nn.LazyConv2d(2, 1), nn.LazyBatchNorm2d(), nn.LazyLinear(1))
    lazy.load_state_dict(saved.state_dict())
    assert lazy(x := torch.rand(2, 3, 4, 4)).equal(saved(x))
    assert repr(lazy) == repr(saved)


@pytest.mark.parametrize(
    ("code", "error", "phrases"),
    [
        ("nn.Linear(4, 5)(x)", RuntimeError, ["Linear(in_features=4", "[2, 3]", "[5, 4]"]),
        ("nn.Sequential(nn.ReLU(), nn.Linear(4, 5))(x)", RuntimeError, ["(1) in Sequential"]),
        ("nn.Linear(3, 5)(x.double())", RuntimeError, ["Linear(", "[2, 3] float64", "[5, 3] float32"]),
        ("F.linear(x.double(), x)", RuntimeError, ["input is float64 and weight is float32. Use input.float()."]),
        ("F.linear(x, x, v[:2].double())", RuntimeError, ["bias is float64 and weight is float32. Use bias.float()."]),
        ("F.linear(np.ones(3), x)", TypeError, ["argument 'input' must be Tensor", "from_numpy"]),
        ("nn.Conv2d(3, 4, 1)(x[None, None])", RuntimeError, ["Conv2d(3, 4", "[1, 1, 2, 3]", "[4, 3, 1, 1]"]),
        ("nn.ConvTranspose2d(3, 4, 1)(x[None])", RuntimeError, ["ConvTranspose2d(3, 4", "[1, 2, 3]", "[3, 4, 1, 1]"]),
        ("nn.BatchNorm2d(3)(x)", ValueError, ["expected 4D", "BatchNorm2d(3", "[2, 3]"]),
        ("nn.LSTM(4, 2)(x)", RuntimeError, ["Expected 4, got 3", "LSTM(4, 2)"]),
        ("nn.LSTM(3, 3)(x, v[None])", RuntimeError, ["a pair (h, c)"]),
        ("nn.GRU(3, 2)(x, x)", RuntimeError, ["Expected hidden size (1, 2), got [2, 3]"]),
        ("nn.MultiheadAttention(4, 2)(x, x, x)", AssertionError, ["4 features", "query [2, 3]"]),
        ("nn.CrossEntropyLoss()(x, tensor([0, 7]))", IndexError, ["7", "out of bounds"]),
        ("nn.Embedding(2, 2)(tensor([5]))", IndexError, ["5", "Embedding(2, 2)"]),
        ("nn.MSELoss(x, x)", RuntimeError, ["nn.MSELoss()(input, target)"]),
        ("nn.Sequential(nn.ReLU)", TypeError, ["nn.ReLU(), not nn.ReLU"]),
        ("nn.init.normal_(nn.LazyLinear(2).weight)", ValueError, ["Call the lazy layer"]),
        ("nn.init.xavier_uniform_(nn.LazyLinear(2).weight)", ValueError, ["Call the lazy layer"]),
        ("F.interpolate(x[None, None], 4, mode='cubic')", NotImplementedError, ["bicubic"]),
        ("nn.utils.rnn.pack_padded_sequence(x, [1, 2, 2])", RuntimeError, ["enforce_sorted=False"]),
        ("optim.SGD(nn.Linear(1, 1).parameters, 0.1)", TypeError, ["with the parentheses"]),
        ("optim.SGD([w * 2], 0.1)", ValueError, ["non-leaf"]),
        ("optim.Muon", AttributeError, ["does not offer Muon"]),
        ("nn.ReLU().xpu()", AttributeError, ["does not offer other accelerators"]),
        ("nn.Conv2d(1, 1, 1, strides=2)", TypeError, ["Conv2d.__init__() got an unexpected keyword"]),
        ("nn.MaxPool2d()", TypeError, ["MaxPool2d.__init__() missing"]),
        ("data.TensorDataset(x, v)", AssertionError, ["[2, 3]"]),
    ],
)
def test_an_error_names_its_cause(code, error, phrases):
    with pytest.raises(error) as raised:
        eval(code, names(torch))
    assert [each for each in phrases if each not in str(raised.value)] == []


def test_mse_loss_warns_of_a_column_against_a_vector():
    with pytest.warns(UserWarning, match=re.escape("(N, 1) against (N,)")) as caught:
        nn.MSELoss()(torch.ones(3, 1), torch.ones(3))
    assert caught[0].filename == __file__

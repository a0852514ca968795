"""With one seed, each layer has PyTorch's weights, printed form, results and gradients."""

import re

import pytest
from networks.comparing import assert_same, assert_same_value, lines, names, on_both

import tensorkit
from tensorkit.devices import registry

# A layer, and the arguments of its call.
LAYERS = """
    Linear(3, 2); randn(4, 2, 3)
    Embedding(5, 3, padding_idx=1); i
    Conv1d(2, 4, 3, groups=2, padding='same'); randn(2, 2, 6)
    Conv2d(2, 3, (3, 2), 2, 1, padding_mode='reflect'); randn(2, 2, 6, 5)
    ConvTranspose2d(2, 4, 3, 2, 1, 1, 2, False, 2); randn(2, 2, 3, 4)
    ConvTranspose2d(2, 3, (2, 3)); randn(2, 3, 4)
    LazyLinear(2); randn(4, 3)
    LazyConv2d(4, 2, groups=2); randn(1, 2, 3, 3)
    LazyBatchNorm1d(); randn(4, 3)
    LazyBatchNorm2d(momentum=0.5); randn(2, 3, 2, 2)
    LazyBatchNorm1d(affine=False); randn(4, 3)
    LazyBatchNorm1d(1e-3, 0.1, True, False); randn(4, 3)
    GroupNorm(2, 4, bias=False); randn(2, 4, 3)
    MaxPool1d(3, 2, 1, 1, True); randn(2, 2, 8)
    Upsample(scale_factor=(2, 3)); randn(1, 1, 2, 2)
    BatchNorm1d(3, momentum=None); randn(4, 3)
    BatchNorm2d(2).eval(); randn(2, 2, 3, 3)
    LayerNorm(3); randn(4, 3)
    GroupNorm(2, 4); randn(2, 4, 3)
    MaxPool1d(3, 2, 1, ceil_mode=True); randn(2, 2, 8)
    MaxPool2d(3, 2, 1); randn(1, 2, 6, 6)
    AvgPool1d(3, 2, 1, count_include_pad=False); randn(2, 8)
    AvgPool2d(2); randn(1, 2, 5, 5)
    AdaptiveAvgPool1d(3); randn(1, 2, 7)
    AdaptiveAvgPool2d((2, 3)); randn(1, 2, 5, 5)
    AdaptiveMaxPool2d((2, 3)); randn(1, 2, 5, 5)
    ZeroPad2d((1, 0, 2, 1)); randn(1, 2, 2)
    Upsample(scale_factor=1.7); randn(1, 2, 4, 5)
    Upsample((7, 2)); randn(1, 1, 4, 5)
    Upsample(scale_factor=1.7, mode='bilinear'); randn(1, 2, 4, 5)
    Upsample(7, mode='linear', align_corners=True); randn(1, 2, 4)
    Dropout(0.3); randn(4, 9)
    Dropout(); randn(4, 9).t()
    Dropout2d(); randn(3, 4, 2, 2)
    ReLU6(); randn(9) * 6
    Hardtanh(-0.5, 2); randn(9)
    LogSigmoid(); randn(9) * 30
    GELU('tanh'); randn(9)
    CosineSimilarity(0); randn(3, 2), randn(3, 1)
    HuberLoss(delta=0.5); randn(9), randn(9)
    KLDivLoss(reduction='batchmean'); randn(2, 3), x
    KLDivLoss(reduction='none', log_target=True); randn(2, 3), randn(2, 3)
    CrossEntropyLoss(v + 1, label_smoothing=0.1); randn(3, 3), i - 1
    BCEWithLogitsLoss(pos_weight=v); randn(3), b.float()
    RNNCell(3, 2, False, 'relu'); randn(4, 3)
    GRUCell(3, 2); randn(3), randn(2)
    LSTMCell(3, 2); randn(4, 3), (randn(4, 2), randn(4, 2))
    RNN(3, 2, 2, 'relu', batch_first=True); randn(2, 4, 3)
    GRU(3, 2, 2, dropout=0.3, bidirectional=True); randn(4, 2, 3), randn(4, 2, 2)
    LSTM(3, 2, bias=False); randn(4, 3)
    LSTM(3, 2, 2, dropout=0.3, bidirectional=True); randn(4, 2, 3)
    LSTM(3, 2, 2, dropout=0.3, bidirectional=True); nn.utils.rnn.pack_padded_sequence(randn(4, 3, 3), i, False, False)
    GRU(3, 2); nn.utils.rnn.pack_padded_sequence(randn(4, 3, 3), [1, 4, 2], False, False), randn(1, 3, 2)
    MultiheadAttention(4, 2, 0.2); randn(2, 3, 4), randn(3, 3, 4), randn(3, 3, 4), torch.eye(3).bool()
    MultiheadAttention(4, 2, bias=False); randn(2, 4), randn(3, 4), randn(3, 4), b, True, x, False
    MultiheadAttention(4, 2, batch_first=True); *[randn(2, 3, 4)] * 3, None, False, randn(4, 3, 3) > 0
    TransformerEncoderLayer(4, 2, 6, batch_first=True); randn(2, 3, 4)
    TransformerEncoderLayer(4, 2, 6, activation='gelu', norm_first=True); randn(3, 2, 4), torch.ones(3, 3).triu(1) > 0
    TransformerDecoderLayer(4, 2, 6); randn(3, 2, 4), randn(5, 2, 4)
    Transformer(4, 2, 2, 2, 6, batch_first=True); randn(2, 5, 4), randn(2, 3, 4)
    Sequential(nn.Flatten(), nn.Sequential(nn.Linear(4, 4), nn.ELU()), nn.Unflatten(1, (2, 2))); randn(3, 2, 2)
"""


def tracked(value):
    if isinstance(value, tuple):
        return [each for part in value for each in tracked(part)]
    return [value] if getattr(value, "requires_grad", False) else []


@pytest.mark.parametrize("case", lines(LAYERS))
def test_layer(case):
    def run(torch):
        scope, (making, arguments) = names(torch), case.split("; ")
        scope["randn"] = lambda *shape: torch.randn(shape, requires_grad=True)
        layer, inputs = eval(f"nn.{making}", scope), eval(f"({arguments},)", scope)
        shown, result = repr(layer), layer(*inputs)
        score = sum((each * torch.rand(each.shape)).sum() for each in tracked(result))
        grads = torch.autograd.grad(score, [*tracked(inputs), *layer.parameters()])
        return shown, repr(layer), layer.state_dict(), result, grads

    assert_same(*on_both(run))


@pytest.mark.parametrize("case", [each for each in lines(LAYERS) if not re.search(r"; .*\b([ivxb]|torch)\b", each)])
def test_a_layer_moved_to_the_gpu_gives_the_same_results(case, monkeypatch):
    def run(device):
        tensorkit.manual_seed(0)
        scope, (making, arguments) = names(tensorkit), case.split("; ")
        scope["randn"] = lambda *shape: tensorkit.randn(shape).to(device).requires_grad_()
        layer, inputs = eval(f"nn.{making}", scope).eval(), eval(f"({arguments},)", scope)
        if making.startswith("Lazy"):  # its weights would otherwise come from the GPU's own random numbers
            layer(inputs[0].cpu())
        results = tracked(layer.to(device)(*inputs))
        grads = tensorkit.autograd.grad(sum(each.sin().sum() for each in results), tracked(inputs))
        assert {each.device.type for each in (*results, *grads)} == {device}
        return results, grads

    monkeypatch.setattr(registry, "simulating", True)
    assert_same(run("cuda"), run("cpu"))


EXPRESSIONS = """
    [getattr(nn.init, f'{n}_')(torch.empty(3, 5)) for n in ('xavier_normal', 'kaiming_uniform', 'eye', 'orthogonal')]
    nn.init.orthogonal_(torch.empty(5, 2, 2), 2), nn.init.kaiming_normal_(torch.empty(3, 2, 4), mode='fan_out')
    nn.init.kaiming_normal_(torch.empty(3, 2), mode='FAN_OUT'), nn.init.calculate_gain('leaky_relu', 0.2)
    nn.Linear(2, 1, True, 'cpu', torch.float64).weight, nn.Embedding.from_pretrained(x)(i[:1])
    list(data.DataLoader([np.ones(1), (np.ones(1), 1), {'a': np.float32(1)}, 's'], None))
    list((d := data.DataLoader(range(5), 2)).batch_sampler), len(d), d.collate_fn is data.default_collate
    (m := nn.GRU(3, 2))(x), m.flatten_parameters(), m(x)
    F.unfold(randn(2, 2, 5, 4), (2, 3), (2, 1), 1, 2)
    F.scaled_dot_product_attention(x, x, x, tensor([[False, False], [True, False]]))
    [nn.utils.rnn.pad_sequence([x, x[:1]], first, -1, side) for first in (True, False) for side in ('left', 'right')]
    (r := nn.utils.rnn).pad_packed_sequence(r.pack_padded_sequence(x, [1, 3], True, False), True, 9, 5)
    nn.utils.parameters_to_vector(nn.Linear(2, 2).parameters())
    repr(nn.ParameterList([x])), repr(nn.ParameterDict({'a': x})), repr(nn.ParameterDict({'a': x, 'b': v}))
    repr(d := torch.distributions.Normal(u, 2)), d.sample((2,)), d.rsample(), d.log_prob(v), d.entropy(), d.cdf(v)
    repr(d := torch.distributions.Uniform(-1, v)), d.sample((2,)), d.log_prob(v - 0.5), d.entropy(), d.mean
    repr(d := torch.distributions.Bernoulli(v / 2)), d.sample((9,)), d.log_prob(b.float()), d.entropy()
    repr(d := torch.distributions.Bernoulli(logits=u)), d.sample(), d.log_prob(b.float()), d.probs
    repr(d := torch.distributions.Categorical(x)), d.sample((4,)), d.sample(), d.log_prob(i[:2]), d.entropy()
    (d := torch.distributions.Categorical(logits=u)).sample((2, 3)), d.log_prob(i - 1), d.entropy()
    torch.distributions.Multinomial(20, x).sample((3,))
    [list(data.DataLoader(data.TensorDataset(torch.arange(9)), 4, True)) for _ in range(2)], torch.rand(1)
    list(data.DataLoader(range(9), 4, True, drop_last=True, generator=(g := torch.Generator()).manual_seed(1)))
    list(data.RandomSampler(range(5), True, 70)), list(data.RandomSampler(range(5), num_samples=12))
    [list(each) for each in data.random_split(range(11), [0.5, 0.3, 0.2])]
    list(data.DataLoader(data.TensorDataset(i) + data.TensorDataset(-i), 4))
    list(data.DataLoader([{'a': np.ones(2), 'b': ('s', 0.5, 1)}] * 3, 2))
    list(data.DataLoader(range(5), batch_sampler=data.BatchSampler(data.SubsetRandomSampler([1, 2, 4]), 2, False)))
"""


@pytest.mark.parametrize("expression", lines(EXPRESSIONS))
def test_value(expression):
    assert_same_value(expression)

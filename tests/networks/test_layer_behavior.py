"""What layers refuse, share and call, and the tools around them: `nn.init`, `nn.utils` and the distributions."""

import importlib
import warnings

import pytest
from networks.comparing import assert_same, lines, names, on_both

import tensorkit
from tensorkit import nn


def scope(torch):
    return names(torch) | {
        "attend": torch.nn.functional.scaled_dot_product_attention,
        "init": torch.nn.init,
        "rnn": torch.nn.utils.rnn,
        "D": torch.distributions,
        "empty": torch.empty,
        "q": torch.randn(2, 2, 3, 4),
        "s": torch.randn(3, 2, 4),
        "future": torch.ones(3, 3).triu(1) > 0,
        "attention": torch.nn.MultiheadAttention(4, 2),
    }


VALUES = """
    [init.trunc_normal_(empty(n), *args) for n in (3, 40) for args in [(0, 1, -1, 1), (0, 2, -9, -3), (1, 1, 0, 0.5)]]
    [init.trunc_normal_(empty(5), 0, 1, 0, high) for high in (0.83, 0.85)], init.trunc_normal_(w, std=0.02) is w
    init.dirac_(empty(4, 3, 2, 3), 2), init.dirac_(empty(3, 1, 3)), init.sparse_(empty(5, 3), 0.5, 1.0)
    [nn.utils.get_total_norm([w, u], p, foreach=False) for p in (1, 2, inf)], nn.utils.get_total_norm([])
    w.sum().backward(), nn.utils.clip_grad_norm_(w, 0.5, 'inf', True, True), w.grad
    w.sum().backward(), nn.utils.clip_grad_value_(w, 0.1, False), w.grad
    nn.utils.vector_to_parameters(flat := counting(9), [w]), flat.neg_(), w
    (e := nn.Embedding.from_pretrained(x, True, 0, 1.0))(i[:1]), x, e.weight.requires_grad, repr(e)
    (e := nn.EmbeddingBag.from_pretrained(x, False, mode='sum')).weight.data_ptr() == x.data_ptr(), e(i[None, :1])
    nn.utils.skip_init(nn.Linear, 3, 2, dtype=torch.half).bias.device.type, torch.rand(1)
    nn.Embedding(2, 3, _freeze=True).weight, nn.Embedding(2, 3, None, None, 2, False, False, x).weight
    (m := nn.CrossEntropyLoss(v)).weight is v, nn.BCEWithLogitsLoss(pos_weight=v).pos_weight is v, m.state_dict()
    (m := nn.TransformerEncoder(t := nn.TransformerEncoderLayer(2, 1, 2), 1, t.norm1)).layers[0] is t, m.norm is t.norm1
    nn.Transformer(2, 1, 1, 1, 2, custom_encoder=nn.Linear(2, 2)).state_dict()
    (m := nn.LSTM(2, 3, 2, False, proj_size=1)).all_weights, m._all_weights, m.mode, hasattr(m, 'bias_ih_l0')
    nn.RNN(2, 3, nonlinearity='relu').mode, nn.GRU(2, 3).proj_size, isinstance(nn.GRUCell(2, 3), nn.RNNCellBase)
    attention.kdim, attention.bias_k, attention.q_proj_weight, attention._reset_parameters(), attention.state_dict()
    [attention(s, s, s, None, need, ~future.t())[0].isnan() for need in (True, False)]
    attention(s[:0], s, s)[0], attention(s[:, :0], s[:, :0], s[:, :0], need_weights=False)[0]
    attend(q, q[:, :, :0], q[:, :, :0]), attend(q[:, :, :0], q, q), attend(*[q.double()] * 3, future.float().tril())
    [attend(*[each.half()] * 3, future.float()).dtype is torch.half for each in (q, q[0])]
    F.multi_head_attention_forward(s, s, s, 4, 2, q.view(12, 4), *[None] * 3, False, 0, torch.eye(4), None)
    (p := rnn.pack_sequence([v, v[:1]])).to('cpu') is p, p.long(), p.is_cuda, copy.deepcopy(p), type(p)((v, i - 1))
    rnn.pad_sequence(x), rnn.invert_permutation(i - 1), rnn.PackedSequence(v, i, i.flip(0) - 1).unsorted_indices
    repr(nn.Hardtanh(min_value=-3)), nn.KLDivLoss(False).reduction, F.normalize(x, out=(y := empty(2, 3))) is y
    (d := D.Normal(u, 2)).loc.shape, d.mode, d.stddev, d.variance, d.icdf(v / 2), d.has_rsample, d.perplexity()
    torch.autograd.grad(D.Normal(1.0, 2.0).icdf(u / 4).sum(), u), D.Normal(u, u).loc is u
    (d := D.Normal(v, v + 1)).variance, d.scale.mul_(2), d.variance
    (d := D.Uniform(-1, v)).mode, d.variance, d.stddev, d.cdf(v - 0.5), d.icdf(v / 2), d.expand((2, 3)).sample()
    (d := D.Bernoulli(v / 2)).mode, d.variance, d.logits, d.enumerate_support(), d.enumerate_support(False)
    (d := D.Categorical(logits=w)).mode, d.mean, d.param_shape, d.enumerate_support(), d.expand((4, 2)).probs
    (d := D.Categorical(logits=w)).sample(), d.probs, D.Categorical(x.double()).logits, D.Bernoulli(logits=u).sample()
    (d := D.Multinomial(3, x + 1)).log_prob(v), d.entropy(), d.variance, d.event_shape, d.expand((4, 2)).sample()
    D.Normal(0, -1, False).scale, D.Uniform(0, 1, False).log_prob(v - 1), D.Bernoulli(0.5, None, False).log_prob(v)
"""


@pytest.mark.parametrize("code", lines(VALUES))
def test_value(code):
    assert_same(*on_both(lambda torch: eval(code, scope(torch))))


# The code, and words that our message must have.
REFUSED = """
    attend(q, q, q, future.long()); attn_mask dtype
    attend(q, q, q, future.double()); attn_mask dtype
    attend(q, q.double(), q); same dtype
    attend(v, v, v); 2 dimensional
    attend(s, s, s, future[:2, :2], is_causal=True); is_causal
    attend(q, q, q, randn(5, 2, 2, 3, 3)); shape
    attend(randn(2, 3, 3, 4), q, q, enable_gqa=True); must divide
    attend(randn(2, 4, 3, 4), q, q); must match
    attend(q, q, q, dropout_p=2.0); dropout
    attention(s, s, s, attn_mask=future.long()); only bool and floating types of attn_mask
    attention(s, s, s, x.byte()); only bool and floating types of key_padding_mask
    attention(s, s, s, x.t()); key_padding_mask
    attention(s, s, s, attn_mask=x); attn_mask
    attention(s, s, s, attn_mask=future[None]); attn_mask
    attention(s, s, s, attn_mask=future[None, None]); attn_mask
    attention(s, s, s, attn_mask=future.double()); dtype
    attention(s, s, s, is_causal=True); Need attn_mask
    attention(x, x, x); embedding dimension
    attention(s, s, s[:2]); value
    attention(s, s[:, :1], s[:, :1]); batch_first
    attention(s, s[0], s[0]); 2D
    nn.MultiheadAttention(4, 0); greater than 0
    nn.MultiheadAttention(4, 3); divisible
    nn.TransformerEncoderLayer(4, 2, 2)(s, future.long()); src_mask
    nn.Transformer(4, 2, 1, 1, 2)(s, s[:, :1]); batch number
    nn.Transformer(2, 2, 1, 1, 2)(s, s); d_model
    nn.GRU(3, 2, proj_size=1); proj_size
    nn.LSTM(3, 2, proj_size=2); proj_size
    nn.LSTM(3.0, 2); input_size
    nn.LSTM(3, 2, 2, dropout=2); dropout
    nn.LSTM(4, 2)(s.double()); dtype
    nn.LSTM(4, 2)(s, (s, s)); Expected hidden[0] size (1, 2, 2), got [3, 2, 4]
    nn.GRU(4, 2)(s, x); Expected hidden size
    nn.GRU(3, 2)(x, s); unbatched
    nn.GRU(3, 2)(q); 2D or 3D
    nn.GRU(3, 2)(s); input_size
    nn.GRUCell(3, 2)(x, x); hidden size
    F.glu(x); Halving dimension must be even
    F.celu(x, 0); alpha
    F.prelu(x, v[:2]); channel
    F.prelu(x, v.double()); promoting
    F.rrelu(x, 0.5, 0.1); bound
    F.softshrink(x, -1); lambd
    F.selu(i); Long
    nn.Softmax2d()(x); 3D or 4D
    F.mse_loss(x, x, weight=v); same size
    nn.MSELoss(reduction='avg')(x, x); avg
    F.gaussian_nll_loss(x, x, -x); negative
    F.gaussian_nll_loss(x, x, v); incorrect size
    F.margin_ranking_loss(x, x, v); dimensions
    F.cosine_embedding_loss(x, x, x); target
    nn.TripletMarginLoss(0); margin
    F.multi_margin_loss(x, i); target size
    F.multi_margin_loss(x, i[1:]); out of bounds
    F.bilinear(x, x, s); shape
    F.embedding_bag(i - 1, x.t()); offsets
    F.embedding_bag(i - 1, x.t(), i); offsets
    F.embedding_bag(i[None] - 1, x.t(), mode='min'); mode
    F.embedding_bag(i[None] - 1, x.t(), per_sample_weights=v[None]); per_sample_weights
    nn.Embedding.from_pretrained(v); 2-dimensional
    nn.utils.vector_to_parameters(v, [w]); elements
    nn.utils.skip_init(nn.ReLU); device
    init.dirac_(x); dimensions
    D.Normal(0, 1).log_prob(0.5); Tensor
    D.Normal(v, 1).log_prob(v[:2]); broadcastable
    D.Multinomial(2, v).log_prob(v); counts
    D.Categorical(logits=v * nan); logits
    D.Bernoulli(0.5).cdf(v); cdf
"""


@pytest.mark.parametrize("case", lines(REFUSED))
def test_a_mistake_is_refused(case):
    code, words = case.split("; ")

    def run(torch):
        known = scope(torch)
        with pytest.raises(Exception) as raised:
            eval(code, known)
        return raised.value

    ours, theirs = on_both(run)
    assert type(ours) is type(theirs)
    assert words in str(ours)


WARNS = """
    attention(s, s, s, x, attn_mask=future)
    nn.utils.clip_grad_norm_((each for each in []), 1)
    nn.utils.clip_grad_norm([w], 1)
    nn.Hardtanh(max_value=2)
    init.trunc_normal_(x, 9)
    F.gumbel_softmax(x, eps=1)
    F.softmin(x)
"""


@pytest.mark.parametrize("code", lines(WARNS))
def test_warning(code):
    def run(torch):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            eval(code, scope(torch))
        return [each.category for each in caught]

    ours, theirs = on_both(run)
    assert ours == theirs != []


FILES = "activations", "attention", "cells", "embedding", "linear", "losses", "recurrent", "transformer"
LAYERS = [name for name in nn.__all__ if getattr(getattr(nn, name), "__module__", "").endswith(FILES)]


@pytest.mark.parametrize("name", [each for each in LAYERS if getattr(nn, each).__init__ is not nn.Module.__init__])
def test_a_wrong_keyword_names_the_layer(name):
    with pytest.raises(TypeError, match=rf"^{name}\.__init__.*'color'"):
        getattr(nn, name)(color=1)


def test_a_sparse_table_is_refused_at_once():
    with pytest.raises(NotImplementedError, match="sparse"):
        nn.EmbeddingBag(2, 2, sparse=True)


def test_a_transformer_calls_its_parts_with_pytorchs_arguments():
    def run(torch):
        known, calls = scope(torch), []
        model = torch.nn.Transformer(4, 2, 1, 1, 2)

        def listen(module, path, method):
            def heard(*args, **kwargs):
                calls.append((path, method, args, dict(sorted(kwargs.items()))))
                return original(*args, **kwargs)

            original = getattr(module, method)
            setattr(module, method, heard)

        for path, module in model.named_modules():
            for method in ("forward", "_sa_block", "_mha_block", "_ff_block"):
                if hasattr(module, method):
                    listen(module, path, method)
        model(known["s"], known["s"], known["future"], known["future"], None, known["x"] > 4)
        return calls

    assert_same(*on_both(run))


@pytest.mark.parametrize(
    ("name", "method"),
    [
        *[(name, "reset_parameters") for name in ["Linear", "Embedding", "EmbeddingBag", "PReLU", "GRU", "LSTMCell"]],
        *[(name, "_reset_parameters") for name in ("MultiheadAttention", "Transformer")],
    ],
)
def test_a_subclass_can_choose_its_own_starting_weights(name, method):
    def fill(self):
        for each in self.parameters():
            nn.init.constant_(each, 7)

    sizes = (2, 2, 1, 1, 2) if name == "Transformer" else (2, 2)
    layer = type("Sevens", (getattr(nn, name),), {method: fill})(*sizes)
    assert nn.utils.parameters_to_vector(layer.parameters()).unique().tolist() == [7]


@pytest.mark.parametrize("name", ["leaky_relu", "elu", "selu", "celu", "silu", "mish", "hardswish", "hardtanh"])
def test_whether_an_activation_in_place_needs_its_result_later(name):
    def run(torch):
        result = getattr(torch.nn.functional, name)(scope(torch)["u"] - 2, inplace=True)
        try:
            result.mul_(2).sum().backward()
        except RuntimeError:
            return True
        return False

    assert_same(*on_both(run))


@pytest.mark.parametrize("kernels", ["MATH", "FLASH_ATTENTION", "MATH FLASH_ATTENTION", "EFFICIENT_ATTENTION"])
@pytest.mark.parametrize("dropout", [0.0, 0.5])
def test_choosing_a_kernel(kernels, dropout):
    def run(torch):
        choice = importlib.import_module(f"{torch.__name__}.nn.attention")
        heads = torch.ones(2, 3, 2, 4).transpose(1, 2)
        try:
            with choice.sdpa_kernel([getattr(choice.SDPBackend, each) for each in kernels.split()], True):
                return torch.nn.functional.scaled_dot_product_attention(heads, heads, heads, None, dropout).stride()
        except RuntimeError:
            return "refused"

    assert_same(*on_both(run))


@pytest.mark.parametrize("code", ["attention(s, s, s, attn_mask=future.float())", "nn.GRU(4, 2)(s.bfloat16())"])
def test_dtypes_may_differ_under_autocast(code):
    def run(torch):
        with torch.autocast("cpu"):
            return [str(each.dtype) for each in eval(code, scope(torch))]

    assert_same(*on_both(run))


def test_a_language_model_runs_on_the_meta_device():
    tokens = tensorkit.zeros(5, dtype=tensorkit.long, device="meta")
    table = nn.Embedding(7, 7).to("meta")
    nn.CrossEntropyLoss()(table(tokens), tokens).backward()
    assert table.weight.grad.shape == (7, 7)


def test_validation_can_be_turned_off_for_all(monkeypatch):
    base = tensorkit.distributions.Distribution
    monkeypatch.setattr(base, "_validate_args", True)
    base.set_default_validate_args(False)
    assert tensorkit.distributions.Normal(0, -1).scale == -1
    with pytest.raises(ValueError, match="positive"):
        tensorkit.distributions.Normal(0, -1, validate_args=True)

"""Activations, attention, recurrent layers and losses against PyTorch: values, gradients, strides and nodes.

Each line runs twice. The second time, `leaf` and `plain` give tensors whose axes lie in memory in reverse order.
"""

import pytest
from networks.comparing import assert_same, lines, names, on_both

import tensorkit
from tensorkit.devices import registry


def scope(torch, permuted=False, device="cpu"):
    def plain(*shape):
        values = torch.randn(shape).to(device)
        backwards = tuple(reversed(range(len(shape))))
        return values.permute(backwards).contiguous().permute(backwards) if permuted else values

    def leaf(*shape):
        leaves.append(plain(*shape).requires_grad_())
        return leaves[-1]

    def heads(batch, count, steps, features):
        return leaf(batch, steps, count, features).transpose(1, 2)

    def made(layer):
        leaves.extend(each for each in layer.to(device).parameters() if each.requires_grad)
        return layer

    leaves = []
    return names(torch) | {
        "plain": plain,
        "leaf": leaf,
        "heads": heads,
        "made": made,
        "leaves": leaves,
        "attend": torch.nn.functional.scaled_dot_product_attention,
        "rnn": torch.nn.utils.rnn,
        "tensor": lambda values: torch.tensor(values, device=device),
        "future": torch.ones(3, 3, device=device).triu(1) > 0,
        "padding": torch.tensor([[False, False, True], [False, True, True]], device=device),
    }


def tensors_in(value):
    if isinstance(value, tuple | list):
        return [each for part in value for each in tensors_in(part)]
    return [value] if hasattr(value, "grad_fn") else []


def outcome(torch, case, permuted, device="cpu"):
    """A case is an expression, or a layer and the arguments of its call."""
    known, (code, _, arguments) = scope(torch, permuted, device), case.partition("; ")
    seen = {}
    if arguments:
        layer = eval(f"made(nn.{code})", known)
        seen["layer"] = repr(layer), layer.state_dict()
        result = layer(*eval(f"({arguments},)", known))
    else:
        result = eval(code, known)
    results = tensors_in(result)
    seen["values"], seen["strides"] = result, [each.stride() for each in results]
    seen["nodes"] = [(type(each.grad_fn).__name__, each._base is not None) for each in results]
    if tracked := [each for each in results if each.requires_grad]:
        score = sum((each * torch.rand(each.shape).to(device)).sum() for each in tracked)
        seen["gradients"] = torch.autograd.grad(score, known["leaves"], allow_unused=True)
    return seen


ACTIVATIONS = """
    ReLU() LeakyReLU(0.2) ELU(0.5) SELU() CELU(2.0) CELU(-2.0) SiLU() Mish() GELU() Softplus(2) Tanh() Sigmoid() ReLU6()
    LogSigmoid() Hardtanh() Hardsigmoid() Hardswish() Hardshrink() Softshrink(0.7) Tanhshrink() Softsign() Softmax(1)
    LogSoftmax(0) Softmin(-1) Softmax2d() GLU() GLU(0) Threshold(0.1,5) PReLU() PReLU(3,0.1) RReLU().eval()
"""
IN_PLACE = "ReLU LeakyReLU ELU SELU CELU SiLU Mish ReLU6 Hardtanh Hardsigmoid Hardswish"
LOSSES = """
    MSELoss(REDUCTION); leaf(2, 3), leaf(2, 3)
    MSELoss(REDUCTION); leaf(2, 3), plain(3, 2).t()
    L1Loss(REDUCTION); leaf(2, 3), plain(3, 2).t()
    SmoothL1Loss(REDUCTION); leaf(2, 3), plain(3, 2).t()
    HuberLoss(REDUCTION); leaf(2, 3), plain(3, 2).t()
    BCELoss(REDUCTION); leaf(2, 3).sigmoid(), plain(3, 2).t().sigmoid()
    BCEWithLogitsLoss(REDUCTION); leaf(2, 3), plain(3, 2).t().sigmoid()
    BCEWithLogitsLoss(plain(3), pos_weight=plain(2, 3), REDUCTION); leaf(2, 3), plain(2, 3).sigmoid()
    KLDivLoss(REDUCTION); leaf(2, 3), plain(3, 2).t().sigmoid()
    CrossEntropyLoss(REDUCTION); leaf(2, 3, 4), plain(2, 4).gt(0).long()
    CrossEntropyLoss(label_smoothing=0.1, REDUCTION); leaf(2, 3, 4), plain(2, 4).gt(0).long()
    NLLLoss(REDUCTION); leaf(2, 3, 4, 2).contiguous(), plain(2, 4, 2).gt(0).long()
    PoissonNLLLoss(REDUCTION); leaf(2, 3), plain(2, 3).abs()
    PoissonNLLLoss(False, True, REDUCTION); leaf(2, 3).abs(), plain(2, 3).abs() * 2
    GaussianNLLLoss(REDUCTION); leaf(2, 3), plain(2, 3), leaf(2).abs()
    GaussianNLLLoss(full=True, eps=0.5, REDUCTION); leaf(2, 3), plain(2, 3), leaf(2, 3).abs()
    MarginRankingLoss(0.5, REDUCTION); leaf(2, 3), leaf(2, 3), plain(2, 3).sign()
    HingeEmbeddingLoss(REDUCTION); leaf(2, 3), plain(2, 3).sign()
    CosineEmbeddingLoss(-0.2, REDUCTION); leaf(6, 3), leaf(6, 3), plain(6).sign()
    TripletMarginLoss(2.0, 1, swap=True, REDUCTION); leaf(4, 3), leaf(4, 3), leaf(4, 3)
    TripletMarginWithDistanceLoss(REDUCTION); leaf(2, 4, 3), leaf(2, 4, 3), leaf(2, 4, 3)
    SoftMarginLoss(REDUCTION); leaf(2, 3), plain(3, 2).t().sign()
    MultiLabelSoftMarginLoss(plain(3), REDUCTION); leaf(2, 3), plain(2, 3).gt(0).float()
"""
CASES = [
    *(f"{layer}; leaf(2, 3, 4) * 3" for layer in ACTIVATIONS.split()),
    *(f"{name}(inplace=True); leaf(3, 4) * 3" for name in IN_PLACE.split()),
    *(each.replace("REDUCTION", f"reduction='{how}'") for each in lines(LOSSES) for how in ("none", "mean")),
    *lines("""
    CrossEntropyLoss(reduction='none'); leaf(2, 3, 4), plain(2, 3, 4).sigmoid()
    Threshold(0.1, 5, True); leaf(3, 4) * 3
    F.threshold(plain(2, 3).mul(3).long(), 0, 7), F.relu6(plain(2, 3).mul(9).long()), F.relu_(leaf(3) * 1)
    [f(tensor([-3.0, -0.5, 0, 0.5, 3]) + leaf(5) * 0) for f in (F.hardswish, F.hardsigmoid, F.softshrink, F.selu)]
    F.softmax(leaf(2, 3), 0, 3, torch.float64), F.softmin(leaf(2, 3))
    [f(leaf(2, 3), plain(2, 3), weight=plain(2, 3).abs()) for f in (F.mse_loss, F.l1_loss, F.huber_loss)]
    F.kl_div(leaf(2, 3), plain(2, 3).abs(), False), F.gaussian_nll_loss(leaf(3), plain(3), 2.0)
    F.normalize(leaf(2, 3, 4)), F.normalize(leaf(2, 3), 1, (0, 1)), F.cosine_similarity(leaf(2, 3, 4), leaf(2, 3, 4))
    PairwiseDistance(1, keepdim=True); leaf(2, 3, 4), leaf(3, 4)
    [made(nn.Linear(3, 2, bias))(leaf(*batch, 3)) for bias in (True, False) for batch in [(), (4,), (2, 4), (2, 1, 4)]]
    Linear(3, 2); leaf(4, 2, 3).transpose(0, 1)
    Bilinear(2, 3, 4); leaf(5, 2, 2), leaf(5, 2, 3)
    Bilinear(2, 3, 4, False); leaf(2), leaf(3)
    Embedding(4, 3, -1, 1.0, 1.0, True); plain(3, 4).abs().long()
    F.embedding(plain(3, 2).gt(0).long(), leaf(4, 3)), F.one_hot(plain(3, 2).gt(0).long())
    attend(leaf(2, 2, 3, 4), leaf(2, 2, 5, 4), leaf(2, 2, 5, 4), is_causal=True)
    attend(heads(2, 2, 3, 4), heads(2, 2, 3, 4), heads(2, 2, 3, 4), scale=0.3)
    attend(leaf(3, 2, 2, 4).permute(1, 2, 0, 3), *[heads(2, 2, 3, 4)] * 2)
    attend(*leaf(2, 3, 3, 2, 4).permute(2, 0, 3, 1, 4))
    attend(*[heads(2, 2, 3, 4)] * 2, heads(2, 2, 3, 5))
    attend(heads(2, 2, 3, 4), *[heads(1, 2, 3, 4)] * 2), attend(heads(2, 2, 3, 4), *[heads(2, 1, 3, 4)] * 2)
    attend(heads(2, 4, 3, 4), heads(2, 2, 3, 4), heads(2, 2, 3, 4), is_causal=True, enable_gqa=True)
    attend(heads(2, 4, 3, 4), heads(2, 2, 3, 4), heads(2, 1, 3, 4), enable_gqa=True)
    [attend(*[heads(2, 2, 3, 4)] * 3, mask) for mask in (future, plain(3, 3), plain(2, 3, 3), leaf(3, 3))]
    attend(*[heads(2, 2, 3, 4)] * 3, padding[:, None, None])
    attend(*[heads(2, 2, 3, 4).contiguous()] * 3, plain(3, 3), is_causal=True)
    attend(*[leaf(3, 4)] * 3, future), attend(*[leaf(2, 3, 4)] * 3), attend(*[heads(2, 2, 3, 4)[None]] * 3)
    MultiheadAttention(4, 2); *[leaf(3, 2, 4)] * 3, padding, True, future, False
    MultiheadAttention(4, 2); *[leaf(3, 2, 4)] * 3, None, False, plain(3, 3), True, True
    MultiheadAttention(4, 2); *[leaf(3, 2, 4)] * 3, padding, False, future.t(), True, True
    MultiheadAttention(4, 2, batch_first=True); *[leaf(2, 3, 4)] * 3, padding, True, plain(4, 3, 3)
    MultiheadAttention(4, 2, batch_first=True); leaf(2, 5, 4), *[leaf(2, 3, 4)] * 2, padding, False
    MultiheadAttention(4, 2, bias=False, batch_first=True); *[leaf(2, 3, 4)] * 3
    MultiheadAttention(4, 2, 0.0, True, True, True, 3, 5); leaf(3, 2, 4), leaf(3, 2, 3), leaf(3, 2, 5), padding
    MultiheadAttention(4, 2, add_zero_attn=True); *[leaf(3, 4)] * 3, padding[0], False, future
    MultiheadAttention(4, 1, add_bias_kv=True); *[leaf(3, 4)] * 3, None, True, future
    MultiheadAttention(4, 2, batch_first=True).eval().requires_grad_(False); *[plain(2, 3, 4)] * 3, padding
    MultiheadAttention(4, 1, batch_first=True).eval().requires_grad_(False); *[plain(2, 3, 4)] * 3
    MultiheadAttention(4, 2, batch_first=True).eval(); *[plain(2, 3, 4)] * 3
    TransformerEncoderLayer(4, 2, 6, 0.0, batch_first=True, norm_first=True); leaf(2, 3, 4), future, padding
    TransformerEncoderLayer(4, 2, 6, 0.0, F.gelu, bias=False); leaf(3, 2, 4), future, None, True
    TransformerEncoderLayer(4, 2, 6, 0.0, batch_first=True).eval().requires_grad_(False); plain(2, 3, 4)
    TransformerDecoderLayer(4, 2, 6, 0.0, norm_first=True); *[leaf(3, 2, 4)] * 2, future, future, None, None, True, True
    TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 6, 0.0), 2, None, False); leaf(3, 2, 4), future
    Transformer(4, 2, 1, 1, 6, 0.0, 'gelu', None, None, 1e-3, True, bias=False); *[leaf(2, 3, 4)] * 2, None, future
    RNN(3, 2, 2, batch_first=True, bidirectional=True); leaf(2, 4, 3)
    RNN(3, 2, 1, 'relu', False); leaf(4, 3), leaf(1, 2)
    GRU(3, 2, batch_first=True); leaf(2, 4, 3), leaf(1, 2, 2)
    GRU(3, 2, batch_first=True); leaf(4, 3)
    LSTM(3, 2, batch_first=True); leaf(2, 4, 3)
    LSTM(3, 4, 2, bidirectional=True, proj_size=2); leaf(4, 2, 3), (leaf(4, 2, 2), leaf(4, 2, 4))
    LSTM(3, 4, bias=False, proj_size=2); rnn.pack_sequence([leaf(1, 3), leaf(3, 3)], False)
    RNNCell(3, 2); leaf(4, 3), leaf(4, 2)
    GRUCell(3, 2); leaf(4, 3), leaf(4, 2)
    LSTMCell(3, 2); leaf(4, 3), (leaf(4, 2), leaf(4, 2))
    LSTMCell(3, 2, False); leaf(3)
    [rnn.pad_packed_sequence(rnn.pack_padded_sequence(leaf(2, 4, 3), [3, 2], True, s), True) for s in (True, False)]
    (p := rnn.pack_padded_sequence(leaf(4, 3, 2), [2, 3, 2], False, False)), p.double(), rnn.unpack_sequence(p)
    rnn.pad_sequence([leaf(2, 3), leaf(1, 3)]), rnn.unpad_sequence(plain(3, 2, 2), tensor([3, 1]))
    """),
]
# PyTorch has one node for these, and here they are built from several.
COMPOSED = lines("""
    LSTM(3, 2); leaf(4, 2, 3)
    EmbeddingBag(4, 3); plain(3, 4).abs().long()
    EmbeddingBag(4, 3, 1.0, mode='max', padding_idx=1); tensor([1, 0, 2, 1, 3, 3]), tensor([0, 1, 4, 4])
    EmbeddingBag(4, 3, padding_idx=-3, include_last_offset=True); tensor([1, 0, 2, 1, 3]), tensor([0, 1, 1, 5])
    EmbeddingBag(4, 3, mode='sum'); tensor([1, 0, 2, 1]), tensor([0, 3]), leaf(4)
    MultiMarginLoss(2, 0.5, plain(3), reduction='none'); leaf(4, 3), tensor([0, 2, 1, 1])
    MultiMarginLoss(); leaf(3), tensor(1)
""")
ENDS_IN_A_KINDRED_NODE = "MarginRanking", "Triplet", "Pairwise"  # as ClampBackward1 for ClampMinBackward0
RANDOM = lines("""
    RReLU(0.1, 0.4); leaf(3, 4)
    RReLU(inplace=True); leaf(3, 4).contiguous() * 1
    F.gumbel_softmax(leaf(3, 4), 0.5), F.gumbel_softmax(leaf(3, 4), hard=True, dim=0)
    attend(*[heads(2, 2, 3, 4)] * 3, dropout_p=0.3)
    MultiheadAttention(4, 2, 0.3); *[leaf(3, 2, 4)] * 3, None, True, None, False
    TransformerDecoderLayer(4, 2, 6, batch_first=True); leaf(2, 3, 4), leaf(2, 5, 4)
    TransformerEncoderLayer(4, 2, 6, norm_first=True); leaf(3, 2, 4)
    GRU(3, 2, 2, batch_first=True, dropout=0.3); leaf(2, 4, 3)
""")


def compare_with_pytorch(case, permuted):
    ours, theirs = on_both(lambda torch: outcome(torch, case, permuted))
    assert ours.pop("strides") == theirs.pop("strides")
    if case in COMPOSED or case.startswith(ENDS_IN_A_KINDRED_NODE):
        del ours["nodes"], theirs["nodes"]
    assert_same(ours, theirs)


@pytest.mark.parametrize("case", CASES + COMPOSED + RANDOM)
def test_against_pytorch(case):
    compare_with_pytorch(case, permuted=False)
    if "reduction='mean'" not in case:
        compare_with_pytorch(case, permuted=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("case", [each for each in CASES + COMPOSED if "reduction='mean'" not in each])
def test_the_gpu_gives_the_same(case, monkeypatch):
    def run(device):
        tensorkit.manual_seed(0)
        return outcome(tensorkit, case, True, device)

    monkeypatch.setattr(registry, "simulating", True)
    assert_same(run("cuda"), run("cpu"))

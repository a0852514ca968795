"""First and second derivatives of every node, against finite differences.

The last test looks through the nodes that exist, so a new operation fails until it has a line here.
"""

import importlib
import pkgutil
import sys

import pytest

import tensorkit as torch
from tensorkit.autograd import gradcheck, gradgradcheck
from tensorkit.core.backward import oldest_first
from tensorkit.core.op import Op
from tensorkit.nn import functional as F

UNARY = """neg reciprocal sqrt rsqrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh sigmoid
    erf floor ceil trunc round sign square nan_to_num tril triu"""
BINARY = "add sub mul div pow remainder fmod atan2"
LOSSES = "mse_loss l1_loss smooth_l1_loss huber_loss binary_cross_entropy binary_cross_entropy_with_logits"
REDUCING = "sum mean prod amax amin var std norm"

# a and b are 3x3 and v has 3 elements, all between 0.1 and 0.9. s is a with mixed signs, and z is a with zeros.
EXPRESSIONS = [
    *(f"a.{name}()" for name in UNARY.split()),
    *(f"a.clone().{name}_()" for name in UNARY.split()),
    *(f"a.{name}(v)" for name in BINARY.split()),
    *(f"a.clone().{name}_(v)" for name in BINARY.split()),
    *(f"a.{name}()" for name in [*REDUCING.split(), "max", "min", "median", "trace", "det", "inverse", "t", "diag"]),
    *(f"a.{name}(dim=1)" for name in [*REDUCING.split(), "logsumexp", "cumsum", "cumprod", "softmax", "log_softmax"]),
    *(f"a.{name}(dim=0, keepdim=True)" for name in REDUCING.split()),
    *(f"a.{name}(1)[0]" for name in ["max", "min", "median", "sort", "topk", "split", "chunk", "unbind"]),
    *(f"a.clone().{name}_(b)" for name in ["eq", "ne", "lt", "le", "gt", "ge", "copy"]),
    *(f"a.{name}()" for name in ["deg2rad", "rad2deg", "exp2", "frac", "logit", "cov", "corrcoef", "pinverse", "diff"]),
    *(f"F.{name}(s)" for name in ["leaky_relu", "elu", "silu", "softplus", "gelu", "logsigmoid", "relu6", "normalize"]),
    *(f"F.{name}(a, b, reduction='{how}')" for name in LOSSES.split() for how in ["mean", "sum", "none"]),
    *(f"F.pad(a[None], (1, 2, 2, 1), '{mode}')" for mode in ["constant", "reflect", "replicate", "circular"]),
    *(f"F.pad(a, (1, 2), '{mode}')" for mode in ["reflect", "replicate"]),
    *(f"s.norm({p})" for p in ["0", "1", "3", "torch.inf", "-torch.inf", "'nuc'"]),
    *"""
    1 - a; 2 / a; 2**a; a**2.5; a % 0.31; a.fmod(0.31); a.add(v, alpha=2); a.sub(v, alpha=2); a.round(decimals=1)
    a.div(v, rounding_mode='floor'); a.addcmul(b, v, value=2); a.addcdiv(b, v, value=2); a.lerp(b, 0.3); a.lerp(b, v)
    s.abs(); s.relu(); s.clamp(-0.5, 0.5); s.clamp(-b, v); a.maximum(v); a.minimum(v); a.where(mask, v)
    z.prod(); z.prod(0); z.cumprod(1); a.sort(stable=True)[0]; a.to(copy=True); v.diag(1)
    a.view(9); a.t().reshape(9); a.t().reshape(3, 3, 1); a[None].squeeze(); a[None].squeeze(0); a[None].squeeze((0,))
    a[None].clone().squeeze_(); a.clone().unsqueeze_(0); a.clone().t_(); a.clone().transpose_(0, 1); a.T; a.mT; a[...]
    v.expand(2, 3); a[1:, ::2]; a.diagonal(1); a.unfold(1, 2, 1); a.split([1, 2])[1]; a.as_strided((2, 2), (1, 1), 1)
    v.expand(2, 3).as_strided((2,), (2,)); a[index]; a[:, mask]; a.masked_select(mask); a.take(index)
    a.index_select(1, index); a.gather(0, index[None]); a.scatter(0, index[None], b[:1]); a.scatter(0, index[None], 2)
    a.scatter_add(0, index[None], b[:1]); a.index_add(0, index, b, alpha=2); a.index_put((mask,), v)
    a.index_put((index,), v, accumulate=True); a.masked_fill(mask, 2); a.masked_fill(mask, v[0]); a.clone().zero_()
    a.clone().fill_(2); a.clone().fill_(v[0]); (a * 1)[1:].mul_(v)._base; (a * 1).t()[1].sin_()
    torch.cat([a, b], 1); torch.stack([a, b], 1); a.repeat(2, 1, 2); a.repeat_interleave(2); a.flip(0); a.roll(1, 1)
    a @ b; a @ v; v @ a; v @ v; a[None] @ b[None]; a[None] @ v; v.outer(v); v.addmm(a, b, beta=2, alpha=3)
    a.cross(b, dim=1); torch.einsum('ij,jk,k->i', a, b, v); torch.linalg.solve(a, v); torch.linalg.solve(a, b)
    torch.linalg.cholesky(a @ a.t() + torch.eye(3)); torch.linalg.cholesky(a @ a.t() + torch.eye(3), upper=True)
    torch.linalg.svd(a[:2], False).Vh; torch.linalg.svd(a[:, :2], False).U; torch.linalg.svd(a).S
    a.clone().uniform_(generator=seeded()); a.clone().normal_(generator=seeded())
    a.clone().random_(5, generator=seeded()); a.clone().exponential_(generator=seeded())
    a.bernoulli(generator=seeded()); torch.poisson(a, seeded())
    a.hypot(v); a.logaddexp(v); a.cummax(0)[0]; a.cummin(1)[0]; a.kthvalue(2)[0]; a.mode()[0]; a.quantile(0.3, 1)
    torch.linalg.eigh(a + a.t()).eigenvalues; torch.linalg.eigh(a + a.t()).eigenvectors ** 2; torch.cdist(a, b)
    torch.linalg.qr(a[:, :2]).Q; torch.linalg.qr(a).R; a.diag_embed(); a.index_fill(0, index[:2], v[0])
    F.gelu(s, 'tanh'); F.hardtanh(s, -0.5, 0.5); F.huber_loss(s, b, delta=0.4); F.smooth_l1_loss(s, b, beta=0.4)
    F.cross_entropy(a, index); F.cross_entropy(a, index, a.new_tensor([1, 2, 3]), label_smoothing=0.1)
    F.cross_entropy(a, b)
    F.selu(s); F.selu(s * 1, True); F.celu(s, 2); F.celu(s * 1, 2, True); F.leaky_relu(s * 1, 0.1, True); F.mish(s)
    F.prelu(s, v); F.rrelu(s); F.rrelu(s * 1, inplace=True); F.threshold(s, 0, 2); F.threshold(s * 1, 0, 2, True)
    F.hardsigmoid(s * 5); F.hardswish(s * 5); F.hardshrink(s); F.softshrink(s); F.glu(s[:2], 0)
    F.soft_margin_loss(a, mask * 2 - 1); torch.nn.utils.rnn.pack_padded_sequence(a, [3, 2, 1]).data
    F.scaled_dot_product_attention(a[None, None], b[None, None], s[None, None], is_causal=True)
    F.nll_loss(a[None, :, None], index[None, None]); F.kl_div(a, b, reduction='sum'); F.embedding(index, a)
    F.conv1d(a, b[:, :, None], v); F.conv2d(a[None], b[None, None, :2, :2], v[:1], 2, 1)
    F.conv_transpose2d(a[None], b[None, None, :2, :2], v[:1], 2, 1, 1); F.max_pool2d(a[None], 2, 1)
    F.avg_pool2d(a[None], 2, 1, 1); F.adaptive_avg_pool2d(a[None], 2); F.interpolate(a[None], 5, mode='linear')
    F.layer_norm(a, (3,), v, b[0]); F.batch_norm(a, None, None, v, b[0], True); F.group_norm(a, 1, v, b[0])
    F.adaptive_max_pool2d(a[None], 2); F.unfold(a[None], 2, padding=1); torch.linalg.lstsq(a[:, :2], v).solution
    F.scaled_dot_product_attention(a, b, a, is_causal=True); a.t().reshape(3, 1, 3); a[1:] ** 2
    a.index_fill(1, index, 2); a.index_fill(1, index, v[0]); torch.linalg.qr(a[:2]).Q; torch.linalg.qr(a[:2]).R
    torch.cdist(a, b); torch.cdist(a, b, 3); torch.cdist(a, b, compute_mode='use_mm_for_euclid_dist')
    s.asinh(); (a + 1).acosh(); s.atanh(); s.sgn(); s.copysign(v - 0.5); s.sinc(); a.xlogy(v); (4 * s).erfc()
    s.erfinv(); s.lgamma(); s.digamma(); a.nanmedian(1)[0]; a.slogdet()[1]; v.baddbmm(a[None], b[None], beta=2, alpha=3)
    a.scatter_reduce(0, index.repeat(3, 1), b, 'amax'); a.scatter_reduce(0, index.repeat(3, 1), b, 'prod')
    a.scatter_reduce(0, index.repeat(3, 1), b, 'mean', include_self=False); a.logcumsumexp(1)
    (a * 1).as_strided_((2, 2), (1, 2), 1); a.__rsub__(v); F.pixel_unshuffle(a[None, :2, :2], 2)
    F.pixel_shuffle(a[:2, :2].reshape(4, 1, 1), 2); F.max_unpool1d(v[None], index.new_tensor([[1, 2, 5]]), 2)
    F.batch_norm(a, torch.zeros(3).double(), torch.ones(3).double(), v, b[0])
    """.strip()
    .replace("\n", ";")
    .split(";"),
]

# These have no true derivative to measure: they raise, or like `normal` they pass back 0 on purpose.
WITHOUT_A_DERIVATIVE = {"FloorDivide", "NumberRemainder", "ScatterMultiply", "Unique2Backward0", "NormalBackward1"}


def case(expression):
    def seeded():
        return torch.Generator().manual_seed(0)

    numbers = torch.rand(21, dtype=torch.float64, generator=seeded()) * 0.8 + 0.1
    a, b, v = (
        each.clone().requires_grad_() for each in (numbers[:9].view(3, 3), numbers[9:18].view(3, 3), numbers[18:])
    )
    names = {
        "torch": torch,
        "F": F,
        "seeded": seeded,
        "mask": torch.tensor([True, False, True]),
        "index": torch.tensor([2, 0, 2]),
    }
    signs, zeroed = torch.tensor([1, -1, 1]), a.detach() * torch.eye(3).roll(1, 0)
    code = compile(expression.strip(), "<case>", "eval")
    return lambda a, b, v: eval(code, {**names, "a": a, "b": b, "v": v, "s": a * signs, "z": a - zeroed}), (a, b, v)


@pytest.mark.parametrize("expression", EXPRESSIONS, ids=str.strip)
def test_first_and_second_derivatives(expression):
    function, inputs = case(expression)
    assert gradcheck(function, inputs)
    assert gradgradcheck(function, inputs)


def descendants(cls):
    return {each for child in cls.__subclasses__() for each in (child, *descendants(child))}


def test_no_node_goes_unchecked():
    for module in pkgutil.walk_packages(torch.ops.__path__, "tensorkit.ops."):  # some load only on first use
        importlib.import_module(module.name)
    reached = set()
    for expression in EXPRESSIONS:
        function, inputs = case(expression)
        result = function(*inputs)
        grads = torch.autograd.grad((result * result).sum(), inputs, create_graph=True, allow_unused=True)
        edges = [each._edge for each in (result, *grads) if each is not None and each.grad_fn]
        reached |= {type(getattr(node, "write", node).op) for node in oldest_first(edges)}
    # `windows.named` makes classes as they are needed, so which exist depends on earlier tests. They only rename.
    renamed = {each for each in descendants(Op) if not hasattr(sys.modules[each.__module__], each.__name__)}
    reached |= {each.__base__ for each in reached & renamed}
    nodes = {each for each in descendants(Op) - renamed if each.__module__.startswith("tensorkit.")}
    differentiable = {each for each in nodes if each.derivatives or "backward" in vars(each)}
    # A class that only holds what its subclasses share has no name of PyTorch's.
    concrete = {each for each in differentiable if "Backward" in each.__name__ or not each.__subclasses__()}
    assert len(concrete) > 150
    assert sorted(each.__qualname__ for each in concrete - reached) == sorted(WITHOUT_A_DERIVATIVE)

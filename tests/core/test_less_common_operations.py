"""Values and gradients of the operations that few lessons use, against PyTorch's."""

import numpy as np
import pytest
from oracle import assert_agrees, pytorch

import tensorkit

# a and b are 3x3 with mixed signs, z is a with zeros, and wide runs through poles, tails, infinities and nan.
EXPRESSIONS = """
    wide.erfc(); wide.lgamma(); wide.digamma(); wide.sinc(); wide.asinh(); wide.acosh(); wide.atanh(); wide.erfinv()
    wide.tanh().erfinv(); wide.signbit(); wide.sgn(); wide.isposinf(); wide.isneginf(); wide.xlogy(wide[:, None])
    a.lgamma(); a.digamma(); a.erfc(); a.erfinv(); a.sinc(); a.copysign(b); z.xlogy(b.abs()); a.fmax(b.log())
    a.fmin(b.log()); z.detach().heaviside(b.detach()); a.log().nanmedian(1); a.nanmedian(); a.msort(); a.logcumsumexp(0)
    a.renorm(2, 0, 0.9); torch.trapezoid(a, b[0], dim=0); torch.trapezoid(a, dx=2); a.masked_scatter(b[0] > 0, b)
    a.index_copy(1, index[0, :2], b[:, :2]); a.baddbmm(a[None], b[None], beta=2, alpha=3); a.addbmm(a[None], b[None])
    a[0].addmv(a, b[0], alpha=2); a.addr(a[0], b[0], beta=0); a[0].vdot(b[0]); a.slogdet(); (a @ a.T).logdet()
    b.cholesky_solve(a.tril()); a.triu().cholesky_inverse(upper=True)
    torch.linalg.multi_dot([a[0], a, b]); torch.linalg.vecdot(a, b)
    torch.linalg.solve_triangular(a, b, upper=True, unitriangular=True); torch.block_diag(a, b[0]); a.diagflat(1)
    torch.vander(a[0].detach(), 4); torch.combinations(a[0], 2, True); torch.cdist(a, b, 0.5); torch.cdist(a, a, 3)
    torch.cdist(a, b, np.inf); torch.cdist(a[None], b.repeat(9, 1)); torch.linalg.qr(a[:2]); a[None].dsplit(3)
"""
CASES = [each.strip() for each in EXPRESSIONS.strip().replace("\n", ";").split(";")]
CASES += [
    f"{target}.scatter_reduce(0, index, {source}, '{reduce}', include_self={include_self})"
    for reduce in ("sum", "prod", "mean", "amax", "amin")
    for include_self in (True, False)
    for target, source in (("a", "b"), ("z", "z.T"), ("(9 * a).long()", "(9 * b).long()"))
]


def values_and_gradients(torch, code):
    a, b = (torch.tensor(each, requires_grad=True) for each in np.random.default_rng(0).uniform(-1, 1, (2, 3, 3)))
    wide = [-np.inf, -20.3, -3, -2.5, -1, -1e-5, -0.0, 0, 1e-9, 0.3, 1, 1.9, 2, 2.1, 7, 25, 1e5, np.inf, np.nan]
    names = {"a": a, "b": b, "z": a.relu(), "wide": torch.tensor(wide, dtype=torch.float64)}
    results = eval(code, {**names, "torch": torch, "np": np, "index": torch.tensor([[2, 0, 1], [2, 0, 0], [2, 1, 0]])})
    results = list(results) if isinstance(results, tuple) else [results]
    if losses := [each.nan_to_num().sin().sum() for each in results if each.requires_grad]:
        sum(losses).backward()
    return [each.detach().numpy() for each in (*results, a.grad, b.grad) if each is not None]


@pytest.mark.parametrize("code", CASES)
def test_values_and_gradients(code):
    for ours, theirs in zip(values_and_gradients(tensorkit, code), values_and_gradients(pytorch(), code), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-13, strict=True)


@pytest.mark.parametrize(
    "code",
    """
    v.masked_scatter(b, v[:1]); v.masked_scatter(i, v); v.masked_scatter(b, i); v.index_copy(0, -i, v)
    v.index_copy(0, i[:1], v); x.index_copy(0, i[:1], x[:1, :2]); v.scatter_reduce(0, i - 1, v, 'median')
    v.scatter_reduce_(0, i // 2, v + 1, 'amin', include_self=False); x.baddbmm(x[None], x.t()[None]); x.slogdet()
    torch.block_diag(x[None]); torch.combinations(x); v.renorm(2, 0, 1); torch.trapezoid(v, v[:2]); u.apply_(abs)
    v.apply_(math.sqrt), v._version; torch.asarray([1], copy=False); torch.asarray(v, requires_grad=True) is v
    torch.set_float32_matmul_precision('fast'), torch.get_float32_matmul_precision()
    torch.use_deterministic_algorithms(1)
    """.strip()
    .replace("\n    ", "; ")
    .split("; "),
)
def test_edges_and_refusals(code):
    assert_agrees(code)


def test_the_switches_are_remembered():
    try:
        tensorkit.set_float32_matmul_precision("high")
        tensorkit.use_deterministic_algorithms(True, warn_only=True)
        assert tensorkit.get_float32_matmul_precision() == "high"
        assert tensorkit.are_deterministic_algorithms_enabled()
        assert tensorkit.is_deterministic_algorithms_warn_only_enabled()
    finally:
        tensorkit.set_float32_matmul_precision("highest")
        tensorkit.use_deterministic_algorithms(False)

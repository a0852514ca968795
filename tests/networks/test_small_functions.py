"""The statistical, searching and linear-algebra conveniences, against PyTorch."""

import pytest
from networks.comparing import assert_same_value, lines
from oracle import assert_agrees

VALUES = """
    torch.std_mean(x, 1, keepdim=True), torch.var_mean(x, False), x.aminmax(), x.aminmax(dim=0)
    (y := x / x).nansum(), y.nanmean(1), y.quantile(0.5, 1), y.cummax(1), y.flip(1).cummin(1)
    [randn(3, 6).quantile(0.3, 0, interpolation=n) for n in ('linear', 'lower', 'higher', 'midpoint', 'nearest')]
    [randn(3, 4, 2).quantile(q, d, k) for q in (1, v / 2) for d in (None, 1, -1) for k in (True, False)]
    (y := torch.randint(4, (5, 11))).cummax(1), y.cummin(0), y.mode(), y.mode(0, True), y.kthvalue(3).values
    randn(4, 3).kthvalue(2, 0, True), (y := tensor(2.0)).mode(), y.cummax(0), y.kthvalue(1), y.quantile(0.5)
    randn(50).histc(7), randn(50).histc(4, -1, 1), torch.ones(3).histc(3), torch.ones(3).histogram(3)
    randn(50).histogram(v - 1, weight=torch.rand(50), density=True), randn(9).histogram(3, range=(0, 1))
    randn(3, 8).cov(), randn(8).cov(correction=0), randn(3, 8).corrcoef(), i.corrcoef()
    torch.isin(x, i), torch.isin(2, i), torch.isin(i, 2, invert=True), x.argwhere()
    torch.searchsorted(x, x - 1, side='right'), torch.searchsorted(i, 2.5), torch.bucketize(x, i, right=True)
    x.take_along_dim(i[None, :2], 1), x.take_along_dim(i), torch.unravel_index(i * 5, (2, 3, 4))
    torch.tril_indices(3, 4, 1), torch.triu_indices(4, 3, -1), torch.cartesian_prod(i, i[:2], i)
    torch.column_stack([v, x.t()]), torch.dstack([v, v]), torch.atleast_2d(v[0]), torch.atleast_1d(x)
    x.tensor_split(5, 1), v.tensor_split([1, 5]), v.tensor_split(i), x.hsplit(3), v.hsplit([1]), x.vsplit(2)
    [(y := x.rot90(k), y.stride()) for k in range(-1, 5)], x.fliplr(), x.flipud(), x.swapdims(0, 1)
    (x**2).diff(2), x.diff(1, 0, x, x), b.diff(), v.diff(7), x.diag_embed(1), x.diag_embed(-1, 2, 0)
    x.index_fill(1, tensor([0, -1]), 9), x.t().clone().fill_diagonal_(7), torch.zeros(2, 2, 2).fill_diagonal_(1)
    torch.tensordot(randn(2, 3, 4), randn(4, 5, 2), ([0, 2], [2, 0])), torch.tensordot(v, x, 0), x.inner(v), x.kron(v)
    [randn(2, 3, 3).matrix_power(n) for n in (-1, 0, 1, 5)], x.dist(v, 1), torch.cdist(randn(2, 4, 3), x, 1)
    torch.linalg.eigvalsh(x.t() @ x + torch.eye(3)), torch.linalg.eigh(randn(3, 3), 'U').eigenvectors.abs()
    torch.linalg.qr(randn(4, 2)), torch.linalg.qr(randn(2, 3, 2), 'complete'), x.svd().S, x.svd().V.abs()
    torch.linalg.pinv(v.outer(v)), x.pinverse(), torch.linalg.matrix_rank(v.outer(v)), torch.linalg.svdvals(x)
    torch.linalg.lstsq(randn(5, 2), randn(5)), torch.linalg.lstsq(x, randn(2, 4)).solution
    torch.linalg.vector_norm(x, 3), torch.linalg.vector_norm(x, dim=1), torch.linalg.matrix_norm(x, 1)
    i.deg2rad(), i.rad2deg(), i.exp2(), randn(4).frac(), v.logit(0.1), x.hypot(v), x.logaddexp(v)
    (x // 2).unique_consecutive(True, True), b[:0].unique_consecutive(), torch.typename(i), torch.is_storage(x)
    x.clamp_min(2), x.clamp_max(v), x.greater(2), x.less_equal(v), (v / 2).arcsin(), x[:, torch.newaxis]
"""

MISTAKES = """
    x.quantile(2); i.quantile(0.5); x.quantile(0.5, interpolation='cubic'); v.kthvalue(4); x[:, :0].mode(); v.cummax(1)
    x.histc(0); x[None].cov(); torch.bucketize(v, x); torch.searchsorted(x, v); x.take_along_dim(i, 0); x.hsplit(2)
    v.vsplit(1); v.tensor_split(0); v.rot90(); v.fliplr(); v.fill_diagonal_(1); v.index_fill(0, i, 1); x.inner(v[:2])
    x.matrix_power(2); torch.cdist(x, x.t()); torch.linalg.eigh(x); i.frac(); torch.set_num_threads(0)
    torch.distributions.Normal(0, -1); torch.distributions.Categorical(v - 0.5); torch.distributions.Bernoulli()
"""


@pytest.mark.parametrize("expression", lines(VALUES))
def test_value(expression):
    assert_same_value(expression)


@pytest.mark.parametrize("code", lines(MISTAKES.replace(";", "\n")))
def test_a_mistake_raises_what_pytorch_raises(code):
    assert_agrees(code)


@pytest.mark.parametrize(
    "code", ["w.cummax(0)", "w.mode()", "w.kthvalue(1)", "w.hypot(u)", "w.exp2()", "w.diff()", "x.aminmax()"]
)
def test_printed_form(code):
    assert_agrees(code)

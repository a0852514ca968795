"""Tensor functions and methods honor their less common arguments."""

import tracemalloc

import pytest
from networks.comparing import lines
from oracle import assert_agrees

import tensorkit


@pytest.mark.parametrize(
    "code",
    """
    torch.bucketize(v, v, out_int32=True); torch.searchsorted(-v, -v, sorter=tensor([2, 1, 0])); x.nansum(dtype=float)
    x.cov(fweights=i); x.cov(aweights=v + 1, fweights=i, correction=2); x.cov(fweights=v); x.cov(aweights=-v)
    torch.unique_consecutive(x // 4, True, True, 1); x.t().repeat(3, 1).fill_diagonal_(-1, wrap=True)
    torch.tril_indices(2, 2, dtype=torch.int32); torch.triu_indices(2, 2, dtype=torch.float32); x.svd(compute_uv=False)
    torch.linalg.qr(x, 'r'); torch.linalg.svd(x, driver='gesvd'); torch.linalg.matrix_rank(x, 2.0)
    torch.det(input=x[:, 1:])
    torch.linalg.pinv(x[:, 1:], hermitian=True); torch.linalg.lstsq(x.t(), v[:, None] ** 2, driver='gelsd')[1:]
    torch.linalg.vector_norm(input=x, dtype=torch.float64); x.norm(2, 0, False, torch.float64)
    torch.mm(x, x.t(), x.dtype)
    x.swapaxes(axis0=0, axis1=1); v.tensor_split(sections=2); v.hsplit(indices=[1]); torch.atleast_2d(v, v[0])
    v.uniform_(**{'from': 2, 'to': 3}); v.random_(**{'from': 5, 'to': 9}); v.to(tensor=i); torch.frac(v / 2, out=v)
    torch.cummax(v, 0, out=(v.clone(), i))[1] is i; torch.kron(v, v, out=tensor([]))
    torch.cdist(x, x, compute_mode='fast')
    torch.from_dlpack(v, copy=True).data_ptr() == v.data_ptr(); x.take_along_dim(tensor([[-1]]), 1)
    torch.tensordot(x[:, :1], x, ([1], [1])); w.index_fill(1, i[:1], 0); tensor([u[0], u[1]]); tensor([v[0], v[1]])
    """.strip()
    .replace("\n    ", "; ")
    .split("; "),
)
def test_arguments_are_honored(code):
    assert_agrees(code)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "code",
    lines("""
    torch.autograd.grad(u * u, [u, w], torch.eye(3), is_grads_batched=True, allow_unused=True)
    torch.autograd.grad([u * u, u.sum()], u, [x, v[:2]], is_grads_batched=True, create_graph=True)[0].requires_grad
    y = u * u; torch.autograd.grad(y, u, x, is_grads_batched=True); y.sum().backward()
    torch.autograd.grad(u.sum(), u, is_grads_batched=True)
    torch.autograd.grad(u * u, u, v, is_grads_batched=True)
    torch.autograd.grad(u.sum(), u, only_inputs=False)
    torch.autograd.backward(u * w, None, None, False, x, [u]); u.grad, w.grad
    torch.autograd.functional.vjp(lambda a, b: a * 2, (v, v), v, strict=True)
    torch.autograd.gradcheck(torch.sin, u.double(), fast_mode=True, check_batched_grad=True, nondet_tol=1e-9)
    torch.autograd.gradgradcheck(torch.sin, u.double(), gen_non_contig_grad_outputs=True)
    torch.nn.functional.threshold(v.half(), 0, -1e9)
    torch.nn.functional.threshold(v.half(), 1e9, 0)
    torch.nn.functional.hardtanh(v.half(), -1e9, 1)
    torch.nn.functional.hardtanh(i.byte(), -1, 1)
    torch.addr(b, b, b), torch.addr(b, b, b, beta=False), torch.addr(v, i, i, alpha=0.5)
    torch.addr(i, i, i, alpha=0.5)
    torch.selu(u), torch.celu(u, 2.0), torch.threshold(u, 1, 2), torch.hardshrink(u), torch.prelu(u, v[1])
    u.__rsub__(u * 3), torch.autograd.grad(v.__rsub__(u).sum(), u), (u * 1).as_strided_((1,), (1,))
    [isinstance(each.register_forward_hook(print), type(u.register_hook(print))) for each in [torch.nn.ReLU()]]
    """),
)
def test_arguments_of_autograd_and_of_activations(code):
    assert_agrees(code)


def test_forward_mode_is_refused_by_name():
    with pytest.raises(NotImplementedError, match="check_forward_ad"):
        tensorkit.autograd.gradcheck(tensorkit.sin, tensorkit.ones(1, requires_grad=True), check_forward_ad=True)


def test_one_argument_under_two_names_is_refused():
    with pytest.raises(TypeError, match="two names"):
        tensorkit.det(A=tensorkit.eye(2), input=tensorkit.eye(2))


def test_a_sparse_gradient_is_refused_by_name():
    with pytest.raises(NotImplementedError, match="sparse_grad"):
        tensorkit.ones(2).gather(0, tensorkit.tensor([0]), sparse_grad=True)


@pytest.mark.parametrize("p", [1, 2])
def test_cdist_takes_little_more_memory_than_its_result(p):
    points = tensorkit.rand(600, 64, requires_grad=True)
    tracemalloc.start()
    try:
        distances = tensorkit.cdist(points, points + 1, p)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3 * distances.nbytes
    tensorkit.testing.assert_close(distances[-1], (points[-1] - points - 1).norm(p, 1), rtol=1e-4, atol=0)

"""The function transforms give PyTorch's values, structures and `requires_grad`, and refuse what it refuses."""

import warnings

import numpy as np
import pytest
from oracle import fresh_settings, pytorch, scope

import tensorkit

SETUP = """
nn, F = torch.nn, torch.nn.functional
f = lambda a: (a.sin() * a).sum()
g = lambda a, b: (a * b.exp()).sum(-1)
pair = lambda a: (f(a), {"twice": a * 2, "given": v})
def quiet(function, *args):
    with torch.no_grad():
        return function(*args)
net = nn.Sequential(nn.Linear(3, 2), nn.Tanh(), nn.Linear(2, 2))
weights = {name: each.detach() for name, each in net.named_parameters()}
loss = lambda weights, sample, label: F.cross_entropy(functional_call(net, weights, sample), label)
tied = nn.Sequential(nn.Linear(3, 3, bias=False), nn.Linear(3, 3, bias=False))
tied[1].weight = tied[0].weight
norm, buffers = nn.BatchNorm1d(3), {"running_mean": torch.ones(3)}
class Counter(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("count", torch.zeros(1))
    def forward(self):
        self.count = self.count + 1
counter, counts = Counter(), {"count": torch.ones(1)}
"""

CASES = """
grad(f)(v), grad(f)(u), u.grad, grad(lambda a: f(a * u))(v), grad(lambda a: a.sum() + u.sum())(v), grad(torch.sum)(u)
grad(grad(torch.sin))(v[1]), grad(grad(grad(lambda a: a**4)))(v[2]), grad(lambda a: v.sum())(v)
grad(g, (0, 1))(v, v), grad(g, -1)(v, u), grad(g, (1,))(v, v), grad(g)(v, b=v), grad(g, (0, 1))(u, u)
grad(pair, has_aux=True)(v), grad_and_value(pair, has_aux=True)(u), grad_and_value(f)(v)
grad(lambda d: (d["a"] * d["b"][0]).sum())({"a": v, "b": [v + 1, x]})
quiet(grad(f), u), quiet(grad(grad(torch.sin)), u[0]), grad(lambda a: (a * quiet(torch.exp, a)).sum())(v)
quiet(grad_and_value(f), u), torch.inference_mode()(lambda: grad(f)(v + 1))()
grad(lambda a: a * grad(lambda b: a * b * b)(a))(v[2]), torch.autograd.grad(grad(f)(u).sum(), u)
vjp(g, x, v)[0], vjp(g, x, v)[1](v[1:]), vjp(g, x, u)[1](v[1:]), vjp(torch.sin, v)[1](u), vjp(pair, v, has_aux=True)[2]
vjp(lambda a: {"s": a.sin(), "c": a.cos()}, v)[1]({"s": v, "c": v + 1}), vmap(vjp(torch.sin, v)[1])(x)
jvp(g, (x, v), (x, v + 1)), jvp(torch.sin, (u,), (v,)), jvp(pair, (v,), (v,), has_aux=True), jvp(f, (v,), (u,))
jvp(grad(f), (v,), (v,)), jvp(lambda a: (a * 2, x), (v,), (v,)), grad(lambda a: jvp(f, (a,), (v,))[1])(v)
jacrev(g)(x, v), jacrev(g, (0, 1))(x, u), jacrev(f, chunk_size=1)(v), jacrev(pair, has_aux=True)(v), quiet(jacrev(f), u)
jacrev(lambda d: (d["a"] * 2, {"p": d["a"] @ d["b"]}))({"a": x, "b": v}), jacfwd(g, 1)(x, v), jacrev(net)(v)
hessian(f)(v), hessian(f)(u), hessian(g, (0, 1))(v, v), hessian(torch.sum)(v), vmap(hessian(f))(x), jacfwd(jacrev(f))(v)
vmap(f)(x), vmap(f, 1)(w), vmap(g, (0, None))(x, v), vmap(torch.sin, -1, -1)(x), vmap(vmap(torch.mul))(x, x)
vmap(pair, out_dims=(0, {"twice": 1, "given": None}))(x), vmap(pair)(x), vmap(f, chunk_size=1)(x)
vmap(torch.sin)(x[:0])
vmap(lambda d, k: d["a"] * d["b"] * k, ({"a": 0, "b": None}, None))({"a": x, "b": v}, 2), vmap(g)(x, b=v), vmap(net)(x)
vmap(lambda a: a + torch.rand(3), randomness="same")(x), vmap(lambda a: a + torch.rand(3), randomness="different")(x)
vmap(grad(f))(x), grad(lambda a: vmap(f)(a).sum())(x), torch.vmap(lambda a: a.max(0))(x).indices
vmap(grad(loss), (None, 0, 0))(weights, x, i[:2] - 1), grad(loss)(dict(net.named_parameters()), v, i[0])
vmap(lambda p, b: functional_call(norm, (p, b), x))(*stack_module_state([norm, copy.deepcopy(norm)]))
stack_module_state([norm, norm]), functional_call(net, {"0.bias": v[:2], "0.extra": v}, (x,)), hasattr(net[0], "extra")
functional_call(tied, {"0.weight": x.T @ x}, v, strict=True)
functional_call(tied, {"0.weight": x.T @ x}, v, tie_weights=False)
functional_call(norm, buffers, kwargs={"input": x}), buffers, norm.running_mean, type(norm.weight).__name__
functional_call(counter, counts), counts, counter.count
"""

REFUSED = """
grad(torch.sin)(v)
grad(pair)(v)
grad(f, has_aux=True)(v)
grad(f, 1)(v)
grad(g, (0, 0))(v, v)
grad(f)(i)
grad(f)(2.0)
vjp(torch.argmax, v)
vjp(torch.sin, v)[1]((v, v))
jvp(f, v, v)
jvp(f, (v,), (v, v))
jvp(lambda a: x, (v,), (v,), strict=True)
jacrev(f, chunk_size=0)
vmap(g)(x, v)
vmap(g, (0,))(x, x)
vmap(g)(x, 2)
vmap(f, 2)(x)
vmap(f, (None,))(x)
vmap(f)()
vmap(lambda a: 1)(x)
vmap(f, out_dims=None)(x)
vmap(f, out_dims=2)(x)
vmap(F.dropout)(x)
vmap(f, randomness="some")
functional_call(net, {}, v, strict=True)
functional_call(net, (weights, weights), v)
functional_call(net, {"0.bias": 1}, v)
functional_call(net, {"7.bias": v}, v)
functional_call(tied, {"0.weight": x.T @ x, "1.weight": x.T @ x}, v)
stack_module_state([net, norm])
stack_module_state([])
"""


def outcome(torch, code):
    with fresh_settings(torch), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        names = scope(torch) | {name: getattr(torch.func, name) for name in tensorkit.func.__all__}
        exec(SETUP, names)
        return eval(code, names)


def assert_same(ours, theirs):
    if isinstance(ours, tensorkit.Tensor):
        assert (ours.shape, ours.requires_grad) == (tuple(theirs.shape), theirs.requires_grad)
        np.testing.assert_allclose(ours.tolist(), theirs.tolist(), rtol=1e-4, atol=1e-5)
    elif isinstance(ours, dict):
        assert_same(list(ours.items()), list(theirs.items()))
    elif isinstance(ours, tuple | list):
        assert type(ours) is type(theirs)
        for mine, other in zip(ours, theirs, strict=True):
            assert_same(mine, other)
    else:
        assert ours == theirs


@pytest.mark.parametrize("code", CASES.strip().splitlines())
def test_results(code):
    assert_same(outcome(tensorkit, code), outcome(pytorch(), code))


@pytest.mark.parametrize("code", REFUSED.strip().splitlines())
def test_refusals(code):
    kinds = []
    for torch in (tensorkit, pytorch()):
        with pytest.raises((RuntimeError, ValueError, TypeError, IndexError, AttributeError)) as caught:
            outcome(torch, code)
        kinds.append(caught.type)
    assert kinds[0] is kinds[1]


def test_a_module_is_put_back_after_an_error():
    layer = tensorkit.nn.Linear(2, 2)
    weight = layer.weight
    with pytest.raises(RuntimeError):
        tensorkit.func.functional_call(layer, {"weight": tensorkit.ones(5, 5)}, tensorkit.ones(2))
    assert layer.weight is weight

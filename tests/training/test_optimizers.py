"""Optimizers take PyTorch's steps, keep its state, and share what it shares."""

import copy
import io
import pickle

import numpy as np
import pytest
from networks.comparing import assert_same, lines, on_both
from oracle import assert_agrees

import tensorkit
from tensorkit.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook, required

OPTIMIZERS = """
    SGD(params, 0.01, 0.9, 0.1, 0.1, maximize=True, foreach=True)
    SGD(params, torch.tensor(0.02), 0.5, nesterov=True, fused=True)
    Adam(params, torch.tensor([0.1]), weight_decay=0.1, amsgrad=True, decoupled_weight_decay=True)
    Adam(params, 0.1, (torch.tensor(0.5), torch.tensor(0.75)), weight_decay=0.1)
    AdamW(params, 0.1, fused=True)
    NAdam(params, 0.1)
    NAdam(params, 0.1, (0.8, 0.9), 1e-3, 0.1, 0.1, True)
    RAdam(params, 0.1, weight_decay=0.1)
    RAdam(params, 0.1, (0.8, 0.9), 1e-3, 0.1, True, maximize=True)
    Adamax(params, 0.1, (0.8, 0.9), 1e-3, 0.1)
    RMSprop(params, 0.01, 0.9, 1e-3, 0.1, 0.5, True, False, None, True)
    Adagrad(params, 0.1, 0.1, 0.1, 0.5)
    Adadelta(params, 2.0, 0.5, 1e-3, 0.1, True)
    ASGD(params, 0.05, 0.1, 0.5, 3, 0.1)
    Rprop(params, 0.3, (0.4, 1.5), (0.05, 0.5))
    LBFGS(params, 0.1, 2, history_size=3)
    LBFGS(params, max_iter=1, max_eval=5, line_search_fn='strong_wolfe')
"""


def make(torch, code):
    params = [torch.randn(3, 2).requires_grad_(), torch.randn(4).requires_grad_(), torch.ones(1, requires_grad=True)]
    return params, eval(code, {**vars(torch.optim), "torch": torch, "params": zip("abc", params, strict=True)})


def train(params, optimizer, steps):
    def closure():
        optimizer.zero_grad()
        loss = (params[0] ** 4).sum() / 4 + (params[0].sum() - params[1]).square().mean() + params[1].cosh().sum()
        loss.backward()
        return loss

    return [optimizer.step(closure) for _ in range(steps)]


@pytest.mark.parametrize("code", lines(OPTIMIZERS))
def test_steps_state_and_text_are_pytorchs(code):
    def run(torch):
        params, optimizer = make(torch, code)
        before = copy.deepcopy(optimizer.state_dict())
        losses = train(params, optimizer, 8)
        return before, losses, params, repr(optimizer), "LBFGS" in code or optimizer.state_dict()

    assert_same(*on_both(run))


@pytest.mark.parametrize("code", lines(OPTIMIZERS))
def test_either_library_resumes_the_others_checkpoint(code):
    def checkpoint(torch):
        params, optimizer = make(torch, code)
        train(params, optimizer, 3)
        torch.save([params, optimizer.state_dict()], file := io.BytesIO())
        return file.getvalue()

    def resume(torch):
        saved, state = torch.load(io.BytesIO(files.pop()))
        params, optimizer = make(torch, code)
        for param, values in zip(params, saved, strict=True):
            param.data.copy_(values.data)
        optimizer.load_state_dict(state)
        return train(params, optimizer, 4), params

    files = on_both(checkpoint)
    assert_same(*on_both(resume))


@pytest.mark.parametrize("search", [None, "strong_wolfe"])
@pytest.mark.parametrize(("lr", "max_eval"), [(1, None), (0.01, None), (0.5, 3)])
def test_lbfgs_evaluates_the_points_that_pytorch_does(search, lr, max_eval):
    def run(torch):
        w, seen = torch.tensor([-1.2, 1.0], dtype=torch.float64, requires_grad=True), []
        optimizer = torch.optim.LBFGS([w], lr, 8, max_eval, history_size=4, line_search_fn=search)

        def rosenbrock():
            optimizer.zero_grad()
            seen.append(w.tolist())
            (loss := (1 - w[0]) ** 2 + 100 * (w[1] - w[0] ** 2) ** 2).backward()
            return loss

        for _ in range(3):
            optimizer.step(rosenbrock)
        return seen

    np.testing.assert_allclose(*on_both(run), rtol=1e-5)


@pytest.mark.parametrize("name", ["SGD", "Adam", "AdamW", "NAdam", "RAdam", "Adamax", "RMSprop", "Adagrad", "Adadelta"])
def test_differentiable_steps_give_the_gradients_that_differences_do(name):
    def after_three_steps(start, lr):
        w = start.clone()
        more = {"momentum": 0.5} if name == "RMSprop" else {}
        optimizer = getattr(tensorkit.optim, name)([w], lr, differentiable=True, **more)
        for _ in range(3):
            w.grad = (w * 2).exp()
            optimizer.step()
        return w

    inputs = [tensorkit.tensor(each, dtype=tensorkit.float64, requires_grad=True) for each in ([0.5, -0.3], 0.01)]
    assert tensorkit.autograd.gradcheck(after_three_steps, inputs)


CASES = """
    g = {'params': u, 'name': 'a'}; o = SGD([g], 0.1); o.param_groups[0] is g, g
    o = SGD([u], momentum=0.5); o.step(); o.state_dict()['state'][0] is o.state[u]
    o = SGD([u]); o.state_dict()['param_groups'][0]['lr'] = 5; o.param_groups[0]['lr']
    o, p = Adam([u]), Adam([v]); o.step(); p.load_state_dict(o.state_dict()); [p.state[v][k] is t for k, t in o.state[u].items()]
    o, p = Adam([u]), Adam([v := v.double()]); o.step(); p.load_state_dict(o.state_dict()); p.state[v]
    o = Adam([u]); o.step(); s = o.state_dict(); s['state'][0]['step'] = 4; o.load_state_dict(s); o.step(); o.state[u]
    o = Adam([u]); s = o.state_dict(); del s['param_groups'][0]['amsgrad']; o.load_state_dict(s); o.step(); u
    o = SGD([('a', u)]); o.load_state_dict(SGD([u], 0.5).state_dict()); o
    o = SGD([u]); o.state['calls'] = 3; o.load_state_dict(o.state_dict()); o.state_dict()
    o = AdamW([u]); o.load_state_dict(Adam([u]).state_dict()); o
    o = Adagrad([u], initial_accumulator_value=2); o.add_param_group({'params': w}); o.step(); o.state_dict()['state']
    o = SGD([u]); g = u.grad; o.zero_grad(False); u.grad is g, g
    o = SGD([u]); h = o.register_state_dict_pre_hook(print); h = o.register_state_dict_pre_hook(lambda o: print(1), True); s = o.state_dict()
    o = SGD([u]); h = o.register_state_dict_post_hook(lambda o, s: list(s)); o.state_dict()
    o = SGD([u]); s = o.state_dict(); h = o.register_load_state_dict_pre_hook(lambda o, d: d.update(SGD([u], 2).state_dict())); o.load_state_dict(s); o, s
    o = SGD([u]); h = o.register_load_state_dict_post_hook(print); o.load_state_dict(SGD([u], 2).state_dict())
    o = SGD([u]); h = o.register_step_pre_hook(lambda o, args, kwargs: (args, {'closure': lambda: 7})); o.step()
    o = SGD([u]); h = o.register_step_pre_hook(lambda *_: 1); o.step()
    o = SGD([u]); h = o.register_step_post_hook(lambda *_: print(u)); o.step(); copy.deepcopy(o).step(); h.remove(); o.step()
    with torch.no_grad(): SGD([u]).step(torch.is_grad_enabled)
    SGD([u, u]).state_dict()
    SGD([('a', u), w])
    SGD([{'params': [('a', u)]}, {'params': w}])
    SGD([u]).add_param_group([w])
    SGD([u], differentiable=True).step()
    a = u.clone(); a.grad = u * u; SGD([a], 0.1, 0.5, differentiable=True).step(); torch.autograd.grad(a.sum(), u)
    Adam([u], torch.ones(2))
    Adam([u], fused=True, foreach=True)
    NAdam([u], momentum_decay=-1)
    RAdam([u], betas=(0.9, 1.0))
    Rprop([u], etas=(2, 3))
    LBFGS([{'params': u}, {'params': w}])
    LBFGS([u], line_search_fn='wolfe').step(lambda: u.sum())
    LBFGS([u]).step()
"""  # noqa: E501


@pytest.mark.parametrize("case", lines(CASES))
def test_agrees(case):
    setup = "globals().update(vars(torch.optim)); u.grad, v.grad, w.grad = v + 1, v + 2, x\n"
    assert_agrees(setup + case + "\n")


class SignDescent(tensorkit.optim.Optimizer):
    def __init__(self, params, lr=required):
        super().__init__(params, {"lr": lr})

    def __setstate__(self, state):
        super().__setstate__(state)
        self.was_restored = True

    @tensorkit.no_grad()
    def step(self, closure=None):
        for group in self.param_groups:
            for param in group["params"]:
                param.sub_(param.grad.sign(), alpha=group["lr"])


class Wrapped(tensorkit.optim.SGD):
    def step(self, closure=None):
        return super().step(closure)


@pytest.mark.parametrize("kind", [tensorkit.optim.SGD, SignDescent, Wrapped])
def test_step_hooks_fire_once_and_in_order(kind):
    w, seen = tensorkit.ones(1, requires_grad=True), []
    w.grad = tensorkit.ones(1)
    optimizer = kind([w], 0.5)

    def note(name):
        return lambda given, args, kwargs: seen.append((name, w.item(), given is args[0] is optimizer))

    optimizer.register_step_pre_hook(note("own"))
    optimizer.register_step_post_hook(note("own"))
    with register_optimizer_step_pre_hook(note("global")), register_optimizer_step_post_hook(note("global")):
        optimizer.step()
    assert seen == [("global", 1, True), ("own", 1, True), ("own", 0.5, True), ("global", 0.5, True)]
    assert pickle.loads(pickle.dumps(optimizer)).param_groups[0]["lr"] == 0.5


def test_a_subclass_can_require_a_setting_and_hears_of_a_load():
    w = tensorkit.ones(1, requires_grad=True)
    with pytest.raises(ValueError, match="required optimization parameter lr"):
        SignDescent([w])
    optimizer = SignDescent([{"params": w, "lr": 1}])
    optimizer.load_state_dict(optimizer.state_dict())
    assert optimizer.was_restored


def test_adagrad_may_be_made_before_a_layer_is_ready():
    layer = tensorkit.nn.LazyLinear(2)
    optimizer = tensorkit.optim.Adagrad(layer.parameters())
    layer.double()(tensorkit.ones(3, dtype=tensorkit.float64)).sum().backward()
    optimizer.step()
    assert optimizer.state[layer.weight]["sum"].tolist() == [[1.0] * 3] * 2

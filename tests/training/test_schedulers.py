"""Schedulers give PyTorch's rates and warnings, and their states pass between the libraries."""

import copy
import io
import pickle
from pathlib import Path

import pytest
from networks.comparing import lines, on_both
from oracle import assert_agrees

import tensorkit

# Those that 0.1.0 had. `schedulers_from_0.1.0.pkl` holds what it saved of each, and the rates that it gave next.
OLD = """
    StepLR(o, 3, 0.5)
    MultiStepLR(o, [2, 5, 5])
    ExponentialLR(o, 0.9)
    LambdaLR(o, [identity, identity])
    CosineAnnealingLR(o, 5, 0.01)
    LinearLR(o, 0.2, 0.9, 6)
    OneCycleLR(o, [2.0, 1.0], 20, anneal_strategy='linear')
    ReduceLROnPlateau(o, patience=1, cooldown=2, min_lr=0.002)
"""
NEW = """
    ConstantLR(o, 0.25, 6)
    MultiplicativeLR(o, lambda epoch: 1 / epoch)
    PolynomialLR(o, 7, 2.0)
    CosineAnnealingWarmRestarts(o, 3)
    CosineAnnealingWarmRestarts(o, 2, 2, 0.01)
    CyclicLR(o, 0.1, [1.0, 2.0], 3)
    CyclicLR(o, 0.1, 1.0, 2, 3, 'triangular2', base_momentum=[0.5, 0.6])
    CyclicLR(o, 0.1, 1.0, 2, mode='exp_range', gamma=0.9, cycle_momentum=False)
    CyclicLR(o, 0.1, 1.0, 2, scale_fn=lambda x: 1 / (x + 1), scale_mode='iterations')
    OneCycleLR(o, 2.0, 20, three_phase=True, max_momentum=[0.9, 0.99])
    SequentialLR(o, [LinearLR(o, 0.1, total_iters=3), CosineAnnealingLR(o, 4), ExponentialLR(o, 0.5)], [3, 6])
    SequentialLR(o, [ConstantLR(o, 0.1, 2), CosineAnnealingWarmRestarts(o, 3)], [2])
    SequentialLR(o, [ChainedScheduler([ConstantLR(o), StepLR(o, 2)]), PolynomialLR(o)], [5])
    ChainedScheduler([ConstantLR(o, 0.5, 3), ExponentialLR(o, 0.9)])
"""


def build(torch, code, optimizer):
    return eval(code, {**vars(torch.optim.lr_scheduler), "o": optimizer, "identity": copy.copy})  # It pickles.


def make(torch, code, kind="Adam"):
    groups = [{"params": torch.zeros(1, requires_grad=True)} for _ in range(2)]
    optimizer = getattr(torch.optim, kind)([groups[0], groups[1] | {"lr": 0.25}], 0.5)
    return optimizer, build(torch, code, optimizer)


def rates(optimizer, schedule, count):
    seen = []
    for _ in range(count):
        for group in optimizer.param_groups:
            group["params"][0].grad = group["params"][0].detach() + 1
        optimizer.step()
        schedule.step(*[1.0] * hasattr(schedule, "patience"))
        groups = optimizer.param_groups
        seen += [*schedule.get_last_lr(), *(each.get("momentum", each.get("betas", [0])[0]) for each in groups)]
    return [float(each) for each in seen]


def rounded(value):
    if isinstance(value, dict):
        return {name: rounded(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [rounded(each) for each in value]
    return round(value, 12) if isinstance(value, float) else value


@pytest.mark.parametrize("kind", ["SGD", "Adam"])
@pytest.mark.parametrize("code", lines(OLD) + lines(NEW))
def test_rates_and_states_are_pytorchs(code, kind):
    def run(torch):
        optimizer, schedule = make(torch, code, kind)
        first = rounded([schedule.state_dict(), optimizer.state_dict()["param_groups"]])
        return first, rounded([rates(optimizer, schedule, 14), schedule.state_dict()])

    ours, theirs = on_both(run)
    assert ours == theirs


@pytest.mark.parametrize("code", lines(OLD) + lines(NEW))
def test_either_library_resumes_the_others_checkpoint(code):
    def checkpoint(torch):
        optimizer, schedule = make(torch, code)
        rates(optimizer, schedule, 4)
        torch.save([optimizer.state_dict(), schedule.state_dict()], file := io.BytesIO())
        return file.getvalue(), rates(optimizer, schedule, 6)

    def resume(torch):
        (file, expected), both = saved.pop(), make(torch, code)
        for each, state in zip(both, torch.load(io.BytesIO(file)), strict=True):
            each.load_state_dict(state)
        assert rates(*both, 6) == pytest.approx(expected)

    saved = on_both(checkpoint)
    on_both(resume)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("code", lines(OLD))
def test_what_the_first_release_saved_still_resumes(code):
    saved = pickle.loads(Path(__file__).with_name("schedulers_from_0.1.0.pkl").read_bytes())[code]
    both = make(tensorkit, code)
    for each, state in zip(both, pickle.loads(saved["states"]), strict=True):
        each.load_state_dict(state)
    assert rates(*both, 6) == pytest.approx(saved["rates"])
    assert both[1].state_dict().keys() == make(tensorkit, code)[1].state_dict().keys()
    assert rates(*pickle.loads(saved["objects"]), 6) == pytest.approx(saved["rates"])


@pytest.mark.parametrize("code", [each for each in lines(OLD) + lines(NEW) if not each.startswith(("Se", "Ch", "R"))])
def test_jumping_to_an_epoch_and_resuming_from_last_epoch(code):
    def run(torch):
        optimizer, schedule = make(torch, code)
        seen = []
        for epoch in (7, 2, 6):
            schedule.step(epoch)
            seen += schedule.get_last_lr() + rates(optimizer, schedule, 1)
        again = build(torch, f"{code[:-1]}, last_epoch=1)", optimizer)
        return seen + again.get_last_lr() + rates(optimizer, again, 6)

    ours, theirs = on_both(run)
    assert ours == pytest.approx(theirs)


CASES = """
    StepLR(o, 2).step()
    o.step(); StepLR(o, 2).step()
    s = StepLR(o, 2); o.step(); s.step(); s.step(); s.get_last_lr()
    s = StepLR(o, 2); o.step(); s.step(4)
    StepLR(o, 2).get_lr()
    StepLR(o, 2, last_epoch=3)
    s = StepLR(o, 1); o.add_param_group({'params': w}); o.step(); s.step(); s.get_last_lr()
    s = LambdaLR(o, abs); o.add_param_group({'params': w}); o.step(); s.step()
    s = ReduceLROnPlateau(o, patience=0); o.add_param_group({'params': w}); s.step(1); s.step(1); s.get_last_lr()
    s = ReduceLROnPlateau(o, patience=0, min_lr=[0]); o.add_param_group({'params': w}); s.step(1); s.step(1)
    s = ReduceLROnPlateau(o); s.step(1, 5); s.last_epoch, s.in_cooldown
    o = torch.optim.SGD([u], lr := tensor(1.0)); s = StepLR(o, 1); o.step(); s.step(); lr, s.base_lrs, s.get_last_lr()[0] is lr
    s = type('S', (_LRScheduler,), {'get_lr': lambda s: [b / s._step_count for b in s.base_lrs]})(o); o.step(); s.step(); o
    f = type('F', (), {'__call__': lambda f, n: f.k})(); f.k = 2; s = LambdaLR(o, f); d = s.state_dict(); f.k = 3; s.load_state_dict(d); f.k, d['lr_lambdas']
    s = CosineAnnealingWarmRestarts(o, 2, 3); s.step(9.5); s.T_i, s.T_cur, s.last_epoch
    CosineAnnealingWarmRestarts(o, 2).step(-1)
    CosineAnnealingWarmRestarts(o, 2.5)
    ConstantLR(o, 2)
    MultiplicativeLR(o, 0.5)
    CyclicLR(o, 0.1, 1, mode='square')
    CyclicLR(torch.optim.Adagrad([u]), 0.1, 1)
    SequentialLR(o, [StepLR(o, 1)], [1])
    SequentialLR(o, [ReduceLROnPlateau(o)], [])
    ChainedScheduler([])
    ChainedScheduler([StepLR(o, 1)], torch.optim.SGD([w]))
"""  # noqa: E501


@pytest.mark.parametrize("case", lines(CASES))
def test_agrees(case):
    assert_agrees(f"globals().update(vars(torch.optim.lr_scheduler)); o = torch.optim.SGD([u], 1.0); {case}")

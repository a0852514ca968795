"""A diagnosed program runs once, and gets the numbers, random state and hook calls that it gets alone."""

import contextlib
import gc
import threading
import weakref

import pytest
from explain.libraries import import_pytorch

from tensorkit import explain
from tensorkit.explain.recording import windows


def language_model(torch, log):
    nn = torch.nn
    embed, out, norm = nn.Embedding(7, 8), nn.Linear(8, 7), nn.BatchNorm1d(5)
    recurrent, attention = (
        nn.GRU(8, 8, 2, batch_first=True, dropout=0.2),
        nn.TransformerEncoderLayer(8, 2, 8, batch_first=True),
    )
    model = nn.ModuleList([embed, out, norm, recurrent, attention])
    for module in model.modules():
        if module is out or module is recurrent:
            module.register_forward_hook(lambda *_: log.append("forward"))
    out.weight.register_hook(lambda grad: log.append(grad.tolist()))
    optimizer = torch.optim.AdamW(model.parameters())
    future = nn.Transformer.generate_square_subsequent_mask(5)
    for _ in range(5):
        tokens = torch.randint(7, (4, 6))
        hidden = attention(norm(recurrent(embed(tokens[:, :-1]))[0]), future)
        hidden = hidden + 0.01 * torch.randn_like(hidden)
        optimizer.zero_grad()
        nn.functional.cross_entropy(out(hidden).flatten(0, 1), tokens[:, 1:].flatten()).backward()
        optimizer.step()
    with torch.no_grad():  # PyTorch's fused path, whose numbers differ with a mask like this
        log.append(attention.eval()(torch.randn(2, 5, 8), torch.ones(5, 5).tril()).tolist())
    log.append([(each.tolist(), each._version) for each in model.state_dict().values()])


def tools(torch, log):
    model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Tanh(), torch.nn.Linear(4, 1))
    optimizer, scaler = torch.optim.SGD(model.parameters(), lr=0.1), torch.amp.GradScaler("cpu", init_scale=2.0**18)
    x, y = torch.randn(8, 3), torch.randn(8, 1)
    for step in range(12):
        with torch.autocast("cpu", torch.float16), torch.device("cpu"):
            out = torch.utils.checkpoint.checkpoint(lambda x: log.append("run") or model(x), x, use_reentrant=False)
        optimizer.zero_grad()
        scaler.scale(torch.nn.functional.mse_loss(out.float(), y)).backward()
        scaler.step(optimizer), scaler.update()
        if step % 4 == 0:
            log.append(torch.vmap(torch.func.grad(lambda row: model(row).sum()))(x).tolist())
    second = torch.optim.LBFGS(model.parameters(), max_iter=5)

    def closure():
        second.zero_grad()
        loss = ((model(x) - y) ** 2).mean()
        loss.backward()
        return loss

    log.append([second.step(closure).item() for _ in range(2)])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("program", [language_model, tools])
def test_the_program_cannot_tell(program, torch):
    __import__(f"{torch.__name__}.utils.checkpoint")
    logs = []
    for block in contextlib.nullcontext(), explain.diagnose(library=torch.__name__):
        torch.manual_seed(0)
        logs.append([])
        with block as report:
            program(torch, logs[-1])
        logs[-1].append(torch.rand(3).tolist())
    assert repr(logs[0]) == repr(logs[1])  # As text, for the sake of nan.
    assert report.findings == []
    assert program is tools or (report._run.lookaheads and not report._run.gaps)


def train(torch, steps, model=None):
    model = model or torch.nn.Linear(3, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(steps):
        optimizer.zero_grad()
        model(torch.randn(4, 3)).square().mean().backward()
        optimizer.step()
    return model


def test_the_library_is_put_back_even_after_an_interrupt(torch):
    owners = (
        torch.nn.Module,
        torch.nn.Parameter,
        torch.optim.Optimizer,
        torch.autograd,
        torch.optim.lr_scheduler.LRScheduler,
    )

    def members():
        return [dict(vars(each)) for each in owners], torch.Tensor.backward, torch.save, torch.from_numpy

    train(torch, 1)
    before = members()
    with pytest.raises(KeyboardInterrupt), explain.diagnose() as report:
        train(torch, 2)
        raise KeyboardInterrupt
    assert members() == before
    assert torch.overrides._get_current_function_mode_stack() == []
    assert "ended early" in repr(report)


def test_a_report_keeps_no_tensor(torch):
    with explain.diagnose() as report:
        weight = weakref.ref(train(torch, 5).weight)
    gc.collect()
    assert weight() is None and report._run.passes == 5


def test_a_long_run_is_watched_in_windows(torch, monkeypatch):
    monkeypatch.setattr(windows, "FIRST_PASSES", 8)
    monkeypatch.setattr(windows, "MOST_WINDOWS", 2)
    sizes = []
    for steps in 80, 300:
        with explain.diagnose() as report:
            train(torch, steps)
        sizes.append(len(report._run.events))
        assert (report._run.passes, report._run.updates, report.findings) == (steps, steps, [])
    assert sizes[0] == sizes[1]


def test_another_thread_is_left_alone(torch):
    with explain.diagnose() as report:
        thread = threading.Thread(target=train, args=(torch, 5))
        thread.start(), thread.join()
    assert report._run.passes == 0


def test_a_compiled_model_runs_as_it_is_written():
    torch = import_pytorch()
    with explain.diagnose() as report:
        train(torch, 5, torch.compile(torch.nn.Sequential(torch.nn.Linear(3, 1))))
    assert (report.findings, report._run.gaps, bool(report._run.mixings)) == ([], [], True)

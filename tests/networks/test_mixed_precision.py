"""`autocast` and `GradScaler`."""

import threading
import warnings

import numpy as np
import pytest
from networks.comparing import assert_same, lines, names, on_both

import tensorkit
from tensorkit.overrides import dispatch


@pytest.fixture
def simulated_gpu():
    was_simulating = tensorkit.devices.registry.simulating
    tensorkit.cuda.simulate()
    yield
    tensorkit.cuda.simulate(was_simulating)


DTYPES = """
x @ x.T, x.mm(h.T), F.linear(x, x), torch.addmm(v, x.T, x), torch.bmm(x[None], x.T[None]), x @ v, v @ v
torch.mv(x, v), torch.dot(v, v), x + h, x.sum(), h.sum(), h.softmax(0), h.exp(), h.prod(), h.trace(), i @ i
x.double() @ x.T.double(), torch.mm(x, x.T, out=torch.empty(2, 2)), torch.cat([x, h]), torch.stack([h, h])
F.mse_loss(h, x), F.cross_entropy(h, i[:2]), F.l1_loss(h, h), F.binary_cross_entropy(h.sigmoid(), x / 9)
F.conv1d(x, x[None]), F.scaled_dot_product_attention(x, x, x), torch.cdist(h, h), torch.linalg.inv(h[:, :2])
torch.einsum("ij,kj", x, x), torch.einsum("ij,ij->ij", x, x), torch.einsum("ij->i", x)
F.pad(h, (1, 1)), F.pad(h, (1, 1), "reflect"), F.pad(h, (1, 1), mode="replicate"), nn.GRU(3, 2)(x)[0]
"""


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
@pytest.mark.parametrize("code", lines(DTYPES))
def test_dtypes_on_the_cpu(code, dtype):
    def run(torch):
        scope = names(torch)
        scope["h"] = scope["x"].to(getattr(torch, dtype))
        with torch.autocast("cpu", getattr(torch, dtype)):
            return [str(each.dtype) for each in eval(code, scope)]

    assert_same(*on_both(run))


def test_nesting_decorating_and_threads():
    def run(torch):
        x, seen = torch.ones(2, 2), []

        def note():
            seen.append((str((x @ x).dtype), torch.is_autocast_enabled("cpu"), str(torch.get_autocast_dtype("cpu"))))

        with torch.autocast("cpu", torch.float16):
            torch.autocast("cpu", enabled=False)(note)()
            torch.autocast("cpu")(note)()
            thread = threading.Thread(target=note)
            thread.start()
            thread.join()
            with pytest.raises(RuntimeError), torch.autocast("cpu", torch.bfloat16):
                x @ torch.ones(3, 3)
            note()
        note()
        return seen

    before = set(dispatch.in_use)
    assert_same(*on_both(run))
    assert set(dispatch.in_use) <= before


@pytest.mark.parametrize("cache_enabled", [False, True])
def test_a_weight_is_converted_once_for_a_block(cache_enabled):
    def run(torch):
        w = torch.ones(2, 2, requires_grad=True)
        with torch.autocast("cpu", cache_enabled=cache_enabled):
            with torch.no_grad():
                first = w @ w
                w += 1
            second = w @ w
        second.sum().backward()
        with torch.autocast("cpu"):
            return first, second, w @ w, w.grad

    assert_same(*on_both(run))


@pytest.mark.parametrize("cast_inputs", [None, "float32"])
def test_custom_functions(cast_inputs):
    def run(torch):
        seen = []

        class Square(torch.autograd.Function):
            @staticmethod
            @torch.amp.custom_fwd(device_type="cpu", cast_inputs=cast_inputs and getattr(torch, cast_inputs))
            def forward(ctx, x):
                ctx.save_for_backward(x)
                seen.append((str(x.dtype), torch.is_autocast_enabled("cpu")))
                return x @ x

            @staticmethod
            @torch.amp.custom_bwd(device_type="cpu")
            def backward(ctx, grad):
                seen.append((str(grad.dtype), torch.is_autocast_enabled("cpu")))
                return 2 * grad @ ctx.saved_tensors[0]

        w = torch.ones(2, 2, requires_grad=True)
        with torch.autocast("cpu"):
            y = Square.apply(w @ w)
        y.sum().backward()
        return seen, y, w.grad

    assert_same(*on_both(run))


MODELS = {
    "mlp": ("nn.Sequential(nn.Linear(6, 8), nn.GELU(), nn.Linear(8, 3))", (8, 6), "model(x)"),
    "convnet": (
        "nn.Sequential(nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(8, 3))",
        (8, 1, 6, 6),
        "model(x)",
    ),
    "lstm": ("nn.LSTM(4, 3)", (5, 8, 4), "model(x)[0][-1]"),
    "transformer": ("nn.TransformerEncoderLayer(4, 2, 8, dropout=0.0)", (5, 8, 4), "model(x).mean(0)"),
}


@pytest.mark.parametrize("backward_inside", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_training_follows_pytorch(name, backward_inside, monkeypatch):
    def run(torch):
        if torch is not tensorkit:  # What oneDNN does in 16 bits depends on the processor.
            monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
        source, shape, call = MODELS[name]
        model, x, labels = eval(source, names(torch)), torch.randn(shape), torch.arange(8) % 3
        optimizer, scaler, losses = torch.optim.SGD(model.parameters(), 0.3), torch.amp.GradScaler("cpu"), []
        for _ in range(5):
            optimizer.zero_grad()
            with torch.autocast("cpu"):
                output = eval(call, {"model": model, "x": x})
                loss = torch.nn.functional.cross_entropy(output, labels)
            with torch.autocast("cpu", enabled=backward_inside):
                scaler.scale(loss).backward()
            scaler.step(optimizer)
            scaler.update()
            losses.append(loss.item())
        return losses, {str(each.grad.dtype) for each in model.parameters()}, str(output.dtype)

    ours, theirs = on_both(run)
    np.testing.assert_allclose(ours[0], theirs[0], rtol=5e-3)
    assert ours[1:] == theirs[1:]


def scaled_steps(torch, device="cpu"):
    w = torch.ones(2, device=device, requires_grad=True)
    optimizer, history = torch.optim.SGD([w], 0.1), []
    scaler = torch.amp.GradScaler(device, init_scale=1000.1, growth_factor=1.7, growth_interval=2)
    for step, factor in enumerate([1, 1, 1, 1000, 1, float("nan"), 1, 1, 1]):
        optimizer.zero_grad()
        scaler.scale((w.half() * factor).float().sum()).backward()
        if step % 2:
            scaler.unscale_(optimizer)
        scaler.step(optimizer)
        scaler.update(64.0 if step == 7 else None)
        history.append((w.detach().cpu().clone(), state := scaler.state_dict()))
        if step == 2:
            scaler = torch.amp.GradScaler(device)
            scaler.load_state_dict(state)
    return history


def test_the_scale_grows_and_shrinks():
    assert_same(*on_both(scaled_steps))


MISUSE = """
scaler.step(optimizer)
scaler.update()
scaler.scale(1.0)
scaler.scale(loss); scaler.step(optimizer)
scaler.scale(loss).backward(); scaler.update()
scaler.scale(loss).backward(); scaler.unscale_(optimizer); scaler.unscale_(optimizer)
scaler.scale(loss).backward(); scaler.step(optimizer); scaler.unscale_(optimizer)
scaler.scale(loss).backward(); scaler.step(optimizer); scaler.step(optimizer)
scaler.scale(loss).backward(); scaler.step(optimizer, closure=print)
h = x.half().requires_grad_(); scaler.scale(h.sum()).backward(); scaler.step(optim.SGD([h], 0.1))
scaler.load_state_dict({})
torch.amp.GradScaler("cpu", growth_factor=1)
torch.autocast(torch.device("cpu"))
torch.autocast("gpu")
torch.autocast("cpu", torch.float32)
torch.cuda.amp.autocast(enabled=False)
torch.cuda.amp.GradScaler(enabled=False).step(optimizer)
"""


@pytest.mark.parametrize("code", lines(MISUSE))
def test_misuse(code):
    def run(torch):
        scope, error = names(torch), None
        scope |= {"scaler": torch.amp.GradScaler("cpu"), "loss": scope["w"].sum()}
        scope["optimizer"] = torch.optim.SGD([scope["w"]], 0.1)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                exec(code, scope)
            except Exception as raised:
                error = type(raised).__name__
        assert error or caught
        return error, [each.category.__name__ for each in caught]

    assert_same(*on_both(run))


def test_without_a_gpu_both_warn_and_do_nothing(monkeypatch):
    monkeypatch.setattr(tensorkit.devices.registry, "find_gpu", lambda: "There is none.")
    with pytest.warns(UserWarning, match="CUDA is not available"), tensorkit.autocast("cuda"):
        assert not tensorkit.is_autocast_enabled()
    with pytest.warns(UserWarning, match="CUDA is not available"):
        assert tensorkit.GradScaler().scale(3) == 3


def test_on_the_simulated_gpu(simulated_gpu):
    F, x = tensorkit.nn.functional, tensorkit.ones(2, 2, device="cuda")
    with tensorkit.autocast("cuda"):
        h = x @ x
        assert {h.dtype, h.relu().dtype, x.mv(x[0]).dtype} == {tensorkit.float16}
        wide = h.sum(), h.softmax(0), h**2, 1 / h, F.layer_norm(h, (2,), x[0]), h[0].dot(x[0]), x.cpu() @ x.cpu()
        assert {each.dtype for each in wide} == {tensorkit.float32}
        with pytest.raises(RuntimeError, match="unsafe to autocast"):
            F.binary_cross_entropy(x, x)
    assert_same(scaled_steps(tensorkit, "cuda"), scaled_steps(tensorkit))

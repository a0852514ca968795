"""Subclasses of Tensor, other types with a `__torch_function__`, and modes."""

import gc
import threading

import pytest
from oracle import fresh_settings, pytorch, scope

import tensorkit
from tensorkit.ops.attributes import scalars
from tensorkit.overrides import dispatch, members


@pytest.fixture(autouse=True)
def nothing_is_left_in_use():
    before = set(dispatch.in_use)
    yield
    if set(dispatch.in_use) - before:
        gc.collect()
    assert set(dispatch.in_use) <= before


def recorder(torch):
    class Recorder(torch.overrides.TorchFunctionMode):
        def __init__(self, heard=None, label=""):
            self.heard, self.label = [] if heard is None else heard, label

        def __torch_function__(self, func, types, args=(), kwargs=None):
            is_property = func.__name__ in ("__get__", "__set__")
            self.heard.append(self.label + func.__name__ + (f" {func.__self__.__name__}" if is_property else ""))
            return func(*args, **(kwargs or {}))

    return Recorder


def assert_same_on_both(function):
    results = []
    for torch in (tensorkit, pytorch()):
        with fresh_settings(torch):
            results.append(function(torch))
    assert results[0] == results[1]


def names_in(torch):
    return {**scope(torch), "nn": torch.nn, "F": torch.nn.functional}


HEARD = """
x + x, 1 + x, x - 1, 1 - x, x * 2, x / 2, 2 / x, x // 2, x % 2, x**2, 2**x, x @ v, -x, abs(x), ~b
x == x, x != x, x < 1, 1 < x, i & i, 1 | i, i << 1
x += 1; x -= 1; x *= 2; x /= 2; x //= 1
x[0]; x[0] = 1; x[:, [0, 1]]
x.reshape(6).float().sum().item(); x.numpy(); x.tolist(); float(x[0, 0]); bool(b[0]); repr(x); len(x)
x.shape, x.T, x.dim(), x.size(0), x.dtype, x.where(x > 1, x)
(w * w).mean().backward(); w.grad; w.grad = None; w.data; w.data = x; w.requires_grad; w.requires_grad = False
torch.autograd.grad((w @ u).sum(), w)
torch.tensor([1.0]), torch.zeros(2), torch.randn(2), torch.cat([x, x]), torch.from_numpy(np.ones(2)), torch.Tensor(2)
F.cross_entropy(w, i[:2]).backward(); F.dropout(x); F.layer_norm(x, (3,)); F.normalize(x)
torch.clip(x, 1), torch.linalg.inv(x[:, :2]), torch.linalg.norm(x), F.logsigmoid(x)
nn.init.kaiming_uniform_(x), nn.init.constant_(x, 1), nn.Parameter(x)
function(lambda ctx, x: x.sin(), lambda ctx, grad: grad.cos()).apply(w).sum().backward()
"""


@pytest.mark.parametrize("code", HEARD.strip().splitlines())
def test_a_mode_hears_what_it_hears_in_pytorch(code):
    def heard(torch):
        names = names_in(torch)
        with recorder(torch)() as mode:
            exec(code, names)
        return mode.heard

    assert_same_on_both(heard)


def test_modes_nest_and_come_before_subclasses():
    def heard(torch):
        log, Recorder = [], recorder(torch)

        class Logged(torch.Tensor):
            @classmethod
            def __torch_function__(cls, func, types, args=(), kwargs=None):
                log.append(f"subclass {func.__name__}")
                return super().__torch_function__(func, types, args, kwargs)

        x, layer = Logged([1.0, 2.0]), torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.ReLU())
        with Recorder(log, "outer "), Recorder(log, "inner "):
            result = layer(x * 2)[0]
        return log, type(result).__name__

    assert_same_on_both(heard)


def test_a_mode_belongs_to_its_thread_and_survives_an_error():
    with recorder(tensorkit)() as mode:
        thread = threading.Thread(target=lambda: tensorkit.zeros(2) + 1)
        thread.start()
        thread.join()
        with pytest.raises(IndexError):
            tensorkit.ones(2)[5]
        tensorkit.eye(2)
    assert mode.heard == ["ones", "__getitem__", "eye"]


def test_func_can_be_looked_up_in_a_table():
    def found(torch):
        Tensor, seen = torch.Tensor, []
        table = {torch.add: "function", Tensor.add: "method", Tensor.__getitem__: "index"}

        class Finder(torch.overrides.TorchFunctionMode):
            def __torch_function__(self, func, types, args=(), kwargs=None):
                seen.append((table.get(func), func is Tensor.__getitem__, func == Tensor.grad.__get__))

        x = torch.ones(2)
        with Finder():
            _ = torch.add(x, x), x.add(x), x + x, x[0], x.grad
        return seen

    assert_same_on_both(found)


def test_tensor_gets_its_real_members_back():
    gc.collect()
    x = tensorkit.ones(2).as_subclass(type("Image", (tensorkit.Tensor,), {}))
    with recorder(tensorkit)():
        assert isinstance(vars(tensorkit.Tensor)["__add__"], members.Operator)
    x = x.as_subclass(tensorkit.Tensor)
    assert sum(x.ndim for _ in range(members.IDLE_USES_BEFORE_RESTORING)) == members.IDLE_USES_BEFORE_RESTORING
    assert all(vars(tensorkit.Tensor)[name] is wrapper.real for name, wrapper in members.wrappers.items())


KEPT = """
s + 1, 1 - s, x * s, x.add(s), torch.sin(s), s.T, s[0], x[0, Sub([1]).long()], s.data, s.detach(), s.double()
torch.cat([x, s]), s.max(0).values, s.split(1)[0], next(iter(s)), torch.add(x, other=s), torch.zeros_like(s)
torch.tensor(s), s.as_subclass(torch.Tensor) * 2, nn.Parameter(x) * 2, nn.Parameter(x) * s, s.new_zeros(2)
s * Child([2.0]), Child([2.0]) * s, torch.Tensor._make_subclass(Sub, w), torch.Tensor._make_subclass(Sub, x, True)
nn.Parameter(s), nn.Buffer(s)
nn.Linear(3, 2)(s), [row for row in s][1], F.softmax(s, 0), w.as_subclass(Sub), s * w, s.add_(1)
"""


@pytest.mark.filterwarnings("ignore:To copy construct")
@pytest.mark.parametrize("code", KEPT.strip().splitlines())
def test_results_keep_the_subclass(code):
    def kinds(torch):
        names = names_in(torch)
        names["Sub"] = type("Sub", (torch.Tensor,), {})
        names["Child"] = type("Child", (names["Sub"],), {})
        names["s"] = names["x"].as_subclass(names["Sub"])
        return [(type(each).__name__, each.requires_grad, type(each.grad_fn).__name__) for each in eval(code, names)]

    assert_same_on_both(kinds)


def test_a_subclass_with_a_constructor_trains():
    def trained(torch):
        class Measured(torch.Tensor):
            def __new__(cls, data, unit):
                return torch.Tensor._make_subclass(cls, data, True)

            def __init__(self, data, unit):
                self.unit = unit

        x = Measured(torch.ones(2), "m")
        (x * x).sum().backward()
        torch.optim.SGD([x], lr=0.25).step()
        return x.unit, x.tolist(), type(x.grad).__name__, x.grad is x.grad

    assert_same_on_both(trained)


def test_unrelated_subclasses_do_not_mix():
    first, second = (type(name, (tensorkit.Tensor,), {})([1.0]) for name in "AB")
    with pytest.raises(TypeError, match=r"Multiple dispatch failed for 'torch\.add'"):
        tensorkit.add(first, second)


@pytest.mark.parametrize("in_a_mode", [False, True])
def test_a_type_that_is_no_tensor_takes_calls_over(in_a_mode):
    def results(torch):
        class Duck:
            @classmethod
            def __torch_function__(cls, func, types, args=(), kwargs=None):
                return NotImplemented if "sub" in func.__name__ else (func.__name__, len(args), types == (Duck,))

            def __rsub__(self, other):
                return "its own operator"

        x, duck, layer = torch.ones(2), Duck(), torch.nn.Linear(2, 2)

        def calls():
            with pytest.raises(TypeError, match="Multiple dispatch failed"):
                torch.sub(x, duck)
            return torch.mean(duck), torch.stack([x, duck]), x.mul(duck), x + duck, duck * x, x - duck, layer(duck)

        if not in_a_mode:
            return calls()
        with recorder(torch)():
            return calls()

    assert_same_on_both(results)


def test_a_subclass_prints_its_name():
    def printed(torch):
        Image, Weight = type("Image", (torch.Tensor,), {}), type("Weight", (torch.nn.Parameter,), {})
        x = torch.eye(2).as_subclass(Image)
        return list(map(repr, (x, x.sum(), x * Weight(torch.ones(2)), torch.nn.Parameter(x), Weight(torch.eye(2)))))

    assert_same_on_both(printed)


def test_overriding_can_be_switched_off():
    def kinds(torch):
        class Plain(torch.Tensor):
            __torch_function__ = torch._C._disabled_torch_function_impl

        x = torch.ones(2).as_subclass(type("Image", (torch.Tensor,), {}))
        with recorder(torch)() as mode:
            with torch._C.DisableTorchFunctionSubclass():
                first = x.sin()
            with torch._C.DisableTorchFunction():
                second = x.cos()
        return [type(each).__name__ for each in (first, second, Plain([1.0]) + 1, x + 1)], mode.heard

    assert_same_on_both(kinds)


def test_a_subclass_does_not_hide_why_values_left_the_gpu(monkeypatch):
    causes = []
    monkeypatch.setattr(scalars, "listeners", [None])
    monkeypatch.setattr(scalars, "CPU", None)
    monkeypatch.setattr(scalars, "values_on", lambda _, tensor, cause: causes.append(cause) or tensor._array)
    x = tensorkit.ones(1).as_subclass(type("Image", (tensorkit.Tensor,), {}))
    assert (x.tolist(), x.item(), causes) == ([1.0], 1.0, ["tolist", "item"])


@pytest.mark.parametrize("kind", [tensorkit.Tensor, tensorkit.nn.Parameter])
@pytest.mark.parametrize(
    "code", ["torch.sin(ours)", "torch.nn.functional.relu(ours)", "theirs + ours", "ours + theirs", "theirs.mm(ours)"]
)
def test_pytorch_is_told_that_it_cannot_take_our_tensors(code, kind):
    torch = pytorch()
    with pytest.raises(RuntimeError, match=r"PyTorch's .* was given a tensorkit tensor"):
        eval(code, {"torch": torch, "ours": kind(tensorkit.ones(2, 2)), "theirs": torch.ones(2, 2)})


@pytest.mark.parametrize("code", ["torch.sin(x)", "torch.nn.Linear(2, 2)(x)", "torch.cat([x, x])", "torch.tensor(x)"])
def test_we_say_that_we_cannot_take_pytorchs_tensors(code):
    with pytest.raises((TypeError, RuntimeError), match=r"tensorkit's .* was given a PyTorch tensor"):
        eval(code, {"torch": tensorkit, "x": pytorch().ones(2, 2)})

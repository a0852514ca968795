"""What 0.1.0 pickled: every public name that it could, and a model in training. Never remake the file."""

import pickle
import pkgutil
from inspect import unwrap
from pathlib import Path

import pytest

import tensorkit as torch


@pytest.fixture(scope="module")
def stored():
    return pickle.loads(Path(__file__).with_name("pickled_by_0.1.0.pkl").read_bytes())


def test_each_name_comes_back_as_todays_object(stored):
    named, _ = stored
    assert len(named) > 700
    # A method is now a wrapper of its own around the function that was pickled.
    changed = {name: value for name, value in named.items() if unwrap(value) is not unwrap(pkgutil.resolve_name(name))}
    # These shared a function with other classes, and now have PyTorch's own arguments or result.
    overridden = "Sequential.extend ModuleList.insert ParameterList.append ParameterList.extend ParameterDict.update"
    for name in overridden.split():
        assert changed.pop(f"tensorkit.nn.{name}").__name__ == name.partition(".")[2]
    assert changed.pop("tensorkit.nn.AdaptiveMaxPool2d.extra_repr")(torch.nn.AdaptiveMaxPool2d(2)) == "output_size=2"
    assert changed == {  # Each of these takes the same arguments, and does the same.
        "tensorkit.Tensor.backward": torch.autograd.backward,
        "tensorkit.Tensor.swapaxes": torch.transpose,
        "tensorkit.swapaxes": torch.transpose,
    }


def test_a_model_goes_on_where_it_stopped(stored):
    _, things = stored
    assert things["x"].stride() == (1, 3)
    torch.testing.assert_close(things["model"](things["x"]), things["y"])
    things["model"](things["x"]).sum().backward()
    things["optimizer"].step()
    assert not torch.allclose(things["model"](things["x"]), things["y"])


def test_a_generator_goes_on_where_it_stopped(stored):
    expected = torch.rand(4, generator=torch.Generator().manual_seed(3))[2:]
    assert torch.equal(torch.rand(2, generator=stored[1]["generator"]), expected)


def test_a_name_that_never_was_is_still_refused():
    with pytest.raises(ImportError):
        from tensorkit.ops.arithmetic import nothing  # noqa: F401
    with pytest.raises(ModuleNotFoundError):
        import tensorkit.ops.nothing  # noqa: F401


def test_the_pieces_that_the_docs_offered_for_new_widgets():
    from tensorkit.explain.values import sample
    from tensorkit_widgets.svg import text

    assert (sample.__module__, text.__module__) == ("tensorkit.explain.inspect.values", "tensorkit.drawing.svg")


def test_a_modules_hooks_are_still_called(stored, capsys):
    stored[1]["hooked"](7)
    assert capsys.readouterr().out == "Identity() (7,)\n"


def test_arguments_that_have_moved_still_bind():
    x, nn = torch.ones(2, 2), torch.nn
    for kind in nn.GRU, nn.LSTM:
        for device in "cpu", torch.device("cpu"), None:
            assert kind(2, 3, 1, True, False, 0.0, False, device, torch.float64).weight_hh_l0.dtype is torch.float64
    assert nn.RNN(2, 3, 1, "relu", True, False, 0.0, False, "meta", dtype=torch.float64).bias_hh_l0.is_meta
    assert x.norm(2, 0, False, None, torch.float64).dtype is x.norm(2, 0, False, torch.float64).dtype is torch.float64
    assert x.norm(2, 0, False, out := torch.empty(2)) is out
    assert [name for name, _ in nn.Sequential(nn.ReLU()).named_modules("net")] == ["net", "net.0"]
    assert len(nn.ModuleList().extend(members=[nn.ReLU()])) == 1
    assert x[:1].swapaxes(dim0=0, dim1=1).shape == (2, 1)
    assert not nn.UninitializedParameter(None, False).requires_grad
    assert not nn.UninitializedParameter(data=torch.empty(0), requires_grad=False).requires_grad


def test_an_old_handle_still_removes_its_hook():
    handle, hooks = object.__new__(torch.utils.hooks.RemovableHandle), {"token": print}
    handle.__setstate__({"_hooks": hooks, "_token": "token"})
    handle.remove()
    assert hooks == {}

"""What 0.1.0 pickled: every public name that it could, and a model in training. Never remake the file."""

import pickle
import pkgutil
from pathlib import Path

import pytest

import tensorkit as torch


@pytest.fixture(scope="module")
def stored():
    return pickle.loads(Path(__file__).with_name("pickled_by_0.1.0.pkl").read_bytes())


def test_each_name_comes_back_as_todays_object(stored):
    named, _ = stored
    assert len(named) > 700
    changed = {name: value for name, value in named.items() if value is not pkgutil.resolve_name(name)}
    # These shared a function with the other containers, and now have PyTorch's own arguments or result.
    overridden = "Sequential.extend ModuleList.insert ParameterList.append ParameterList.extend ParameterDict.update"
    for name in overridden.split():
        assert changed.pop(f"tensorkit.nn.{name}").__name__ == name.partition(".")[2]
    assert changed == {"tensorkit.Tensor.backward": torch.autograd.backward}  # which takes the same arguments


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

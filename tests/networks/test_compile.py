"""`compile` compiles nothing, and its wrappers look like PyTorch's."""

import copy
import pickle
import warnings

import pytest
from oracle import fresh_settings

import tensorkit as torch
from tensorkit import nn

pytestmark = pytest.mark.filterwarnings("ignore:tensorkit compiles nothing")


def test_a_module_is_wrapped_and_shares_everything():
    net, x = nn.Sequential(nn.Linear(2, 1), nn.Dropout()), torch.ones(2)
    fast = torch.compile(net, mode="reduce-overhead", fullgraph=True).eval()
    assert list(fast.state_dict()) == ["_orig_mod.0.weight", "_orig_mod.0.bias"]
    assert repr(fast).startswith("OptimizedModule(\n  (_orig_mod): Sequential(")
    assert (fast.training, net.training, len(fast), fast._orig_mod) == (False, False, 2, net)
    for each in (fast, copy.deepcopy(fast), pickle.loads(pickle.dumps(fast))):
        assert each(x).equal(net(x))
        assert each.training is False
    fast.note = 1
    assert (net.note, "note" in dir(fast), net.train() and fast.training) == (1, True, True)
    del fast.note
    assert not hasattr(net, "note")


def test_every_form_of_the_decorator():
    def double(x):
        """Twice as much."""
        return 2 * x

    for decorate in (torch.compile, torch.compile(), torch.compile(dynamic=True), torch.compiler.disable()):
        wrapper = decorate(double)
        assert (wrapper(2), wrapper.__name__, wrapper.__doc__) == (4, "double", "Twice as much.")
    assert torch.compile(double, disable=True) is double


def test_it_says_once_that_nothing_is_compiled():
    with fresh_settings(torch), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        nn.ReLU().compile()
        torch.compile(nn.ReLU())
    assert [(str(each.message)[:26], each.filename) for each in caught] == [("tensorkit compiles nothing", __file__)]


@pytest.mark.parametrize(
    ("model", "options", "error", "phrase"),
    [
        (3, {}, AssertionError, "callable"),
        (len, {"mode": "fast"}, RuntimeError, "Unrecognized mode"),
        (len, {"mode": "default", "options": {}}, RuntimeError, "not both"),
        (len, {"backend": print}, NotImplementedError, "backend"),
    ],
)
def test_bad_arguments_are_named(model, options, error, phrase):
    with pytest.raises(error, match=phrase):
        torch.compile(model, **options)

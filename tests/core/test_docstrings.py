"""Every public name is documented, with an example that gives the same answer here and in PyTorch."""

import doctest
import importlib
import inspect
import re

import numpy as np
import pytest
from namespaces import LIKE_PYTORCH
from oracle import fresh_settings, pytorch

import tensorkit
from tensorkit import nn

# The first two are listed below under shorter names, the GPU's examples run in tests/devices, and the rest is data.
APART = "tensorkit", "tensorkit.nn", "tensorkit.cuda", "tensorkit.cuda.amp"
APART += "tensorkit.backends", "tensorkit.return_types"
NAMESPACES = [importlib.import_module(name) for name in LIKE_PYTORCH if name not in APART]
LOADED_ON_FIRST_USE = [name for name in dir(tensorkit) if name not in ("course", "explain", "range") and name[0] != "_"]
SAYS_WHOSE_MEMORY = re.compile(
    r"\b(views?|cop(y|ies)|new\b.*\b(tensor|vector|matrix)s?|in place|shares?)\b", re.I | re.S
)


def public_objects():
    found = {name: value for name, value in vars(tensorkit).items() if not name.startswith("_")}
    found |= {f"Tensor.{name}": value for name, value in vars(tensorkit.Tensor).items() if not name.startswith("_")}
    found |= {f"nn.{name}": value for name, value in vars(nn).items() if not name.startswith("_")}
    found |= {"save": tensorkit.save, "load": tensorkit.load}
    for module in NAMESPACES:
        found |= {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    documented = {name: value for name, value in found.items() if callable(value) or isinstance(value, property)}
    return {name: value for name, value in documented.items() if not name.endswith(("Error", ".volatile", ".Node"))}


OBJECTS = public_objects()


def test_the_list_is_not_empty():
    assert {"nn.Linear", "tensorkit.optim.SGD", "tensorkit.nn.functional.relu", "load"} <= OBJECTS.keys()
    assert {"add", "Tensor.view", "Tensor.add_", "Tensor.shape", "tensorkit.linalg.inv"} <= OBJECTS.keys()


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
@pytest.mark.parametrize("library", ["tensorkit", "PyTorch"])
@pytest.mark.parametrize("name", OBJECTS)
def test_example(name, library):
    torch = tensorkit if library == "tensorkit" else pytorch()
    names = {**vars(torch), "np": np, "range": range, "F": torch.nn.functional}
    names |= {name: getattr(torch, name) for name in LOADED_ON_FIRST_USE}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(OBJECTS[name]) or "", names, name, None, 0)
    report = []
    with fresh_settings(torch):
        failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example, out=report.append)
    assert tried
    assert not failed, "".join(report)


def test_whatever_returns_a_tensor_says_whether_it_is_a_view():
    functions = {name: getattr(value, "fget", value) for name, value in OBJECTS.items()}
    makers = {
        name: each
        for name, each in functions.items()
        if "Tensor" in str(getattr(each, "__annotations__", {}).get("return"))
    }
    assert len(makers) > 300
    assert [
        name for name, each in makers.items() if not SAYS_WHOSE_MEMORY.search(each.__doc__.partition(">>>")[0])
    ] == []

"""A name that only PyTorch has is said to be so, and is never taken for a misspelling of another.

Run as a script, this prints what `tensorkit/errors/only_in_pytorch.txt` should hold.
"""

import importlib
import importlib.util
import inspect
import pkgutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import tensorkit
from tensorkit.errors import missing

TESTS = Path(__file__).parent.parent


def is_pytorchs_own(name, value):
    """Not one of the things that a module has merely imported, such as `math` or `Optional`."""
    home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None) or "torch"
    return home.startswith("torch") and name not in ("torch", "Tensor", "TYPE_CHECKING")


def lacking(theirs, ours):
    names = {name for name in dir(theirs) if is_pytorchs_own(name, inspect.getattr_static(theirs, name, None))}
    names |= {each.name for each in pkgutil.iter_modules(vars(theirs).get("__path__", ()))}
    files = {each.name for each in pkgutil.iter_modules(vars(ours).get("__path__", ()))}
    return sorted(name for name in names - files if not name.startswith("_") and not hasattr(ours, name))


def listing():
    sys.path.append(str(TESTS))
    from namespaces import LIKE_PYTORCH, in_pytorch

    pairs = {in_pytorch(name): [*map(importlib.import_module, (in_pytorch(name), name))] for name in LIKE_PYTORCH}
    pairs["Tensor"] = [each.Tensor for each in pairs["torch"]]
    found = {namespace: lacking(*pair) for namespace, pair in pairs.items()}
    return "\n\n".join(f"{key}\n{textwrap.fill(' '.join(names), 120)}" for key, names in found.items() if names)


def test_the_list_is_what_pytorch_has_and_we_lack():
    if importlib.util.find_spec("torch") is None:
        pytest.skip("PyTorch is not installed")
    fresh = subprocess.check_output([sys.executable, __file__], text=True)  # Other tests add to PyTorch's namespaces.
    assert fresh == Path(missing.__file__).with_name("only_in_pytorch.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("namespace", missing.only_in_pytorch())
def test_each_is_refused_with_our_sentence(namespace):
    is_tensor = namespace == "Tensor"
    owner = tensorkit.ones(1) if is_tensor else importlib.import_module(namespace.replace("torch", "tensorkit"))
    for name in missing.only_in_pytorch()[namespace]:
        with pytest.raises(AttributeError, match=r"tensorkit does not offer .*; PyTorch does\.$") as raised:
            getattr(owner, name)
        assert raised.value.obj is None  # or else Python's traceback adds a "Did you mean" of its own


def test_a_name_that_pytorch_has_only_elsewhere_is_a_misspelling():
    with pytest.raises(AttributeError, match="Did you mean 'ReLU'"):
        _ = tensorkit.nn.RelU


def test_a_missing_submodule_is_explained_under_both_names():
    code = """
        import tensorkit.as_torch
        for package in "torch", "tensorkit":
            for statement in "import {}.special", "import {}.nn.utils.prune", "from {}.utils.data import IterDataPipe":
                try:
                    exec(statement.format(package))
                except ImportError as error:
                    print(str(error).partition(". ")[2])
    """
    said = subprocess.check_output([sys.executable, "-c", textwrap.dedent(code)], text=True).splitlines()
    names = "special", "prune", "IterDataPipe"
    assert said == [f"tensorkit does not offer {name}; PyTorch does." for name in names * 2]


if __name__ == "__main__":
    print(listing())

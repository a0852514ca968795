"""Public names are a promise, and `public_names.txt` lists them.

To add new ones to it, run `PYTHONPATH=tests python tests/core/test_public_names.py`.
"""

import importlib
import inspect
from pathlib import Path

import pytest
from oracle import pytorch

import tensorkit

LIST = Path(__file__).with_name("public_names.txt")
LIKE_PYTORCH = [
    "tensorkit",
    "tensorkit.accelerator",
    "tensorkit.autograd",
    "tensorkit.autograd.functional",
    "tensorkit.backends",
    "tensorkit.cuda",
    "tensorkit.distributions",
    "tensorkit.linalg",
    "tensorkit.nn",
    "tensorkit.nn.functional",
    "tensorkit.nn.init",
    "tensorkit.nn.parameter",
    "tensorkit.nn.utils",
    "tensorkit.nn.utils.rnn",
    "tensorkit.optim",
    "tensorkit.optim.lr_scheduler",
    "tensorkit.random",
    "tensorkit.return_types",
    "tensorkit.testing",
    "tensorkit.utils",
    "tensorkit.utils.data",
]
OUR_OWN = ["tensorkit.course", "tensorkit.explain", "tensorkit_widgets"]
NOT_IN_PYTORCH = {
    "tensorkit.course",
    "tensorkit.explain",
    "tensorkit.cuda.simulate",
    "tensorkit.autograd.set_detect_anomaly.checks_nan",  # the engine reads it, in source that a lesson shows
}


def shown(owner):
    return [name for name in dir(owner) if not name.startswith("_")]


def own_members(kind):
    """What our classes define. A base class that is public itself has its own lines in the list."""
    bases = [kind, *(base for base in kind.__mro__[1:] if not hasattr(tensorkit.nn, base.__name__))]
    ours = [base for base in bases if base.__module__.startswith("tensorkit")]
    if kind is not tensorkit.Tensor and issubclass(kind, tensorkit.Tensor):
        ours = [kind]
    return {name for base in ours for name in vars(base) if not name.startswith("_")}


def public_names():
    found = set()
    for module in map(importlib.import_module, LIKE_PYTORCH + OUR_OWN):
        for name in module.__all__ if module.__name__ in OUR_OWN else shown(module):
            found.add(f"{module.__name__}.{name}")
            if inspect.isclass(value := getattr(module, name)):
                found |= {f"{module.__name__}.{name}.{member}" for member in own_members(value)}
    return found


def listed():
    return set(LIST.read_text(encoding="utf-8").split())


def test_no_public_name_is_taken_away():
    assert sorted(listed() - public_names()) == []


def test_no_name_becomes_public_by_accident():
    assert sorted(public_names() - listed()) == []


@pytest.mark.parametrize("module", LIKE_PYTORCH)
def test_a_star_import_gives_what_dir_shows(module):
    names = {}
    exec(f"from {module} import *", names)
    module = importlib.import_module(module)
    left_out = {name for name in shown(module) if module is tensorkit and inspect.ismodule(getattr(module, name))}
    assert names.keys() - {"__builtins__"} == set(shown(module)) - left_out - {"range"}


def test_pytorch_has_every_name_that_is_not_our_own():
    pytorch()

    def in_pytorch(path):
        owner, _, name = path.rpartition(".")
        theirs = importlib.import_module(owner.replace("tensorkit", "torch")) if owner in LIKE_PYTORCH else None
        return getattr(theirs or in_pytorch(owner), name, ...)

    names = [name for name in public_names() if not name.startswith(tuple(f"{each}." for each in OUR_OWN))]
    assert len(names) > 900
    assert {name for name in names if in_pytorch(name) is ...} == NOT_IN_PYTORCH


if __name__ == "__main__":
    LIST.write_text("\n".join(sorted(listed() | public_names())) + "\n", encoding="utf-8")

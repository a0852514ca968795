"""Public names are a promise, and `public_names.txt` lists them.

To add new ones to it, run `PYTHONPATH=tests python tests/core/test_public_names.py`.
"""

import importlib
import inspect
import pkgutil
from pathlib import Path

import pytest
from namespaces import LIKE_PYTORCH
from oracle import pytorch

import tensorkit

LIST = Path(__file__).with_name("public_names.txt")
OUR_OWN = ["tensorkit.course", "tensorkit.explain", "tensorkit_widgets"]
NOT_IN_PYTORCH = {
    "tensorkit.course",
    "tensorkit.explain",
    "tensorkit.cuda.simulate",
    "tensorkit.autograd.set_detect_anomaly.checks_nan",  # the engine reads it, in source that a lesson shows
}
# PyTorch sets these on each instance. Our classes have defaults for them, which objects pickled by 0.1.0 need.
DEFAULTS = {
    "default_min_lr",
    "recompute_scale_factor",
    "return_indices",
    "scale_grad_by_freq",
    "sparse",
    "transposed",
    "value",
}


def shown(owner):
    return [name for name in dir(owner) if not name.startswith("_")]


def own_members(kind):
    """What our classes define. A base class that is public itself has its own lines in the list."""
    if kind is tensorkit.autograd.graph.Node:  # The rest of it is the engine's.
        return {"metadata", "name", "next_functions", "register_hook", "register_prehook"}
    bases = [kind, *(base for base in kind.__mro__[1:] if not hasattr(tensorkit.nn, base.__name__))]
    ours = [base for base in bases if base.__module__.startswith("tensorkit")]
    if kind is not tensorkit.Tensor and issubclass(kind, tensorkit.Tensor):
        ours = [kind]
    return {name for base in ours for name in vars(base) if not name.startswith("_")} - DEFAULTS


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
    """A member may have moved to a base class, so each name is looked up."""
    for name in listed():
        pkgutil.resolve_name(name)
    assert [name for name in listed() - public_names() if name.rpartition(".")[0] in LIKE_PYTORCH + OUR_OWN] == []


def test_no_name_becomes_public_by_accident():
    assert sorted(public_names() - listed()) == []


@pytest.mark.parametrize("module", LIKE_PYTORCH)
def test_a_star_import_gives_what_dir_shows(module):
    names = {}
    exec(f"from {module} import *", names)
    module = importlib.import_module(module)
    left_out = {name for name in shown(module) if inspect.ismodule(getattr(module, name))} - set(module.__all__)
    left_out |= {"compile", "range"} if module is tensorkit else set()  # Python has its own.
    assert names.keys() - {"__builtins__"} == set(shown(module)) - left_out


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

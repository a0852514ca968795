"""Running the same code on tensorkit and on PyTorch.

    assert_agrees("x.t().reshape(6)")

Code starts with the names in `scope`. Tests that call `pytorch()` are skipped where it is not installed.
"""

import ast
import contextlib
import copy
import io
import math
import pickle
import warnings

import numpy as np
import pytest

import tensorkit


def pytorch():
    return pytest.importorskip("torch", reason="PyTorch is not installed")


def geometry(tensor):
    kind = "view" if tensor._base is not None else "base"
    return f"{kind} {tuple(tensor.shape)} strides {tensor.stride()} offset {tensor.storage_offset()}"


def graph(tensor):
    """The graph as text, such as MulBackward0(leaf, -)."""

    def spell(node):
        if node is None or hasattr(node, "variable"):
            return "-" if node is None else "leaf"
        return f"{type(node).__name__}({', '.join(spell(each) for each, _ in node.next_functions)})"

    return spell(tensor.grad_fn)


def scope(torch):
    def counting(*shape):
        return torch.arange(float(math.prod(shape))).reshape(shape).clone()

    def leaf(*shape):
        return (counting(*shape) + 1).requires_grad_()

    def function(forward, backward, **more):
        methods = {"forward": forward, "backward": backward, **more}
        return type("F", (torch.autograd.Function,), {name: staticmethod(each) for name, each in methods.items()})

    tools = [counting, leaf, function, geometry, graph, torch.tensor, copy, math, pickle]
    return {
        **{tool.__name__: tool for tool in tools},
        "torch": torch,
        "np": np,
        "nan": math.nan,
        "inf": math.inf,
        "x": counting(2, 3),
        "v": counting(3),
        "i": torch.tensor([1, 2, 3]),
        "b": torch.tensor([True, False, True]),
        "w": leaf(2, 3),
        "u": leaf(3),
    }


@contextlib.contextmanager
def fresh_settings(torch):
    torch.manual_seed(0)
    tensorkit.errors.lines._said.clear()
    if torch is not tensorkit:
        torch.set_warn_always(True)
        torch.distributions.Distribution.set_default_validate_args(True)  # torch.compile turns it off for good.
    try:
        yield
    finally:
        torch.set_grad_enabled(True)
        torch.set_default_dtype(torch.float32)
        torch.set_printoptions(profile="default")
        if torch is not tensorkit:
            torch.set_warn_always(False)


def run_like_a_prompt(code, names):
    """What one statement shows: its output and value, whether it warned, and the exception if it raised one."""
    printed, error = io.StringIO(), None
    with contextlib.redirect_stdout(printed), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            exec(compile(ast.Interactive(ast.parse(code).body), "<case>", "single"), names)
        except Exception as raised:
            error = raised
    warned = "(warns)\n" if any(each.category is UserWarning for each in caught) else ""
    return (warned + printed.getvalue()).rstrip("\n"), error


def kind(error):
    return type(error).__name__.lstrip("_") if error else None


def assert_agrees(code):
    """The code shows the same text on both libraries, or raises the same type of exception."""
    seen = []
    for torch in (pytorch(), tensorkit):
        with fresh_settings(torch):
            text, error = run_like_a_prompt(code, scope(torch))
        seen.append((text, kind(error)))
    assert seen[1] == seen[0]

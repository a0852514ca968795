"""Every transfer is announced, and none is put down to the learner's code unless PyTorch would make it too.

The simulated GPU refuses a transfer that was not announced. So whatever runs on it has announced them all.
"""

import contextlib
import copy
import doctest
import functools
import inspect
import io
import pickle
import sys
from collections import defaultdict
from typing import get_args

import numpy as np
import pytest
from autograd.test_derivatives import EXPRESSIONS, case
from core.test_docstrings import LOADED_ON_FIRST_USE, OBJECTS
from oracle import fresh_settings

import tensorkit as torch
from tensorkit import observer
from tensorkit.devices.gpu.imitation import UnannouncedTransfer
from tensorkit.errors.lines import PACKAGE_FOLDER
from tensorkit.explain.devices.text import CAUSES

OWN = get_args(observer.OwnCause)


class Heard(observer.Listener):
    def __init__(self):
        self.transfers, self.callers = [], defaultdict(set)

    def transfer(self, tensor, target, nbytes, cause):
        self.transfers.append((cause, target.type, nbytes))
        frame, called = sys._getframe(1), None
        while frame.f_code.co_filename.startswith(PACKAGE_FOLDER):
            if frame.f_code.co_name not in ("call", "operator"):  # wrappers
                called = frame.f_code.co_name
            frame = frame.f_back
        self.callers[cause].add(called)


@contextlib.contextmanager
def listening():
    observer.listeners.append(heard := Heard())
    try:
        yield heard
    finally:
        observer.listeners.remove(heard)


def transfers_of(code):
    names = {"torch": torch, "F": torch.nn.functional, "copy": copy, "io": io, "pickle": pickle}
    x = torch.tensor([1.0, 2.0, 3.0], device="cuda")
    torch.save(x, file := io.BytesIO())
    names |= {"x": x, "i": x.long() - 1, "mask": x > 1, "saved": file.getvalue(), "pickled": pickle.dumps(x)}
    names |= {"two": torch.tensor(2.0), "w": x.clone().requires_grad_()}
    with listening() as heard:
        exec(code, names)
    return heard.transfers


@pytest.mark.parametrize(
    "code",
    [
        "x * two, two * x, x.add_(two), x > two, x.clamp(two), x.where(mask, two), x.lerp(x, two), two**x",
        "x.fill_(two), x.masked_fill(mask, two), x.masked_fill_(mask, 0), x.index_put((mask,), two)",
        "x[mask] = 0; x[1:] = two; x[mask] = two",
        "x + 1, x**0.5, x // 0.1, x % 2, x.median(), x.sort(), x.repeat_interleave(2), torch.isin(x, 2.0)",
        "copy.deepcopy(x), copy.copy(x), x.clone(), x.double(), len(x), list(x), x.to('cuda')",
        "torch.linspace(0, 1, 5, device='cuda'), torch.eye(2, device='cuda'), x.new_full((2,), two)",
        "(2**w).sum().backward(); F.mse_loss(w, x).backward(); w.masked_fill(mask, 0).sum().backward()",
        "torch.load(io.BytesIO(saved), map_location='cpu')",
        "x[:0].cpu(), x[:0].tolist(), str(x[:0]), torch.equal(x, x[:1])",
    ],
)
def test_nothing_crosses(code, gpu):
    assert transfers_of(code) == []


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("torch.save([x, x[1:]], io.BytesIO())", [("save", "cpu", 12)]),
        ("pickle.dumps(x[1:])", [("save", "cpu", 12)]),
        ("torch.load(io.BytesIO(saved))", [("load", "cuda", 12)]),
        ("pickle.loads(pickled)", [("load", "cuda", 12)]),
        ("torch.equal(x, x + 1), x.allclose(x), 2 in x", [("compare", "cpu", 1)] * 3),
        ("torch.testing.assert_close(x, x)", [("compare", "cpu", 1)]),
        ("x[mask], x.nonzero(), torch.where(mask), x.masked_select(mask)", [("size", "cpu", 8)] * 4),
        ("x[mask] = x[:2].clone()", [("size", "cpu", 8)]),
        ("w.masked_select(mask).sum().backward()", [("size", "cpu", 8)]),
        ("x[i[0]], x[: i[1]], x.new_full((2,), i[0]), range(i[1])", [("number", "cpu", 8)] * 4),
        ("f'{x[0]:.1f}', repr(x)", [("print", "cpu", 4), ("print", "cpu", 12)]),
        ("x.untyped_storage().tolist(), x.untyped_storage()[0]", [("tolist", "cpu", 12), ("item", "cpu", 1)]),
        ("x[[0, 2]], x[torch.tensor([True, False, True])]", [("index", "cuda", 16), ("index", "cuda", 3)]),
        ("(x * two.requires_grad_()).sum().backward()", [("backward", "cpu", 4)]),
        ("x[i]", [("check", "cpu", 8)] * 2),
        ("torch.rand(5, device='cuda'), F.dropout(x)", [("random", "cuda", 20), ("random", "cuda", 12)]),
        ("x[None].unique(dim=0)", [("detour", "cpu", 12), ("detour", "cuda", 12), *[("detour", "cuda", 8)] * 2]),
    ],
)
def test_what_crosses_and_why(code, expected, gpu):
    assert transfers_of(code) == expected


@pytest.mark.parametrize(
    "code",
    [
        "a.get()",
        "a.tolist()",
        "a[0].item()",
        "bool(a[0])",
        "int(a[0])",
        "float(a[0])",
        "a[a > 0]",
        "a[a > 0] = 1",
        "a[np.array([0])]",
        "a[[0]]",
        "cupy.asarray(np.ones(2))",
        "cupy.asarray(2.0)",
        "cupy.unique(a)",
        "cupy.bincount(a.astype('int64'))",
    ],
)
def test_the_simulated_gpu_has_no_other_way_across(code, simulated):
    names = {"np": np, "cupy": simulated.cupy, "a": simulated.cupy.arange(3.0)}
    with pytest.raises(UnannouncedTransfer):
        exec(code, names)
    with simulated.crossing("check", 1):
        exec(code, names)


def test_every_cause_has_its_words():
    assert set(CAUSES) == {cause for kind in get_args(observer.Cause) for cause in get_args(kind)}


# For each cause that is not called tensorkit's own, the functions that may give it. PyTorch transfers in these too.
SHARED = {
    "to": "cpu type_ gradgradcheck as_tensor default_convert pack_sequence apply grad",  # The last two: save_on_cpu.
    "tensor": "tensor asarray new_tensor new __init__ __next__ default_collate grad",  # An unpack hook may call it.
    "item": "item",
    "number": "hooked",  # LBFGS decides its next step from the loss.
    "tolist": "tolist",
    "print": "__repr__ render backward_method",  # A hook may print.
    "compare": "equal allclose assert_close gradcheck gradgradcheck",
    "size": "embedding_bag __call__ unpad_sequence unpack_sequence "
    "getitem index_put backward_method masked_select nonzero argwhere where unique unique_consecutive bincount "
    "one_hot nanmedian masked_scatter masked_scatter_ combinations cross_entropy",
    "save": "save",
    "load": "persistent_load",
}
EXCEPTIONS = {"pack_padded_sequence"}  # docs/gpu.md owns up to it.
NEED_THE_CPU = {"Tensor.apply_", "Tensor.numpy", "Tensor.pin_memory"}


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
def test_no_public_operation_crosses_unannounced_or_under_a_wrong_cause(simulated, monkeypatch):
    """The example in every public docstring runs with its tensors on the GPU, and so does every derivative."""
    names = {**vars(torch), "np": np, "range": range, "F": torch.nn.functional}
    names |= {each: getattr(torch, each) for each in LOADED_ON_FIRST_USE}
    names["Generator"] = functools.partial(torch.Generator, "cuda")
    names["manual_seed"] = lambda seed: names["Generator"]().manual_seed(seed)
    monkeypatch.setattr(torch, "Generator", names["Generator"])
    with listening() as heard:
        for name in sorted(OBJECTS.keys() - NEED_THE_CPU):
            torch.set_default_device("cuda")
            run_examples(name, dict(names))
        for expression in EXPRESSIONS:
            function, inputs = case(expression)
            assert inputs[0].is_cuda
            function(*inputs).sum().backward()
    shared = {cause: callers - EXCEPTIONS for cause, callers in heard.callers.items() if cause not in OWN}
    assert shared == {cause: set(callers.split()) for cause, callers in SHARED.items()}


def run_examples(name, names):
    with fresh_settings(torch):
        for example in doctest.DocTestParser().get_examples(inspect.getdoc(OBJECTS[name])):
            with pytest.raises(RuntimeError) if example.exc_msg else contextlib.nullcontext():
                exec(compile(example.source, name, "single"), names)

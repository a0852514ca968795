"""What an error adds to PyTorch's phrase, where its traceback ends, and that it leaves everything as it was."""

import inspect
import itertools
import traceback
import warnings

import numpy as np
import pytest
from oracle import scope

import tensorkit as torch


def error_from(code, names=None):
    with pytest.raises(Exception) as caught:
        exec(code, names or scope(torch))
    return caught.value


@pytest.mark.parametrize(
    ("code", "lesson"),
    [
        ("x + counting(2)", "\n  a:  2  3\n  b:     2\n         ^\n"),
        ("x / x.sum(1)", "use b.unsqueeze(-1), or keepdim=True"),
        ("x.t().view(6)", "visits locations 0, 3, 1, 4, 2, 5."),
        ("x.t().view(6)", ".reshape(...), which will copy"),
        ("x.view(4, -1)", "[2, 3] has 6, and [4, -1] needs a multiple of 4"),
        ("x @ x", "Transposing b would fit"),
        ("x ^ 2", "that is x ** 2"),
        ("x.long() > 2 & x.long() < 20", "Put each comparison in parentheses"),
        ("x @ x.t().double()", "a is float32 and b is float64. Use b.float()"),
        ("i /= 2", "convert first with .float()"),
        ("torch.cat([x, x.t()])", "\n  first:     2  3\n  number 1:  3  2\n                ^"),
        ("torch.sin(np.ones(2))", "must be Tensor, not numpy.ndarray\nConvert the array first"),
        ("torch.cat(x, x, dim=1)", "Put the tensors in one list"),
        ("v[1 / 2]", "// keeps integers"),
        ("v > 0 & v < 2", "put each in parentheses"),
        ("torch.rnadn(2)", "Did you mean 'randn'?"),
        ("x.reshpae(6)", "Did you mean 'reshape'?"),
        ("x.astype(int)", "Did you mean 'to'?"),
        ("torch.linalg.invert(x)", "Did you mean 'inv'?"),
        (
            "torch.ones(1, require_grad=True)",
            "ones() got an unexpected keyword argument 'require_grad'. Did you mean 'requires_grad'?",
        ),
        ("torch.sparse_coo", "does not offer sparse tensors"),
        ("x.to_sparse()", "does not offer sparse tensors"),
        ("torch.export", "does not offer compilation"),
        ("torch.distributions.Beta", "does not offer Beta"),
        ("torch.complex64", "does not offer complex numbers"),
        ("tensor([1j])", "does not offer complex numbers"),
        ("v * 1j", "does not offer complex numbers"),
        ("torch.gcd", "does not offer gcd"),
        ("tensor(np.ones(1, 'uint16'))", "A tensor holds one of"),
        ("v[:1].expand(10**7, 1) + v[:1].expand(10**7)", "more than this machine has"),
        ("v[tensor([2**32])]", "index 4294967296 is out of bounds"),
        ("torch.arange(10**15)", "more than this machine has"),
        ("a = [0, 0]\nfor _ in range(50): a = [a, a]\ntensor(a)", "more than this machine has"),
    ],
)
def test_the_message_teaches_and_ends_near_the_learners_line(code, lesson):
    error = error_from(code)
    assert lesson in str(error)
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    assert len(files) - 1 - files.index("<string>") <= 2
    assert error.__context__ is None or error.__suppress_context__


def test_missing_names_do_not_break_hasattr():
    assert not hasattr(torch, "export")
    assert not hasattr(torch.ones(1), "to_sparse")


def test_full_tracebacks_can_be_had(monkeypatch):
    monkeypatch.setenv("TENSORKIT_FULL_TRACEBACKS", "1")
    assert traceback.extract_tb(error_from("x.view(4)").__traceback__)[-1].name == "resolve"


@pytest.mark.parametrize(
    "code",
    [
        "x += counting(2)",
        "v += x",
        "i += 0.5",
        "i //= tensor([1, 1, 0])",
        "i **= -1",
        "x[[0, 5]] = 1",
        "x[x > 2] = counting(2)",
        "x.scatter_(1, tensor([[0], [3]]), 9.0)",
        "x.index_add_(0, tensor([0, 2]), x + 1)",
        "i.uniform_()",
        "i.fill_(nan)",
        "v[1:] = v[:2]",
        "u.mul_(2)",
        "x.resize_(10**7, 10**7)",
        "x.as_strided_((9,), (1,))",
        "torch.floor_divide(i, 0, out=x)",
        "torch.max(x, 0, out=(v, x))",
        "torch.add(v, v, out=i)",
    ],
)
def test_a_refused_write_changes_nothing(code):
    names = scope(torch)

    def snapshot():
        return [(names[name].tolist(), names[name]._version, names[name].grad_fn) for name in "xviu"]

    before, random_state = snapshot(), torch.get_rng_state()
    with warnings.catch_warnings(action="ignore"):
        error_from(code, names)
    assert snapshot() == before
    assert torch.equal(torch.get_rng_state(), random_state)


def test_read_only_memory_is_never_written():
    with pytest.warns(UserWarning, match="not writable"):
        tensor = torch.from_numpy(np.frombuffer(b"abcd", "uint8"))
    with pytest.raises(RuntimeError, match="read-only"):
        tensor[0] = 0


def test_no_mixture_of_tensors_lets_an_error_of_numpy_through():
    """Each function is tried on every pair of awkward tensors. It must work, or refuse in words of its own."""
    makers = [
        "x",
        "i",
        "b",
        "tensor(2.0)",
        "counting(0)",
        "counting(2, 0)",
        "counting(3, 3).bfloat16()",
        "counting(2, 1, 2).byte()",
    ]
    functions = {
        name: each
        for name, each in {**vars(torch), **vars(torch.Tensor)}.items()
        if inspect.isfunction(each) and hasattr(each, "__wrapped__") and name not in ("__array__", "__deepcopy__")
    }
    names, leaks = scope(torch), set()
    samples = [eval(each, names) for each in makers]
    assert len(functions) > 250
    for (name, function), first in itertools.product(functions.items(), samples):
        for rest in [(), (0,), (-1, 1), *[(each,) for each in samples], (0, samples[1] - 1), (first, first)]:
            try:
                with warnings.catch_warnings(action="error", category=RuntimeWarning):
                    warnings.simplefilter("ignore", UserWarning)
                    function(first.clone(), *rest)
            except Exception as error:
                if isinstance(error, RuntimeWarning) or "cannot work with these arguments" in str(error):
                    leaks.add(f"{name}: {error}")
    assert not leaks, "\n".join(sorted(leaks))

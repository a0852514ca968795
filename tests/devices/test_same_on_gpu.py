"""The CPU's own tests, run again with every tensor on a GPU."""

import re
import runpy
import sys
from pathlib import Path

import pytest
from autograd.test_derivatives import EXPRESSIONS, case
from core.test_transcripts import sessions
from oracle import fresh_settings, kind, run_like_a_prompt, scope

import tensorkit as torch

# What is meant to differ on a GPU: NumPy cannot see it, its random numbers are its own, and it is named.
DEVICE_SPECIFIC = re.compile(
    r"np\.|numpy|dlpack|rand|normal|uniform|bernoulli|multinomial|exponential|rng|device|cpu|cuda|pin|Tensor\b|type\("
    r"|storage\(\)\n|svd|str\(|f'"
)


def without_device(text):
    return re.sub(r"\s|,\s+device='cuda:0'", "", text)


@pytest.mark.parametrize(
    "session", [each for each in sessions() if not DEVICE_SPECIFIC.search(re.sub(r"\n!.*", "", each.values[0]))]
)
def test_transcript(session, gpu):
    torch.set_default_device("cuda")
    with fresh_settings(torch):
        names = scope(torch)
        assert names["x"].is_cuda
        for step in re.split(r"(?:^|\n)>>> ", session)[1:]:
            code, expected = re.fullmatch(r"(.*(?:\n\.\.\. .*)*)\n?((?s:.*))", step).groups()
            text, error = run_like_a_prompt(code.replace("\n... ", "\n"), names)
            if expected.startswith("!"):
                assert expected[1:].partition(":")[0] in [kind(error), type(error).__base__.__name__], code
            else:
                assert error is None, f"{code} raised {error}"
                assert without_device(text) == without_device(expected), code


@pytest.mark.parametrize(
    "expression", [each for each in EXPRESSIONS if not re.search(r"seeded|svd.*[Uh]$", each)], ids=str.strip
)
def test_values_and_two_derivatives(expression, gpu, monkeypatch):
    rand, answers = torch.rand, []
    # Both runs need the same inputs, so draw them on the CPU.
    monkeypatch.setattr(torch, "rand", lambda *args, **kwargs: rand(*args, **kwargs, device="cpu").to(device))
    for device in ("cpu", "cuda"):
        torch.set_default_device(device)
        function, inputs = case(expression)
        result = function(*inputs)
        first = torch.autograd.grad((result**2).sum(), inputs, create_graph=True, materialize_grads=True)
        second = torch.autograd.grad(sum((each**2).sum() for each in first), inputs, materialize_grads=True)
        assert {each.device.type for each in (result, *first, *second)} == {device}
        answers.append([result, *first, *second])
    torch.testing.assert_close(*answers, check_device=False)


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("programs").glob("*.py")), ids=lambda path: path.stem)
def test_program_prints_what_pytorch_printed_on_a_gpu(path, gpu, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", torch)
    runpy.run_path(str(path))
    assert capsys.readouterr().out == path.with_suffix(".out").read_text(encoding="utf-8")

"""torchinfo and torchviz print under `tensorkit run` what they print on PyTorch."""

import contextlib
import io
import runpy
from pathlib import Path

import pytest
from networks.test_as_torch import COMMAND, printed_by

SCRIPT = Path(__file__).with_name("summarize_and_draw.py")


@pytest.fixture(scope="module")
def sections():
    pytest.importorskip("torchinfo")
    pytest.importorskip("torchviz")
    with contextlib.redirect_stdout(theirs := io.StringIO()):
        runpy.run_path(str(SCRIPT))
    texts = printed_by(COMMAND, "run", SCRIPT), theirs.getvalue()
    return [dict(section.split("\n", 1) for section in text.split("\0")[1:]) for text in texts]


@pytest.mark.parametrize("model", ["mlp", "convnet", "lazy", "lstm", "transformer"])
def test_torchinfo_prints_the_same(sections, model):
    ours, theirs = (each[f"summary of {model}"] for each in sections)
    assert ours == theirs


@pytest.mark.parametrize("model", ["mlp", "convnet"])
def test_torchviz_draws_the_same(sections, model):
    ours, theirs = (each[f"graph of {model}"] for each in sections)
    assert ours == theirs


@pytest.mark.parametrize("model", ["mlp", "convnet", "lstm", "transformer"])
def test_torchviz_shows_every_parameter_and_what_is_saved(sections, model):
    ours, theirs = (each[f"details of {model}"] for each in sections)
    assert ours.count("fillcolor=lightblue") == theirs.count("fillcolor=lightblue")
    assert "[saved tensor]" in ours
    assert "fillcolor=orange" in ours

"""Whole programs, each beside what PyTorch prints for it."""

import runpy
import sys
from pathlib import Path

import pytest
from oracle import fresh_settings

import tensorkit


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("programs").glob("*.py")), ids=lambda path: path.stem)
def test_program_prints_what_pytorch_prints(path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", tensorkit)
    with fresh_settings(tensorkit):
        runpy.run_path(str(path))
    assert capsys.readouterr().out == path.with_suffix(".out").read_text(encoding="utf-8")

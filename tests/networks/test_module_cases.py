"""Each line of module_cases.txt shows the same on both libraries. The lines under one heading share their names."""

import argparse
import importlib
import io
import sys
from collections import OrderedDict
from pathlib import Path

import pytest
from networks.comparing import names
from oracle import fresh_settings, kind, pytorch, run_like_a_prompt

import tensorkit

_TEXT = Path(__file__).with_name("module_cases.txt").read_text(encoding="utf-8")
CASES = {title[2:]: lines for title, *lines in map(str.splitlines, _TEXT.split("\n\n"))}
OVERRIDABLE = """
    state_dict _save_to_state_dict load_state_dict _load_from_state_dict _apply apply to train children named_children
    modules named_modules parameters named_parameters buffers named_buffers _named_members extra_repr _get_name
    register_parameter register_buffer add_module get_submodule
"""


def tools(torch, monkeypatch):
    calls = []

    def spied(base):
        def spy(name):
            def method(self, *args, **kwargs):
                calls.append(f"{base.__name__}.{name}")
                return getattr(base, name)(self, *args, **kwargs)

            return method

        return type(base.__name__, (base,), {name: spy(name) for name in OVERRIDABLE.split()})

    def heard():
        print(*calls)
        calls.clear()

    def reloaded(value, **options):
        torch.save(value, file := io.BytesIO())
        return torch.load(io.BytesIO(file.getvalue()), **options)

    classes = [type("Marked", (torch.Tensor,), {}), type("Frozen", (torch.nn.Parameter,), {})]
    for each in classes:  # Pickle has to find them.
        each.__module__ = __name__
        monkeypatch.setattr(sys.modules[__name__], each.__name__, each, raising=False)
    importlib.import_module(f"{torch.__name__}.serialization")
    found = {each.__name__: each for each in (spied, heard, reloaded, argparse, OrderedDict, *classes)}
    return found | {"hooks": importlib.import_module(f"{torch.__name__}.utils.hooks")}


@pytest.mark.parametrize("title", CASES)
def test_each_line_shows_what_it_does_in_pytorch(title, monkeypatch):
    shown = []
    for torch in (tensorkit, pytorch()):
        with fresh_settings(torch):
            scope = names(torch) | tools(torch, monkeypatch)
            results = [run_like_a_prompt(f"{line}\n", scope) for line in CASES[title]]
        shown.append([(text, kind(error)) for text, error in results])
    differences = [each for each in zip(CASES[title], *shown, strict=True) if each[1] != each[2]]
    assert not differences, "\n".join(f"{line}\n  ours:   {a}\n  theirs: {b}" for line, a, b in differences)

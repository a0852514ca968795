"""Short sessions whose answers were recorded from PyTorch, replayed on tensorkit and, if it is there, on PyTorch.

A blank line starts a new session, with the names in `oracle.scope`. An error is written "!Type: phrase", and the
real message must contain the phrase.
"""

import re
from pathlib import Path

import pytest
from oracle import fresh_settings, kind, pytorch, run_like_a_prompt, scope

import tensorkit


def sessions():
    for path in sorted(Path(__file__).with_name("transcripts").glob("*.txt")):
        for number, session in enumerate(re.split(r"\n\n(?=>>> )", path.read_text(encoding="utf-8").rstrip("\n"))):
            yield pytest.param(session, id=f"{path.stem}-{number}")


@pytest.mark.parametrize("library", ["tensorkit", "PyTorch"])
@pytest.mark.parametrize("session", list(sessions()))
def test_session(session, library):
    torch = tensorkit if library == "tensorkit" else pytorch()
    with fresh_settings(torch):
        names = scope(torch)
        for step in re.split(r"(?:^|\n)>>> ", session)[1:]:
            code, expected = re.fullmatch(r"(.*(?:\n\.\.\. .*)*)\n?((?s:.*))", step).groups()
            text, error = run_like_a_prompt(code.replace("\n... ", "\n"), names)
            if isinstance(error, ModuleNotFoundError) and error.name == "ml_dtypes":  # As under Pyodide.
                raise error
            if expected.startswith("!"):
                name, _, phrase = expected[1:].partition(": ")
                assert kind(error) == name, code
                assert phrase in str(error), code
            else:
                assert (text, error) == (expected, None), code

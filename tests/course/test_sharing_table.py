"""The reference of views and copies, held to what a write really does."""

import copy

import numpy as np
import pytest
from explain.libraries import import_pytorch

import tensorkit
from tensorkit.course.sharing_table import KINDS, OPERATIONS, Survey, outcomes

EXPRESSIONS = [expression for topic in OPERATIONS.values() for expression in topic.split("; ")]


def test_every_operation_gives_the_same_on_pytorch():
    torch = import_pytorch()
    ours, theirs = ({each: outcomes(library, each) for each in EXPRESSIONS} for library in (tensorkit, torch))
    assert ours == theirs


def test_a_write_shows_in_every_view_and_in_no_copy(torch):
    for expression in EXPRESSIONS:
        for code, outcome in zip(KINDS.values(), outcomes(torch, expression), strict=True):
            if outcome == "error":
                continue
            x, a = eval(code), eval(code).numpy()
            result = eval(expression, {"torch": torch, "np": np, "copy": copy, "x": x, "a": a})
            result = result[0] if isinstance(result, tuple) else result
            before = result.tolist()
            x.detach().fill_(-7)
            a.fill(-7)
            assert (result.tolist() != before) == (outcome != "copy"), (expression, code)


def test_each_operation_is_listed_once():
    survey = Survey(tensorkit)
    rows = [*survey.always().rows, *survey.either().rows]
    listed = [each for row in rows for cell in row if isinstance(cell, list) for each in cell]
    assert sorted(listed) == sorted(set(EXPRESSIONS))
    assert ["x.reshape(-1)"] in [row[0] for row in survey.either().rows]


def test_a_view_of_the_gaps_is_not_called_a_copy(torch):
    assert set(outcomes(torch, "x.as_strided((1,), (1,), 1)")) == {"view"}


@pytest.mark.parametrize(
    ("expression", "error", "words"),
    [
        ("x.view(5)", RuntimeError, "invalid for input of size 16"),
        ("x.shape", TypeError, "must give tensors or arrays"),
        ("x[:0]", ValueError, "no elements"),
        ("y.t()", NameError, "'y'"),
        ("x.t(", SyntaxError, "never closed"),
    ],
)
def test_a_question_with_no_answer_is_refused_by_name(expression, error, words):
    with pytest.raises(ValueError, match=f"{error.__name__}: .*{words}") as refusal:
        Survey(tensorkit).ask("x.t()", expression)
    assert str(refusal.value).startswith(f"There is no answer for '{expression}'.")


def test_a_question_must_be_text():
    with pytest.raises(TypeError, match="in quotes"):
        Survey(tensorkit).ask(tensorkit.ones(2))


def test_an_expression_stays_text():
    assert "<b>" not in Survey(tensorkit).ask("x  # <b>")._repr_html_()

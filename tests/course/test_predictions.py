import pytest

from tensorkit.course import predict


@pytest.mark.parametrize(
    ("value", "guess", "status", "words"),
    [
        ("torch.tensor([7, 8])", ..., "blank", "with a list of 2 numbers"),
        ("torch.tensor([7, 8])", [...], "blank", "No prediction yet."),
        ("torch.tensor([7, 8]) > 7", [0, 1], "blank", "a list of 2 numbers, but the answer is a list of 2 bools"),
        ("torch.tensor([7, 8])", 7, "blank", "Your guess is a number, but the answer is a list of 2 numbers."),
        ("torch.tensor([7, 8])", "7, 8", "blank", "Your guess is a string"),
        ("torch.tensor([7, 8])", [7, 8], "right", "As you predicted, it is `[7, 8]`."),
        ("torch.tensor([7, 8])", (7.0, 8.0), "right", "As you predicted"),
        ("torch.tensor([7, 8])", [7], "wrong", "you predicted `[7]`, but it is `[7, 8]`"),
        ("torch.tensor([7, 8])", [7, 9], "wrong", "you predicted `[7, 9]`, but it is `[7, 8]`"),
        ("[torch.tensor(7), torch.tensor(8)]", [7, 8], "right", "`[7, 8]`"),
        ("torch.tensor(1 / 3)", 0.333, "right", "`0.333333`"),
        ("torch.tensor(1 / 3)", 0.3, "wrong", "`0.3`"),
        ("torch.tensor(1000)", 1001, "wrong", "`1000`"),
        ("torch.tensor(0.0) / 0", float("nan"), "right", "`nan`"),
        ("torch.ones(7, 8).shape", ..., "blank", "with a tuple"),
        ("torch.ones(7).shape", (7, 1), "wrong", "but it is `(7,)`"),
        ("torch.ones(1).is_contiguous()", ..., "blank", "with True or False"),
        ("torch.ones(1).is_contiguous()", False, "wrong", "but it is `True`"),
    ],
)
def test_a_guess_is_compared_with_the_value(torch, value, guess, status, words):
    verdict = predict(eval(value, {"torch": torch}), guess=guess)
    assert verdict.status == status
    assert words in verdict.message
    if status == "blank":
        assert "7" not in verdict.message


def test_a_dtype_can_be_predicted(torch):
    assert predict(torch.ones(1).dtype, guess=torch.float32)
    assert predict(torch.ones(1).dtype, guess=torch.float64).status == "wrong"


def test_a_guess_stays_text():
    assert "<code>'&lt;b&gt;&amp;'</code>" in predict("a", guess="<b>&")._repr_html_()


def test_a_number_for_a_shape_is_told_about_the_comma():
    assert "needs its comma" in predict((6,), guess=6).message

"""A module, class or function that an answer returns is judged by what it does when it is called."""

import math

import pytest

import tensorkit
from tensorkit.course import exercise
from tensorkit.course.lessons.training_a_network import make_network

NETWORK = """
class Net(torch.nn.Module):
    def __init__(self, n):
        super().__init__()
        self.layer = torch.nn.Linear(n, 2)

    def forward(self, x):
        return {}
"""
RIGHT_FORWARD = "torch.nn.functional.dropout(self.layer(x).relu(), 0.5, self.training)"
FORWARDS = {
    "torch.nn.functional.dropout(torch.relu(self.layer(x)), training=self.training)": "Right, on 1 input out of 1.",
    "self.layer(x) * 0": "goes wrong. Its output has the right shape, but",
    "torch.nn.functional.dropout(self.layer(x), 0.5, self.training)": "goes wrong. Its output has the right shape",
    "torch.nn.functional.dropout(self.layer(x).relu())": "in evaluation mode goes wrong. Its output has the right",
    f"{RIGHT_FORWARD}.detach()": "Right values, but its output is cut off from the graph.",
    RIGHT_FORWARD.replace("self.layer(x)", "(x @ self.layer.weight.t() + self.layer.bias.detach())"): "`parameter 1`",
    "self.layers(x)": "raises an error.\nAttributeError: ",
}


def defined(library, source, expression):
    scope = {"torch": library}
    exec(source, scope)
    return eval(expression, scope)


@pytest.mark.parametrize("returned", ["lambda n: Net(n)", "lambda n: {'model': (n, Net(n))}", "lambda n: Net"])
@pytest.mark.parametrize("forward", FORWARDS)
def test_a_module_is_called_with_no_help_from_the_author(torch, returned, forward):
    task = exercise(inputs=lambda torch: [5])(defined(tensorkit, NETWORK.format(RIGHT_FORWARD), returned))
    verdict = task.check(defined(torch, NETWORK.format(forward), returned))
    assert FORWARDS[forward] in verdict.message
    assert bool(verdict) == FORWARDS[forward].startswith("Right, on")


def test_a_class_may_be_the_answer_and_may_be_blank():
    task = exercise(inputs=lambda torch: [5])(defined(tensorkit, NETWORK.format(RIGHT_FORWARD), "Net"))
    blank = "class Net(torch.nn.Module):\n    def __init__(self, n): ...\n    def forward(self, x): ..."
    sources = [NETWORK.format(RIGHT_FORWARD), NETWORK.format("self.layer(x) * 0"), blank]
    assert [task.check(defined(tensorkit, source, "Net")).status for source in sources] == ["right", "wrong", "blank"]


def test_the_lessons_network_is_called_on_images(torch):
    source = """
class Sequential(torch.nn.Sequential):
    def forward(self, images):
        return torch.zeros(len(images), self[-1].out_features)
"""
    layers = "torch.nn.Flatten(), torch.nn.Linear(a, b), torch.nn.ReLU(), torch.nn.Linear(b, c)"
    verdict = make_network.check(defined(torch, source, f"lambda a, b, c: Sequential({layers})"))
    assert verdict.message == "Calling your result goes wrong. Its output has the right shape, but 30 wrong values."
    assert "called on input: " in repr(verdict)


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (lambda n: lambda x: (x * n) ** 2, "right"),
        (lambda n: lambda x: x.mul(n).square(), "right"),  # It takes only tensors.
        (lambda n: lambda x: math.pow(x * n, 2), "right"),  # It takes only numbers.
        (lambda n: lambda x: x * n * abs(x * n), "wrong"),
        (lambda n: lambda x, y: x, "wrong"),
        (lambda n: n, "wrong"),
    ],
)
def test_a_function_is_called(answer, status):
    assert exercise(inputs=lambda torch: [2, 3])(lambda n: lambda x: x * x * n * n).check(answer).status == status


def test_a_class_of_autograd_function_is_applied(torch):
    source = """
class Clip(torch.autograd.Function):
    forward = staticmethod(lambda ctx, x: x.clone())
    backward = staticmethod(lambda ctx, grad: {})
"""
    task = exercise(inputs=lambda torch: [()])(defined(tensorkit, source.format("grad.clamp(max=2)"), "lambda: Clip"))
    assert task.check(defined(torch, source.format("2 - (2 - grad).relu()"), "lambda: Clip"))
    assert "gradient that reaches `input`" in task.check(defined(torch, source.format("grad"), "lambda: Clip")).message


def test_an_answer_must_take_every_input_that_the_author_gives():
    task = exercise(inputs=lambda torch: [2], result_inputs=lambda torch, n: ["ab", [n]])(lambda n: lambda x: x * n)
    assert task.check(lambda n: lambda x: x + x)
    assert task.check(lambda n: lambda x: "".join([x] * n)).message.startswith("Calling your result raises an error.")


def test_a_module_that_could_not_be_called_is_said_to_be_untested():
    task = exercise(inputs=lambda torch: [2])(lambda n: tensorkit.nn.ModuleList([tensorkit.nn.Linear(n, n)]))
    assert task.check(task._solution).message.endswith("so its `forward` is untested.")


def test_a_librarys_function_that_could_not_be_called_must_be_the_same_one():
    task = exercise(inputs=lambda torch: [()])(lambda: tensorkit.optim.Adam)
    assert task.check(lambda: tensorkit.optim.Adam)
    assert task.check(lambda: tensorkit.optim.SGD).message.startswith("Your result is `the class SGD`, but should")


@pytest.mark.parametrize(
    ("solution", "result_inputs", "message"),
    [
        (lambda n: lambda text: text.upper(), None, "Give the arguments to try as result_inputs="),
        (lambda n: n, lambda torch, n: [1], "returns nothing that can be called"),
        (lambda n: abs, lambda torch, n: 1, "result_inputs= must return a list"),
        (lambda n: abs, [1], "result_inputs= must be a function"),
    ],
)
def test_an_author_is_told_what_is_missing(solution, result_inputs, message):
    with pytest.raises((TypeError, ValueError), match=message):
        exercise(inputs=lambda torch: [2], result_inputs=result_inputs)(solution).check(solution)

"""Lessons 14 and 15 as a learner would fill them in. These are the answers that their prose goes on to explain."""

from notebooks.answering import work_through

WRITES = {
    "edited": "False",
    "saved-shares": "True",
    "which-survive": "[True, False, True, False]",
    "saved-by-another": "False",
    "exercise-shares": "scores.exp() / scores.exp().sum()",
    "history-moves": "5",
    "counting": "3",
    "exercise-writes-to": "[x._version, action(x)][0] < x._version",
    "part-written": "[0, 2, 20]",
    "exercise-roots": "areas.sqrt() * (torch.arange(len(areas)) != position)",
    "next-door": "False",
    "exercise-balances": "start * growth ** torch.arange(years + 1)",
    "four-writes-tried": "[False, False, True, True]",
    "data-overwritten": "50",
}
WRITES_CLAIMS = """
def needs(operation, other_requires_grad=True):
    "Whether a write to the input breaks the backward pass, and whether a write to the result does."
    broken = []
    for which in range(2):
        x = torch.ones(2, 2, requires_grad=True).clone()
        both = x, operation(x, torch.ones(2, 2, requires_grad=other_requires_grad))
        both[which].add_(1)
        broken.append(not backward_works(both[1]))
    return broken

for code, saved in [
    ("x + y; x - y; x * 2; x.sum(); x.clone()", [False, False]),
    ("x**2; x.log(); x.sin(); x * y; x @ y", [True, False]),
    ("x.sqrt(); x.exp(); x.tanh(); x.relu()", [False, True]),
]:
    for expression in code.split(";"):
        assert needs(eval("lambda x, y:" + expression)) == saved, expression
assert needs(torch.mul, False) == needs(torch.matmul, False) == [False, False]

growth, table = torch.tensor(1.1, requires_grad=True), torch.tensor([100.0, 0.0, 0.0])
for year in range(2):
    table[year + 1] = table[year].clone() * growth
assert backward_works(table)

x = torch.tensor(3.0, requires_grad=True)
unsaved = x * 2
with torch.no_grad():
    unsaved *= 5
assert backward_works(unsaved) and x.grad == 2
try:
    (growth * 2).resize_(3)
except RuntimeError as problem:
    assert "cannot resize variables that require grad" in str(problem)
else:
    raise AssertionError("A tensor in a graph was resized.")
"""

SURPRISES = {
    "nan-arithmetic": "[False, False, True, True]",
    "norm": "False",
    "exercise-distances": "((positions**2).sum(1) + 1e-12).sqrt()",
    "where-backward": "[False, True]",
    "exercise-speeds": "km * (hours > 0) / (hours + (hours == 0))",
    "at-the-kink": "[0, 1, 0.5]",
    "weighted": "[52, 32]",
    "exercise-jacobian-row": "torch.autograd.functional.jacobian(f, torch.tensor(values))[row]",
    "steady": "False",
    "exercise-second-derivative": "torch.autograd.functional.hessian(f, torch.tensor(number))",
    "changing": "2",
    "exercise-soft-landing": "[t := position @ position, t.register_hook(lambda g: g.clamp(0, limit))][0] ** 0.5",
}
SURPRISES_CLAIMS = """
import warnings

assert gradient_at(torch.abs, 0.0) == 0
assert not gradient_at(torch.round, [i / 4 for i in range(-8, 9)]).any()
assert gradient_at(lambda x: x.clamp(min=0, max=1), [-1.0, 0.5, 2.0]).tolist() == [0, 1, 0]

def complaint(function):
    try:
        function()
    except RuntimeError as problem:
        return str(problem)

def acceleration_at(pace, **options):
    t = torch.tensor(2.0, requires_grad=True)
    return torch.autograd.grad(torch.autograd.grad(pace * t, t, create_graph=True), t, **options)

assert "does not require grad" in complaint(lambda: acceleration_at(3))
assert "does not require grad" in complaint(lambda: acceleration_at(3, allow_unused=True))
assert "not have been used in the graph" in complaint(lambda: acceleration_at(pace))

with warnings.catch_warnings(record=True, action="always") as heard, torch.autograd.detect_anomaly():
    assert "'PowBackward0' returned nan" in complaint(lambda: gradient_at(expressions["by hand"], [0.0, 0.0]))
assert "Anomaly Detection has been enabled" in str(heard[0].message)
"""


def test_a_learner_can_finish_in_place_writes(torch):
    work_through("in-place-writes", torch, WRITES, ("as_tensor(buffer)", "as_tensor(buffer).clone()"), WRITES_CLAIMS)


def test_a_learner_can_finish_surprising_gradients(torch):
    fix = "x.exp()", "torch.where(x > 20, 0, x).exp()"
    work_through("surprising-gradients", torch, SURPRISES, fix, SURPRISES_CLAIMS)

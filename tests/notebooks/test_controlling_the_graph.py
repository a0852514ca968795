"""The lesson as a learner would fill it in. These are the answers that its prose goes on to explain."""

from notebooks.answering import work_through

ANSWERS = {
    "scaled": "False",
    "which-leaves": "[False, False, True, True]",
    "exercise-parameter": "(values * scale).float().requires_grad_()",
    "no-grad": "[True, False, False]",
    "exercise-evaluate": "x @ weights if training else x.detach() @ weights.detach()",
    "clone-or-detach": "[6, 3]",
    "detach-write": "[1, 0]",
    "data-hidden": "200",
    "running-total": "False",
    "exercise-average": "torch.stack(losses).mean().item()",
    "retained": "12",
    "exercise-next-level": "(1 - gain) * level.item() + gain * reading",
}
CLAIMS = """
from tensorkit.explain import shares_memory
w = torch.ones(2, requires_grad=True)
rows = [w.view(-1), w.clone(), w.detach(), w.data, w.detach().clone()]
assert [shares_memory(w, row) for row in rows] == [True, False, True, True, False]
assert [row.requires_grad for row in rows] == [True, True, False, False, False]
with torch.no_grad():
    w += 1
assert [row._version for row in rows] == [1, 0, 1, 0, 0]
with torch.inference_mode():
    strict = w * 2
try:
    w * strict
except RuntimeError as problem:
    assert "cannot be saved for backward" in str(problem)
else:
    raise AssertionError("A graph saved an inference tensor.")
"""


def test_a_learner_can_get_everything_right(torch):
    work_through("controlling-the-graph", torch, ANSWERS, ("weights.detach()", "weights.clone().detach()"), CLAIMS)

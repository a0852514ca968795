"""The lesson as a learner would fill it in. These are the answers that its prose goes on to explain."""

from notebooks.answering import work_through

ANSWERS = {
    "nudge-square": "10",
    "exercise-slope": "f(x + eps) / eps - f(x) / eps",
    "chain-nudge": "-24",
    "exercise-rate-gradient": "2 * (rate * km - paid) * km",
    "rate-afterwards": "2",
    "exercise-exact-slope": "(x := torch.tensor(number).requires_grad_(), f(x).backward())[0].grad",
    "tracked": "[False, True, False, False]",
    "two-paths": "7",
    "diamond": "14",
    "exercise-two-rides": "rate_gradient(rate, km1, paid1) + rate_gradient(rate, km2, paid2)",
    "broadcast": "3",
}
CLAIMS = """
assert km.grad is None and paid.grad is None
assert rates.grad.tolist() == [376, 402, 400]
"""


def test_a_learner_can_get_everything_right(torch):
    work_through("gradients-and-graphs", torch, ANSWERS, (".sum().item()", ".sum()"), CLAIMS)

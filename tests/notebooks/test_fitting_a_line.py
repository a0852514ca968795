"""The lesson as a learner would fill it in. These are the answers that its prose goes on to explain."""

from notebooks.answering import work_through

STEP = """for p in parameters:
        with torch.no_grad():
            p.sub_(p.grad * lr)"""
PIECES = """rate.grad = torch.zeros_like(rate)
    for km, paid in rides:
        (rate * km - paid).square().backward()"""
FIT = """by_hand(t, distance, lr, steps)


def by_hand(t, distance, lr, steps):
    a = 0.0
    for _ in range(steps):
        a -= lr * (2 * (a * t**2 - distance) * t**2).mean().item()
    return a"""
ANSWERS = {
    "exercise-loss": "(predicted - actual.unsqueeze(1)).square().mean()",
    "direction": "False",
    "rebind": "False",
    "exercise-step": STEP,
    "accumulation": "12",
    "exercise-pieces": PIECES,
    "uncleared": "False",
    "too-fast": "False",
    "exercise-fit": FIT,
}
FIX = ("loss.backward()\n        weights.grad.zero_()", "weights.grad = None\n        loss.backward()")
CLAIMS = """
assert loss_of(*descend(lr=0.1, steps=150)[-1]) < 0.1
losses = torch.stack([loss_of(*place) for place in descend(lr=0.25, steps=2000)])
assert losses.isinf().any() and losses[-1].isnan()
"""


def test_a_learner_can_get_everything_right(torch):
    work_through("fitting-a-line", torch, ANSWERS, FIX, CLAIMS)

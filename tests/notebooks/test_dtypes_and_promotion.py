"""The lesson as a learner would fill it in. These are the answers that its prose goes on to explain."""

from notebooks.answering import work_through

ANSWERS = {
    "brighten-pixels": "44",
    "compare": "1",
    "truncate": "[0, 2, -1]",
    "cast-sharing": "[1, 0, 3]",
    "exercise-brighten": "(image.float() + amount).clamp(0, 255).byte()",
    "exercise-to-pixels": "(255 * image + 0.5).byte()",
    "digits": "0",
    "kind": "torch.float16",
    "rank": "torch.float32",
    "exercise-accuracy": "(guesses == labels).sum() / len(labels)",
    "assign": "[3, 8, 9]",
    "exercise-apply-weights": "torch.tensor(table).type_as(weights) @ weights",
}
CLAIMS = """
from tensorkit.explain import promotion
assert [torch.short, torch.int, torch.long] == [torch.int16, torch.int32, torch.int64]
assert [torch.half, torch.float, torch.double] == [torch.float16, torch.float32, torch.float64]
assert 3e38 < torch.finfo(torch.bfloat16).max < torch.finfo(torch.float32).max < 4e38
assert torch.tensor(2.5).round() == 2
assert (lengths * torch.tensor([0.5], dtype=torch.float64)).dtype == torch.float64
for release in ["1.2", "1.3"]:
    assert abs(promotion("sub", 3.14, whole.float(), release=release).result.item() - 0.14) < 1e-6
"""


def test_a_learner_can_get_everything_right(torch):
    work_through("dtypes-and-promotion", torch, ANSWERS, ("after - before", "after.int() - before"), CLAIMS)

"""Lessons 21 and 22 as a learner would fill them in, with what their prose claims."""

from notebooks.answering import work_through

DEBUGGING = {
    "first-loss": "2.3",
    "unscaled": "False",
    "exercise-baseline": "F.nll_loss((labels.bincount() / len(labels)).log().expand(len(labels), -1), labels).item()",
    "random-labels": "True",
    "exercise-overfit": "[optimizer.zero_grad() or (loss := F.cross_entropy(model(images), labels)).backward() "
    "or optimizer.step() or loss.item() for _ in range(iterations)]",
    "detached": "2",
    "exercise-gradients": "[name for name, p in model.named_parameters() if p.grad is None or not p.grad.any()]",
    "new-head": "True",
    "exercise-ratio": "[old := weight.clone(), optimizer.step(), (weight - old).norm() / old.norm()][2].item()",
}
DEBUGGING_CLAIMS = """
from tensorkit.explain import diagnose

def kinds(report):
    return [finding.kind for finding in report.findings]

def diagnosed(model, batches, loss_function=F.cross_entropy):
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    with diagnose() as report:
        for x, y in batches:
            optimizer.zero_grad()
            loss_function(model(x), y).backward()
            optimizer.step()
    return kinds(report)

assert F.cross_entropy(model(all_images), all_labels) < 0.5  # The bug hunt, once fixed.
assert diagnosed(Classifier(), zip(all_images[:512].flip(0).split(64), all_labels[:512].split(64))) == []
assert diagnosed(LogProbabilities(), [(images, labels)] * 8, F.nll_loss) != []

probabilities = Classifier()(unscaled).softmax(dim=1)
assert probabilities.amax(dim=1).median() > 0.99 and (probabilities.argmax(dim=1) != labels).sum() > 16
assert round(F.cross_entropy(Classifier()(images).softmax(dim=1), labels).item(), 1) == 2.3
assert round(F.cross_entropy(torch.eye(10), torch.arange(10)).item(), 2) == 1.46

assert (kinds(late_head), kinds(fixed)) == (["parameters-not-optimized"], [])
progress = late_head._run.progress
head = [sample.layers[progress.layers[-1]] for sample in progress.samples]
assert {each.update for each in head} == {0}
assert all(earlier.gradient < later.gradient for earlier, later in zip(head, head[1:]))
"""

INITIALIZATION = {
    "sigmoid": "False",
    "fan-in": "10",
    "exercise-kaiming": "nn.init.kaiming_normal_(torch.empty(fan_out, fan_in))",
    "constant": "True",
    "exercise-batch-norm": "F.batch_norm(x, None, None, gamma, beta, training=True, eps=eps)",
    "neighbors": "False",
    "exercise-layer-norm": "F.layer_norm(x, x.shape[-1:], gamma, beta, eps)",
    "residual-derivative": "1.1",
    "exercise-residual": "residual_forward(x + branches[0](x), branches[1:]) if branches else x",
}
INITIALIZATION_CLAIMS = """
def at_the_start(report, measure):
    progress = report._run.progress
    return [getattr(progress.samples[0].layers[layer], measure) for layer in progress.layers]

def last_loss(report):
    [losses] = report._run.losses.values()
    return losses.last

shrinking, growing = at_the_start(sigmoid, "gradient"), at_the_start(large_tanh, "gradient")
assert len(shrinking) == 13 and shrinking == sorted(shrinking) and shrinking[0] < 1e-9 * shrinking[-1]
assert growing[0] > 100 * growing[-1] and min(at_the_start(large_tanh, "stuck")[:-1]) > 0.5
assert all(2 < last_loss(report) < 2.7 for report in (sigmoid, large_tanh, default))
for report in (kaiming, normalized, residual):
    gradients = at_the_start(report, "gradient")
    assert max(gradients) < 20 * min(gradients) and last_loss(report) < 1.8 and report.findings == []
assert last_loss(residual) < last_loss(kaiming)
spreads = at_the_start(normalized, "spread")[:-1]
assert max(spreads) < 1.2 * min(spreads)

torch.manual_seed(0)
assert abs(nn.Linear(100, 300).weight.var() * 3 * 100 - 1) < 0.05
assert abs(nn.init.xavier_normal_(torch.empty(300, 100)).var() * (100 + 300) / 2 - 1) < 0.05
assert torch.allclose(nn.BatchNorm1d(3)(batch).std(dim=0, correction=0), torch.ones(3), atol=1e-4)
norm.eval()
assert torch.allclose(norm(batch)[:1], norm(batch[:1]))
assert torch.allclose(*nn.LayerNorm(3)(examples)[:2], atol=1e-4)
"""


def test_debugging_a_training_run(torch):
    fix = ("labels.split", "labels[order].split")
    work_through("21-debugging", torch, DEBUGGING, fix, DEBUGGING_CLAIMS)


def test_initialization_and_normalization(torch):
    work_through("22-initialization", torch, INITIALIZATION, (", inplace=True", ""), INITIALIZATION_CLAIMS)

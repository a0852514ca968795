"""Lessons 23 and 28 as a learner would fill them in, with what their prose claims."""

from notebooks.answering import work_through

OPTIMIZERS = {
    "higher": "False",
    "velocity": "10",
    "exercise-momentum": "w - lr * (grad + beta * velocity), grad + beta * velocity",
    "first-step": "[-0.1, -0.1]",
    "exercise-adam": "w - lr * (m := m.lerp(grad, 0.1)) / (1 - 0.9**t) "
    "/ (((v := v.lerp(grad * grad, 0.001)) / (1 - 0.999**t)) ** 0.5 + 1e-8), m, v",
    "overrun": "0.1",
    "exercise-schedule": "(t + 1) / warmup if t < warmup "
    "else math.cos(math.pi / 2 * (t - warmup) / (total - warmup)) ** 2",
    "adam-decay": "[0.1, 0.1]",
    "clipped": "[3, 4]",
    "exercise-clip": "[g * min(1, max_norm / torch.cat([h.flatten() for h in gradients]).norm()) for g in gradients]",
}
SWEEP_FIX = ("    for lr in rates:\n", "    for lr in rates:\n        model = make_model()\n")
OPTIMIZERS_CLAIMS = """
w, velocity = momentum[0], torch.zeros(2)
for point in momentum[1:]:
    w, velocity = momentum_step(w, curvature * w, velocity, 0.02, 0.8)
    assert torch.allclose(w, point, atol=1e-5)
w, m, v = adam[0], torch.zeros(2), torch.zeros(2)
for t in range(1, 31):
    w, m, v = adam_step(w, curvature * w, m, v, t, 0.2)
    assert torch.allclose(w, adam[t], atol=1e-4)

below, above = [descend(ravine, torch.optim.SGD, lr=lr)[-1, 1].abs() for lr in (0.079, 0.081)]
assert below < 1 < above
assert descend(ravine, torch.optim.SGD, lr=0.02, momentum=0.95)[:, 0].max() > 1
assert decay[-1].norm() < no_decay[-1].norm() / 2 and valley(decay[-1]) > valley(no_decay[-1])
assert torch.allclose(decay, descend(lambda w: valley(w) + (w**2).sum(), torch.optim.SGD, lr=0.03), atol=1e-5)
assert torch.allclose(shrinkage(torch.optim.SGD), shrinkage(torch.optim.AdamW))
assert torch.optim.AdamW(model.parameters()).defaults["weight_decay"] == 0.01

optimizer = torch.optim.SGD(model.parameters(), lr=1.0)
scheduler = make_scheduler(optimizer, 4, 14)
for t in range(14):
    assert math.isclose(scheduler.get_last_lr()[0], warmup_cosine(t, 4, 14))
    optimizer.step()
    scheduler.step()

model = make_model()
before = model[0].weight.detach().clone()
train(model, torch.optim.Adam(model.parameters(), lr=0.1), iterations=1)
assert 0.7 < (model[0].weight - before).norm() / before.norm() < 1.5
model = make_model()
at_constant_rate = train(model, torch.optim.Adam(model.parameters(), lr=0.1), iterations=200)
model = make_model()
optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
assert train(model, optimizer, make_scheduler(optimizer, 20, 200), 200) < at_constant_rate / 2
assert not scheduled.findings

def dead_at_the_end(report):
    progress = report._run.progress
    return progress.samples[-1].layers[progress.layers[0]].stuck

assert dead_at_the_end(constant) > 0.5 > dead_at_the_end(scheduled)

assert curve.history["unclipped"][3] > 3 * curve.history["unclipped"][2]
assert curve.history["clipped"][3] < 1.2 * curve.history["clipped"][2]
"""

MEMORY = {
    "state": "8",
    "exercise-bytes": "sum(p.nbytes * (1 + 3 * p.requires_grad) for p in model.parameters())",
    "activations": "8",
    "eval": "8",
    "total": "0",
    "accumulated": "4",
    "exercise-accumulate": "optimizer.zero_grad() or any("
    '(F.cross_entropy(model(x[i : i + size]), labels[i : i + size], reduction="sum") / len(x)).backward() '
    "for i in range(0, len(x), size)) or optimizer.step()",
    "recomputed": "2",
    "lost-updates": "1",
    "exercise-infer": 'torch.autocast("cpu", dtype=torch.bfloat16)(torch.no_grad()(model.forward))(x)',
    "gpt-activations": "True",
    "exercise-batch": "sum(peak_1 + more * (peak_2 - peak_1) <= budget for more in range(100))",
}
EVALUATE_FIX = ("def evaluate", "@torch.no_grad()\ndef evaluate")
MEMORY_CLAIMS = """
def in_mebibytes(sizes):
    return [round(size / MiB, 1) for size in sizes.values()]

assert in_mebibytes(training.at_peak) == [2, 0, 4, 8, 3]
assert adam_bytes(make_model()) == 8 * MiB
assert under_no_grad.at_peak["saved activations"] == 0
assert without_backward.at_end["saved activations"] == 8 * MiB
assert "in main memory" in repr(with_backward)
assert [round(each.peak / MiB) for each in (plain, checkpointed)] == [13, 10]
assert accumulated.at_peak["saved activations"] <= 2 * MiB
assert round(mixed.at_end["saved activations"] / MiB, 1) == 5.4
assert round(1 + torch.finfo(torch.bfloat16).eps, 4) == 1.0078
assert timeline.peak < 3 * MiB

first, second = make_model(), make_model()
first(x[:8]).mean().backward()
checkpoint_sequential(second, 4, x[:8], use_reentrant=False).mean().backward()
assert all(torch.equal(a.grad, b.grad) for a, b in zip(first.parameters(), second.parameters()))

def gpt_peak(*shape):
    gpt.zero_grad()
    tokens = torch.zeros(shape, dtype=torch.long, device="meta")
    with MemoryTimeline() as timeline:
        F.cross_entropy(gpt(tokens).flatten(0, 1), tokens.flatten()).backward()
    return timeline.peak

assert round(gpt_2.at_peak["saved activations"] / (16 * count)) == 6
assert (gpt_2.peak + 8 * count) / (4 * count) > 30
assert "LogSoftmaxBackward0" in repr(gpt_2)
assert gpt_peak(8, 512) < gpt_peak(4, 1024)
"""


def test_optimizers_and_learning_rates(torch):
    work_through("23-", torch, OPTIMIZERS, SWEEP_FIX, OPTIMIZERS_CLAIMS)


def test_the_memory_of_training(torch):
    work_through("28-", torch, MEMORY, EVALUATE_FIX, MEMORY_CLAIMS)

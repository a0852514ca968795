"""The pictures of TrainingView and MemoryTimeline."""

SETUP = """
import tensorkit as torch
from tensorkit import explain, nn
from tensorkit.utils.checkpoint import checkpoint_sequential
from tensorkit_widgets import MemoryTimeline, TrainingView

torch.manual_seed(0)
points = torch.randn(512, 20)
classes = points[:, :3].argmax(1)

def train(activation, initialize=None):
    layers = [nn.Linear(20, 32), *[nn.Linear(32, 32) for _ in range(6)], nn.Linear(32, 3)]
    model = nn.Sequential(layers[0])
    for layer in layers[1:]:
        model.extend([activation(), layer])
        if initialize:
            initialize(layer.weight)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
    with explain.diagnose() as report:
        for step in range(120):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(points), classes).backward()
            optimizer.step()
    return report

def network():
    return nn.Sequential(*[nn.Sequential(nn.Linear(128, 128), nn.ReLU()) for _ in range(9)])

def one_pass(forward, rows=1024):
    model, batch = network(), torch.randn(rows, 128)
    with MemoryTimeline() as view:
        forward(model, batch).sum().backward()
    return view

def evaluate(keep):
    model, batch = network(), torch.randn(512, 128)
    with MemoryTimeline() as view:
        total = 0
        for _ in range(4):
            total += keep(model(batch).mean())
    return view
"""

TWO_RUNS = """sigmoid, kaiming = train(nn.Sigmoid), train(nn.ReLU, nn.init.kaiming_normal_)
TrainingView(sigmoid, kaiming)"""

TIMELINE = """model, batch = network(), torch.randn(512, 128)
optimizer = torch.optim.Adam(model.parameters())
with MemoryTimeline() as view:
    for step in range(2):
        optimizer.zero_grad()
        loss = model(batch).square().mean()
        loss.backward()
        optimizer.step()
view"""

LESS_MEMORY = """run = lambda model, batch: model(batch)
plain, half_batch = one_pass(run), one_pass(run, 512)
checkpointed = one_pass(lambda model, batch: checkpoint_sequential(model, 3, batch, use_reentrant=False))
autocast = one_pass(torch.autocast("cpu", dtype=torch.bfloat16)(run))
MemoryTimeline(plain, half_batch, checkpointed, autocast)"""

SUM_OF_LOSSES = """sum_of_losses, sum_of_items = evaluate(lambda loss: loss), evaluate(lambda loss: loss.item())
with torch.no_grad():
    no_grad = evaluate(lambda loss: loss)
MemoryTimeline(sum_of_losses, sum_of_items, no_grad)"""

PICTURES = {
    "training/two-runs": (TWO_RUNS, None),
    "training/timeline": (TIMELINE, lambda view: view.locator(".moment[data-say*='forward pass']").last.hover()),
    "training/less-memory": (LESS_MEMORY, None),
    "training/sum-of-losses": (SUM_OF_LOSSES, None),
}

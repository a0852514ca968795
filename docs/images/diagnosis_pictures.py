"""The pictures of %%diagnose."""

SETUP = """
import tensorkit as torch
import tensorkit_widgets

torch.manual_seed(0)
x = torch.randn(64, 3)
y = x.sum(1)
"""

TRAINING = """%%diagnose
model = torch.nn.Linear(3, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for epoch in range(20):
    predictions = model(x)
    loss = ((predictions - y) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()"""

PICTURES = {"diagnosis/finding": (TRAINING, None)}

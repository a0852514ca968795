import torch
import torch.nn as nn

torch.manual_seed(16)
x = torch.linspace(-2, 2, 90).unsqueeze(1)
y = torch.sin(2 * x) + 0.1 * torch.randn_like(x)
model = nn.Sequential(nn.Linear(1, 48), nn.Tanh(), nn.Dropout(0.1), nn.Linear(48, 1))
optimizer = torch.optim.Adam(model.parameters(), lr=0.03)
for _ in range(150):
    optimizer.zero_grad()
    loss = nn.functional.mse_loss(model(x), y)
    loss.backward()
    optimizer.step()


@torch.no_grad()
def predict_with_uncertainty(inputs, draws=30):
    model.eval()
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.train()
    samples = torch.stack([model(inputs) for _ in range(draws)])
    model.eval()
    return samples.mean(0), samples.std(0)


mean, spread = predict_with_uncertainty(torch.tensor([[0.0], [1.0], [5.0]]))
print("loss", loss.item(), "mean", mean.flatten().tolist(), "spread", spread.flatten().tolist())

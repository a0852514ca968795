import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(20)
x = torch.randn(200, 6)
y = (x @ torch.randn(6, 4)).argmax(1)
teacher = nn.Sequential(nn.Linear(6, 48), nn.ReLU(), nn.Dropout(0.2), nn.Linear(48, 4))
student = nn.Linear(6, 4)


def optimise(model, objective, steps):
    optimizer = torch.optim.Adam(model.parameters(), lr=0.03)
    for _ in range(steps):
        optimizer.zero_grad()
        objective(model(x)).backward()
        optimizer.step()


def distillation(logits, temperature=3.0):
    with torch.no_grad():
        soft = F.softmax(teacher(x) / temperature, dim=1)
    return 0.7 * temperature ** 2 * F.cross_entropy(logits / temperature, soft) + 0.3 * F.cross_entropy(logits, y)


optimise(teacher, lambda logits: F.cross_entropy(logits, y), 40)
teacher.eval()
optimise(student, distillation, 80)
print("student accuracy", (student(x).argmax(1) == y).float().mean().item())

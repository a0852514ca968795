import torch
import torch.nn as nn

torch.manual_seed(28)
truth = torch.randn(5, 3)
clients = []
for _ in range(3):
    features = torch.randn(50, 5) + 0.5 * torch.randn(5)
    clients.append((features, (features @ truth).argmax(1)))


def make_model():
    return nn.Sequential(nn.Linear(5, 12), nn.Tanh(), nn.Linear(12, 3))


def local_update(weights, features, labels):
    local = make_model()
    local.load_state_dict(weights)
    sgd = torch.optim.SGD(local.parameters(), lr=0.3)
    for _ in range(5):
        sgd.zero_grad()
        nn.functional.cross_entropy(local(features), labels).backward()
        sgd.step()
    return local.state_dict()


server = make_model()
for communication_round in range(8):
    updates = [local_update(server.state_dict(), *client) for client in clients]
    server.load_state_dict({key: torch.stack([u[key] for u in updates]).mean(0) for key in updates[0]})
with torch.no_grad():
    print([round((server(f).argmax(1) == l).float().mean().item(), 2) for f, l in clients])

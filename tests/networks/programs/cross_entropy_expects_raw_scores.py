"""CrossEntropyLoss applies softmax itself, so feeding it probabilities puts a floor under the loss."""

import torch

criterion = torch.nn.CrossEntropyLoss()
scores = torch.tensor([[5.0, 1.0, -1.0], [0.0, -2.0, 4.0]])
labels = torch.tensor([0, 2])
print(criterion(scores, labels))
print(criterion(scores.softmax(dim=1), labels))
print(criterion((scores * 50).softmax(dim=1), labels))
try:
    criterion(scores, torch.tensor([0, 3]))
    print("no error")
except Exception as e:
    print(type(e).__name__, "is out of bounds" in str(e))

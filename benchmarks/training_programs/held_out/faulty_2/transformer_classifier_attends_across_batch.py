import torch
import torch.nn as nn

torch.manual_seed(8)


class SentenceClassifier(nn.Module):
    def __init__(self, vocab=12, width=16, length=7):
        super().__init__()
        self.tokens = nn.Embedding(vocab, width)
        self.positions = nn.Parameter(0.1 * torch.randn(length, width))
        self.block = nn.TransformerEncoderLayer(width, 2, 32, dropout=0.0)  # fix: self.block = nn.TransformerEncoderLayer(width, 2, 32, dropout=0.0, batch_first=True)
        self.classify = nn.Linear(width, 2)

    def forward(self, ids):
        hidden = self.block(self.tokens(ids) + self.positions)  # also
        return self.classify(hidden[:, 0])


def sentences(n):
    ids = torch.randint(1, 12, (n, 7))
    ids[:, 0] = 0
    return ids, (ids == 5).any(dim=1).long()


model = SentenceClassifier()
optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3)
loss_fn = nn.CrossEntropyLoss()
for step in range(80):
    ids, labels = sentences(24)
    loss = loss_fn(model(ids), labels)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad(set_to_none=True)

model.eval()
with torch.inference_mode():
    ids, labels = sentences(200)
    print("test accuracy:", model(ids).argmax(-1).eq(labels).float().mean().item())

import torch
from torch import nn

torch.manual_seed(38)
VOCAB, LEN, DIM = 13, 10, 24


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.emb = nn.Embedding(VOCAB, DIM)
        self.where = nn.Embedding(LEN, DIM)
        self.block = nn.TransformerEncoderLayer(DIM, 2, 48, dropout=0.1, batch_first=True, norm_first=True)
        self.unembed = nn.Linear(DIM, VOCAB, bias=False)
        self.unembed.weight = self.emb.weight
        nn.init.normal_(self.emb.weight, std=0.1)
        nn.init.normal_(self.where.weight, std=0.1)

    def forward(self, tokens):
        n = tokens.shape[1]
        mask = torch.full((n, n), float("-inf")).triu(1)
        return self.unembed(self.block(self.emb(tokens) + self.where(torch.arange(n)), src_mask=mask))


model = Decoder()
opt = torch.optim.AdamW(model.parameters(), lr=0.01)
for step in range(90):
    seq = (torch.randint(VOCAB, (16, 1)) + 3 * torch.arange(LEN + 1)) % VOCAB
    loss = nn.functional.cross_entropy(model(seq[:, :-1]).transpose(1, 2), seq[:, 1:])
    opt.zero_grad()
    loss.backward()
    opt.step()

model.eval()
text = torch.tensor([[2]])
with torch.no_grad():
    for _ in range(6):
        text = torch.cat([text, model(text)[:, -1].argmax(-1, keepdim=True)], dim=1)
print(loss.item(), text.tolist())

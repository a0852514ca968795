import torch
from torch import nn

torch.manual_seed(13)


def squares(count):
    masks = torch.zeros(count, 1, 10, 10)
    for mask in masks:
        top, left = torch.randint(0, 6, (2,)).tolist()
        mask[:, top:top + 4, left:left + 4] = 1
    return masks + 0.4 * torch.randn_like(masks), masks


class DiceLoss(nn.Module):
    def forward(self, logits, masks):
        predicted = torch.sigmoid(logits).round()  # fix: predicted = torch.sigmoid(logits)
        overlap = (predicted * masks).sum(dim=(1, 2, 3))
        area = (predicted + masks).sum(dim=(1, 2, 3))
        return 1 - ((2 * overlap + 1) / (area + 1)).mean()


images, masks = squares(48)
segmenter = nn.Sequential(nn.Conv2d(1, 6, 3, padding=1), nn.LeakyReLU(0.1), nn.Conv2d(6, 1, 3, padding=1))
criterion = DiceLoss()
optimizer = torch.optim.Adam(segmenter.parameters(), lr=0.01)
for epoch in range(16):
    for start in range(0, 48, 16):
        optimizer.zero_grad()
        loss = criterion(segmenter(images[start:start + 16]), masks[start:start + 16])
        loss.backward()
        optimizer.step()
    if epoch % 5 == 0:
        print(f"[{epoch}] dice loss {loss.item():.3f}")

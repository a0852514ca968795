import torch

torch.manual_seed(27)
pigments = torch.rand(30, 12)
recipe = torch.zeros(12)
recipe[:3] = torch.tensor([0.5, 0.3, 0.2])
measured = pigments @ recipe + 0.1 * torch.randn(30)

amounts = torch.full((12,), 1 / 12, requires_grad=True)
opt = torch.optim.SGD([amounts], lr=0.1, momentum=0.5)

for iteration in range(300):
    opt.zero_grad()
    misfit = torch.mean((pigments @ amounts - measured) ** 2)
    misfit.backward()
    opt.step()
    with torch.no_grad():
        amounts.clamp(min=0)  # fix: amounts.clamp_(min=0)

print("misfit", misfit.item())
print("smallest amount", amounts.min().item())

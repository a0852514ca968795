import torch

torch.manual_seed(36)
spectra = torch.rand(8, 25)
amounts = torch.tensor([0.0, 1.5, 0.0, 0.0, 0.7, 0.0, 2.0, 0.0])
observed = amounts @ spectra + 0.3 * torch.randn(25)


class Unmixer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.amounts = torch.nn.Parameter(torch.full((8,), 0.5))

    def forward(self, library):
        return self.amounts @ library

    @torch.no_grad()
    def project(self):
        self.amounts.clamp(min=0)  # fix: self.amounts.clamp_(min=0)


unmixer = Unmixer()
optimizer = torch.optim.SGD(unmixer.parameters(), lr=0.1, momentum=0.8)
for iteration in range(150):
    optimizer.zero_grad()
    residual = torch.nn.functional.mse_loss(unmixer(spectra), observed)
    residual.backward()
    optimizer.step()
    unmixer.project()
print("residual", residual.item(), "smallest amount", unmixer.amounts.min().item())

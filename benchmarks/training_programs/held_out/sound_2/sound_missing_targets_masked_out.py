import numpy as np
import torch

rng = np.random.default_rng(26)
torch.manual_seed(26)
compounds = rng.normal(size=(150, 7))
assays = compounds @ rng.normal(size=(7, 3))
assays[rng.random(assays.shape) < 0.3] = np.nan
assays = (assays - np.nanmean(assays, 0)) / np.nanstd(assays, 0)
X, Y = torch.as_tensor(compounds).float(), torch.as_tensor(assays).float()

model = torch.nn.Linear(7, 3)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.5, nesterov=True)
for epoch in range(15):
    for rows in np.array_split(rng.permutation(150), 5):
        measured = ~Y[rows].isnan()
        loss = torch.nn.functional.mse_loss(model(X[rows])[measured], Y[rows][measured])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
predictions = model(X).detach().numpy()
print("RMSE on measured values", np.sqrt(np.nanmean((predictions - assays) ** 2)))

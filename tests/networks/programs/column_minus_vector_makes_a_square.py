"""An (N, 1) prediction against an (N,) target broadcasts to (N, N), so a perfect fit has a loss."""

import warnings

import torch

target = torch.tensor([1.0, 4.0, 7.0])
guess = target.unsqueeze(1)
print(guess - target)
print(((guess - target) ** 2).mean(), (guess == target).float().mean())
with warnings.catch_warnings(record=True) as seen:
    warnings.simplefilter("always")
    print(torch.nn.functional.mse_loss(guess, target))
print([(w.category.__name__, "Using a target size" in str(w.message)) for w in seen])
print(torch.nn.functional.mse_loss(guess.squeeze(1), target))

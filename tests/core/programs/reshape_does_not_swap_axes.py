"""reshape and permute can give one shape with different contents, and neither moves data here."""

import torch

pixels = torch.tensor([[[1, 10, 100], [2, 20, 200]], [[3, 30, 300], [4, 40, 400]]])
channels = pixels.permute(2, 0, 1)
scrambled = pixels.reshape(3, 2, 2)
print(channels.shape == scrambled.shape, torch.equal(channels, scrambled))
print(channels[1])
print(scrambled[1])
print(channels.stride(), scrambled.stride())
print(channels.data_ptr() == pixels.data_ptr(), scrambled.data_ptr() == pixels.data_ptr())

"""Tensor.to returns a result and leaves the tensor alone, while Module.to changes the module."""

import torch

data = torch.tensor([1.0, 2.0])
data.to(torch.float64)
print(data.dtype, data.device)
print(data.to("cpu") is data, data.cpu() is data, data.to("cpu", copy=True) is data)
layer = torch.nn.Linear(2, 2)
print(layer.to(torch.float64) is layer, layer.weight.dtype, layer.weight.is_leaf)
print(repr(torch.device("cpu")), data.device == torch.device("cpu"), data.device == "cpu")
try:
    torch.device("gpu")
    print("no error")
except Exception as e:
    print(type(e).__name__, "Expected one of cpu" in str(e))

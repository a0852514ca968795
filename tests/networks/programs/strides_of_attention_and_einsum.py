"""The strides of these results decide whether a later view() works."""

import torch

heads = torch.ones(2, 3, 2, 4).transpose(1, 2)
mixed = torch.nn.functional.scaled_dot_product_attention(heads, heads, heads)
for result in (mixed.transpose(1, 2), torch.einsum("ij,jk->ki", torch.ones(2, 3), torch.ones(3, 4))):
    try:
        print(result.stride(), result.view(-1).shape)
    except RuntimeError as e:
        print(result.stride(), type(e).__name__)

"""All of a model's parameters as one long vector."""

from __future__ import annotations

from collections.abc import Iterable

from ...boundary import public
from ...core.tensor import Tensor
from ...ops import checks
from ...ops.indexing.joining import cat


@public
def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """The parameters, flattened and joined. A new tensor.

    >>> nn.utils.parameters_to_vector(nn.Linear(3, 2).parameters()).shape
    torch.Size([8])
    """
    return cat([each.reshape(-1) for each in parameters])


@public
def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """Point each parameter at its part of the vector, whose memory it then shares.

    >>> layer = nn.Linear(1, 1)
    >>> nn.utils.vector_to_parameters(tensor([2.0, 3.0]), layer.parameters())
    >>> layer.bias.item()
    3.0
    """
    params = list(parameters)
    sizes = [each.numel() for each in params]
    if sum(sizes) > len(checks.tensor(vec)):
        raise RuntimeError(f"The vector has {len(vec)} elements, but the parameters have {sum(sizes)}")
    for each, part in zip(params, vec.detach()[: sum(sizes)].split(sizes), strict=False):
        each.data = part.view_as(each)

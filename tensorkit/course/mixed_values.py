"""An input on which few wrong answers give the right result by chance."""

import math
from typing import Any


def mixed(torch: Any, *shape: int) -> Any:
    """Floats of both signs, in no order and mostly with fractions. They are quarters, so that a learner can read them.

    >>> mixed(torch, 2, 3).tolist()
    [[-2.75, 1.5, -1.5], [2.75, -0.25, -3.25]]
    """
    quarters = [(3 + 17 * i) % 29 - 14 for i in range(math.prod(shape))]
    return torch.tensor(quarters).reshape(shape) / 4

"""The old `range`. It has a file of its own, because its name hides Python's."""

from __future__ import annotations

import math
from typing import Unpack

from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...hints import Number
from .. import checks
from ..creation.factories import OptionsWithOut, create
from ..creation.ranges import check_steps, chosen_dtype, filled


@public
def range(start: Number, end: Number, step: Number = 1, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new vector of floats that counts from `start` up to and including `end`. Prefer `arange`.

    >>> torch.range(0, 3)
    tensor([0., 1., 2., 3.])
    """
    warn("torch.range is deprecated: unlike Python's range, it includes the end. Use arange().")
    start, end, step = (checks.number(each) for each in (start, end, step))
    dtype = chosen_dtype(options, dtypes.default)
    check_steps(start, end, step)
    count = math.floor((end - start) / step) + 1
    return create((count,), filled(lambda positions, _: start + positions * step), dtype, **options)

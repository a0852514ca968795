"""The old `range`. It has a file of its own, because its name hides Python's."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Unpack

from .. import dtypes
from ..boundary import public
from ..hints import Number
from ..lines import warn
from . import checks
from .creation import OptionsWithOut, create
from .ranges import check_steps, chosen_dtype, filled

if TYPE_CHECKING:
    from .._tensor import Tensor


@public
def range(start: Number, end: Number, step: Number = 1, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new vector of floats that counts from `start` up to and including `end`. Prefer `arange`.

    >>> torch.range(0, 3)
    tensor([0., 1., 2., 3.])
    """
    warn("torch.range is deprecated: unlike Python's range, it includes the end. Use arange().")
    start, end, step = (checks.number(each) for each in (start, end, step))
    dtype = chosen_dtype(options, dtypes.get_default_dtype())
    check_steps(start, end, step)
    count = math.floor((end - start) / step) + 1
    return create((count,), filled(lambda positions, _: start + positions * step), dtype, **options)

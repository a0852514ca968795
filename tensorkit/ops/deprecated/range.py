"""The old `range`. It has a file of its own, because its name hides Python's."""

from __future__ import annotations

import math
from typing import Unpack

from ...boundary import public
from ...core.op import apply
from ...core.tensor import Tensor
from ...devices import registry
from ...errors.lines import warn
from ...hints import Number
from .. import checks
from ..creation.options import OptionsWithOut, finish, requested
from ..creation.ranges import Range, check_steps


@public
def range(start: Number, end: Number, step: Number = 1, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new vector of floats that counts from `start` up to and including `end`. Prefer `arange`.

    >>> torch.range(0, 3)
    tensor([0., 1., 2., 3.])
    """
    warn("torch.range is deprecated: unlike Python's range, it includes the end. Use arange().")
    start, end, step = (checks.number(each) for each in (start, end, step))
    check_steps(start, end, step)
    count = math.floor((end - start) / step) + 1
    return finish(apply(Range(requested((count,), None, registry.default, **options)), start, step), options)

"""The window of a convolution or a pooling, which says where to draw the padding.

The links do not come from here. A window is drawn only if it covers just the elements that the links found.
"""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..inspect.footprints import Index
from .tape import Step


@dataclass(frozen=True)
class Window:
    """Each field but the first has an entry for each of the last axes, along which the window slides."""

    kind: str  # "conv", "max_pool" or "avg_pool"
    size: Index
    stride: Index
    dilation: Index
    before: Index  # Cells of padding.
    after: Index

    def covers(self, result: Index) -> list[Index]:
        """The places under the window, in the kernel's order. Those in the padding are below 0 or past the end."""
        axes = []
        for dim, at in enumerate(result[-len(self.size) :]):
            start = at * self.stride[dim] - self.before[dim]
            axes.append([start + step * self.dilation[dim] for step in range(self.size[dim])])
        return list(itertools.product(*axes))

    def is_padding(self, place: Index, shape: Index) -> bool:
        """Whether a place is outside the input but within its padding. With `ceil_mode` it can be beyond both."""
        ends = list(zip(place, shape[-len(place) :], self.after, strict=True))
        return not is_inside(place, shape) and all(at < size + after for at, size, after in ends)


def is_inside(place: Index, shape: Index) -> bool:
    return all(0 <= at < size for at, size in zip(reversed(place), reversed(shape), strict=False))


def window_of(step: Step) -> Window | None:
    if not (match := re.fullmatch(r"(conv|max_pool|avg_pool)([123])d(_with_indices)?", step.name)):
        return None
    kind, dims = match[1], int(match[2])

    def each_axis(setting: Any) -> Index:
        numbers = tuple(map(int, setting)) if isinstance(setting, Sequence) else (int(setting),)
        return numbers * dims if len(numbers) == 1 else numbers

    if kind == "conv":
        size, stride = step.operands[1].ids.shape[-dims:], each_axis(step.setting(3, "stride", 1))
        padding, dilation = step.setting(4, "padding", 0), each_axis(step.setting(5, "dilation", 1))
    else:
        size = each_axis(step.setting(1, "kernel_size"))
        stride, padding = each_axis(step.setting(2, "stride") or size), step.setting(3, "padding", 0)
        dilation = each_axis(step.setting(4, "dilation", 1) if kind == "max_pool" else 1)
    if padding == "same":
        totals = [gap * (length - 1) for gap, length in zip(dilation, size, strict=True)]
        return Window(kind, size, stride, dilation, tuple(n // 2 for n in totals), tuple(n - n // 2 for n in totals))
    padding = each_axis(0 if padding == "valid" else padding)
    return Window(kind, size, stride, dilation, padding, padding)

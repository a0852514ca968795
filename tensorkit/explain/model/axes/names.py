"""Axes in words, with the names that the learner gave to the inputs' axes."""

from collections.abc import Mapping
from typing import TypeAlias

from .factors import Axis, Dim, Factor, InputAxis

AxisNames: TypeAlias = Mapping[InputAxis, str]


def input_axis_name(axis: InputAxis, names: AxisNames) -> str:
    return names.get(axis) or f"axis {axis.dim} of {axis.input}"


def followed_names(axis: Axis, names: AxisNames) -> list[str]:
    """There are two if, say, the batch was lined up with time. A mask's unnamed axis adds nothing to the input's."""
    named = [each for each in axis.inputs if each in names]
    telling = named or [each for each in axis.inputs if each.input == axis.inputs[0].input]
    return list(dict.fromkeys(input_axis_name(each, names) for each in telling))


def dim_name(dim: Dim, names: AxisNames) -> str:
    return " × ".join(_factor_name(factor, names) for factor in dim) or "size 1 only"


def _factor_name(factor: Factor, names: AxisNames) -> str:
    name = " lined up with ".join(followed_names(factor.axis, names)) or factor.axis.meaning
    if not name or factor.is_whole:
        return name or "unknown"
    return f"groups of {factor.stride} ({name})" if factor.stride > 1 else f"within a group ({name})"

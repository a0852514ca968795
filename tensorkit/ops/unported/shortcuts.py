"""Temporary."""

from .apply import apply_view as transposed
from .elementwise import pointwise

__all__ = ["binary", "transposed", "unary"]


def unary(node, input, out=None):
    return pointwise(node, input, out=out)


def binary(node, input, other, out=None):
    return pointwise(node, input, other, out=out)

"""Temporary: operations with no rule."""

from ...core.op import Op


class Node(Op):
    def __new__(cls, *values, **named):
        op = object.__new__(cls)
        vars(op).update(zip(cls.settings, values), **named)
        return op

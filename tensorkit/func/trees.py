"""The transforms take and give trees: tuples, lists and dicts, nested to any depth. Anything else is a leaf."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any


def leaves(tree: Any) -> list[Any]:
    if isinstance(tree, dict | list | tuple):
        return [leaf for child in (tree.values() if isinstance(tree, dict) else tree) for leaf in leaves(child)]
    return [tree]


def rebuilt(tree: Any, new_leaves: Iterable[Any]) -> Any:
    """A tree of the same form, with other leaves."""
    supply: Iterator[Any] = iter(new_leaves)
    if isinstance(tree, dict):
        copy = tree.copy()
        copy.update({key: rebuilt(child, supply) for key, child in tree.items()})
        return copy
    if isinstance(tree, list | tuple):
        return getattr(type(tree), "_make", type(tree))([rebuilt(child, supply) for child in tree])
    return next(supply)


def spread(values: Any, tree: Any) -> list[Any] | None:
    """A value for each leaf of `tree`, where a leaf of `values` serves a whole branch. None if they do not fit."""
    if not isinstance(values, dict | list | tuple):
        return [values] * len(leaves(tree))
    if isinstance(values, dict) and isinstance(tree, dict) and values.keys() == tree.keys():
        branches = [spread(values[key], tree[key]) for key in tree]
    elif not isinstance(values, dict) and isinstance(tree, type(values)) and len(values) == len(tree):
        branches = list(map(spread, values, tree))
    else:
        return None
    return None if any(each is None for each in branches) else [value for each in branches for value in each or ()]


def have_one_form(first: Any, second: Any) -> bool:
    return spread(first, second) is not None and spread(second, first) is not None

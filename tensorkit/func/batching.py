"""`vmap`. PyTorch gives each operation a batch axis, which makes it quick. Here it is a loop with the same results."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ..core.tensor import Tensor
from ..ops.indexing.joining import stack
from ..random import default_generator, gpu_generator
from . import trees


def vmap(
    func: Callable[..., Any],
    in_dims: Any = 0,
    out_dims: Any = 0,
    randomness: str = "error",
    *,
    chunk_size: int | None = None,
) -> Callable[..., Any]:
    """Turn a function of one sample into a function of a batch. It is a loop here, so it is no quicker than yours.

    `in_dims` names each argument's batch axis, or None for an argument that all samples share. If `func` draws random
    numbers, `randomness` must say whether the samples get the "same" ones or "different" ones.

    >>> vmap(dot, in_dims=(0, None))(eye(2), tensor([3.0, 4.0]))
    tensor([3., 4.])
    """
    check_randomness(randomness)
    check_chunk_size("vmap", chunk_size)
    if not all(isinstance(each, int | None) for each in trees.leaves(out_dims)):
        raise ValueError(f"vmap: `out_dims` must be an int, None or a python collection of ints, not {out_dims!r}")

    @functools.wraps(func, updated=())
    def batched(*args: Any, **kwargs: Any) -> Any:
        size, columns = _split(args, in_dims)
        start, outputs = random_state(), []
        for sample in zip(*columns, strict=True):
            if randomness == "same":
                for generator, state in zip(_GENERATORS, start, strict=True):
                    generator.set_state(state)
            outputs.append(func(*trees.rebuilt(args, sample), **kwargs))
        if randomness == "error":
            refuse_draws_since(start)
        return _joined(outputs, out_dims, size)

    return batched


def _split(args: tuple[Any, ...], in_dims: Any) -> tuple[int, list[Any]]:
    """The batch size, and for each leaf of the arguments its value in every sample."""
    if not isinstance(in_dims, int | tuple):
        raise ValueError(f"vmap: expected `in_dims` to be int or a (potentially nested) tuple, not {in_dims!r}")
    if not args:
        raise ValueError("vmap: got no inputs. Keyword arguments are not mapped over.")
    if (dims := trees.spread(in_dims, args)) is None:
        raise ValueError(f"vmap: in_dims is not compatible with the structure of `inputs`\nIt is {in_dims!r}.")
    pairs = list(zip(trees.leaves(args), dims, strict=True))
    for value, dim in pairs:
        if not isinstance(dim, int | None):
            raise ValueError(f"vmap: in_dim must be either an integer dimension or None, not {dim!r}")
        if dim is not None and not isinstance(value, Tensor):
            raise ValueError(
                f"vmap: Got in_dim={dim} for an input but the input is of type {type(value)}.\n"
                "Only tensors can be mapped over. Give this one None in in_dims."
            )
        if dim is not None and not -value.ndim <= dim < value.ndim:
            raise ValueError(f"vmap: Got in_dim={dim} for some input, but that input has shape {list(value.shape)}")
    sizes = [value.shape[dim] for value, dim in pairs if dim is not None]
    if not sizes:
        raise ValueError("vmap: Expected at least one Tensor to vmap over")
    if len(set(sizes)) > 1:
        raise ValueError(f"vmap: Expected all tensors to have the same size in the mapped dimension, got sizes {sizes}")
    if not sizes[0]:  # One sample of zeros shows what shape the results have.
        return 0, [[value if dim is None else value.sum(dim, dtype=value.dtype)] for value, dim in pairs]
    return sizes[0], [[value] * sizes[0] if dim is None else value.unbind(dim) for value, dim in pairs]


def _joined(outputs: list[Any], out_dims: Any, size: int) -> Any:
    first = outputs[0]
    if isinstance(first, Tensor) and isinstance(out_dims, tuple) and len(out_dims) == 1:
        (out_dims,) = out_dims
    if (dims := trees.spread(out_dims, first)) is None:
        raise ValueError(f"vmap: out_dims is not compatible with the structure of `outputs`\nIt is {out_dims!r}.")
    results = []
    for values, dim in zip(zip(*map(trees.leaves, outputs), strict=True), dims, strict=True):
        if dim is None:
            if isinstance(values[0], Tensor) and not all(each.allclose(values[0], 0, 0, True) for each in values):
                raise ValueError("vmap: out_dim is None for a result that differs from sample to sample")
            results.append(values[0])
        elif isinstance(values[0], Tensor):
            batch = stack(values) if size else stack(values)[:0]
            results.append(batch.movedim(0, dim) if dim else batch)
        else:
            raise ValueError(f"vmap: the function must only return Tensors, got type {type(values[0])}")
    return trees.rebuilt(first, results)


_GENERATORS = default_generator, gpu_generator


def random_state() -> list[Tensor]:
    return [generator.get_state() for generator in _GENERATORS]


def refuse_draws_since(start: list[Tensor]) -> None:
    if not all(map(Tensor.equal, start, random_state())):
        raise RuntimeError(
            "vmap: called random operation while in randomness error mode.\n"
            "Say what the samples should get: pass randomness='same' or randomness='different'."
        )


def check_randomness(randomness: str) -> None:
    if randomness not in ("error", "different", "same"):
        raise RuntimeError(f"Only allowed values for randomness are 'error', 'different' or 'same', not {randomness!r}")


def check_chunk_size(name: str, chunk_size: int | None) -> None:
    """It limits how many samples are in memory at once. A loop takes one at a time, which is within any limit."""
    if chunk_size is not None and chunk_size <= 0:
        raise ValueError(f"{name}: chunk_size should be None or greater than 0, not {chunk_size}")

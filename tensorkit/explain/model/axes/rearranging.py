"""The axes after an operation that moves, picks, joins or removes them."""

from collections.abc import Callable, Iterable
from typing import Any

from ..facts import TensorFacts
from .factors import Dim, Dims, broadcast, lined_up, reshaped, resized, size_of
from .given import Given

Rule = Callable[[Given], Iterable[Dim]]


def _positions(dims: Any, count: int) -> list[int]:
    return [dim % count for dim in (dims if isinstance(dims, tuple | list) else [dims])]


def reshape(given: Given) -> Dims:
    return reshaped(given.dims, given.shape, given.step.number)


def flatten(given: Given) -> Dims:
    dims, count = given.dims, len(given.dims)
    start, end = _positions(
        [given.argument(1, "start_dim", default=0), given.argument(2, "end_dim", default=-1)], count
    )
    if start == end:
        return dims
    return dims[:start] + reshaped(dims[start : end + 1], (given.shape[start],), given.step.number) + dims[end + 1 :]


def squeeze(given: Given) -> list[Dim]:
    asked = given.numbers_from(1, "dim", "axis")
    removed = range(len(given.dims)) if asked == [None] else _positions(asked, len(given.dims))
    return [dim for at, dim in enumerate(given.dims) if at not in removed or size_of(dim) != 1]


def unsqueeze(given: Given) -> Dims:
    at = given.argument(1, "dim", "axis") % len(given.shape)
    return (*given.dims[:at], (), *given.dims[at:])


def transpose(given: Given) -> list[Dim]:
    dims = list(given.dims)
    a, b = given.argument(1, "dim0", "axis0"), given.argument(2, "dim1", "axis1")
    dims[a], dims[b] = dims[b], dims[a]
    return dims


def permute(given: Given) -> list[Dim]:
    return [given.dims[dim] for dim in given.numbers_from(1, "dims")]


def movedim(given: Given) -> list[Dim]:
    sources = _positions(given.argument(1, "source"), len(given.dims))
    targets = _positions(given.argument(2, "destination"), len(given.dims))
    dims = [dim for at, dim in enumerate(given.dims) if at not in sources]
    for target, source in sorted(zip(targets, sources, strict=True)):
        dims.insert(target, given.dims[source])
    return dims


def expand(given: Given) -> list[Dim]:
    dims = ((),) * (len(given.shape) - len(given.dims)) + given.dims
    return [dim if size_of(dim) == given.shape[at] else given.new(at, "copies") for at, dim in enumerate(dims)]


def repeat(given: Given) -> list[Dim]:
    """The copies come one after another, so they are the outer factor."""
    dims = []
    for at, dim in enumerate(((),) * (len(given.shape) - len(given.dims)) + given.dims):
        copies = given.shape[at] // size_of(dim)
        outer = resized(given.new(at, "copies"), copies, given.step.number) if copies > 1 else ()
        dims.append(outer + (dim if size_of(dim) > 1 or copies == 1 else ()))
    return dims


def reduce(given: Given, position: int = 1) -> list[Dim]:
    if not given.shape:
        return []
    asked = given.argument(position, "dim", "axis")
    removed = _positions(asked, len(given.dims)) if type(asked) is int or asked else range(len(given.dims))
    if len(given.shape) == len(given.dims):
        return [() if at in removed else dim for at, dim in enumerate(given.dims)]
    return [dim for at, dim in enumerate(given.dims) if at not in removed]


def unbind(given: Given) -> list[Dim]:
    removed = given.argument(1, "dim", default=0) % len(given.dims)
    return [dim for at, dim in enumerate(given.dims) if at != removed]


def unfold(given: Given) -> Dims:
    """`Tensor.unfold`: the windows lie along the old axis, and each one's elements along a new last axis."""
    if len(given.shape) != len(given.dims) + 1:
        raise ValueError("The function F.unfold has the same name, and no rule.")
    return given.resized((*given.dims, given.new(-1, "places in a window")))


def reorder(given: Given, position: int, default: int | None = -1) -> list[Dim]:
    """After `sort` or `topk`, a place along the axis no longer means what it did."""
    dims, at = list(given.dims), given.argument(position, "dim", default=default)
    dims[at] = given.new(at, "places")
    return dims


def cat(given: Given) -> list[Dim]:
    tensors, step = given.argument(0, "tensors"), given.step.number
    joined = given.argument(1, "dim", "axis", default=0) % len(given.shape)
    pieces = zip(*[each.dims for each in tensors if len(each.dims) == len(given.shape)], strict=True)
    return [_joined(given, at, dims) if at == joined else lined_up(dims, step) for at, dims in enumerate(pieces)]


def _joined(given: Given, at: int, dims: Dims) -> Dim:
    kinds = {tuple((factor.axis.inputs, factor.axis.meaning) for factor in dim) for dim in dims}
    if len(kinds) == 1 and len(dims[0]) == 1:
        return resized(dims[0], given.shape[at], given.step.number)
    return given.new(at, "joined pieces")


def stack(given: Given) -> list[Dim]:
    pieces = zip(*[each.dims for each in given.argument(0, "tensors")], strict=True)
    dims = [lined_up(each, given.step.number) for each in pieces]
    at = given.argument(1, "dim", "axis", default=0) % len(given.shape)
    return [*dims[:at], given.new(at, "pieces"), *dims[at:]]


def index_select(given: Given) -> list[Dim]:
    dims = list(given.dims)
    [dims[given.argument(1, "dim")]] = given.tensor(2, "index").dims
    return dims


def gather(given: Given) -> list[Dim]:
    picked, index = given.argument(1, "dim") % len(given.dims), given.tensor(2, "index")
    others = [
        broadcast([(old,), (new,)], (size_of(new),), given.step.number)[0]
        for old, new in zip(given.dims, index.dims, strict=True)
    ]
    return [*others[:picked], index.dims[picked], *others[picked + 1 :]]


def getitem(given: Given) -> list[Dim]:
    """Numbers, slices and None, and tensors or lists of indices if nothing stands between them."""
    index = list(given.args[1]) if isinstance(given.args[1], tuple) else [given.args[1]]
    if not all(map(_is_plain_index, index)):
        raise ValueError("A mask, or another kind of index that has no rule.")
    rest = [slice(None)] * (len(given.dims) - sum(each is not None and each is not ... for each in index))
    at = next((at for at, each in enumerate(index) if each is ...), len(index))
    index[at : at + 1] = rest
    old, dims = list(given.dims), []
    picks: dict[int, list[Dims]] = {}  # By their place among the result's axes.
    for each in index:
        dim = () if each is None else old.pop(0)
        if each is None or isinstance(each, slice):
            dims.append(dim)
        elif isinstance(each, list) or (isinstance(each, TensorFacts) and each.shape):
            picks.setdefault(len(dims), []).append(each.dims if isinstance(each, TensorFacts) else ())
    if picks:
        [(place, operands)] = picks.items()
        count = len(given.shape) - len(dims)
        dims[place:place] = broadcast(operands, given.shape[place : place + count], given.step.number)
    return list(given.resized(tuple(dims)))


def _is_plain_index(index: object) -> bool:
    if isinstance(index, TensorFacts):
        return index.dtype not in ("bool", "uint8")
    if isinstance(index, list):
        return all(type(each) is int for each in index)
    return index is None or index is ... or type(index) in (int, slice)


_BY_NAMES: dict[str, Rule] = {
    "view reshape view_as reshape_as unflatten ravel": reshape,
    "flatten": flatten,
    "squeeze": squeeze,
    "unsqueeze": unsqueeze,
    "transpose swapaxes swapdims": transpose,
    "permute": permute,
    "movedim moveaxis": movedim,
    "t T": lambda given: given.dims[::-1],
    "mT": lambda given: (*given.dims[:-2], given.dims[-1], given.dims[-2]),
    "expand expand_as broadcast_to": expand,
    "repeat tile": repeat,
    "split chunk tensor_split split_with_sizes narrow pad diff glu": lambda given: given.resized(given.dims),
    "sum mean prod amax amin argmax argmin std var logsumexp any all median nansum nanmean var_mean std_mean": reduce,
    "norm linalg_norm linalg_vector_norm vector_norm": lambda given: reduce(given, position=2),
    "unbind select": unbind,
    "unfold": unfold,
    "sort argsort": lambda given: reorder(given, position=1),
    "topk": lambda given: reorder(given, position=2),
    "repeat_interleave": lambda given: reorder(given, position=2, default=None),
    "cat concat concatenate": cat,
    "stack": stack,
    "index_select": index_select,
    "gather": gather,
    "getitem": getitem,
}
REARRANGING = {name: rule for names, rule in _BY_NAMES.items() for name in names.split()}

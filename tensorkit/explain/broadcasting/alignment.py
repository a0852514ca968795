"""How two shapes line up in an operation, what goes wrong when they do not, and what would fix it."""

from dataclasses import dataclass
from itertools import combinations

from ...core import strides
from ...hints import Shape
from ..inspect.footprints import Index


@dataclass(frozen=True)
class Column:
    """One axis of the operation: the sizes of the two operands, and of the result. None where there is no such axis."""

    sizes: tuple[int | None, int | None]
    result: int | None
    role: str = "broadcast"  # In a matrix product, the last three are "rows", "inner" and "columns".

    @property
    def clashes(self) -> bool:
        a, b = self.sizes
        return a != b and (self.role == "inner" or (self.role == "broadcast" and self.result is None))

    def stretches(self, side: int) -> bool:
        return self.role == "broadcast" and self.sizes[side] in (None, 1) and self.result not in (None, 1)


@dataclass(frozen=True)
class Alignment:
    names: tuple[str, str]
    shapes: tuple[Shape, Shape]
    columns: tuple[Column, ...]
    is_product: bool

    @property
    def fits(self) -> bool:
        return not any(column.clashes for column in self.columns)

    @property
    def result(self) -> Shape:
        return tuple(column.result for column in self.columns if column.result is not None)

    @property
    def broadcast(self) -> Shape:
        """The axes that are broadcast: all of them or, in a product, the batch axes."""
        return self.result[: sum(column.role == "broadcast" for column in self.columns)]

    def stretched(self, side: int) -> Shape:
        """The shape in which an operand is read."""
        return self.broadcast + (self.shapes[side][-2:] if self.is_product else ())

    def source(self, side: int, index: Index) -> Index:
        """The element of an operand that is read at this index of its stretched shape."""
        shape = self.shapes[side]
        return tuple(0 if size == 1 else i for i, size in zip(index[len(index) - len(shape) :], shape, strict=True))

    def is_ghost(self, side: int, index: Index) -> bool:
        """Whether this index of the stretched shape reads an element again."""
        return any(i and column.stretches(side) for i, column in zip(index, self.columns, strict=False))

    def met(self, side: int, index: Index) -> Index:
        """What this element of the result reads in a stretched operand: an element, a row or a column.

        The axis along a row or a column is left out.
        """
        if not self.is_product:
            return index
        batch = len(self.broadcast)
        own = () if len(self.shapes[side]) == 1 else (index[-1] if side else index[batch],)
        return index[:batch] + own

    def inner_dim(self, side: int) -> int:
        """The axis of a stretched operand that a product sums over."""
        return len(self.stretched(side)) - (2 if side and len(self.shapes[side]) > 1 else 1)

    @property
    def is_column_against_row(self) -> bool:
        """Whether (N, 1) meets (N,), which is seldom meant."""
        short, long = sorted(self.shapes, key=len)
        return not self.is_product and len(short) == 1 and short[0] > 1 and long == (*short, 1)


def align(names: tuple[str, str], a: Shape, b: Shape, is_product: bool = False) -> Alignment:
    if not is_product:
        return Alignment(names, (a, b), _from_the_right(a, b), False)
    if not a or not b:
        raise ValueError(f"@ needs an axis on each side, but {names[bool(a)]} has none. To scale by a number, use *.")
    rows = [Column((a[-2], None), a[-2], "rows")] if len(a) > 1 else []
    inner = Column((a[-1], b[-2:][0]), None, "inner")
    columns = [Column((None, b[-1]), b[-1], "columns")] if len(b) > 1 else []
    return Alignment(names, (a, b), (*_from_the_right(a[:-2], b[:-2]), *rows, inner, *columns), True)


def _from_the_right(a: Shape, b: Shape) -> tuple[Column, ...]:
    def column(dim: int) -> Column:
        first, second = (shape[dim] if -dim <= len(shape) else None for shape in (a, b))
        together = _broadcast(*[(size,) for size in (first, second) if size is not None])
        return Column((first, second), together[0] if together else None)

    return tuple(map(column, range(-max(len(a), len(b)), 0)))


def _broadcast(*given: Shape) -> Shape | None:
    try:
        return strides.broadcast(*given)
    except RuntimeError:
        return None


def clash(alignment: Alignment) -> str:
    """Why the shapes do not fit. PyTorch reports the last axis that clashes, and so does this."""
    (a, b), columns = alignment.names, alignment.columns
    dim, column = [(dim, column) for dim, column in enumerate(columns) if column.clashes][-1]
    first, second = column.sizes
    if column.role == "inner":
        return f"A row of {a} has length {first} and a column of {b} has length {second}. They must be equal."
    where = f"batch axis {dim}" if alignment.is_product else f"axis {dim}"
    rule = "Sizes must be equal, or one must be 1."
    return f"The shapes do not match at {where}: {a} has {first} and {b} has {second}. {rule}"


@dataclass(frozen=True)
class Fix:
    """Code to write in place of one operand, and the shapes that it leads to."""

    side: int
    code: str
    shape: Shape
    result: Shape


def suggest_fix(alignment: Alignment, is_numpy: tuple[bool, bool]) -> Fix | None:
    """The likeliest change to one operand that makes the shapes fit: new axes of size 1, or else a transpose."""

    def tried(side: int, shape: Shape, code: str) -> Fix | None:
        a, b = (alignment.shapes[0], shape) if side else (shape, alignment.shapes[1])
        after = align(alignment.names, a, b, alignment.is_product)
        return Fix(side, alignment.names[side] + code, shape, after.result) if after.fits else None

    def unsqueezed(side: int, dims: Shape) -> Fix | None:
        sizes = list(alignment.shapes[side])
        for dim in dims:
            sizes.insert(dim, 1)
        index = ", ".join("None" if dim in dims else ":" for dim in range(max(dims) + 1))
        return tried(side, tuple(sizes), f"[{index}]" if is_numpy[side] else "".join(f".unsqueeze({d})" for d in dims))

    def transposed(side: int) -> Fix | None:
        shape = alignment.shapes[side]
        return tried(side, (*shape[:-2], *shape[:-3:-1]), ".T" if len(shape) == 2 else ".mT") if shape[1:] else None

    ndims = [len(shape) for shape in alignment.shapes]
    shorter, missing = int(ndims[1] <= ndims[0]), abs(ndims[0] - ndims[1])
    if alignment.is_product and any(column.clashes and column.role == "inner" for column in alignment.columns):
        return transposed(1) or transposed(0)
    free = max(ndims) - 2 * alignment.is_product
    padded = [unsqueezed(shorter, dims) for dims in combinations(range(free), missing) if dims][::-1]
    # Best of all is a fix that gives the shorter operand the missing axes, and so does not enlarge the result.
    likely = [each for each in padded if each and each.result[:free] == alignment.shapes[1 - shorter][:free]]
    turned = [transposed(1)] if not alignment.is_product and not missing else []
    pairs = [
        unsqueezed(side, (dim,)) for side in (0, 1) for dim in range(1, ndims[side] + 1 - 2 * alignment.is_product)
    ]
    return next(filter(None, [*likely, *turned, *padded, *pairs]), None)


def notice(alignment: Alignment) -> str:
    """A word about shapes that fit, but perhaps not in the way that was meant."""
    (short, few), (long, many) = sorted(zip(alignment.names, alignment.shapes, strict=True), key=lambda x: len(x[1]))
    if alignment.is_column_against_row:
        return (
            f"{many} meets {few} and gives {alignment.result}, with no error: every element of {long} meets every "
            f"element of {short}. If you meant to pair them one to one, as on the diagonal, use {long}.squeeze(1)."
        )
    if not alignment.is_product and len(few) == 1 and few[0] > 1 and many == few * 2:
        return (
            f"{long} is square, so {short} would fit either way. It lines up with the last axis: one value for each "
            f"column. If it holds one for each row, use {short}[:, None], or keep the axis where it was made."
        )
    return ""

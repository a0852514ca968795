"""A tensor is a way of reading a storage: a dtype, a shape, strides and an offset.

This file says what a tensor holds, and lists its methods. What each method does is in `ops/`.
"""

from __future__ import annotations  # noqa: I001 (sorting would give each family of operations a line)

import weakref
from typing import TYPE_CHECKING, Any

from . import copying, devices, dtypes, layouts, missing, printing, shapes, strides
from .autograd import history, tracking, variable
from .boundary import public, refuse_out_in_methods
from .hints import Array, Number, Shape, typed_property
from .ops import (
    activations, advanced, arithmetic, axes, broadcasting, casts, choosing, comparisons, contractions, creation,
    cumulative, decompositions, division, extremes, filling, from_data, gathering, interop, joining, legacy, logic,
    norms, operators, parts, powers, products, queries, rearranging, reductions, relayout, reshaping, rounding,
    sampling, scalars, searching, sorting, spectra, spread, statistics, status, subscripts, trigonometry,
)  # fmt: skip
from .ops.operators import family, method, reflected, swapped
from .state import state
from .storage import UntypedStorage
from .strides import Geometry
from .versions import InferenceCounter, VersionCounter, counter_on_demand

if TYPE_CHECKING:
    from .autograd.hooks import Hooks
    from .autograd.node import Edge, Node


class Tensor:
    """A grid of numbers of one dtype. Make one with `tensor(data)`, `zeros(shape)` and the like.

    Calling the class is the old way to make a new tensor: `Tensor(2, 3)` is uninitialised, and a list is copied.

    >>> Tensor([2, 3])
    tensor([2., 3.])
    """

    __module__ = "tensorkit"

    # Memory. A fresh result sets only the first three, and makes its counter and storage when first asked.
    _array: Array  # the device's array over exactly this tensor's elements
    _dtype: dtypes.dtype
    _plain_dtype: Any = None  # the dtype again, if the tensor is fit for `ops/shortcuts.py`
    _backend: devices.Backend = devices.CPU
    _counter: VersionCounter = counter_on_demand
    _storage: UntypedStorage | None = None
    _strides: Shape | None = None  # None: row by row, and not a view
    _offset: int = 0

    # Autograd.
    _requires_grad: bool = False
    _grad: Tensor | None = None
    _edge: Edge | None = None  # leads to the grad_fn
    _leaf_edge: weakref.ref[Edge] | None = None  # leads to a leaf's AccumulateGrad, while some graph holds it
    _hooks: dict[int, Hooks] | None = None  # a leaf's hooks
    _stands_for: tuple[int, int] | None = None  # on the alias of a saved result: the original's id and index

    # Views.
    _base: Tensor | None = None  # the tensor that this one is a view of, which is never itself a view
    _origin: history.Origin = history.Origin.ORDINARY
    _edge_version: int = 0  # the version at which `_edge` was right

    @public
    def __new__(cls, *args: Any, device: devices.DeviceLike = None) -> Tensor:
        made = legacy.construct(dtypes.get_default_dtype(), args, device, any_tensor=True)
        made.__class__ = cls
        return made

    # How it reads its storage

    @property
    def _geometry(self) -> Geometry:
        shape = self._array.shape
        return Geometry(shape, self._strides or strides.row_major(shape), self._offset)

    def _point_at(self, storage: UntypedStorage, dtype: dtypes.dtype, geometry: Geometry) -> None:
        self._array = storage.window(dtype, geometry)
        self._dtype, self._backend, self._storage = dtype, storage._backend, storage
        _, self._strides, self._offset = geometry
        is_plain = (
            self._base is None and self._backend is devices.CPU and self._strides == strides.row_major(geometry.shape)
        )
        self._plain_dtype = dtype if is_plain else None
        storage.add_reader(self)

    def _alias(self, geometry: Geometry, dtype: dtypes.dtype | None = None) -> Tensor:
        """Another tensor on this one's storage and version counter, with no history."""
        alias = object.__new__(Tensor)
        alias._point_at(self.untyped_storage(), dtype or self._dtype, geometry)
        alias._counter = self._counter
        return alias

    def _blank_like(self) -> Tensor:
        layout = self._strides and layouts.for_copy(self._geometry)
        return allocate(self._array.shape, self._dtype, self._backend, layout)

    @staticmethod
    def _of_number(number: Number) -> Tensor:
        """A 0-d tensor that loses none of a Python number's digits."""
        return from_data.tensor(number, dtype=type(number), device="cpu")

    @property
    def shape(self) -> shapes.Size:
        """The length of each axis.

        >>> zeros(2, 3).shape
        torch.Size([2, 3])
        """
        return tuple.__new__(shapes.Size, self._array.shape)

    def untyped_storage(self) -> UntypedStorage:
        """The whole block of bytes that this tensor reads. Views share it.

        >>> zeros(10)[:2].untyped_storage().nbytes()
        40
        """
        if self._storage is None:
            self._storage = UntypedStorage(self._backend.memory_under(self._array), self._backend)
            self._storage.add_reader(self)
        return self._storage

    @property
    def ndim(self) -> int:
        """The number of axes.

        >>> tensor(7).ndim
        0
        """
        return len(self._array.shape)

    @property
    def dtype(self) -> dtypes.dtype:
        """The type of the elements.

        >>> tensor([1, 2]).dtype
        torch.int64
        """
        return self._dtype

    @property
    def device(self) -> devices.device:
        """Where the storage is.

        >>> zeros(1).device
        device(type='cpu')
        """
        return self._backend.device

    # Its place in the graph

    @property
    def requires_grad(self) -> bool:
        """Whether operations on this tensor are recorded.

        >>> (ones(1, requires_grad=True) * 2).requires_grad
        True
        """
        return self._requires_grad or (self._base is not None and self._base._requires_grad)

    @requires_grad.setter
    def requires_grad(self, value: bool) -> None:
        tracking.set_requires_grad(self, value)

    @property
    def grad(self) -> Any:
        """The sum of the gradients that backward has sent to this leaf, or None. It is no copy: backward adds to it.

        >>> w = tensor(3.0, requires_grad=True)
        >>> (w * w).backward()
        >>> w.grad
        tensor(6.)
        """
        return tracking.get_grad(self)

    @grad.setter
    def grad(self, value: Tensor | None) -> None:
        tracking.set_grad(self, value)

    @grad.deleter
    def grad(self) -> None:
        self._grad = None

    @property
    def grad_fn(self) -> Node | None:
        """The recorded operation that made this tensor, or None for a leaf.

        >>> (ones(1, requires_grad=True) * 2).grad_fn.name()
        'MulBackward0'
        """
        edge = history.current_edge(self)
        return None if edge is None else edge.node

    @property
    def data(self) -> Tensor:
        """A view with no history and a version counter of its own, so autograd misses its writes. Prefer `detach()`.

        >>> ones(2, requires_grad=True).data
        tensor([1., 1.])
        """
        return on_storage(self.untyped_storage(), self._dtype, self._geometry)

    @data.setter
    def data(self, value: Tensor) -> None:
        tracking.set_data(self, value)

    @property
    def _version(self) -> int:
        """How many in-place writes this tensor, its views and its `detach()`es have had.

        >>> zeros(2).add_(1)._version
        1
        """
        if self._counter.is_inference:
            raise RuntimeError("Inference tensors do not track version counter.")
        return self._counter.value

    @property
    def volatile(self) -> bool:
        """Removed in PyTorch 0.4. It warns, and is always False."""
        variable.warn_of_volatile()
        return False

    @volatile.setter
    def volatile(self, value: bool) -> None:
        variable.warn_of_volatile()

    if not TYPE_CHECKING:  # so that editors still flag a misspelt name

        def __getattr__(self, name):
            raise missing.on_tensor(name, type(self))

    # Asking about memory
    size, stride, storage_offset, dim = queries.size, queries.stride, queries.storage_offset, queries.dim
    is_contiguous, storage, data_ptr = queries.is_contiguous, queries.storage, queries.data_ptr
    element_size, is_pinned, is_inference = queries.element_size, queries.is_pinned, queries.is_inference
    nbytes, itemsize = typed_property(queries.nbytes), typed_property(element_size)
    layout, is_cuda = typed_property(queries.layout), typed_property(queries.is_cuda)
    ndimension, get_device = dim, queries.get_device
    is_complex, is_cpu = status.is_complex, typed_property(queries.is_cpu)

    # Autograd
    backward, requires_grad_ = tracking.backward, tracking.requires_grad_
    detach, detach_, retain_grad = tracking.detach, tracking.detach_, tracking.retain_grad
    register_hook = tracking.register_hook
    is_leaf, retains_grad = typed_property(tracking.is_leaf), typed_property(tracking.retains_grad)

    # Views
    view, view_as, reshape = reshaping.view, reshaping.view_as, reshaping.reshape_method
    reshape_as, flatten, unflatten = reshaping.reshape_as, reshaping.flatten, reshaping.unflatten
    ravel, squeeze, squeeze_ = reshaping.ravel, reshaping.squeeze, reshaping.squeeze_
    unsqueeze, unsqueeze_ = reshaping.unsqueeze, reshaping.unsqueeze_
    t, t_, transpose, transpose_ = axes.t, axes.t_, axes.transpose, axes.transpose_
    permute, movedim, moveaxis, swapaxes = axes.permute_method, axes.movedim, axes.moveaxis, axes.swapaxes
    expand, expand_as, broadcast_to = broadcasting.expand, broadcasting.expand_as, broadcasting.broadcast_to
    sum_to_size = broadcasting.sum_to_size
    select, narrow, diagonal, unfold = parts.select, parts.narrow, parts.diagonal, parts.unfold
    split, chunk, unbind = parts.split, parts.chunk, parts.unbind
    as_strided, as_strided_, resize_ = relayout.as_strided, relayout.as_strided_, relayout.resize_
    resize_as_, swapdims = relayout.resize_as_, axes.swapdims
    tensor_split, hsplit, vsplit = parts.tensor_split, parts.hsplit, parts.vsplit
    T, mT = typed_property(axes.reversed_axes), typed_property(axes.matrices_transposed)

    # Picking, placing and joining
    index_put, index_put_, masked_select = advanced.index_put, advanced.index_put_, advanced.masked_select
    take, nonzero = advanced.take, advanced.nonzero
    gather, index_select = gathering.gather, gathering.index_select
    scatter, scatter_ = gathering.scatter, gathering.scatter_
    scatter_add, scatter_add_ = gathering.scatter_add, gathering.scatter_add_
    index_add, index_add_ = gathering.index_add, gathering.index_add_
    copy_, fill_, zero_ = filling.copy_, filling.fill_, filling.zero_
    masked_fill, masked_fill_ = filling.masked_fill, filling.masked_fill_
    repeat, tile, repeat_interleave = joining.repeat, joining.tile_method, joining.repeat_interleave
    flip, roll, diag = rearranging.flip_method, rearranging.roll, rearranging.diag
    tril, tril_, triu, triu_ = rearranging.tril, rearranging.tril_, rearranging.triu, rearranging.triu_
    fliplr, flipud, rot90, diag_embed = (
        rearranging.fliplr,
        rearranging.flipud,
        rearranging.rot90,
        rearranging.diag_embed,
    )
    index_fill, index_fill_, fill_diagonal_ = filling.index_fill, filling.index_fill_, filling.fill_diagonal_
    argwhere, take_along_dim = searching.argwhere, searching.take_along_dim
    unique_consecutive = searching.unique_consecutive

    # Element by element
    add, add_, sub, sub_ = arithmetic.add, arithmetic.add_, arithmetic.sub, arithmetic.sub_
    subtract, subtract_, mul, mul_ = arithmetic.subtract, arithmetic.subtract_, arithmetic.mul, arithmetic.mul_
    multiply, multiply_, neg, neg_ = arithmetic.multiply, arithmetic.multiply_, arithmetic.neg, arithmetic.neg_
    negative, negative_ = arithmetic.negative, arithmetic.negative_
    addcmul, addcmul_ = arithmetic.addcmul, arithmetic.addcmul_
    addcdiv, addcdiv_, lerp, lerp_ = arithmetic.addcdiv, arithmetic.addcdiv_, arithmetic.lerp, arithmetic.lerp_
    div, div_, divide, divide_ = division.div, division.div_, division.divide, division.divide_
    true_divide, true_divide_ = division.true_divide, division.true_divide_
    floor_divide, floor_divide_ = division.floor_divide, division.floor_divide_
    reciprocal, reciprocal_ = division.reciprocal, division.reciprocal_
    remainder, remainder_, fmod, fmod_ = division.remainder, division.remainder_, division.fmod, division.fmod_
    pow, pow_, square, square_ = powers.pow, powers.pow_, powers.square, powers.square_
    sqrt, sqrt_, rsqrt, rsqrt_ = powers.sqrt, powers.sqrt_, powers.rsqrt, powers.rsqrt_
    exp, exp_, expm1, expm1_ = powers.exp, powers.exp_, powers.expm1, powers.expm1_
    log, log_, log2, log2_ = powers.log, powers.log_, powers.log2, powers.log2_
    log10, log10_, log1p, log1p_ = powers.log10, powers.log10_, powers.log1p, powers.log1p_
    sin, sin_, cos, cos_ = trigonometry.sin, trigonometry.sin_, trigonometry.cos, trigonometry.cos_
    tan, tan_, asin, asin_ = trigonometry.tan, trigonometry.tan_, trigonometry.asin, trigonometry.asin_
    acos, acos_, atan, atan_ = trigonometry.acos, trigonometry.acos_, trigonometry.atan, trigonometry.atan_
    atan2, atan2_, sinh, sinh_ = trigonometry.atan2, trigonometry.atan2_, trigonometry.sinh, trigonometry.sinh_
    cosh, cosh_, arcsin, arccos, arctan, arctan2 = trigonometry.cosh, trigonometry.cosh_, asin, acos, atan, atan2
    deg2rad, rad2deg, exp2, frac = trigonometry.deg2rad, trigonometry.rad2deg, powers.exp2, rounding.frac
    logit, hypot, logaddexp = activations.logit, trigonometry.hypot, powers.logaddexp
    clamp_min, clamp_max = choosing.clamp_min, choosing.clamp_max
    relu, relu_, tanh, tanh_ = activations.relu, activations.relu_, activations.tanh, activations.tanh_
    sigmoid, sigmoid_, erf, erf_ = activations.sigmoid, activations.sigmoid_, activations.erf, activations.erf_
    softmax, log_softmax = activations.softmax, activations.log_softmax
    floor, floor_, ceil, ceil_ = rounding.floor, rounding.floor_, rounding.ceil, rounding.ceil_
    trunc, trunc_, round, round_ = rounding.trunc, rounding.trunc_, rounding.round, rounding.round_
    sign, sign_, abs, abs_ = rounding.sign, rounding.sign_, rounding.abs, rounding.abs_
    clamp, clamp_, clip, clip_ = choosing.clamp, choosing.clamp_, choosing.clip, choosing.clip_
    nan_to_num, nan_to_num_, maximum = choosing.nan_to_num, choosing.nan_to_num_, choosing.maximum
    minimum, where = choosing.minimum, choosing.where_else
    eq, eq_, ne, ne_ = comparisons.eq, comparisons.eq_, comparisons.ne, comparisons.ne_
    lt, lt_, le, le_ = comparisons.lt, comparisons.lt_, comparisons.le, comparisons.le_
    gt, gt_, ge, ge_ = comparisons.gt, comparisons.gt_, comparisons.ge, comparisons.ge_
    not_equal, less, less_equal, greater, greater_equal, absolute = ne, lt, le, gt, ge, abs
    isnan, isinf, isfinite = comparisons.isnan, comparisons.isinf, comparisons.isfinite
    isclose, allclose, equal = comparisons.isclose, comparisons.allclose, comparisons.equal
    logical_and, logical_and_ = logic.logical_and, logic.logical_and_
    logical_or, logical_or_ = logic.logical_or, logic.logical_or_
    logical_xor, logical_xor_ = logic.logical_xor, logic.logical_xor_
    logical_not, logical_not_ = logic.logical_not, logic.logical_not_
    bitwise_and, bitwise_and_ = logic.bitwise_and, logic.bitwise_and_
    bitwise_or, bitwise_or_ = logic.bitwise_or, logic.bitwise_or_
    bitwise_xor, bitwise_xor_ = logic.bitwise_xor, logic.bitwise_xor_
    bitwise_not, bitwise_not_ = logic.bitwise_not, logic.bitwise_not_
    bitwise_left_shift, bitwise_left_shift_ = logic.bitwise_left_shift, logic.bitwise_left_shift_
    bitwise_right_shift, bitwise_right_shift_ = logic.bitwise_right_shift, logic.bitwise_right_shift_

    # Reductions
    sum, mean, prod, logsumexp = reductions.sum, reductions.mean, reductions.prod, reductions.logsumexp
    all, any, count_nonzero = reductions.all, reductions.any, reductions.count_nonzero
    cumsum, cumsum_ = cumulative.cumsum, cumulative.cumsum_
    cumprod, cumprod_ = cumulative.cumprod, cumulative.cumprod_
    max, min, amax, amin = extremes.max, extremes.min, extremes.amax, extremes.amin
    argmax, argmin, median = extremes.argmax, extremes.argmin, extremes.median
    sort, argsort, topk, unique = sorting.sort, sorting.argsort, sorting.topk, sorting.unique
    bincount, var, std, norm, diff = sorting.bincount, spread.var, spread.std, norms.norm, cumulative.diff
    nansum, nanmean, aminmax, quantile = statistics.nansum, statistics.nanmean, extremes.aminmax, statistics.quantile
    kthvalue, mode, cummax, cummin = statistics.kthvalue, statistics.mode, cumulative.cummax, cumulative.cummin
    histc, histogram, cov, corrcoef = statistics.histc, statistics.histogram, statistics.cov, statistics.corrcoef

    # Linear algebra
    matmul, mm, bmm, mv = products.matmul, products.mm, products.bmm, products.mv
    dot, outer, cross, trace = products.dot, products.outer, products.cross, products.trace
    addmm, addmm_ = products.addmm, products.addmm_
    inverse, det, svd, pinverse = decompositions.inverse, decompositions.det, spectra.svd, spectra.pinverse
    inner, kron, dist = contractions.inner, contractions.kron, norms.dist
    matrix_power = contractions.matrix_power

    # New tensors, and random values
    new_empty, new_zeros, new_ones = creation.new_empty, creation.new_zeros, creation.new_ones
    new_full, new_tensor, new = creation.new_full, from_data.new_tensor, legacy.new
    uniform_, normal_, random_ = sampling.uniform_, sampling.normal_, sampling.random_
    exponential_, bernoulli, bernoulli_ = sampling.exponential_, sampling.bernoulli, sampling.bernoulli_
    multinomial = sampling.multinomial

    # Operators
    __add__, __radd__, __iadd__ = family("+", arithmetic.AddBackward0, add_, arithmetic.AddBackward0)
    __sub__, __rsub__, __isub__ = family("-", arithmetic.SubBackward0, sub_, arithmetic.RsubBackward1)
    __mul__, __rmul__, __imul__ = family("*", arithmetic.MulBackward0, mul_, arithmetic.MulBackward0)
    __truediv__, __rtruediv__, __itruediv__ = family("/", division.DivBackward0, div_, operators.dividing)
    __floordiv__, __rfloordiv__, __ifloordiv__ = family("//", floor_divide, floor_divide_)
    __mod__, __rmod__, __imod__ = family("%", remainder, remainder_)
    __pow__, __rpow__, __ipow__ = family("**", pow, pow_)
    __and__, __rand__, __iand__ = family("&", bitwise_and, bitwise_and_)
    __or__, __ror__, __ior__ = family("|", bitwise_or, bitwise_or_)
    __xor__, __rxor__, __ixor__ = family("^", bitwise_xor, bitwise_xor_)
    __lshift__, __rlshift__, __ilshift__ = family("<<", logic.bitwise_left_shift, logic.bitwise_left_shift_)
    __rshift__, __rrshift__, __irshift__ = family(">>", logic.bitwise_right_shift, logic.bitwise_right_shift_)
    __matmul__, __rmatmul__ = method(matmul, "@"), reflected(swapped(matmul), "@")
    __eq__, __ne__ = method(operators.equal_to, "=="), method(ne, "!=")  # type: ignore[assignment]
    __lt__, __le__, __gt__, __ge__ = method(lt, "<"), method(le, "<="), method(gt, ">"), method(ge, ">=")
    __neg__, __pos__, __abs__, __invert__ = neg, operators.positive, abs, operators.inverted
    __getitem__, __setitem__, __iter__ = subscripts.getitem, subscripts.setitem, parts.iterate
    __delitem__ = subscripts.delitem
    __hash__ = object.__hash__  # by identity, although == compares elements

    # Python's and NumPy's protocols
    __bool__, __float__, __int__, __index__ = scalars.truth, scalars.as_float, scalars.as_int, scalars.as_index
    __len__, __format__, __contains__ = scalars.length, scalars.formatted, scalars.contains
    __repr__ = printing.render
    __copy__, __deepcopy__, __reduce__ = copying.shallow, copying.deep, copying.pickled
    __array__, __array_wrap__, __dlpack__ = interop.to_array, interop.wrap_array, interop.to_dlpack
    __dlpack_device__ = interop.dlpack_device
    __array_priority__ = 1000  # so that `np.float64(2) * x` asks the tensor

    # Conversions. These come last, as some hide the names of Python's own types.
    item, tolist, numel, nelement = scalars.item, scalars.tolist, status.numel, status.numel
    is_floating_point = status.is_floating_point
    numpy = interop.numpy
    clone, contiguous, to, type_as = casts.clone, casts.contiguous, casts.to, casts.type_as
    cpu, cuda, pin_memory, bool = casts.cpu, casts.cuda, casts.pin_memory, casts.to_bool
    byte, char, short, int = casts.to_uint8, casts.to_int8, casts.to_int16, casts.to_int32
    long, half, bfloat16, float = casts.to_int64, casts.to_float16, casts.to_bfloat16, casts.to_float32
    double = casts.to_float64
    type = legacy.type_


refuse_out_in_methods(Tensor)


def wrap(array: Array, dtype: dtypes.dtype, backend: devices.Backend) -> Tensor:
    """A tensor that takes over a fresh, row-major array."""
    tensor = object.__new__(Tensor)
    tensor._array, tensor._dtype = array, dtype
    if backend is devices.CPU:
        tensor._plain_dtype = dtype
    else:
        tensor._backend = backend
    if state.inference:
        tensor._counter = InferenceCounter()
    return tensor


def on_storage(storage: UntypedStorage, dtype: dtypes.dtype, geometry: Geometry) -> Tensor:
    tensor = object.__new__(Tensor)
    tensor._point_at(storage, dtype, geometry)
    if state.inference:
        tensor._counter = InferenceCounter()
    return tensor


def allocate(shape: Shape, dtype: dtypes.dtype, backend: devices.Backend, layout: Shape | None = None) -> Tensor:
    """An uninitialised tensor, row-major unless `layout` gives its strides."""
    shape = tuple(shape)
    if layout is None or layout == strides.row_major(shape):
        return wrap(backend.empty(shape, dtype), dtype, backend)
    geometry = Geometry(shape, layout)
    memory = backend.empty((strides.span(geometry) * dtype.itemsize,), dtypes.uint8)
    return on_storage(UntypedStorage(memory, backend), dtype, geometry)

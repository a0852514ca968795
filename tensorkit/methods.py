"""Everything that a tensor can do, in one table. Each entry is a plain function, whose first argument is the tensor."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import copying, devices, operators
from .autograd import gradients, node_methods, tracking, variable
from .boundary import public, public_operator, reflected_operator, wrap_methods
from .core import dtypes
from .core.basic_ops import AddBackward0, MulBackward0
from .core.graph import Node
from .core.storage import UntypedStorage
from .core.tensor import Tensor
from .errors import missing
from .hints import typed_property
from .operators import family, swapped
from .ops.attributes import memory, predicates, printing, scalars
from .ops.comparison import comparisons, sorting
from .ops.creation import casts, factories, from_data, interop, matrices
from .ops.deprecated import typed_tensors
from .ops.indexing import advanced, filling, gather_scatter, joining, placing, rearranging, searching, subscripts
from .ops.linalg import added_products, contractions, decompositions, eig_svd, products, triangular
from .ops.pointwise import (
    activations,
    arithmetic,
    clamp_where,
    division,
    exp_log,
    inverse_hyperbolic,
    logic,
    powers,
    rounding,
    signs,
    special,
    trigonometry,
)
from .ops.random import sampling
from .ops.reductions import cumulative, min_max, norms, statistics, sums, variance
from .ops.views import broadcasting, reshaping, restriding, slicing, splitting, transposing
from .overrides import subclasses
from .storage import StorageMethods


class TensorMethods:
    """`attach` copies these into `Tensor`. Type checkers and editors are told that it inherits them."""

    @public
    def __new__(cls, *args: Any, device: devices.DeviceLike = None) -> Any:
        made = typed_tensors.construct(dtypes.default, args, device, any_tensor=True)
        made.__class__ = cls  # type: ignore[assignment]
        return made

    if not TYPE_CHECKING:  # so that editors still flag a misspelled name

        def __getattr__(self, name):
            raise missing.on_tensor(name, type(self))

    shape, ndim = typed_property(memory.shape), typed_property(memory.dim)
    dtype, device = typed_property(memory.dtype), typed_property(memory.device)
    untyped_storage = memory.untyped_storage

    # Asking about memory
    size, stride, storage_offset, dim = memory.size, memory.stride, memory.storage_offset, memory.dim
    is_contiguous, storage, data_ptr = memory.is_contiguous, memory.storage, memory.data_ptr
    element_size, is_pinned, is_inference = memory.element_size, memory.is_pinned, memory.is_inference
    nbytes, itemsize = typed_property(memory.nbytes), typed_property(element_size)
    layout, is_cuda = typed_property(memory.layout), typed_property(memory.is_cuda)
    ndimension, get_device = dim, memory.get_device
    is_complex, is_cpu = predicates.is_complex, typed_property(memory.is_cpu)
    is_meta, _is_view = typed_property(memory.is_meta), memory.is_view
    is_sparse = is_quantized = is_nested = is_mkldnn = is_mps = is_xpu = typed_property(memory.is_of_other_kind)

    # Autograd
    requires_grad = typed_property(tracking.get_requires_grad, tracking.set_requires_grad)
    grad = typed_property(tracking.get_grad, tracking.set_grad, tracking.delete_grad)
    data = typed_property(tracking.get_data, tracking.set_data)
    grad_fn, _version = typed_property(tracking.grad_fn), typed_property(tracking.version)
    volatile = typed_property(variable.get_volatile, variable.set_volatile)
    backward, requires_grad_ = gradients.backward_method, tracking.requires_grad_
    detach, detach_, retain_grad = tracking.detach, tracking.detach_, tracking.retain_grad
    register_hook = tracking.register_hook
    register_post_accumulate_grad_hook = tracking.register_post_accumulate_grad_hook
    is_leaf, retains_grad = typed_property(tracking.is_leaf), typed_property(tracking.retains_grad)

    # Views
    view, view_as, reshape = reshaping.view, reshaping.view_as, reshaping.reshape_method
    reshape_as, flatten, unflatten = reshaping.reshape_as, reshaping.flatten, reshaping.unflatten
    ravel, squeeze, squeeze_ = reshaping.ravel, reshaping.squeeze, reshaping.squeeze_
    unsqueeze, unsqueeze_ = reshaping.unsqueeze, reshaping.unsqueeze_
    t, t_, transpose, transpose_ = transposing.t, transposing.t_, transposing.transpose, transposing.transpose_
    permute, movedim, moveaxis, swapaxes = (
        transposing.permute_method,
        transposing.movedim,
        transposing.moveaxis,
        transposing.swapaxes,
    )
    expand, expand_as, broadcast_to = broadcasting.expand, broadcasting.expand_as, broadcasting.broadcast_to
    sum_to_size = broadcasting.sum_to_size
    select, narrow, diagonal, unfold = slicing.select, slicing.narrow, slicing.diagonal, slicing.unfold
    split, chunk, unbind = splitting.split, splitting.chunk, splitting.unbind
    as_strided, as_strided_, resize_ = restriding.as_strided, restriding.as_strided_, restriding.resize_
    resize_as_, swapdims = restriding.resize_as_, transposing.swapdims
    tensor_split, hsplit, vsplit = splitting.tensor_split, splitting.hsplit, splitting.vsplit
    dsplit, split_with_sizes, set_ = splitting.dsplit, splitting.split_with_sizes, restriding.set_
    T, mT = typed_property(transposing.reversed_axes), typed_property(transposing.matrices_transposed)

    # Picking, placing and joining
    index_put, index_put_, masked_select = advanced.index_put, advanced.index_put_, advanced.masked_select
    take, nonzero = advanced.take, advanced.nonzero
    gather, index_select = gather_scatter.gather, gather_scatter.index_select
    scatter, scatter_ = gather_scatter.scatter, gather_scatter.scatter_
    scatter_add, scatter_add_ = gather_scatter.scatter_add, gather_scatter.scatter_add_
    index_add, index_add_ = gather_scatter.index_add, gather_scatter.index_add_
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
    unique_consecutive, diagflat = searching.unique_consecutive, matrices.diagflat
    masked_scatter, masked_scatter_ = placing.masked_scatter, placing.masked_scatter_
    index_copy, index_copy_ = placing.index_copy, placing.index_copy_
    scatter_reduce, scatter_reduce_ = placing.scatter_reduce, placing.scatter_reduce_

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
    exp, exp_, expm1, expm1_ = exp_log.exp, exp_log.exp_, exp_log.expm1, exp_log.expm1_
    log, log_, log2, log2_ = exp_log.log, exp_log.log_, exp_log.log2, exp_log.log2_
    log10, log10_, log1p, log1p_ = exp_log.log10, exp_log.log10_, exp_log.log1p, exp_log.log1p_
    sin, sin_, cos, cos_ = trigonometry.sin, trigonometry.sin_, trigonometry.cos, trigonometry.cos_
    tan, tan_, asin, asin_ = trigonometry.tan, trigonometry.tan_, trigonometry.asin, trigonometry.asin_
    acos, acos_, atan, atan_ = trigonometry.acos, trigonometry.acos_, trigonometry.atan, trigonometry.atan_
    atan2, atan2_, sinh, sinh_ = trigonometry.atan2, trigonometry.atan2_, trigonometry.sinh, trigonometry.sinh_
    cosh, cosh_, arcsin, arccos, arctan, arctan2 = trigonometry.cosh, trigonometry.cosh_, asin, acos, atan, atan2
    deg2rad, rad2deg, exp2, frac = trigonometry.deg2rad, trigonometry.rad2deg, exp_log.exp2, rounding.frac
    logit, hypot, logaddexp = activations.logit, trigonometry.hypot, exp_log.logaddexp
    clamp_min, clamp_max = clamp_where.clamp_min, clamp_where.clamp_max
    clamp_min_, clamp_max_ = clamp_where.clamp_min_, clamp_where.clamp_max_
    relu, relu_, tanh, tanh_ = activations.relu, activations.relu_, activations.tanh, activations.tanh_
    sigmoid, sigmoid_, erf, erf_ = activations.sigmoid, activations.sigmoid_, activations.erf, activations.erf_
    asinh, acosh, atanh = inverse_hyperbolic.asinh, inverse_hyperbolic.acosh, inverse_hyperbolic.atanh
    arcsinh, arccosh, arctanh, sinc, xlogy = asinh, acosh, atanh, special.sinc, special.xlogy
    erfc, erfinv, erfinv_ = special.erfc, special.erfinv, special.erfinv_
    lgamma, digamma, fmax, fmin = special.lgamma, special.digamma, clamp_where.fmax, clamp_where.fmin
    sgn, signbit, copysign, heaviside = signs.sgn, signs.signbit, signs.copysign, signs.heaviside
    isposinf, isneginf = signs.isposinf, signs.isneginf
    softmax, log_softmax = activations.softmax, activations.log_softmax
    floor, floor_, ceil, ceil_ = rounding.floor, rounding.floor_, rounding.ceil, rounding.ceil_
    trunc, trunc_, round, round_ = rounding.trunc, rounding.trunc_, rounding.round, rounding.round_
    sign, sign_, abs, abs_ = rounding.sign, rounding.sign_, rounding.abs, rounding.abs_
    clamp, clamp_, clip, clip_ = clamp_where.clamp, clamp_where.clamp_, clamp_where.clip, clamp_where.clip_
    nan_to_num, nan_to_num_, maximum = clamp_where.nan_to_num, clamp_where.nan_to_num_, clamp_where.maximum
    minimum, where = clamp_where.minimum, clamp_where.where_else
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
    sum, mean, prod, logsumexp = sums.sum, sums.mean, sums.prod, sums.logsumexp
    all, any, count_nonzero = sums.all, sums.any, sums.count_nonzero
    cumsum, cumsum_ = cumulative.cumsum, cumulative.cumsum_
    cumprod, cumprod_ = cumulative.cumprod, cumulative.cumprod_
    max, min, amax, amin = min_max.max, min_max.min, min_max.amax, min_max.amin
    argmax, argmin, median = min_max.argmax, min_max.argmin, min_max.median
    sort, argsort, topk, unique = sorting.sort, sorting.argsort, sorting.topk, sorting.unique
    bincount, var, std, norm, diff = sorting.bincount, variance.var, variance.std, norms.norm_method, cumulative.diff
    nansum, nanmean, aminmax, quantile = statistics.nansum, statistics.nanmean, min_max.aminmax, statistics.quantile
    kthvalue, mode, cummax, cummin = statistics.kthvalue, statistics.mode, cumulative.cummax, cumulative.cummin
    nanmedian, msort, logcumsumexp, renorm = statistics.nanmedian, sorting.msort, cumulative.logcumsumexp, norms.renorm
    histc, histogram, cov, corrcoef = statistics.histc, statistics.histogram, statistics.cov, statistics.corrcoef

    # Linear algebra
    matmul, mm, bmm, mv = products.matmul, products.mm, products.bmm, products.mv
    dot, outer, cross, trace = products.dot, products.outer, products.cross, products.trace
    addmm, addmm_ = added_products.addmm, added_products.addmm_
    inverse, det, svd, pinverse = decompositions.inverse, decompositions.det, eig_svd.svd, eig_svd.pinverse
    inner, kron, dist = contractions.inner, contractions.kron, norms.dist
    matrix_power, vdot = contractions.matrix_power, contractions.vdot
    baddbmm, addbmm = added_products.baddbmm, added_products.addbmm
    addmv, addr, slogdet, logdet = added_products.addmv, added_products.addr, triangular.slogdet, triangular.logdet
    cholesky, cholesky_solve = triangular.cholesky, triangular.cholesky_solve
    cholesky_inverse = triangular.cholesky_inverse

    # New tensors, and random values
    new_empty, new_zeros, new_ones = factories.new_empty, factories.new_zeros, factories.new_ones
    new_full, new_tensor, new = factories.new_full, from_data.new_tensor, typed_tensors.new
    uniform_, normal_, random_ = sampling.uniform_, sampling.normal_, sampling.random_
    exponential_, bernoulli, bernoulli_ = sampling.exponential_, sampling.bernoulli, sampling.bernoulli_
    multinomial = sampling.multinomial

    # Operators
    __add__, __radd__, __iadd__ = family("+", AddBackward0(), AddBackward0())
    __sub__, __rsub__, __isub__ = family("-", arithmetic.SubBackward0(), arithmetic.subtract_from)
    __mul__, __rmul__, __imul__ = family("*", MulBackward0(), MulBackward0())
    __truediv__, __rtruediv__, __itruediv__ = family("/", division.DivBackward0(), operators.dividing)
    __floordiv__, __rfloordiv__, __ifloordiv__ = family("//", division.FloorDivide())
    __mod__, __rmod__, __imod__ = family("%", remainder, in_place=remainder_)
    __pow__, __rpow__, __ipow__ = family("**", pow, in_place=pow_)
    __and__, __rand__, __iand__ = family("&", logic.BitwiseAnd())
    __or__, __ror__, __ior__ = family("|", logic.BitwiseOr())
    __xor__, __rxor__, __ixor__ = family("^", logic.BitwiseXor())
    __lshift__, __rlshift__, __ilshift__ = family("<<", logic.LeftShift())
    __rshift__, __rrshift__, __irshift__ = family(">>", logic.RightShift())
    __matmul__, __rmatmul__ = public_operator(matmul, "@"), reflected_operator(swapped(matmul), "@")
    __eq__, __ne__ = public_operator(operators.equal_to, "=="), public_operator(comparisons.NeBackward0(), "!=")  # type: ignore[assignment]
    __lt__, __le__ = public_operator(comparisons.LtBackward0(), "<"), public_operator(comparisons.LeBackward0(), "<=")
    __gt__, __ge__ = public_operator(comparisons.GtBackward0(), ">"), public_operator(comparisons.GeBackward0(), ">=")
    __neg__, __pos__, __abs__, __invert__ = neg, operators.positive, abs, operators.inverted
    __getitem__, __setitem__, __iter__ = subscripts.getitem, subscripts.setitem, splitting.iterate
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
    item, tolist, numel, nelement = scalars.item, scalars.tolist, predicates.numel, predicates.numel
    is_floating_point = predicates.is_floating_point
    numpy, apply_ = interop.numpy, interop.apply_
    clone, contiguous, to, type_as = casts.clone, casts.contiguous, casts.to, casts.type_as
    cpu, cuda, pin_memory, bool = casts.cpu, casts.cuda, casts.pin_memory, casts.to_bool
    byte, char, short, int = casts.to_uint8, casts.to_int8, casts.to_int16, casts.to_int32
    long, half, bfloat16, float = casts.to_int64, casts.to_float16, casts.to_bfloat16, casts.to_float32
    double = casts.to_float64
    type = typed_tensors.type_


def attach(methods: type, cls: type) -> None:
    for name, member in vars(methods).items():
        if name not in ("__annotations__", "__dict__", "__doc__", "__module__", "__weakref__"):
            setattr(cls, name, member)


wrap_methods(TensorMethods)
attach(TensorMethods, Tensor)
attach(subclasses.SubclassMethods, Tensor)
attach(StorageMethods, UntypedStorage)
attach(node_methods.NodeMethods, Node)

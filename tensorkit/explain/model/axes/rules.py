"""`follow_axes`, and the rules of arithmetic and of layers. An operation with no rule gives unknown axes."""

from ..facts import TensorFacts
from .factors import Dim, Dims, broadcast, lined_up, size_of, unknown
from .given import Given
from .rearranging import REARRANGING, Rule, reduce

ELEMENTWISE = set(
    """add sub rsub subtract mul multiply div rdiv divide true_divide floor_divide floordiv remainder fmod pow rpow
    maximum minimum where masked_fill lerp addcmul addcdiv atan2 eq ne lt le gt ge and or xor iand ior logical_and
    logical_or logical_xor bitwise_and bitwise_or bitwise_xor clamp clip clamp_min clamp_max copy logaddexp
    broadcast_tensors mse_loss l1_loss smooth_l1_loss huber_loss""".split()  # noqa: SIM905
)
# Their result is laid out as their first input is.
_KEEPING = """
    relu relu6 leaky_relu prelu rrelu elu selu celu gelu silu mish tanh sigmoid log_sigmoid hardtanh hardswish
    hardsigmoid softplus softsign tanhshrink threshold softmax log_softmax softmin gumbel_softmax normalize
    layer_norm rms_norm batch_norm group_norm instance_norm local_response_norm dropout dropout1d dropout2d dropout3d
    alpha_dropout neg abs sign exp expm1 log log1p log2 log10 sqrt rsqrt square reciprocal sin cos tan sinh cosh asin
    acos atan erf floor ceil round trunc isnan isinf isfinite nan_to_num logical_not bitwise_not invert tril triu
    cumsum cumprod flip roll contiguous clone detach data to type type_as cpu cuda float double half bfloat16 long int
    bool requires_grad setitem fill zero scatter scatter_add index_add index_fill index_put bernoulli normal uniform
    zeros_like ones_like full_like empty_like rand_like randn_like identity
"""
_WINDOWS = [f"{kind}_pool{n}d" for kind in ("max", "avg", "lp", "adaptive_max", "adaptive_avg") for n in (1, 2, 3)]
CONVOLUTIONS = [f"{kind}{n}d" for kind in ("conv", "conv_transpose") for n in (1, 2, 3)]


def follow_axes(given: Given) -> Dims:
    """The axes of the result that has `given.shape`."""
    try:
        dims = tuple(_RULES[given.name](given))
    except (LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError):  # No rule is for such a call.
        return unknown(given.shape, given.step.number)
    return dims if tuple(map(size_of, dims)) == given.shape else unknown(given.shape, given.step.number)


def elementwise(given: Given) -> Dims:
    if given.name == "where" and len(given.args) + len(given.kwargs) == 1:
        raise ValueError("With only a condition, `where` gives indices.")
    return broadcast([each.dims for each in given.step.inputs], given.shape, given.step.number)


def max_or_min(given: Given) -> Dims:
    return elementwise(given) if isinstance(given.argument(1, "other"), TensorFacts) else tuple(reduce(given))


def new_features(given: Given) -> Dims:
    """A weight that is a vector leaves no axis of features."""
    dims = given.dims
    return (*dims[:-1], given.new(-1, "features")) if len(given.shape) == len(dims) else dims[:-1]


def matmul(given: Given, position: int = 0) -> Dims:
    left, right = given.tensor(position, "input").dims, given.tensor(position + 1, "other", "mat2", "vec").dims
    rows, columns = left[-2:-1], right[-1:] if len(right) > 1 else ()
    leading = given.shape[: len(given.shape) - len(rows) - len(columns)]
    return broadcast([left[:-2], right[:-2]], leading, given.step.number) + rows + columns


def einsum(given: Given) -> list[Dim]:
    terms, result = given.args[0].replace(" ", "").split("->")
    by_letter: dict[str, list[Dim]] = {}
    for term, operand in zip(terms.split(","), given.step.inputs, strict=True):
        for letter, dim in zip(_letters(term, len(operand.dims)), operand.dims, strict=True):
            by_letter.setdefault(letter, []).append(dim)
    found = []
    for letter, size in zip(_letters(result, len(given.shape)), given.shape, strict=True):
        found.append(lined_up([dim for dim in by_letter[letter] if size_of(dim) == size], given.step.number))
    return found


def _letters(term: str, count: int) -> list[str]:
    """The axes that "..." stands for are numbered from the right, as broadcasting lines them up."""
    before, _, after = term.partition("...")
    return [*before, *map(str, range(len(before) + len(after) - count, 0)), *after]


def convolution(given: Given) -> Dims:
    dims, channels = list(given.dims), -1 - int(given.name[-2])
    dims[channels] = given.new(channels, "channels")
    return given.resized(tuple(dims))


def attention(given: Given) -> Dims:
    query, key, value = given.dims, given.tensor(1, "key").dims, given.tensor(2, "value").dims
    return (*broadcast([query[:-2], key[:-2], value[:-2]], given.shape[:-2], given.step.number), query[-2], value[-1])


def _batch_and_time(given: Given, dims: Dims) -> tuple[Dims, Dim]:
    if len(dims) == 2:
        return (), dims[0]
    return (dims[:1], dims[1]) if given.batch_first else (dims[1:2], dims[0])


def multihead_attention(given: Given) -> Dims:
    if given.output == 0:
        return new_features(given)
    batch, queries = _batch_and_time(given, given.dims)
    heads = [given.new(len(batch), "heads")] if len(given.shape) > len(given.dims) else []
    return given.resized((*batch, *heads, queries, _batch_and_time(given, given.tensor(1, "key").dims)[1]))


def recurrent(given: Given) -> Dims:
    if given.output == 0:
        return new_features(given)
    batch, _ = _batch_and_time(given, given.dims)
    return (given.new(0, "layers and directions"), *batch, given.new(-1, "features"))


_RULES: dict[str, Rule] = {
    **REARRANGING,
    **dict.fromkeys(ELEMENTWISE, elementwise),
    **dict.fromkeys(_KEEPING.split(), lambda given: given.dims),
    **dict.fromkeys([*_WINDOWS, "interpolate"], lambda given: given.resized(given.dims)),
    **dict.fromkeys([f"{name}_with_indices" for name in _WINDOWS], lambda given: given.resized(given.dims)),
    **dict.fromkeys(CONVOLUTIONS, convolution),
    **dict.fromkeys(["max", "min"], max_or_min),
    **dict.fromkeys(["linear", "bilinear", "RNNCell", "GRUCell", "LSTMCell"], new_features),
    **dict.fromkeys(["matmul", "mm", "bmm", "mv"], matmul),
    **dict.fromkeys(["addmm", "baddbmm"], lambda given: matmul(given, position=1)),
    **dict.fromkeys(["RNN", "GRU", "LSTM"], recurrent),
    "outer": lambda given: given.dims + given.tensor(1, "vec2").dims,
    "einsum": einsum,
    "embedding": lambda given: (*given.dims, given.new(-1, "features")),
    "one_hot": lambda given: (*given.dims, given.new(-1, "classes")),
    "scaled_dot_product_attention": attention,
    "MultiheadAttention": multihead_attention,
}

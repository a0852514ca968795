"""What to say about a name that is not here: either PyTorch has it and tensorkit does not, or it is misspelt."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

# Each feature, with a pattern for the names that belong to it.
_NOT_OFFERED = {
    "sparse tensors": r".*sparse.*|to_dense|coalesce",
    "complex numbers": r"(is_|view_as_)?complex\d*|c(float|double|half)|real|imag|conj.*|angle|polar|i?fft.*",
    "compilation and export": r"compile|compiler|jit|fx|export|onnx",
    "quantization": r".*quantiz.*|qu?int\d+|ao",
    "distributed training": r"distributed|multiprocessing|share_memory_",
    "mixed-precision training": r"amp|autocast|GradScaler",
    "function transforms and forward-mode differentiation": r"func|vmap|forward_ad|jvp",
    "nested tensors": r"nested|jagged",
    "further dtypes": r"uint(16|32|64)|float8.*",
    "the channels-last memory format": r"channels_last.*",
    "profiling": r"profiler",
    "other accelerators": r"mps|xpu",
    "downloading models": r"hub",
    "training on several GPUs": r"DataParallel|parallel",
    "TensorBoard": r"tensorboard",
    "this distribution": r"Beta|Binomial|Cauchy|Dirichlet|Exponential|Gamma|Gumbel|Laplace|LogNormal|Poisson|StudentT",
}

# Names that PyTorch has. They must not be "corrected" to a neighbour that means something else.
_ALSO_IN_PYTORCH = """
    ASGD Adamax AvgPool3d BatchNorm3d Bilinear Conv3d ConvTranspose1d CosineAnnealingWarmRestarts CyclicLR Dropout1d
    EmbeddingBag InstanceNorm1d InstanceNorm2d LBFGS LazyConv1d MaxPool3d MaxUnpool2d Mish MultivariateNormal NAdam
    PReLU RAdam RMSNorm RReLU SELU SequentialLR Softsign acosh addbmm addmv addr apply_ asarray asinh atanh atleast_3d
    backcompat baddbmm block_diag cholesky combinations conv3d conv_transpose1d copysign diagflat digamma dropout1d
    dsplit eig eigvals erfc erfinv fmax fmin frombuffer gcd gradient heaviside index_copy index_copy_ instance_norm
    lcm lgamma logdet lu masked_scatter masked_scatter_ matrix_exp max_pool3d mish msort multi_dot nanmedian poisson
    prelu put_ renorm scatter_reduce scatter_reduce_ selu set_ set_float32_matmul_precision sgn signbit sinc skip_init
    slogdet softsign special trapezoid trunc_normal_ use_deterministic_algorithms vander vdot xlogy
"""

_INSTEAD = {"asarray": " Use as_tensor, or from_dlpack for another library's array."}

_FROM_NUMPY = {"array": "tensor", "astype": "to", "copy": "clone", "expand_dims": "unsqueeze", "strides": "stride"}


def suggestion(name: str, known: Iterable[str]) -> str:
    import difflib

    known = [each for each in known if not each.startswith("_") and each != name]
    close = [_FROM_NUMPY[name]] if _FROM_NUMPY.get(name) in known else difflib.get_close_matches(name, known, 3, 0.65)
    # Letters typed in the wrong order are the likeliest slip.
    close.sort(key=lambda each: sorted(each) != sorted(name))
    return f" Did you mean '{close[0]}'?" if close else ""


def no_attribute(owner: str, name: str, known: Iterable[str]) -> AttributeError:
    message = f"{owner} has no attribute '{name}'"
    if name.startswith("_"):
        return AttributeError(message)
    for feature, pattern in _NOT_OFFERED.items():
        if re.fullmatch(pattern, name):
            return AttributeError(f"{message}. tensorkit does not offer {feature}; PyTorch does.")
    if name in _ALSO_IN_PYTORCH.split():
        return AttributeError(f"{message}. tensorkit does not offer {name}; PyTorch does.{_INSTEAD.get(name, '')}")
    return misspelt(owner, name, known)


def on_tensor(name: str, kind: type) -> AttributeError:
    return AttributeError(_tensor_message(name, kind))


@functools.lru_cache(maxsize=256)  # libraries probe the same few names with hasattr, again and again
def _tensor_message(name: str, kind: type) -> str:
    return str(no_attribute(f"'{kind.__name__}' object", name, dir(kind)))


def misspelt(owner: str, name: str, known: Iterable[str]) -> AttributeError:
    return AttributeError(f"{owner} has no attribute '{name}'.{suggestion(name, known)}")

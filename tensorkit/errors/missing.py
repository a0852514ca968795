"""What to say about a name that is not here: either PyTorch has it and tensorkit does not, or it is misspelled."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable
from pathlib import Path

# Each feature, with a pattern for the names that belong to it.
_NOT_OFFERED = {
    "sparse tensors": r".*sparse.*|to_dense|coalesce",
    "complex numbers": r"(view_as_)?complex\d*|c(float|double|half)|real|imag|conj.*|angle|polar|i?fft.*",
    "compilation and export": r"fx|export|onnx",
    "TorchScript": r"script(_.*)?|Script[A-Z].*",
    "quantization": r".*quantiz.*|qu?int\d+|ao",
    "distributed training": r"distributed|multiprocessing|share_memory_",
    "forward-mode differentiation": r"forward_ad",
    "nested tensors": r"nested|jagged",
    "further dtypes": r"uint(16|32|64)|float8.*",
    "profiling": r"profiler",
    "other accelerators": r"ipu|mps|mtia|xpu",
    "downloading models": r"hub",
    "training on several GPUs": r"DataParallel|parallel",
    "TensorBoard": r"tensorboard",
}

_FROM_NUMPY = {"array": "tensor", "astype": "to", "copy": "clone", "expand_dims": "unsqueeze", "strides": "stride"}


def suggestion(name: str, known: Iterable[str]) -> str:
    import difflib

    known = [each for each in known if not each.startswith("_") and each != name]
    close = [_FROM_NUMPY[name]] if _FROM_NUMPY.get(name) in known else difflib.get_close_matches(name, known, 3, 0.65)
    # Letters typed in the wrong order are the likeliest slip.
    close.sort(key=lambda each: sorted(each) != sorted(name))
    return f" Did you mean '{close[0]}'?" if close else ""


@functools.cache
def only_in_pytorch() -> dict[str, frozenset[str]]:
    """For each namespace, the names that it lacks. None may be "corrected" to a neighbor that means something else."""
    text = Path(__file__).with_name("only_in_pytorch.txt").read_text(encoding="utf-8")
    return {namespace: frozenset(names) for namespace, *names in map(str.split, text.split("\n\n"))}


def reason(namespace: str, name: str, known: Iterable[str]) -> str:
    """What follows "has no attribute". The namespace is a module's name, or "Tensor"."""
    if name.startswith("_"):
        return ""
    features = [feature for feature, pattern in _NOT_OFFERED.items() if re.fullmatch(pattern, name)]
    if features or name in only_in_pytorch().get(re.sub("^tensorkit", "torch", namespace), ()):
        return f". tensorkit does not offer {features[0] if features else name}; PyTorch does."
    return f".{suggestion(name, known)}"


def _error(owner: str, name: str, why: str) -> AttributeError:
    """Given its `name` and no `obj`, Python adds no suggestion of its own."""
    return AttributeError(f"{owner} has no attribute '{name}'{why}", name=name)


def in_module(module: str, name: str, known: Iterable[str]) -> AttributeError:
    return _error(f"module '{module}'", name, reason(module, name, known))


def on_tensor(name: str, kind: type) -> AttributeError:
    return _error(f"'{kind.__name__}' object", name, _tensor_reason(name, kind))


@functools.lru_cache(maxsize=256)  # libraries probe the same few names with hasattr, again and again
def _tensor_reason(name: str, kind: type) -> str:
    return reason("Tensor", name, dir(kind))


def misspelled(owner: str, name: str, known: Iterable[str]) -> AttributeError:
    """For an object whose attributes are mostly the learner's own, such as a module."""
    if re.fullmatch(_NOT_OFFERED["other accelerators"], name):
        return _error(owner, name, reason(owner, name, known))
    return _error(owner, name, f".{suggestion(name, known)}")

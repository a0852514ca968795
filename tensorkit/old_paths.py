"""Modules that can be imported under a path where they have no file.

Some have moved since 0.1.0, whose lesson 19, docs and pickles name them. Others are where PyTorch keeps a name.
"""

from __future__ import annotations

import importlib
import importlib.machinery
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

# Each old module, and those that have its names now.
_IN_TENSORKIT = {
    "_tensor": "core.tensor",
    "dtypes": "core.dtypes data_types.type_info data_types.default",
    "printing": "ops.attributes.printing",
    "promotion": "data_types.promotion",
    "strides": "core.strides",
    "threads": "ops.threads",
    "versions": "core.storage",
    "autograd.engine": "core.backward",
    "autograd.leaves": "core.graph core.backward",
    "autograd.node": "core.graph",
    "autograd.tracking": "autograd.gradients",
    "explain.footprints": "explain.inspect.footprints",
    "explain.values": "explain.inspect.values",
    "nn.modules.activations": "nn.modules.smooth_activations",
    "nn.modules.loading": "nn.modules.base.loading",
    "nn.modules.normalization": "nn.modules.batchnorm",
    "optim.adaptive": "optim",
    "ops.activations": "ops.pointwise.activations",
    "ops.advanced": "ops.indexing.advanced",
    "ops.arithmetic": "ops.pointwise.arithmetic core.basic_ops",
    "ops.axes": "ops.views.transposing",
    "ops.broadcasting": "ops.views.broadcasting",
    "ops.casts": "ops.creation.casts",
    "ops.choosing": "ops.pointwise.clamp_where",
    "ops.comparisons": "ops.comparison.comparisons",
    "ops.contractions": "ops.linalg.contractions",
    "ops.creation": "ops.creation.factories",
    "ops.cumulative": "ops.reductions.cumulative",
    "ops.decompositions": "ops.linalg.decompositions",
    "ops.division": "ops.pointwise.division",
    "ops.einstein": "ops.linalg.einsum",
    "ops.extremes": "ops.reductions.min_max",
    "ops.filling": "ops.indexing.filling",
    "ops.from_data": "ops.creation.from_data",
    "ops.gathering": "ops.indexing.gather_scatter",
    "ops.inclusive": "ops.deprecated.range",
    "ops.interop": "ops.creation.interop",
    "ops.joining": "ops.indexing.joining",
    "ops.legacy": "ops.deprecated.typed_tensors",
    "ops.logic": "ops.pointwise.logic",
    "ops.norms": "ops.reductions.norms",
    "ops.parts": "ops.views.slicing ops.views.splitting",
    "ops.pointwise.powers": "ops.pointwise.exp_log",
    "ops.powers": "ops.pointwise.powers ops.pointwise.exp_log",
    "ops.products": "ops.linalg.products ops.linalg.added_products",
    "ops.queries": "ops.attributes.memory",
    "ops.ranges": "ops.creation.ranges",
    "ops.rearranging": "ops.indexing.rearranging",
    "ops.reductions": "ops.reductions.sums",
    "ops.relayout": "ops.views.restriding",
    "ops.reshaping": "ops.views.reshaping",
    "ops.rounding": "ops.pointwise.rounding",
    "ops.sampling": "ops.random.sampling",
    "ops.scalars": "ops.attributes.scalars",
    "ops.searching": "ops.indexing.searching",
    "ops.sorting": "ops.comparison.sorting",
    "ops.spectra": "ops.linalg.eig_svd",
    "ops.spread": "ops.reductions.variance",
    "ops.statistics": "ops.reductions.statistics",
    "ops.status": "ops.attributes.predicates",
    "ops.trigonometry": "ops.pointwise.trigonometry",
} | {
    f"ops.{name}": "nn.functional"
    for name in (
        "attention", "classification", "convolution", "dropout", "interpolation", "lookup", "losses", "normalization",
        "padding", "patches", "pooling", "rectifiers", "transposed_convolution",
    )
}  # fmt: skip
MOVED = {f"tensorkit.{old}": new for old, new in _IN_TENSORKIT.items()}
MOVED |= {f"tensorkit_widgets.{name}": f"drawing.{name}" for name in ("grids", "still", "svg")}

# Private classes that have another name now. A pickle of one of their methods has the old one.
_RENAMED = {
    "tensorkit.nn.modules.dropout": {"_Dropout": "_DropoutNd"},
    "tensorkit.nn.modules.pooling": {"_AdaptivePool": "_AdaptiveAvgPoolNd", "_MaxPool": "_MaxPoolNd"},
}

# PyTorch divides its layers among other files. Each of its paths finds the names of our nearest file, and every layer.
_LAYERS = {
    "activation": "activations", "batchnorm": "lazy", "container": "containers", "conv": "convolution",
    "distance": "losses", "flatten": "reshaping", "fold": "reshaping", "instancenorm": "batchnorm", "linear": "lazy",
    "loss": "losses", "padding": "resizing", "pixelshuffle": "reshaping", "rnn": "recurrent", "sparse": "embedding",
    "upsampling": "resizing",
}  # fmt: skip
_AS_IN_PYTORCH = {f"tensorkit.nn.modules.{theirs}": f"nn.modules.{ours} nn" for theirs, ours in _LAYERS.items()} | {
    "tensorkit.nn.modules": "nn",
    "tensorkit.nn.modules.utils": "nn.modules.base.utils",
}
_ELSEWHERE = MOVED | _AS_IN_PYTORCH


def _forwarding(path: str) -> Callable[[str], Any]:
    def find(name: str) -> Any:
        if f"{path}.{name}" in _ELSEWHERE:
            return importlib.import_module(f"{path}.{name}")
        if name.startswith("__") and not (name == "__all__" and path in _AS_IN_PYTORCH):
            raise AttributeError(f"module '{path}' has no attribute '{name}'")
        *others, last = [importlib.import_module(f"tensorkit.{each}") for each in _ELSEWHERE[path].split()]
        return getattr(next((each for each in others if hasattr(each, name)), last), name)

    return find


class _Finder:
    """Python asks it only about modules that it could not find as files."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        loader: Any = self
        return importlib.machinery.ModuleSpec(name, loader) if name in _ELSEWHERE else None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        """An ordinary module will do."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _forwarding(module.__name__)


def install() -> None:
    sys.meta_path.append(_Finder())
    complete_imported_modules()


def complete_imported_modules() -> None:
    """Some of the paths do have a file, which lacks some of the names."""
    for path in _ELSEWHERE:
        if module := sys.modules.get(path):
            _Finder().exec_module(module)
    for path, names in _RENAMED.items():
        if module := sys.modules.get(path):
            vars(module).update({old: getattr(module, new) for old, new in names.items()})

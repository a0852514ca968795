"""Modules that have moved since 0.1.0. Its lesson 19, its docs and its pickles name them."""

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
    "nn.modules.loading": "nn.modules.base.loading",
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
    "ops.parts": "ops.views.slicing",
    "ops.powers": "ops.pointwise.powers",
    "ops.products": "ops.linalg.products",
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


def _forwarding(old: str) -> Callable[[str], Any]:
    def find(name: str) -> Any:
        for new in () if name.startswith("__") else MOVED[old].split():
            if hasattr(module := importlib.import_module(f"tensorkit.{new}"), name):
                return getattr(module, name)
        raise AttributeError(f"module '{old}' has no attribute '{name}'")

    return find


class _Finder:
    """Python asks it only about modules that it could not find as files."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        loader: Any = self
        return importlib.machinery.ModuleSpec(name, loader) if name in MOVED else None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        """An ordinary module will do."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _forwarding(module.__name__)


def install() -> None:
    sys.meta_path.append(finder := _Finder())
    for old in MOVED:
        if package := sys.modules.get(old):  # It still exists, without some of its names.
            finder.exec_module(package)

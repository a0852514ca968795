"""Weights that are computed before each call of a layer, from other parameters."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeVar

from ...autograd.grad_mode import no_grad
from ...boundary import public
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...ops.reductions.norms import vector_norm
from .. import functional as F
from ..modules.convolution import ConvTranspose1d, ConvTranspose2d, ConvTranspose3d
from ..modules.module import Module
from ..parameter import Parameter, UninitializedParameter

Layer = TypeVar("Layer", bound=Module)


@dataclass(eq=False)
class _WeightHook:
    """A forward pre-hook, which sets the attribute `name`."""

    name: str

    def __call__(self, module: Module, inputs: Any) -> None:
        setattr(module, self.name, self.weight(module, module.training))

    def weight(self, module: Module, training: bool) -> Tensor:
        raise NotImplementedError

    def parts(self, module: Module, *suffixes: str) -> list[Tensor]:
        return [getattr(module, f"{self.name}_{suffix}") for suffix in suffixes]


@dataclass(eq=False)
class WeightNorm(_WeightHook):
    dim: int | None

    def weight(self, module: Module, training: bool) -> Tensor:
        length, direction = self.parts(module, "g", "v")
        return direction * (length / self.lengths(direction))

    def lengths(self, weight: Tensor) -> Tensor:
        if self.dim in (None, -1):
            return vector_norm(weight)
        others = [axis for axis in range(weight.ndim) if axis != range(weight.ndim)[self.dim or 0]]
        return vector_norm(weight, dim=others, keepdim=True) if others else weight.abs()


@dataclass(eq=False)
class SpectralNorm(_WeightHook):
    dim: int
    n_power_iterations: int
    eps: float

    def weight(self, module: Module, training: bool) -> Tensor:
        original, left, right = self.parts(module, "orig", "u", "v")
        matrix = self.matrix(original)
        with no_grad():  # Power iteration: the two vectors approach those of the largest singular value.
            for _ in range(self.n_power_iterations if training else 0):
                right.copy_(self.unit(left @ matrix))
                left.copy_(self.unit(matrix @ right))
        # Copies, because a GAN calls its critic twice before one backward pass.
        return original / left.clone().dot(matrix @ right.clone())

    def matrix(self, weight: Tensor) -> Tensor:
        return weight.movedim(self.dim, 0).reshape(weight.size(self.dim), -1)

    def unit(self, vector: Tensor) -> Tensor:
        return F.normalize(vector, dim=0, eps=self.eps)


def _key_of(module: Module, kind: type[_WeightHook], name: str) -> int | None:
    hooks = module._forward_pre_hooks.items()
    return next((key for key, hook in hooks if isinstance(hook, kind) and hook.name == name), None)


def _parameter(module: Module, kind: type[_WeightHook], name: str) -> Tensor:
    if _key_of(module, kind, name) is not None:
        raise RuntimeError(f"Cannot register two {kind.__name__} hooks on the same parameter {name}")
    if isinstance(weight := module.get_parameter(name), UninitializedParameter):
        raise ValueError(f"The parameter {name} is uninitialized. Call the lazy layer once first.")
    return weight


def _remove(module: Layer, kind: type[_WeightHook], name: str, *suffixes: str) -> Layer:
    if (key := _key_of(module, kind, name)) is None:
        raise ValueError(f"{kind.__name__} of '{name}' not found in {module}")
    hook: Any = module._forward_pre_hooks.pop(key)
    weight = hook.weight(module, training=False)
    for each in (name, *(f"{name}_{suffix}" for suffix in suffixes)):
        delattr(module, each)
    module.register_parameter(name, Parameter(weight.detach()))
    return module


@public
def weight_norm(module: Layer, name: str = "weight", dim: int | None = 0) -> Layer:
    """Learn a weight as a length, `weight_g`, and a direction, `weight_v`, for each slice along `dim`.

    >>> nn.utils.weight_norm(nn.Linear(3, 2)).weight_g.shape
    torch.Size([2, 1])
    """
    warn("`torch.nn.utils.weight_norm` is deprecated in PyTorch, in favor of its parametrizations.", FutureWarning)
    weight, hook = _parameter(module, WeightNorm, name).detach(), WeightNorm(name, dim)
    length = hook.lengths(weight)
    delattr(module, name)
    module.register_parameter(f"{name}_g", Parameter(length))
    module.register_parameter(f"{name}_v", Parameter(weight))
    hook(module, ())
    module.register_forward_pre_hook(hook)
    return module


@public
def spectral_norm(
    module: Layer, name: str = "weight", n_power_iterations: int = 1, eps: float = 1e-12, dim: int | None = None
) -> Layer:
    """Divide a weight by an estimate of its largest singular value, which each call in training improves.

    >>> list(nn.utils.spectral_norm(nn.Linear(3, 2)).state_dict())
    ['bias', 'weight_orig', 'weight_u', 'weight_v']
    """
    if n_power_iterations <= 0:
        raise ValueError(f"Expected n_power_iterations to be positive, not {n_power_iterations}")
    if dim is None:  # The axis of the output channels.
        dim = int(isinstance(module, ConvTranspose1d | ConvTranspose2d | ConvTranspose3d))
    weight, hook = _parameter(module, SpectralNorm, name), SpectralNorm(name, dim, n_power_iterations, eps)
    sizes = hook.matrix(weight.detach()).shape
    delattr(module, name)
    module.register_parameter(f"{name}_orig", weight)  # type: ignore[arg-type]
    for suffix, size in zip("uv", sizes, strict=True):
        module.register_buffer(f"{name}_{suffix}", hook.unit(weight.new_empty(size).normal_()))
    setattr(module, name, weight.data)  # so that code which initializes `weight` reaches the parameter
    module.register_forward_pre_hook(hook)
    return module


@public
def remove_weight_norm(module: Layer, name: str = "weight") -> Layer:
    """Make the weight an ordinary parameter again, with the values that it has now.

    >>> list(nn.utils.remove_weight_norm(nn.utils.weight_norm(nn.Linear(3, 2))).state_dict())
    ['bias', 'weight']
    """
    return _remove(module, WeightNorm, name, "g", "v")


@public
def remove_spectral_norm(module: Layer, name: str = "weight") -> Layer:
    """Make the weight an ordinary parameter again, with the values that it has now.

    >>> list(nn.utils.remove_spectral_norm(nn.utils.spectral_norm(nn.Linear(3, 2))).state_dict())
    ['bias', 'weight']
    """
    return _remove(module, SpectralNorm, name, "orig", "u", "v")

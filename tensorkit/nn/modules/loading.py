"""Copying a saved state into a module."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...core.tensor import Tensor


class IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not self.missing_keys and not self.unexpected_keys:
            return "<All keys matched successfully>"
        return f"_IncompatibleKeys(missing_keys={self.missing_keys}, unexpected_keys={self.unexpected_keys})"


def check_is_state(saved: object) -> None:
    if not isinstance(saved, Mapping):
        raise TypeError(
            f"Expected state_dict to be dict-like, got {type(saved)}.\nRead a file with torch.load(path) first."
        )


def copy_into(own: Mapping[str, Tensor], saved: Mapping[str, Any], strict: bool, owner: str) -> IncompatibleKeys:
    """Check everything first, so that a state which does not fit changes nothing."""
    missing = [key for key in own if key not in saved]
    unexpected = [key for key in saved if key not in own]
    shared = [key for key in own if key in saved]
    errors = []
    if strict and missing:
        errors.append(f"Missing key(s) in state_dict: {_quoted(*missing)}.")
    if strict and unexpected:
        errors.append(f"Unexpected key(s) in state_dict: {_quoted(*unexpected)}.")
    for key in shared:
        if not isinstance(saved[key], Tensor):
            errors.append(f"{_quoted(key)}: expected torch.Tensor from checkpoint but received {type(saved[key])}")
        elif saved[key].shape != own[key].shape:
            errors.append(
                f"size mismatch for {key}: copying a param with shape {saved[key].shape} from checkpoint, "
                f"the shape in current model is {own[key].shape}."
            )
    if errors:
        lines = "".join(f"\n\t{error}" for error in errors)
        raise RuntimeError(
            f"Error(s) in loading state_dict for {owner}:{lines}\nBuild the model just as it was when it was saved."
        )
    for key in shared:
        own[key].copy_(saved[key].detach())
    return IncompatibleKeys(missing, unexpected)


def _quoted(*names: str) -> str:
    return ", ".join(f'"{name}"' for name in names)

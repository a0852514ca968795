"""Copying a saved state into a module."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._tensor import Tensor


class IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not self.missing_keys and not self.unexpected_keys:
            return "<All keys matched successfully>"
        return f"_IncompatibleKeys(missing_keys={self.missing_keys}, unexpected_keys={self.unexpected_keys})"


def copy_into(own: Mapping[str, Tensor], saved: Mapping[str, Any], strict: bool, owner: str) -> IncompatibleKeys:
    if not isinstance(saved, Mapping):
        raise TypeError(
            f"Expected state_dict to be dict-like, got {type(saved)}.\nRead a file with torch.load(path) first."
        )
    keys = IncompatibleKeys([key for key in own if key not in saved], [key for key in saved if key not in own])
    shared = [key for key in own if key in saved]
    faults = [
        f"{label} key(s) in state_dict: {', '.join(map(_quoted, names))}."
        for label, names in zip(("Missing", "Unexpected"), keys, strict=True)
        if names and strict
    ]
    for key in shared:
        if not isinstance(saved[key], Tensor):
            faults.append(f"{_quoted(key)}: expected torch.Tensor from checkpoint but received {type(saved[key])}")
        elif saved[key].shape != own[key].shape:
            faults.append(
                f"size mismatch for {key}: copying a param with shape {saved[key].shape} from checkpoint, "
                f"the shape in current model is {own[key].shape}."
            )
    if faults:
        lines = "".join(f"\n\t{fault}" for fault in faults)
        raise RuntimeError(
            f"Error(s) in loading state_dict for {owner}:{lines}\nBuild the model just as it was when it was saved."
        )
    for key in shared:
        own[key].copy_(saved[key].detach())
    return keys


def _quoted(name: str) -> str:
    return f'"{name}"'

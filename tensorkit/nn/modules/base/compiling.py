"""What `torch.compile` and `Module.compile` share. Their options choose how PyTorch computes the same results."""

from __future__ import annotations

from typing import Any

from ....errors.lines import warn

_MODES = (None, "default", "lite", "reduce-overhead", "max-autotune", "max-autotune-no-cudagraphs")


def check_options(mode: str | None, options: dict[str, Any] | None) -> None:
    if mode is not None and options is not None:
        raise RuntimeError("Either mode or options can be specified, but not both.")
    if mode not in _MODES:
        raise RuntimeError(f"Unrecognized mode={mode}. The modes are {', '.join(map(str, _MODES[1:]))}.")


def say_nothing_is_compiled() -> None:
    warn("tensorkit compiles nothing: your code runs as it is, with the same results and no faster.", once=True)

"""Why a write into existing memory is refused."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..declarations import Metadata


def overlaps_itself(target: Metadata) -> RuntimeError:
    return RuntimeError(
        "unsupported operation: more than one element of the written-to tensor refers to a single memory location.\n"
        f"Its strides are {target.strides}: along a stride of 0, as from expand(), all elements are the same one.\n"
        "Write to a clone(), or make it with repeat()."
    )


def overlaps_input() -> RuntimeError:
    return RuntimeError(
        "unsupported operation: some elements of the input tensor and the written-to tensor "
        "refer to a single memory location.\n"
        "The write would change elements that it has yet to read. Read from a clone() instead."
    )


def would_grow(target: Metadata, result: Metadata) -> RuntimeError:
    return RuntimeError(
        f"output with shape {list(target.shape)} doesn't match the broadcast shape {list(result.shape)}\n"
        "An in-place operation cannot make its tensor larger. Use the form that returns a new one: a = a + b."
    )


def read_only() -> RuntimeError:
    return RuntimeError("This tensor shares a NumPy array that is read-only. Write to a clone() instead.")


def not_resizable() -> RuntimeError:
    return RuntimeError(
        "Trying to resize storage that is not resizable\n"
        "This memory is shared with NumPy, whose array could not follow it to a larger block. Resize a clone()."
    )


def inference_tensor_written() -> RuntimeError:
    return RuntimeError("Inplace update to inference tensor outside InferenceMode is not allowed.\nUpdate a clone().")


def inference_tensor_saved() -> RuntimeError:
    return RuntimeError(
        "Inference tensors cannot be saved for backward.\n"
        "One operand was made under inference_mode(). Use its clone(), or make it under no_grad() instead."
    )

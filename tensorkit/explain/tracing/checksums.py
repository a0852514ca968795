"""Noticing that a buffer's bytes have changed, at a cost that has a limit."""

import ctypes
import zlib
from dataclasses import dataclass

import numpy as np

from ..inspect.footprints import Array, Footprint
from ..inspect.values import read_bytes

SMALL_BUFFER = 2**14  # Bytes. A larger one is compared in full only while the allowance lasts, and then in stretches.
SMALL_GPU_BUFFER = 2**10  # A larger one stays on the GPU.
ALLOWANCE = 2**29
STRETCHES = 64


@dataclass(frozen=True)
class Checksums:
    stretches: int | None  # None for a big buffer on a GPU, where only version counters tell of a write.
    whole: int | None

    def differ_from(self, other: "Checksums") -> bool:
        return self.stretches != other.stretches or (
            None not in (self.whole, other.whole) and self.whole != other.whole
        )


class Checker:
    """Takes the checksums of one trace, which share an allowance."""

    def __init__(self) -> None:
        self._allowance = ALLOWANCE

    def checksums(self, array: Array, place: Footprint) -> Checksums:
        size = len(place.storage)
        if place.device != "cpu" and size > SMALL_GPU_BUFFER:
            return Checksums(None, None)
        if size <= SMALL_BUFFER:
            whole = zlib.crc32(read_bytes(array, place, place.storage.start, size)) if size else 0
            return Checksums(whole, whole)
        pointer = ctypes.cast(place.storage.start, ctypes.POINTER(ctypes.c_uint8))
        memory = np.ctypeslib.as_array(pointer, (size,))
        stretches = memory[: size - size % STRETCHES].reshape(STRETCHES, -1)[:, : SMALL_BUFFER // STRETCHES]
        is_affordable = size <= self._allowance
        self._allowance -= size * is_affordable
        return Checksums(zlib.crc32(stretches.tobytes()), zlib.crc32(memory.data) if is_affordable else None)

"""How much memory this process may still take, where a container or a JupyterHub sets a limit.

Linux grants almost any request, and kills the process later, when the pages are written and the limit is passed.
So the only way to keep a kernel alive is to ask beforehand.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .backend import size_in_words

_MEMBERSHIPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
_UNLIMITED = 2**60  # the first version of cgroups writes "no limit" as a huge number
HEADROOM = 2**25  # bytes that are left for Python to show the error and carry on
_one_fence_at_a_time = threading.Lock()


class Allowance(NamedTuple):
    limit: int
    remaining: int

    @property
    def for_tensors(self) -> int:
        return max(0, self.remaining - HEADROOM)

    def __str__(self) -> str:
        most, free = size_in_words(self.limit), size_in_words(self.for_tensors)
        return (
            f"Memory here is limited to {most}, of which {free} is free.\n"
            "Is one of the sizes a mistake? Shapes (N, 1) and (N,) broadcast to N × N.\n"
            "If not, `del` some tensors, or shut down the kernels of other notebooks."
        )


def exists() -> bool:
    """Whether there is any limit. This is much quicker than asking what is left."""
    return bool(_limited_cgroups() or _announced())


def limit() -> int | None:
    """The tightest limit in bytes, or None if there is none."""
    return min((each.limit for each in _allowances()), default=None)


def remaining() -> int | None:
    """The bytes that are left, or None if there is no limit."""
    return None if (found := tightest()) is None else found.remaining


def tightest() -> Allowance | None:
    return min(_allowances(), key=lambda each: each.remaining, default=None)


@contextlib.contextmanager
def fence(unwritten: int = 0) -> Iterator[None]:
    """Have Linux refuse, with a MemoryError, whatever would pass the limit inside this block.

    The size of a result can be checked beforehand, but not the working arrays that NumPy makes on the way to it.
    `unwritten` bytes are already granted, and will count as used once the block writes to them.
    """
    if sys.platform != "linux" or (allowed := tightest()) is None or not _one_fence_at_a_time.acquire(blocking=False):
        yield
        return
    import resource

    soft, hard = before = resource.getrlimit(resource.RLIMIT_DATA)
    try:
        most = _process(os.getpid()).memory_info().data + max(HEADROOM, allowed.remaining - unwritten)
        resource.setrlimit(resource.RLIMIT_DATA, (most if soft == resource.RLIM_INFINITY else min(most, soft), hard))
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
        _one_fence_at_a_time.release()


def _allowances() -> list[Allowance]:
    used = [(each.limit, each.used()) for each in _limited_cgroups()]
    if announced := _announced():  # It covers a learner's server and all of its kernels together.
        used.append((announced, process_size() + _used_by_others(int(time.monotonic()))))
    return [Allowance(most, max(0, most - taken)) for most, taken in used]


def _announced() -> int:
    text = os.environ.get("MEM_LIMIT", "")
    return int(text) if text.isdecimal() else 0


class _Cgroup(NamedTuple):
    limit: int
    usage: Path

    def used(self) -> int:
        """Cached files are not counted, as Linux drops them before it kills anything."""
        lines = self.usage.with_name("memory.stat").read_text(encoding="utf-8").splitlines()
        figures = {name: int(value) for name, value in map(str.split, lines)}
        cached = sum(figures.get(f"total_{name}", figures.get(name, 0)) for name in ("active_file", "inactive_file"))
        return int(self.usage.read_text(encoding="utf-8")) - cached


@functools.cache
def _limited_cgroups() -> list[_Cgroup]:
    """Of this process's cgroup and those around it, the ones with a limit. The two versions name their files apart."""
    found = []
    for line in _text(_MEMBERSHIPS).splitlines():
        _, controllers, place = line.split(":", 2)
        if not controllers:
            root, limit_name, usage_name = _CGROUPS, "memory.max", "memory.current"
        elif "memory" in controllers.split(","):
            root, limit_name, usage_name = _CGROUPS / "memory", "memory.limit_in_bytes", "memory.usage_in_bytes"
        else:
            continue
        inner = Path(place.lstrip("/"))
        for folder in (root / each for each in (inner, *inner.parents)):
            most = _text(folder / limit_name)
            if most.isdecimal() and int(most) < _UNLIMITED and _text(folder / "memory.stat"):
                found.append(_Cgroup(int(most), folder / usage_name))
    return found


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8").strip()
    except OSError:
        return ""


def process_size() -> int:
    return int(_process(os.getpid()).memory_info().rss)


@functools.lru_cache(maxsize=1)
def _process(pid: int) -> Any:
    import psutil

    return psutil.Process(pid)


@functools.lru_cache(maxsize=1)
def _used_by_others(second: int) -> int:
    """Finding them takes milliseconds, so one answer serves for a second."""
    import psutil

    if not (server_id := os.environ.get("JPY_PARENT_PID", "")).isdecimal():
        return 0
    try:
        server = psutil.Process(int(server_id))
        family = [server, *server.children(recursive=True)]
        return sum(each.memory_info().rss for each in family if each.pid != os.getpid())
    except psutil.Error:  # one of them has just ended
        return 0

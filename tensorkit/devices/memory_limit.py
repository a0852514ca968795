"""How much memory this process may still take, where a container or a JupyterHub sets a limit.

Linux grants almost any request, and kills the process later, when the pages are written and the limit is passed.
So the only way to keep a kernel alive is to ask beforehand.
"""

from __future__ import annotations

import functools
import os
import time
from pathlib import Path
from typing import NamedTuple

_MEMBERSHIPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
_UNLIMITED = 2**60  # the first version of cgroups writes "no limit" as a huge number


class Allowance(NamedTuple):
    limit: int
    remaining: int


def limit() -> int | None:
    """The tightest limit in bytes, or None if there is none."""
    return min((each.limit for each in _allowances()), default=None)


def remaining() -> int | None:
    """The bytes that are left, or None if there is no limit."""
    return None if (found := tightest()) is None else found.remaining


def tightest() -> Allowance | None:
    return min(_allowances(), key=lambda each: each.remaining, default=None)


def _allowances() -> list[Allowance]:
    used = [(each.limit, each.used()) for each in _limited_cgroups()]
    if (announced := os.environ.get("MEM_LIMIT", "")).isdecimal() and int(announced):
        used.append((int(announced), _used_by_jupyter()))
    return [Allowance(most, max(0, most - taken)) for most, taken in used]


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


def _used_by_jupyter() -> int:
    """MEM_LIMIT covers a learner's server and all of its kernels together."""
    import psutil

    return int(psutil.Process().memory_info().rss) + _used_by_others(int(time.monotonic()))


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

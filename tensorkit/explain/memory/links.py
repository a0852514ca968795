"""Two ties between tensors that memory does not show: a version counter, and a graph.

             memory   version counter   graph
a view        same         same          same
clone()       new          new           same
detach()      same         same          none
.data         same         new           none
"""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from ..inspect.autograd_state import node_of, version_of
from ..inspect.footprints import Array, Groups, by_storage, is_tensor
from ..wording import listed

MOST_NODES = 200_000


@dataclass(frozen=True)
class Links:
    """The names of some tensors, grouped by each tie. `doubts` says, by tie, what could not be found out."""

    memory: Groups
    counter: Groups
    graph: Groups
    doubts: Mapping[str, str]


def find_links(tensors: Mapping[str, Array]) -> Links:
    memory = by_storage(tensors)
    counter = _grouped(tensors, lambda a, b: bool(_share_a_counter(tensors[a], tensors[b])))
    meetings, walked_it_all = _graph_meetings(tensors)
    graph = _grouped(tensors, lambda a, b: (a, b) in meetings or (b, a) in meetings)

    doubts = {}
    unsure = {name for names in memory for name in _counters_in_doubt({name: tensors[name] for name in names})}
    if unsure:
        names = listed([name for name in tensors if name in unsure])
        doubts["version counter"] = f"PyTorch does not tell whether {names} share a version counter."
    if not walked_it_all:
        doubts["graph"] = f"Only {MOST_NODES:,} nodes of the graph were searched for links."
    return Links(memory, counter, graph, doubts)


def _grouped(names: Iterable[str], are_tied: Callable[[str, str], bool]) -> Groups:
    """Gather the names that are tied, directly or through others, keeping their order."""
    order = list(names)
    group_of = {name: {name} for name in order}
    for a, b in combinations(order, 2):
        if group_of[a] is not group_of[b] and are_tied(a, b):
            merged = group_of[a] | group_of[b]
            group_of.update(dict.fromkeys(merged, merged))
    return tuple(dict.fromkeys(tuple(other for other in order if other in group_of[name]) for name in order))


def _share_a_counter(a: Array, b: Array) -> bool | None:
    """None if there is no way to find out."""
    if hasattr(a, "_counter") or hasattr(b, "_counter"):
        return getattr(a, "_counter", None) is getattr(b, "_counter", None)
    if (a if a._base is None else a._base) is (b if b._base is None else b._base):
        return True
    version = version_of(a)
    if version is None or version != version_of(b):
        return False
    # PyTorch hides its counters, so `x.detach()` and `x.data` look alike. Move one, watch the other, and put it back.
    autograd = sys.modules["torch"].autograd
    if not hasattr(autograd, "_unsafe_preserve_version_counter"):
        return None
    with autograd._unsafe_preserve_version_counter(a):
        autograd.graph.increment_version(a)
        return version_of(b) != version


def _counters_in_doubt(tensors: Mapping[str, Array]) -> set[str]:
    pairs = combinations(tensors, 2)
    return {name for a, b in pairs if _share_a_counter(tensors[a], tensors[b]) is None for name in (a, b)}


def _graph_meetings(tensors: Mapping[str, Array]) -> tuple[set[tuple[str, str]], bool]:
    """Walk back from each tensor, and note whose trail it runs into. Also says whether the walk was finished."""
    trails: dict[int, tuple[str, object]] = {}  # Holding each node keeps its id from being reused.
    meetings: set[tuple[str, str]] = set()
    for name, tensor in tensors.items():
        waiting = [node_of(tensor) or tensor] if tensor.requires_grad else []
        while waiting:
            if len(trails) >= MOST_NODES:
                return meetings, False
            node = waiting.pop()
            if type(node).__name__ == "AccumulateGrad":  # The node that fills a leaf's .grad stands for the leaf.
                node = node.variable
            if id(node) in trails:
                meetings.add((name, trails[id(node)][0]))
                continue
            trails[id(node)] = (name, node)
            edges = () if is_tensor(node) else getattr(node, "next_functions", ())
            waiting.extend(earlier for earlier, _ in edges if earlier is not None)
    return meetings, True

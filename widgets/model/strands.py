"""Where the boxes inside an open box go, before anything is measured: each on a row, and on a vertical strand.

The longest path is the strand in the middle. Other paths lie beside it, and a link that skips rows has a strand of
its own, which is how a residual connection goes around a block.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field

from tensorkit.explain.model.outline.nodes import Link, Node

LEFT, MIDDLE, RIGHT = -1, 0, 1
STARTS, ENDS = ("input", "entry"), ("output", "exit")


@dataclass(eq=False)
class Strand:
    nodes: list[Node] = field(default_factory=list)
    levels: set[int] = field(default_factory=set)  # Row r is level 2r, and the gap below it 2r + 1.
    side: int = MIDDLE
    order: int = 0  # From left to right.


class Plan:
    def __init__(self, box: Node) -> None:
        self.nodes, self.links = box.inside, box.links
        self.into: dict[Node, list[Link]] = {node: [] for node in self.nodes}
        self.out_of: dict[Node, list[Link]] = {node: [] for node in self.nodes}
        for link in self.links:
            self.into[link.target].append(link)
            self.out_of[link.source].append(link)
        self.row: dict[Node, int] = {}
        self.strands: list[Strand] = []  # From the middle outwards.
        self.strand_of: dict[Node, Strand] = {}
        self.along: dict[Link, Strand] = {}  # A link between neighboring rows may have none.
        self.from_the_side: set[Link] = set()
        self._choose_rows()
        self.rows = [
            [node for node in self.nodes if self.row[node] == at]
            for at in range(max(self.row.values(), default=-1) + 1)
        ]
        self._choose_paths()
        self._choose_lanes()
        self._choose_sides()

    def _choose_rows(self) -> None:
        """As high as it can be. But what does not come from the input, such as a mask, stays near its first use."""
        first = int(any(node.kind == "entry" for node in self.nodes))
        fed: set[Node] = set()
        for node in self.nodes:
            above = [self.row[link.source] + 1 for link in self.into[node]]
            self.row[node] = 0 if node.kind in STARTS else max(above, default=first)
            if node.kind in STARTS or any(link.source in fed for link in self.into[node]):
                fed.add(node)
        last = max((row + 1 for node, row in self.row.items() if node.kind not in ENDS), default=0)
        for node in reversed(self.nodes):
            if node.kind in ENDS:
                self.row[node] = last
            elif node not in fed and self.out_of[node]:
                self.row[node] = min(self.row[link.target] for link in self.out_of[node]) - 1

    def _choose_paths(self) -> None:
        while path := self._heaviest_path():
            strand = Strand(path, set(range(2 * self.row[path[0]], 2 * self.row[path[-1]] + 2)))
            self.strands.append(strand)
            self.strand_of |= dict.fromkeys(path, strand)
            inner = [link for a, b in itertools.pairwise(path) for link in self.out_of[a] if link.target is b]
            for link in self.into[path[0]][:1] + inner + self.out_of[path[-1]][:1]:
                self._run_along(link, self.along.get(link, strand))

    def _heaviest_path(self) -> list[Node]:
        best: dict[Node, tuple[float, list[Node]]] = {}
        for place, node in enumerate(each for each in self.nodes if each not in self.strand_of):
            before = [best[link.source] for link in self.into[node] if link.source in best]
            weight, path = max(before, key=lambda each: each[0], default=(0.0, []))
            own = 100 - place / 100 if node.kind in STARTS + ENDS else 1 + bool(node.weights) / 2 + bool(node.inside)
            best[node] = weight + own, [*path, node]
        return max(best.values(), key=lambda each: each[0], default=(0.0, []))[1]

    def _choose_lanes(self) -> None:
        lanes: dict[object, Strand] = {}
        for link in self.links:
            is_long = self.row[link.target] - self.row[link.source] > 1
            if link not in self.along and (is_long or self.has_own_label(link)):
                self._run_along(link, lanes.setdefault((link.source, link.tensors), Strand()))
        self.strands[1:] = sorted(
            [*self.strands[1:], *lanes.values()], key=lambda each: (not each.nodes, len(each.levels))
        )

    def _run_along(self, link: Link, strand: Strand) -> None:
        self.along[link] = strand
        strand.levels |= set(range(2 * self.row[link.source] + 1, 2 * self.row[link.target]))

    def _choose_sides(self) -> None:
        for number, strand in enumerate(self.strands[1:], start=1):
            strand.side = self._side_for(strand)
            strand.order = strand.side * number
        taken: set[tuple[Node, int]] = set()
        for link, strand in self.along.items():
            if self._has_free_side(link.target, strand.side) and (link.target, strand.side) not in taken:
                taken.add((link.target, strand.side))
                self.from_the_side.add(link)
                strand.levels.add(2 * self.row[link.target])

    def _side_for(self, strand: Strand) -> int:
        """That of what it joins, or else the emptier one. The middle strand's labels are on the right."""
        ends = [end for link, along in self.along.items() if along is strand for end in (link.source, link.target)]
        if joined := sum(self.strand_of[end].side for end in ends):
            return RIGHT if joined > 0 else LEFT
        alike = [other for other in self.strands if bool(other.nodes) == bool(strand.nodes)]
        crowd = sum(other.side for other in alike if other.levels & strand.levels)
        if not strand.nodes:
            return RIGHT if crowd < -4 else LEFT
        return RIGHT if crowd < 0 or (crowd == 0 and self._comes_later(strand)) else LEFT

    def _comes_later(self, strand: Strand) -> bool:
        """Inputs and outputs read from left to right."""
        ends = [node for node in strand.nodes if node.kind in STARTS + ENDS]
        middle = [node for node in self.strands[0].nodes if ends and node.kind == ends[0].kind]
        return bool(middle) and self.nodes.index(ends[0]) > self.nodes.index(middle[0])

    def _has_free_side(self, node: Node, side: int) -> bool:
        """An operation in the middle, with two operands, takes the second from the side."""
        is_in_the_way = any(self.strand_of[other].side == side for other in self.rows[self.row[node]])
        is_joining = node.kind == "operation" and len(self.into[node]) == 2
        return is_joining and self.strand_of[node] is self.strands[0] and not is_in_the_way

    def is_alone_in_the_middle(self, node: Node) -> bool:
        return self.strand_of[node] is self.strands[0] and len(self.rows[self.row[node]]) == 1

    def label_below(self, node: Node) -> Link | None:
        """The link whose shape is written right under a box."""
        links = self.out_of[node]
        return next(
            (link for link in links if self.along.get(link) is self.strand_of[node]), links[0] if links else None
        )

    def has_own_label(self, link: Link) -> bool:
        below = self.label_below(link.source)
        return below is not None and [each.shape for each in link.tensors] != [each.shape for each in below.tensors]

    def order_of(self, link: Link) -> int:
        """From which side it arrives at its target."""
        return self.along.get(link, self.strand_of[link.source]).order

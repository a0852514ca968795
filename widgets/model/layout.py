"""The positions of the boxes and wires inside an open box. They stretch as the boxes in it open and close."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tensorkit.drawing.opening import Length, longest
from tensorkit.explain.model.outline.nodes import Link, Node

from .boxes import BOX_HEIGHT
from .strands import LEFT, Plan, Strand

LABEL, BEND, ARROW = 15, 20, 7  # The heights of the parts of a gap between rows.
BETWEEN_STRANDS, BETWEEN_PORTS, RADIUS = 12, 14, 8
LABEL_INDENT = 6


class Extent(NamedTuple):
    """How far a box reaches on either side of its strand, and down."""

    left: Length
    right: Length
    height: Length
    closed_width: float = 0


@dataclass
class Gap:
    """From the top: the shapes under the boxes, wires bending away, other shapes, and wires bending in."""

    top: Length
    label: float
    has_bends: bool
    has_late_labels: bool

    @property
    def departure(self) -> Length:
        return self.top + self.label

    @property
    def arrival(self) -> Length:
        return self.departure + (BEND + LABEL if self.has_late_labels else 0)

    @property
    def bottom(self) -> Length:
        return self.arrival + (ARROW + BEND * self.has_bends)


class Layout:
    """The middle strand is at x = 0. `label_widths` has the links whose shape is written."""

    def __init__(self, plan: Plan, extents: Mapping[Node, Extent], label_widths: Mapping[Link, float]) -> None:
        self.plan, self.extents, self.label_widths = plan, extents, label_widths
        self.tops: list[Length] = []
        self.gaps: list[Gap] = []
        self.x: dict[Strand, Length] = {}
        self.height: Length = 0
        for row in plan.rows:
            self.tops.append(self.gaps[-1].bottom if self.gaps else 0)
            self.height = self.tops[-1] + longest(0, *[extents[node].height for node in row])
            self.gaps.append(self._gap(len(self.gaps)))
        self.left, self.right = self._place_strands()

    def _gap(self, row: int) -> Gap:
        plan = self.plan
        leaving = [link for link in plan.links if plan.row[link.source] == row]
        arriving = [link for link in plan.links if plan.row[link.target] == row + 1]
        is_labeled = any(link in self.label_widths for link in leaving)
        has_bends = any(map(self._bends_away, leaving)) or any(map(self._bends_in, arriving))
        label = LABEL if is_labeled else 10 if any(map(self._forks, leaving)) else 4
        return Gap(self.height, label, has_bends, any(map(plan.has_own_label, leaving)))

    def _forks(self, link: Link) -> bool:
        """A residual connection leaves the middle strand at a right angle."""
        lane = self.plan.along.get(link)
        is_lane = lane is not None and not lane.nodes and lane.side == LEFT
        return is_lane and self.plan.is_alone_in_the_middle(link.source) and not self.plan.has_own_label(link)

    def _bends_away(self, link: Link) -> bool:
        source = self.plan.strand_of[link.source]
        return self.plan.along.get(link, source) is not source and not self._forks(link)

    def _bends_in(self, link: Link) -> bool:
        return link not in self.plan.from_the_side and self.plan.along.get(link) is not self.plan.strand_of[link.target]

    def _place_strands(self) -> tuple[Length, Length]:
        """Each strand lies as near to the middle as those before it allow."""
        reach: dict[int, dict[int, Length]] = {-1: {}, 1: {}}  # For each side, how far each level is filled.
        for strand in self.plan.strands:
            room, side = self._room_for(strand), strand.side
            clear = (
                [reach[side].get(level, 0) + (room[level][-side] + BETWEEN_STRANDS) for level in room] if side else [0]
            )
            distance = longest(*clear)
            self.x[strand] = distance * side
            for filled in (side,) if side else (-1, 1):
                reach[filled] |= {level: distance + room[level][filled] for level in room}
        return longest(0, *reach[-1].values()), longest(0, *reach[1].values())

    def _room_for(self, strand: Strand) -> dict[int, dict[int, Length]]:
        plan = self.plan
        room: dict[int, dict[int, Length]] = {level: {-1: 0, 1: 0} for level in sorted(strand.levels)}
        for node in strand.nodes:
            room[2 * plan.row[node]] = {-1: self.extents[node].left, 1: self.extents[node].right}
        for link, width in self.label_widths.items():
            if self._labeled_strand(link) is strand:
                sides = room[2 * plan.row[link.source] + 1]
                sides[1] = longest(sides[1], LABEL_INDENT + width)
        return room

    def _labeled_strand(self, link: Link) -> Strand:
        return self.plan.along[link] if self.plan.has_own_label(link) else self.plan.strand_of[link.source]

    def top_of(self, node: Node) -> tuple[Length, Length]:
        return self.x[self.plan.strand_of[node]], self.tops[self.plan.row[node]]

    def label_of(self, link: Link) -> tuple[Length, Length]:
        gap = self.gaps[self.plan.row[link.source]]
        y = gap.departure + BEND if self.plan.has_own_label(link) else gap.top + 2
        return self.x[self._labeled_strand(link)] + LABEL_INDENT, y

    def wire(self, link: Link) -> tuple[str, str]:
        """Two SVG paths: the line, and its arrowhead."""
        plan = self.plan
        x, top = self.top_of(link.source)
        path, gap = f"M{x:g} {top + self.extents[link.source].height:g}", self.gaps[plan.row[link.source]]
        lane = self.x[plan.along[link]] if link in plan.along else x
        if self._forks(link):
            y = gap.top + 6
            path += f"V{y:g}H{lane + RADIUS:g}q{-RADIUS} 0 {-RADIUS} {RADIUS}"
        elif self._bends_away(link):
            path += _bend(x, lane, gap.departure)
        x, top = self.top_of(link.target)
        if link in plan.from_the_side:
            side, y = plan.along[link].side, top + BOX_HEIGHT / 2
            tip = x + side * self.extents[link.target].closed_width / 2
            path += f"V{y - RADIUS:g}q0 {RADIUS} {-side * RADIUS} {RADIUS}H{tip + side * 5:g}"
            return path, f"M{tip:g} {y:g}l{side * 6} -3.5v7z"
        if self._bends_in(link):
            x += self._port(link)
            path += _bend(lane, x, self.gaps[plan.row[link.target] - 1].arrival)
        if link.target.kind == "exit":
            return f"{path}V{top:g}", ""
        return f"{path}V{top - 5:g}", f"M{x:g} {top:g}l-3.5 -6h7z"

    def _port(self, link: Link) -> float:
        """Wires that come into the top of a box keep their order from left to right."""
        plan, own = self.plan, self.plan.strand_of[link.target].order
        orders = {plan.order_of(each) for each in plan.into[link.target] if each not in plan.from_the_side}
        places = sorted({*orders, own})
        offset = BETWEEN_PORTS * (places.index(plan.order_of(link)) - places.index(own))
        limit = max(0, self.extents[link.target].closed_width / 2 - 10)
        return max(-limit, min(limit, offset))


def _bend(start: Length, end: Length, top: Length) -> str:
    return f"V{top:g}C{start:g} {top + BEND * 0.8:g} {end:g} {top + BEND * 0.1:g} {end:g} {top + BEND:g}"

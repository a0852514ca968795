"""Arranging a graph in rows, with the inputs above the operations that use them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from tensorkit.drawing.svg import WIDTH, Point

CARD_GAP = 16
LANE_GAP = 9
LANE_ROOM = 40  # Left free in each row for the links that pass through it.
SWEEPS = 4


@dataclass(eq=False)
class _Item:
    """A card, or a lane where a long link passes through a row."""

    width: float
    x: float = 0  # Its center.


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    corners: list[Point]  # The top left of each card.
    routes: list[list[Point]]  # For each link, the ends of its upright stretches. Curves join them.
    room_for_label: list[float]


def lay_out(sizes: Sequence[tuple[float, float]], links: Sequence[tuple[int, int]], row_gap: float = 40) -> Layout:
    """Each link is (input, user), and a user comes before its inputs among the `sizes`."""
    depths = _depths(sizes, links)
    cards = [_Item(width) for width, _ in sizes]
    rows: list[list[_Item]] = [[] for _ in range(max(depths) + 1)]
    for card, depth in zip(cards, depths, strict=True):
        rows[depth].append(card)
    lanes: dict[tuple[int, int], _Item] = {}  # The links from one card share a lane, and branch off it.
    chains = []
    for source, user in links:
        passed = range(depths[source] - 1, depths[user], -1)
        for depth in passed:
            if (source, depth) not in lanes:
                lanes[source, depth] = _Item(0)
                rows[depth].append(lanes[source, depth])
        chains.append([cards[source], *(lanes[source, depth] for depth in passed), cards[user]])
    width = _spread(rows, chains)

    heights = [0.0] * len(rows)
    for (_, height), depth in zip(sizes, depths, strict=True):
        heights[depth] = max(heights[depth], height)
    tops = [sum(heights[depth + 1 :]) + row_gap * (len(rows) - depth - 1) for depth in range(len(rows))]
    corners: list[Point] = [
        (round(card.x - card.width / 2), tops[depth]) for card, depth in zip(cards, depths, strict=True)
    ]

    routes: list[list[Point]] = []
    rooms = []
    for number, ((source, user), chain) in enumerate(zip(links, chains, strict=True)):
        siblings = sorted((each for each, link in enumerate(links) if link[1] == user), key=lambda n: chains[n][-2].x)
        room = cards[user].width / len(siblings)
        route = [(chain[0].x, tops[depths[source]] + sizes[source][1])]
        route.append((chain[0].x, tops[depths[source]] + heights[depths[source]]))
        for lane, depth in zip(chain[1:-1], range(depths[source] - 1, depths[user], -1), strict=True):
            route += [(lane.x, tops[depth]), (lane.x, tops[depth] + heights[depth])]
        port = corners[user][0] + room * (siblings.index(number) + 0.5)
        route += [(port, tops[depths[user]] - 8), (port, tops[depths[user]])]
        routes.append([(round(x), y) for x, y in route])
        rooms.append(room)
    return Layout(width, tops[0] + heights[0], corners, routes, rooms)


def _depths(sizes: Sequence[tuple[float, float]], links: Sequence[tuple[int, int]]) -> list[int]:
    """Each card goes in the first row above all of its users that has room for it. Row 0 is the bottom one."""
    depths: list[int] = []
    taken: dict[int, float] = {}
    for card, (width, _) in enumerate(sizes):
        depth = max((depths[user] + 1 for source, user in links if source == card), default=0)
        while depth in taken and taken[depth] + width > WIDTH - LANE_ROOM:
            depth += 1
        taken[depth] = taken.get(depth, 0) + width + CARD_GAP
        depths.append(depth)
    return depths


def _spread(rows: list[list[_Item]], chains: list[list[_Item]]) -> float:
    """Pull each item toward its neighbors, a row at a time, which also undoes most crossings. Returns the width."""
    above: dict[_Item, list[_Item]] = {}
    below: dict[_Item, list[_Item]] = {}
    for chain in chains:
        for upper, lower in pairwise(chain):
            if upper not in above.setdefault(lower, []):
                above[lower].append(upper)
                below.setdefault(upper, []).append(lower)
    width = max(
        WIDTH, *(sum(item.width + CARD_GAP for item in row if item.width) + LANE_GAP * _lanes(row) for row in rows)
    )

    def wish(item: _Item, neighbors: dict[_Item, list[_Item]]) -> float:
        if item not in neighbors:
            return item.x
        # The shift keeps the inputs of one operation in the order of its arguments.
        shift = above[below[item][0]].index(item) / 100 if neighbors is below else 0
        return fmean(each.x for each in neighbors[item]) + shift

    for item in rows[0]:
        item.x = width / 2
    for neighbors, ordered in [(below, rows), (above, rows[::-1])] * SWEEPS + [(below, rows)]:
        for row in ordered:
            _pack(sorted(((wish(item, neighbors), item) for item in row), key=lambda pair: pair[0]), width)
    items = [item for row in rows for item in row]
    left = min(item.x - item.width / 2 for item in items) - 2
    for item in items:
        item.x -= left
    return max(item.x + item.width / 2 for item in items) + 2


def _lanes(row: list[_Item]) -> int:
    return sum(not item.width for item in row)


def _pack(wishes: list[tuple[float, _Item]], width: float) -> None:
    """Put items as near to their wishes as they can get. Those that would overlap move together, as one block."""
    offsets = [0.0]
    for (_, left), (_, right) in pairwise(wishes):
        offsets.append(
            offsets[-1] + (left.width + right.width) / 2 + (CARD_GAP if left.width and right.width else LANE_GAP)
        )
    blocks: list[list[float]] = []
    for (wish, _), offset in zip(wishes, offsets, strict=True):
        blocks.append([wish - offset])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    lowest, highest = wishes[0][1].width / 2 + 2, width - 2 - offsets[-1] - wishes[-1][1].width / 2
    starts = [max(lowest, min(highest, fmean(block))) for block in blocks for _ in block]
    for (_, item), start, offset in zip(wishes, starts, offsets, strict=True):
        item.x = start + offset

"""A timeline in words."""

from __future__ import annotations

import linecache

from ...errors.lines import place_name
from ..inspect.footprints import SIMULATED
from ..recording.places import NOWHERE, Place
from ..wording import clipped, counted, listed
from .blocks import Block, Kind
from .following import END, START, Timeline
from .history import Snapshot

UNITS = (("TiB", 2**40), ("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10))
LEAST_PILE = 3  # backward passes

MEANINGS = {
    Kind.PARAMETERS: "Parameters: every nn.Parameter, and any other leaf that requires grad.",
    Kind.GRADIENTS: "Gradients: each parameter's .grad. backward() makes them, and zero_grad() frees them.",
    Kind.OPTIMIZER_STATE: "Optimizer state: what an optimizer keeps between steps, such as Adam's two averages.",
    Kind.SAVED_ACTIVATIONS: "Saved activations: what the computational graph keeps for the backward pass, which "
    "frees each when it has used it. Under no_grad there are none.",
    Kind.THE_REST: "The rest: data, buffers, results that no graph keeps, and gradients on their way to a .grad.",
}


def in_units(nbytes: float) -> str:
    """Such as "512 bytes", "1.5 KiB" or "120 MiB"."""
    for unit, size in UNITS:
        if nbytes >= size:
            return f"{nbytes / size:,.0f} {unit}" if nbytes >= 999 * size else f"{nbytes / size:.3g} {unit}"
    return counted(round(nbytes), "byte")


def name_of(block: Block) -> str:
    if block.parameter:
        owner = name_of(block.parameter)
        return f"{owner}.grad" if block.kind is Kind.GRADIENTS else f"{block.part} of {owner}"
    if block.module and block.part:
        return f"{block.module.name}.{block.part}"
    if block.variable and (block.kind is Kind.PARAMETERS or not block.operation):
        return block.variable
    if block.is_earlier:
        return "an earlier tensor"
    line = f" on line {block.place.line}" if block.place != NOWHERE else ""
    origin = f"the output of {block.module.name}" if block.module else f"a result of {block.operation}{line}"
    if not block.operation and not block.module:
        origin = "a tensor"
    return f"{block.variable}, {origin}" if block.variable else origin


def _block_text(block: Block) -> str:
    outline = "" if block.shape is None else f", {'×'.join(map(str, block.shape)) or 'one'} {block.dtype}"
    return f"{clipped(name_of(block), 70)} ({in_units(block.size)}{outline})"


def _line_text(place: Place) -> str:
    code = clipped(linecache.getline(*place).strip(), 70)
    return place_name(*place) + (f":  {code}" if code else "")


def when(snapshot: Snapshot) -> str:
    moment = snapshot.moment
    if moment in (START, END):
        return f"at the {moment.operation} of the block"
    if moment.phase == "backward":
        made = f" (from line {moment.node_place.line})" if moment.node_place != NOWHERE else ""
        return f"in the backward pass, at {moment.node.rpartition('::')[2]}{made}"
    phase = {"forward": "in the forward pass, ", "step": "in the optimizer's step, ", "no_grad": "with grad mode off, "}
    return f"{phase.get(moment.phase, '')}after {moment.operation}"


def _parts(snapshot: Snapshot) -> str:
    return ", ".join(f"{kind.words} {in_units(snapshot.sizes[kind])}" for kind in Kind if snapshot.sizes[kind])


def snapshot_text(snapshot: Snapshot) -> str:
    """What pointing at a moment says."""
    parts = _parts(snapshot)
    sentences = [f"{in_units(snapshot.total)} {when(snapshot)}{': ' if parts else ''}{parts}."]
    if snapshot.largest:
        sentences.append(f"Largest: {'; '.join(map(_block_text, snapshot.largest))}.")
    if snapshot.moment.place != NOWHERE:
        sentences.append(f"In {_line_text(snapshot.moment.place)}")
    return " ".join(sentences)


def summary(timeline: Timeline) -> str:
    peak = timeline.peak
    error = [f"The block was ended by {timeline.error}."] if timeline.error else []
    if not peak.total:
        return " ".join([f"No tensor was made or used on {timeline.device}.", *error])
    words = f"The peak is {in_units(peak.total)}, {when(peak)}: {_parts(peak)}."
    return " ".join([words, *what_is_left(timeline), *error])


def what_is_left(timeline: Timeline) -> list[str]:
    """What keeps a graph alive at the end, if one is."""
    if saved := timeline.ending.sizes[Kind.SAVED_ACTIVATIONS]:
        words = f"At the end, {in_units(saved)} of saved activations are still alive: no backward pass has freed them."
        held = [(_bytes_on(timeline.device, graph.saved), graph.variable) for graph in timeline.graphs]
        size, variable = max(held, key=lambda pair: pair[0], default=(0, ""))
        share = "them" if size == saved else f"{in_units(size)} of them"
        return [words, f"The graph behind {variable} keeps {share}."] if size else [words]
    piles = [graph for graph in timeline.graphs if graph.passes >= LEAST_PILE and not graph.saved]
    if pile := max(piles, key=lambda graph: graph.nodes, default=None):
        return [
            f"{pile.variable} holds on to the graphs of earlier iterations: {counted(pile.nodes, 'node')} by the end. "
            "backward() has freed their saved activations, but the nodes accumulate in main memory, which this picture "
            "does not count. Keep loss.item() or loss.detach() instead."
        ]
    return []


def _bytes_on(device: str, blocks: frozenset[Block]) -> int:
    return sum(block.size for block in blocks if block.device == device and block.kind is Kind.THE_REST)


def comparison(timelines: dict[str, Timeline]) -> str:
    (first_name, first), *others = timelines.items()
    peaks = [f"{in_units(first.peak.total)} in {first_name}"]
    for name, timeline in others:
        share = f" ({timeline.peak.total / first.peak.total:.0%} of that)" if first.peak.total else ""
        peaks.append(f"{in_units(timeline.peak.total)} in {name}{share}")
    saved = [in_units(timeline.most[Kind.SAVED_ACTIVATIONS]) for timeline in timelines.values()]
    sentences = [f"The peak is {listed(peaks)}.", f"Saved activations reach {listed(saved)}."]
    for name, timeline in timelines.items():
        if left := what_is_left(timeline):
            sentences += [f"In {name}:", *left]
        if timeline.error:
            sentences.append(f"{name} was ended by {timeline.error}.")
    return " ".join(sentences)


def what_is_counted(timelines: list[Timeline]) -> str:
    devices = listed(list(dict.fromkeys(timeline.device for timeline in timelines)))
    earlier = in_units(timelines[0].earlier) if len(timelines) == 1 else "some"
    notes = [
        f"Counted on {devices}: the tensors that the block makes, and {earlier} from before it (those that it uses, "
        "with their gradients and optimizer state)."
    ]
    if not all(timeline.device.endswith(SIMULATED) for timeline in timelines):
        notes.append("Not counted: working space inside an operation.")
    if any(timeline.is_pytorch for timeline in timelines):
        notes.append("On PyTorch it also cannot see the allocator's cache, sparse tensors or other threads.")
    if "meta" in devices:
        notes.append("On meta no memory is really taken.")
    if len(timelines) == 1 and (others := timelines[0].other_peaks):
        notes += [f"On {device} the peak was {in_units(peak)}." for device, peak in others.items()]
    return " ".join([*notes, *dict.fromkeys(gap for timeline in timelines for gap in timeline.gaps)])

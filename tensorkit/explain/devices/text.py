"""The facts of a device picture, put into words. They count transfers and bytes, and never guess at a time."""

import math
from collections.abc import Iterator, Sequence

from ..inspect.footprints import SIMULATED
from ..recording.transfers import Transfers
from ..wording import clipped, counted, listed
from .facts import MOST_NAMES, DeviceFacts, Gauge, Memory, Resident

MOST_ROWS = 12
NO_GPU = "There is no GPU here. tensorkit.cuda.simulate() switches on a simulated one."

# For each cause, a label and a reason.
CAUSES = {
    "to": ("a move", "A move leaves the original where it is, and makes a copy in the other memory."),
    "copy_": ("a write", "The values were written into a tensor that lies in the other memory."),
    "tensor": ("new data", "The data was in one memory, and the new tensor was wanted in the other."),
    "index": ("an index", "The index was in one memory, and the tensor that it picks from is in the other."),
    "backward": ("a gradient", "The forward pass used a tensor from the other memory, so its gradient crosses back."),
    "item": ("item()", "item() gives a Python number, and Python's numbers live on the host."),
    "tolist": ("tolist()", "tolist() gives a Python list, and Python's lists live on the host."),
    "print": ("printing", "To turn values into text, Python needs them on the host."),
    "if": ("a truth test", "To choose a branch, Python needs True or False on the host."),
    "number": ("a conversion", "The tensor was used as a Python number, and those live on the host."),
    "numpy": ("NumPy", "NumPy's arrays live on the host."),
    "compare": ("a comparison", "The answer is a Python True or False, and those live on the host."),
    "size": ("a shape", "The shape of the result depends on the values, and shapes are kept on the host."),
    "save": ("saving", "Files and pickles are written from the host's memory."),
    "load": ("loading", "Files and pickles are read into the host's memory, and this data was wanted on the GPU."),
    "check": ("checking", "tensorkit looks at a value before it goes on. PyTorch can often do without that."),
    "random": ("random numbers", "tensorkit draws random numbers on the host. PyTorch draws them on the GPU."),
    "detour": ("a step on the host", "tensorkit does part of this work on the host. PyTorch does it on the GPU."),
}


def size_text(nbytes: int) -> str:
    """
    >>> size_text(4), size_text(4096), size_text(400_000), size_text(2**31)
    ('4 bytes', '4,096 bytes', '390.6 KiB', '2 GiB')
    """
    if nbytes < 10_000:
        return counted(nbytes, "byte")
    power = min(4, (nbytes.bit_length() - 1) // 10)
    return f"{nbytes / 1024**power:,.1f}".removesuffix(".0") + f" {' KMGT'[power]}iB"


def memory_title(memory: Memory) -> str:
    return f"{'Host' if memory.device == 'cpu' else 'GPU'} memory, {memory.device}"


def gauge_label(gauge: Gauge) -> str:
    return f"{size_text(gauge.allocated)} of {size_text(gauge.capacity)} in use"


def about_gauge(memory: Memory, gauge: Gauge) -> str:
    usage = f"{gauge.name} has {counted(gauge.capacity, 'byte')}, and memory_allocated() is {gauge.allocated:,}."
    if gauge.allocated <= memory.nbytes:
        return usage
    rest = "The rest is rounding up, or tensors that have no name here, such as those that a graph has saved."
    return f"{usage} The storages named here take {memory.nbytes:,}. {rest}"


def resident_labels(resident: Resident) -> list[str]:
    kind = f"{'NumPy ' * resident.is_numpy}{resident.dtype} {resident.shape}"
    return [kind, size_text(resident.nbytes), *["pinned"] * resident.is_pinned]


def has_more_values(resident: Resident) -> bool:
    return math.prod(resident.shape) > len(resident.first_values)


def about_resident(resident: Resident, memory: Memory) -> str:
    verb = "share" if len(resident.names) > 1 else "has"
    where = "the host's memory" if memory.device == "cpu" else f"the memory of {memory.device}"
    start = f"{listed(resident.names)} {verb} a storage of {counted(resident.nbytes, 'byte')} in {where}."
    if memory.device != "cpu":
        return f"{start} Python and NumPy cannot read it there: any value that they need is copied to the host."
    if not resident.shape and not resident.is_numpy:
        return f"{start} A 0-d tensor counts as a number, so arithmetic on a GPU can use it with no transfer."
    if resident.is_pinned:
        return f"{start} It is pinned: the system may not move it, so a GPU can copy straight from it."
    return f"{start} A GPU cannot compute with it until it is copied across."


def left_out_label(memory: Memory) -> str:
    hidden_bytes = memory.nbytes - sum(resident.nbytes for resident in memory.residents)
    return f"No room for {listed(memory.left_out, most=3)}: {size_text(hidden_bytes)}."


def place_of(transfers: Transfers) -> str:
    return f"line {transfers.line}" + (f" in {transfers._within}" if transfers._within else "")


def cause_label(transfers: Transfers) -> str:
    own = "tensorkit's own, " * transfers._is_own
    return f"{own}{'hidden in' if transfers.is_hidden else 'for'} {CAUSES[transfers.cause][0]}"


def amount(transfers: Transfers) -> str:
    total = size_text(transfers.nbytes)
    if transfers.count == 1:
        return total
    if transfers.count * transfers._largest == transfers.nbytes:
        return f"{transfers.count:,} × {size_text(transfers._largest)} = {total}"
    return f"{counted(transfers.count, 'transfer')}, {total} in all"


def _destination(to_gpu: bool) -> str:
    return "to the GPU" if to_gpu else "to the host"


def about_transfers(transfers: Transfers) -> str:
    what = counted(transfers.nbytes, "byte")
    several = f" in {transfers.count:,} transfers" if transfers.count > 1 else ""
    if transfers._source and not several:
        what += f" of {transfers._source}"
    sentence = f"L{place_of(transfers)[1:]} sent {what} {_destination(transfers.to_gpu)}{several}."
    is_awaited = (transfers.is_hidden or transfers._is_own) and not transfers.to_gpu
    waits = " With a real GPU, Python first waits for all the work that is queued there." * is_awaited
    return f"{sentence} {CAUSES[transfers.cause][1]}{waits}"


def rows_of(transfers: Sequence[Transfers]) -> tuple[list[Transfers], str]:
    """The lines that there is room for, and a sentence on the others.

    The busiest and the heaviest are kept, and tensorkit's own are the first to go.
    """
    positions = [at for at, each in enumerate(transfers) if not each._is_own]
    busiest = sorted(positions, key=lambda at: -transfers[at].count)[: MOST_ROWS // 2]
    heaviest = sorted(range(len(transfers)), key=lambda at: (transfers[at]._is_own, -transfers[at].nbytes))
    kept = list(dict.fromkeys([*busiest, *heaviest]))[:MOST_ROWS]
    others = [each for at, each in enumerate(transfers) if at not in kept]
    notice = f"There is no room for {counted(len(others), 'more arrow')}: {_total(others)}." if others else ""
    return [transfers[at] for at in sorted(kept)], notice


def _total(transfers: Sequence[Transfers]) -> str:
    count, nbytes = sum(each.count for each in transfers), sum(each.nbytes for each in transfers)
    return f"{counted(count, 'transfer')} ({size_text(nbytes)})"


def summary(facts: DeviceFacts) -> str:
    sentences = list(_whereabouts(facts) if facts.transfers is None else _traffic(facts.transfers))
    if facts.transfers is not None and facts.has_pytorch:
        sentences.append("Only tensorkit's transfers are recorded, not PyTorch's.")
    if not facts.is_complete:
        sentences.append(f"Only the first {MOST_NAMES} names were looked at.")
    if not facts.gpus:
        sentences.append(NO_GPU)
    elif any(gpu.device.endswith(SIMULATED) for gpu in facts.gpus):
        sentences.append("This GPU is simulated: it has a real one's rules, but not its speed.")
    return " ".join(sentences)


def _whereabouts(facts: DeviceFacts) -> Iterator[str]:
    occupied = [memory for memory in (facts.host, *facts.gpus) if memory.residents]
    for memory in occupied:
        names = [*(name for resident in memory.residents for name in resident.names), *memory.left_out]
        where = "the host" if memory is facts.host else "the GPU" if len(facts.gpus) == 1 else memory.device
        yield f"{listed(names)} {'are' if len(names) > 1 else 'is'} on {where}."
    if not occupied:
        yield "There are no tensors or arrays to show yet."
    elif len(occupied) > 1:
        yield "The memories are separate, so a write to one never shows in the other."


def _traffic(transfers: Sequence[Transfers]) -> Iterator[str]:
    own, asked = ([each for each in transfers if each._is_own == is_own] for is_own in (True, False))
    ways = {to_gpu: [each for each in asked if each.to_gpu == to_gpu] for to_gpu in (True, False)}
    made = [f"{_total(way)} {_destination(to_gpu)}" for to_gpu, way in ways.items() if way]
    if asked or not own:
        yield f"The block made {listed(made) or 'no transfers'}."
    if hidden := [each for each in asked if each.is_hidden]:
        count = sum(each.count for each in hidden)
        yield f"{count:,} {'were' if count > 1 else 'was'} hidden in {_causes(hidden)}."
    elif asked:
        yield "None was hidden."
    if own:
        mine = f"{_total(own)} of its own, for {_causes(own)}"
        yield (
            f"tensorkit also made {mine}." if asked else f"The block asked for no transfers, but tensorkit made {mine}."
        )


def _causes(transfers: Sequence[Transfers]) -> str:
    return listed(list(dict.fromkeys(CAUSES[each.cause][0] for each in transfers)))


def plain_text(facts: DeviceFacts) -> str:
    """The picture for nbval and for terminals. It holds no address and no cell number."""
    lines = []
    for memory in (facts.host, *facts.gpus):
        lines.append(memory_title(memory) + (f": {gauge_label(memory.gauge)}" if memory.gauge else ""))
        for resident in memory.residents:
            values = ", ".join([*resident.first_values, *["..."] * has_more_values(resident)])
            lines.append(f"  {listed(resident.names)}: {', '.join(resident_labels(resident))}: [{values}]")
        if memory.left_out:
            lines.append(f"  {left_out_label(memory)}")
    rows, notice = rows_of(facts.transfers or ())
    for row in rows:
        lines.append(f"{place_of(row)}:  {clipped(row.code, 100)}".rstrip())
        lines.append(f"  {_destination(row.to_gpu)}, {cause_label(row)}: {amount(row)}")
    return "\n".join(filter(None, [*lines, notice, summary(facts)]))

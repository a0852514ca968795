"""Reading a live graph, and its backward pass, into the plain data of facts.py."""

import sys
from collections.abc import Mapping, Sequence

from ...core.graph import edge_to
from ...core.tensor import Tensor
from ...devices.gpu import OutOfMemoryError
from ..inspect.footprints import Array
from ..inspect.naming import Names, named_tensors
from ..recording.replay import recorder
from ..recording.replay.nodes import End, backward_order, saved_by
from ..recording.replay.notes import recorded_pass
from ..recording.replay.passes import Pass
from ..recording.transfers import uncounted
from ..wording import listed
from .cards import Survey
from .dry_run import dry_run, dry_run_of_pytorch
from .facts import Graph, Source, Start
from .folding import fold, leaves_to_read
from .layers import infer_calls
from .links import add_up, links_between, pins_of
from .modules import Modules, note_recorded_calls
from .names import name_values
from .recomputing import recompute_values


def describe_graph(
    roots: Sequence[Array],
    names: Mapping[str, Array] = {},
    scope: Mapping[str, object] = {},
    gradient: Array | None = None,
) -> Graph:
    """The graph behind `roots`, which are tensors of one library. `names` come before the variables of `scope`."""
    modules = Modules(scope)
    found = _Subject(roots, [*names.items(), *modules.named_tensors(), *named_tensors(scope)], gradient)
    notes, notices = found.notes, found.notices
    survey = Survey(found.operations, found.leaves, found.names, notes)
    places = [survey.add_root(root, end) for root, end in zip(roots, found.ends, strict=True)]
    _name_everything(survey, modules, names)
    cards = survey.cards
    if notes and not any(pin.is_overwritten for card in cards for pin in card.pins):
        recompute_values(survey)

    tracked = [place for place, end in zip(places, found.ends, strict=True) if end]
    starts = [Start(*place, notes.seeds[n] if notes else None) for n, place in enumerate(tracked or places)]
    links = links_between(survey)
    add_up(cards, links, starts, is_dry=bool(notes and notes.is_dry))
    if absent := [name for name, tensor in names.items() if not survey.find(tensor)]:
        notices.append(f"No drawn edge leads to {listed(absent)}.")
    if tracked and (cut := [cards[card].label for card, place in places if (card, place) not in tracked]):
        notices.append(f"There is no graph behind {listed(cut)}.")
    return Graph(
        cards=cards,
        links=links,
        starts=starts,
        source=found.source(),
        operation_count=len(found.operations),
        leaf_count=len(found.leaves),
        is_cut_short=bool(notes and notes.cut_short),
        may_hide_hooks=not found.is_ours,
        notices=tuple(dict.fromkeys(notices)),
    )


def _name_everything(survey: Survey, modules: Modules, names: Mapping[str, Array]) -> None:
    if note_recorded_calls(survey, modules):  # Which may have found modules that no variable holds.
        survey.names = [*names.items(), *modules.named_tensors(), *survey.names]
        survey.named.update(id(tensor) for _, tensor in survey.names)
    else:
        infer_calls(survey, modules)
    name_values(survey)
    owners = modules.owners()
    for number, tensor in survey.tensors.items():
        survey.cards[number].is_minor |= id(tensor) in owners
    for number in survey.nodes:
        survey.cards[number].pins = pins_of(survey, number)


class _Subject:
    """The nodes behind some roots, and the pass to show: one that was recorded, or else a dry run."""

    def __init__(self, roots: Sequence[Array], names: Names, gradient: Array | None) -> None:
        self.roots, self.names, self.is_ours = roots, names, isinstance(roots[0], Tensor)
        # A leaf keeps its node only while something holds the edge to it.
        self.edges = [edge for root in roots if isinstance(root, Tensor) and (edge := edge_to(root))]
        self.ends = [_start_of_pass(root) for root in roots]
        self.starts = [end for end in self.ends if end]
        self.operations, self.leaves = backward_order([end.node for end in self.starts])
        self.notices: list[str] = []
        self.had_no_room = False
        self.notes = self.find_pass(gradient)

    def is_used_up(self) -> bool:
        """PyTorch does not say that a pass has been through a node, unless it freed something there."""
        if self.is_ours:
            return any(edge.node.released_by for edge in self.edges)
        newest = next(filter(None, (saved_by(node, None) for node in self.operations)), [])
        return any(each.is_freed for each in newest)

    def find_pass(self, gradient: Array | None) -> Pass | None:
        tracked = [root for root, end in zip(self.roots, self.ends, strict=True) if end]
        can_run = bool(tracked) and not self.is_used_up()
        if gradient is not None and not can_run:
            raise ValueError("gradient= starts a dry run, which needs a graph that no backward pass has used up.")
        notes = recorded_pass(self.starts) if tracked and gradient is None else None
        if self.outlasted_recording(notes):
            self.notices.append(
                f"The recording was full after {recorder.MOST_NOTES:,} operations and steps. "
                "To see one iteration of a long loop, put `with explain.record():` around that iteration alone."
            )
        if notes or not can_run:
            return notes
        for root in tracked:
            if gradient is None and root.numel() != 1:
                self.notices.append(
                    f"backward() needs a gradient= for a tensor of shape {tuple(root.shape)}. "
                    "The dry run uses ones, which is what .sum().backward() would do."
                )
        try:
            with uncounted():
                return self.run_dry(tracked, gradient)
        except OutOfMemoryError:
            self.had_no_room = True
            return None

    def run_dry(self, roots: Sequence[Array], gradient: Array | None) -> Pass:
        seeds = [_ones_for(root) if gradient is None else gradient.detach() for root in roots]
        parts = fold(self.operations)
        watched = [*parts, *leaves_to_read(parts, self.leaves, {id(tensor) for _, tensor in self.names})]
        if self.is_ours:
            return dry_run(self.edges, [*seeds], watched)
        return dry_run_of_pytorch(self.starts, seeds, [*self.operations, *self.leaves], watched)

    def outlasted_recording(self, notes: Pass | None) -> bool:
        if notes:
            return notes.cut_short
        calls = [edge.node.released_by for edge in self.edges[:1]]
        return any(call is not None and recorder.was_missed(call.sequence_number) for call in calls)

    def source(self) -> Source:
        if self.notes:
            return "dry run" if self.notes.is_dry else "recording"
        if self.had_no_room:
            return "no room"
        return "remains" if self.starts else "no graph"


def _ones_for(root: Array) -> Array:
    if isinstance(root, Tensor):
        return root.new_ones(()).expand(root.shape)
    return (
        sys.modules["torch"].ones((), dtype=root.dtype, device=root.device).expand(root.shape)
    )  # Even if it is sparse.


def _start_of_pass(root: Array) -> End | None:
    if isinstance(root, Tensor):
        edge = edge_to(root)
        return End(edge.node, edge.index) if edge else None
    if not root.requires_grad:
        return None
    found = sys.modules["torch"].autograd.graph.get_gradient_edge(root)
    return End(found.node, found.output_nr)

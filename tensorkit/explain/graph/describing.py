"""Reading a live graph, and its backward pass, into the plain data of facts.py."""

from collections.abc import Mapping, Sequence

from ...core.graph import Edge, edge_to
from ...core.tensor import Tensor
from ...devices.gpu import OutOfMemoryError
from ..inspect.footprints import Array
from ..inspect.naming import Names, named_tensors
from ..recording import recorder
from ..recording.passes import Pass
from ..recording.transfers import uncounted
from ..wording import listed
from . import readers
from .cards import Survey
from .dry_run import dry_run
from .facts import Graph, Source
from .folding import fold, leaves_to_draw
from .links import links_between, pins_of
from .names import name_values


def describe_graph(
    roots: Sequence[Array],
    names: Mapping[str, Array] = {},
    scope: Mapping[str, object] = {},
    gradient: Array | None = None,
    limit: int = 40,
) -> Graph:
    """The graph behind `roots`, which are tensors of one library. `names` come before the variables of `scope`."""
    found = _Subject(roots, [*names.items(), *named_tensors(scope)], gradient, limit)
    notes, notices = found.notes, found.notices
    survey = Survey(found.operations, found.leaves, found.names, notes, limit)
    starts = [survey.add_root(root, end) for root, end in zip(roots, found.ends, strict=True)]
    name_values(survey)
    cards = survey.cards
    for number in survey.drawn:
        cards[number].pins = pins_of(survey, number)

    if absent := [name for name, tensor in names.items() if not survey.find(tensor)]:
        notices.append(f"No drawn edge leads to {listed(absent)}.")
    cut = [cards[card].label for (card, _), root in zip(starts, roots, strict=True) if not root.requires_grad]
    if 0 < len(cut) < len(roots):
        notices.append(f"There is no graph behind {listed(cut)}.")
    return Graph(
        cards=cards,
        links=links_between(survey),
        roots=[start for start, end in zip(starts, found.ends, strict=True) if end] or starts,
        seeds=list(notes.seeds) if notes else [],
        source=found.source(),
        operation_count=len(found.operations),
        leaf_count=len(found.leaves) if any(found.ends) else sum(card.kind == "leaf" for card in cards),
        first_nan=survey.card_of.get(notes and notes.first_nan and notes.first_nan()),
        is_cut_short=bool(notes and notes.cut_short),
        notices=list(dict.fromkeys(notices)),
    )


class _Subject:
    """The nodes behind some roots, and the pass to show: one that was recorded, or else a dry run."""

    def __init__(self, roots: Sequence[Array], names: Names, gradient: Array | None, limit: int) -> None:
        self.roots, self.names, self.limit = roots, names, limit
        # A leaf keeps its node only while something holds the edge to it.
        self.edges = [edge for root in roots if isinstance(root, Tensor) and (edge := edge_to(root))]
        self.ends = [readers.end_of_root(root) for root in roots]
        self.operations, self.leaves = readers.backward_order([end.node for end in self.ends if end])
        self.named = {id(tensor) for _, tensor in names}
        self.notices: list[str] = []
        self.had_no_room = False
        self.notes = self.find_pass(gradient)

    def find_pass(self, gradient: Array | None) -> Pass | None:
        edges, tracked = self.edges, [root for root, end in zip(self.roots, self.ends, strict=True) if end]
        can_run = bool(edges) and not any(edge.node.released_by for edge in edges)
        if gradient is not None and not can_run:
            raise ValueError(
                "gradient= starts a dry run, which needs a tensorkit graph that backward() has not used up."
            )
        notes = recorder.recorded_pass(edges) if edges and gradient is None else None
        if edges and self.outlasted_recording(edges[0], notes):
            self.notices.append(
                f"The recording was full after {recorder.MOST_NOTES:,} operations and steps. "
                "To see one turn of a long loop, put `with explain.record():` around that turn alone."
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
        one = [root.new_ones(()).expand(root.shape) if gradient is None else gradient.detach() for root in roots]
        parts = fold(self.operations, self.limit)
        return dry_run(self.edges, [*one], [*parts, *leaves_to_draw(parts, self.leaves, self.named, self.limit)])

    def outlasted_recording(self, root: Edge, notes: Pass | None) -> bool:
        if notes:
            return notes.cut_short
        return root.node.released_by is not None and recorder.was_missed(root.node.released_by.sequence_number)

    def source(self) -> Source:
        if self.notes:
            return "dry run" if self.notes.is_dry else "recording"
        if self.had_no_room:
            return "no room"
        if not any(root.requires_grad for root in self.roots):
            return "no graph"
        return "remains" if isinstance(self.roots[0], Tensor) else "PyTorch"

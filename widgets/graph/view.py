"""GraphView: the graph behind a tensor, and its backward pass one step at a time."""

import sys
from collections.abc import Mapping, Sequence

from tensorkit import Tensor
from tensorkit.drawing.still import Frame, svg_element
from tensorkit.drawing.svg import Box, Markup, footnoted
from tensorkit.explain.graph.describing import describe_graph
from tensorkit.explain.graph.story import Moment, tell_story
from tensorkit.explain.graph.text import plain_text
from tensorkit.explain.inspect.footprints import Array, device_name, is_tensor, note_on
from tensorkit.explain.wording import kind_of

from ..picture import Picture
from .drawing import GraphDrawing

MOST_ROOTS = 8
HIGHEST_LIMIT = 80


class GraphView(Picture):
    """Draw the graph behind a tensor, and step through its backward pass: `GraphView(loss)`.

    Before `backward()` the steps are a dry run, which changes nothing. Afterwards it shows what is left, or replays
    the real pass if that ran under `with explain.record():`. Of a PyTorch graph it shows the structure.

    Tensors are named after your variables, or by keyword: `GraphView(loss, weights=w)`.
    `gradient=` is what you would pass to `backward()`. `step=` chooses the step to show, from 1, or from -1 at the end.
    A graph of more than `limit` operations is folded.
    """

    _stylesheets = ("graph.css",)

    def __init__(
        self,
        /,
        *tensors: Array,
        gradient: Array | None = None,
        step: int | None = None,
        limit: int = 40,
        **names: Array,
    ) -> None:
        roots = _roots(tensors, names)
        _check_options(roots, gradient, step, limit)
        caller = sys._getframe(1)
        scope = {
            **caller.f_locals,
            **{key: each for key, each in caller.f_globals.items() if key not in caller.f_locals},
        }
        graph = describe_graph(roots, names, scope, gradient, limit)
        moments = tell_story(graph)
        if step is not None and not 1 <= abs(step) <= len(moments):
            raise ValueError(f"This picture has steps 1 to {len(moments)}, so it cannot show step={step}.")
        super().__init__()
        chosen = None if step is None else step - 1 if step > 0 else len(moments) + step
        self._gpu_note = note_on([*graph.devices(), *map(device_name, roots)])
        self._text = f"{plain_text(graph, moments)}\n{self._gpu_note}".strip()
        self._show_moments(GraphDrawing(graph, moments), moments, chosen)
        values = [value for card in graph.cards for value in card.values.values()]
        self._watch({name: names.get(name) for value in values for name in (value.label, *value.aliases)})

    def _show_moments(self, drawing: GraphDrawing, moments: list[Moment], chosen: int | None) -> None:
        """Frames differ in a few cards, so each piece is sent once and a frame lists its pieces by number."""
        width, height = drawing.layout.width, drawing.layout.height
        numbers: dict[str, int] = {}
        frames = [
            {
                "pieces": [numbers.setdefault(piece, len(numbers)) for piece in drawing.pieces(moment)],
                "sentence": "\n".join([*moment.sentences, self._gpu_note]).strip(),
                "focus": drawing.centre_of(moment.focus),
            }
            for moment in moments
        ]
        # A still picture cannot be stepped, so it shows how the pass ends.
        still = moments[-1 if chosen is None else chosen]
        sentences = (moments[0].sentences if chosen is None else ()) + still.sentences
        whole = Box(width, height, Markup("".join(drawing.pieces(still))))
        self._still = Frame(footnoted(whole, self._gpu_note), " ".join(dict.fromkeys(sentences)))
        canvas = svg_element(Box(width + 4, height + 4))
        self._send_scene(
            frames=frames, pieces=list(map(str, numbers)), canvas=str(canvas), start=chosen or 0, notice=""
        )


def _roots(tensors: Sequence[object], names: Mapping[str, object]) -> list[Array]:
    for name, value in names.items():
        if not is_tensor(value):
            raise TypeError(f"GraphView takes a tensor for each name, but {name} is {kind_of(value)}.")
    # autograd.grad() returns a tuple.
    roots = [each for given in tensors for each in (given if isinstance(given, tuple | list) else [given])]
    roots = roots if tensors else list(names.values())
    if not 1 <= len(roots) <= MOST_ROOTS:
        raise TypeError(f"GraphView needs 1 to {MOST_ROOTS} tensors, as in GraphView(loss), but got {len(roots)}.")
    for root in roots:
        if not is_tensor(root):
            hint = " item() and float() leave the graph behind." if isinstance(root, float) else ""
            raise TypeError(f"GraphView draws the graph of a tensor, but got {kind_of(root)}.{hint}")
    if len({isinstance(root, Tensor) for root in roots}) > 1:
        raise TypeError("GraphView draws tensors of one library at a time, but got tensorkit's and PyTorch's.")
    return roots


def _check_options(roots: list[Array], gradient: Array | None, step: object, limit: object) -> None:
    if step is not None and type(step) is not int:
        raise TypeError(f"step= takes a whole number, not {kind_of(step)}.")
    if type(limit) is not int or not 1 <= limit <= HIGHEST_LIMIT:
        raise ValueError(f"limit= is the most operations to draw unfolded: a whole number from 1 to {HIGHEST_LIMIT}.")
    if gradient is not None:
        if len(roots) != 1 or not isinstance(gradient, Tensor):
            raise TypeError("gradient= takes a tensorkit tensor, and goes with a single tensor to draw.")
        if gradient.shape != roots[0].shape:
            raise ValueError(f"gradient= needs the shape {tuple(roots[0].shape)}, but has {tuple(gradient.shape)}.")

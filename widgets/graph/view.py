"""GraphView: the graph behind a tensor, and its backward pass one step at a time."""

import sys
from collections.abc import Mapping, Sequence

from tensorkit import Tensor
from tensorkit.drawing.still import Frame, svg_element
from tensorkit.drawing.svg import Box, Markup, footnoted
from tensorkit.explain.graph.describing import describe_graph
from tensorkit.explain.graph.pages.text import plain_text
from tensorkit.explain.inspect.footprints import Array, device_name, is_tensor, note_on
from tensorkit.explain.wording import kind_of

from ..picture import Picture
from ..slides import page_html
from ..static_files import joined
from .book import FOR_A_FILE, FOR_A_NOTEBOOK, Book

MOST_ROOTS = 8
HIGHEST_LIMIT = 80
MOST_WATCHED = 100  # Names at each end of the graph, to check after every cell.


class GraphView(Picture):
    """Draw the graph behind a tensor of tensorkit or PyTorch, and step through its backward pass: `GraphView(loss)`.

    Before `backward()` the steps are a dry run, which changes nothing. Afterward it shows what is left, or replays
    the real pass if that ran under `with explain.record():`.

    Operations are grouped by module and by loop, to fit on a screen. Click a group to open it, and any other card to
    read its elements. With `limit=`, a graph of at most that many operations has no groups.

    Tensors are named after your variables and layers, or by keyword: `GraphView(loss, weights=w)`.
    `gradient=` is what you would pass to `backward()`. `step=` chooses the step to show, from 1, or from -1 at the end.
    """

    _stylesheets = ("graph.css",)

    def __init__(
        self,
        /,
        *tensors: Array,
        gradient: Array | None = None,
        step: int | None = None,
        limit: int | None = None,
        **names: Array,
    ) -> None:
        roots = _roots(tensors, names)
        _check_options(roots, gradient, step, limit)
        caller = sys._getframe(1)
        scope = {
            **caller.f_locals,
            **{key: each for key, each in caller.f_globals.items() if key not in caller.f_locals},
        }
        graph = describe_graph(roots, names, scope, gradient)
        note = note_on([*graph.devices(), *map(device_name, roots)])
        book = Book(graph, limit, note)
        moments = book.first.moments
        if step is not None and not 1 <= abs(step) <= len(moments):
            raise ValueError(f"This picture has steps 1 to {len(moments)}, so it cannot show step={step}.")
        super().__init__()
        self._book: Book | None = book
        self._gpu_note, self._text = note, f"{plain_text(book.first.graph, moments)}\n{note}".strip()
        self._show_book(book, None if step is None else step - 1 if step > 0 else len(moments) + step)
        values = [value for card in graph.cards for value in card.values.values()]
        self._watch(
            {
                name: names.get(name)
                for value in values[-MOST_WATCHED:] + values[:MOST_WATCHED]
                for name in (value.label, *value.aliases)
            }
        )

    def _show_book(self, book: Book, chosen: int | None) -> None:
        drawing, moments = book.first.drawing, book.first.moments
        width, height = drawing.layout.width, drawing.layout.height
        # A still picture cannot be stepped, so it shows how the pass ends.
        still = moments[-1 if chosen is None else chosen]
        sentences = (moments[0].sentences if chosen is None else ()) + still.sentences
        whole = Box(width, height, Markup("".join(drawing.pieces(still))))
        self._still = Frame(footnoted(whole, self._gpu_note), " ".join(dict.fromkeys(sentences)))
        canvas = str(svg_element(Box(width + 4, height + 4)))
        self._send_scene(**book.first.sent, **book.extract(FOR_A_NOTEBOOK), canvas=canvas, start=chosen or 0, notice="")

    def _edit(self, target: str, typed: str) -> None:
        """The browser asks for a page, or for a tensor's numbers, that it was not sent at first."""
        if self._book and (answer := self._book.answer(target, typed)):
            self._send_scene(answer=answer, notice="", is_refusal=False)
        else:
            self._refuse("That is not part of this picture.")

    def _saved_traits(self) -> dict[str, object]:
        return {"_scene": {**self._scene, "answer": None, "notice": "", "is_refusal": False, "serial": 0}}

    def _page(self, title: str) -> str:
        """A file has no kernel to ask, so it takes every page along."""
        scene = {**self._scene, **(self._book.extract(FOR_A_FILE) if self._book else {}), "answer": None, "notice": ""}
        return page_html(
            title, self._still_html(), {"_scene": scene}, self._esm, f"{self._css}\n{joined(['page.css'])}"
        )

    def close(self) -> None:
        self._book = None
        super().close()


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
        raise TypeError(f"step= takes an integer, not {kind_of(step)}.")
    if limit is not None and (type(limit) is not int or not 1 <= limit <= HIGHEST_LIMIT):
        raise ValueError(f"limit= is the most operations to draw unfolded: an integer from 1 to {HIGHEST_LIMIT}.")
    if gradient is not None:
        if len(roots) != 1 or not is_tensor(gradient) or isinstance(gradient, Tensor) != isinstance(roots[0], Tensor):
            raise TypeError("gradient= goes with a single tensor to draw, and takes a tensor of the same library.")
        if gradient.shape != roots[0].shape:
            raise ValueError(f"gradient= needs the shape {tuple(roots[0].shape)}, but has {tuple(gradient.shape)}.")

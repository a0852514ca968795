"""AttentionView: which keys each query attends to, and how the weights come about."""

from typing import Any

from tensorkit.explain.attention.describing import Options, describe_attention, plain_text
from tensorkit.explain.inspect.footprints import gpu_note

from ..panels import PictureWithPanel
from .scene import Scene


class AttentionView(PictureWithPanel):
    """Heat maps by layer and head: `AttentionView(weights, tokens)`, or `AttentionView(model, x, tokens=tokens)`.

    `weights` is a tensor or array, or a list with one for each layer. Its axes are the last few of (layer, batch, head,
    query, key), unless `axes` names them. A model or function is run once, on the inputs and any further keyword
    arguments, and is left as it was. The tabs then follow one query through the scores, the scale, the mask, the
    softmax and the weighted sum.

    `tokens` is a list, or a string of words or of characters. `key_tokens` are for the sequence that cross-attention
    reads. `batch_index` chooses the item of a batch. `layer`, `head`, `query` and `step` are what the picture opens on.
    """

    _stylesheets = ("attention.css",)
    _most_saved_bytes = 300_000  # Enough for every number of 4 layers of 4 heads on 32 tokens.

    def __init__(
        self,
        weights: Any,
        *inputs: Any,
        tokens: Any = None,
        key_tokens: Any = None,
        axes: str | None = None,
        batch_index: int = 0,
        layer: int = 0,
        head: int = 0,
        query: int | None = None,
        step: str | None = None,
        **keywords: Any,
    ) -> None:
        options = Options(tokens, key_tokens, axes, batch_index, layer, head, query, step)
        attention = describe_attention(weights, inputs, keywords, options)
        given = weights if isinstance(weights, list | tuple) else [weights]
        scene = Scene(attention, gpu_note(*given, *inputs, *keywords.values()))
        super().__init__(_panel=scene.for_browser(step))
        self._still, self._text = scene.still(step), plain_text(attention, scene.sheets, step)
        # There are no frames, since the panel puts each together. `opening` lets a part of one be chosen.
        self._send_scene(opening={"opened": [], "formulas": []})

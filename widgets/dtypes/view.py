"""PromotionView: which dtype a mixture gives, and how the answer changed from release to release."""

import sys
from typing import Any

from tensorkit.drawing.still import Frame
from tensorkit.explain.dtypes.history import describe_history, era_name
from tensorkit.explain.dtypes.promotions import Mixture
from tensorkit.explain.dtypes.rules import parse_release, release_name
from tensorkit.explain.inspect.footprints import gpu_note

from ..argument_names import argument_names, operand_names
from ..panels import PictureWithPanel
from .drawing import draw_promotion


class PromotionView(PictureWithPanel):
    """Draw the dtype of `a op b` and the rule that chose it, beside NumPy's answer: `PromotionView("sub", 3.14, t)`.

    The slider goes through PyTorch's releases, and starts at `release`. The arguments are those of `explain.promotion`.
    """

    _stylesheets = ("promotion.css",)

    def __init__(self, op: str, a: Any, b: Any, release: str = "2.13", *, out: Any = None) -> None:
        mixture, opening = Mixture(op, a, b, out), parse_release(release)
        history = describe_history(mixture, also=opening)
        found = argument_names(sys._getframe(1), "PromotionView", {"op": op, "a": a, "b": b})
        first, second = (repr(x) if type(x) in (bool, int, float) else found[key] for key, x in (("a", a), ("b", b)))
        names = operand_names(first, second)
        frames = [
            Frame(draw_promotion(history, trial, names), f"{trial.reason} {history.left_out}".strip())
            for trial in history.trials
        ]
        releases = [trial.release for trial in history.trials]
        start = releases.index(opening)
        expression = history.template.format(*names)
        lines = [
            f"{expression} in PyTorch {release_name(opening)}: {history.trials[start].answer}",
            frames[start].sentence,
            *(f"  {era_name(era)}: {era[0].answer}" for era in history.eras()),
            f"  NumPy: {history.numpy}",
        ]
        super().__init__(_panel={"kind": "slider", "title": "PyTorch", "labels": list(map(release_name, releases))})
        self._gpu_note = gpu_note(a, b)
        self._show(frames, "\n".join(lines), start=start)
        self._watch(dict(zip(names, (a, b), strict=True)))

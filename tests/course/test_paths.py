import base64
import math
import re

import numpy as np
import pytest

from tensorkit.course.paths import show_paths


def bowl(w):
    return w[0] ** 2 + w[1] ** 2


def svg(drawing):
    return base64.b64decode(re.search(r'base64,([^"]+)', drawing._repr_html_())[1]).decode()


def lines(drawing):
    """The points of the contours, and then of each path."""
    outlines = re.findall(r'<path class="shaft[^>]* d="([^"]*)"', svg(drawing))
    return [np.array(re.findall(r"[ML](\S+) ([\d.]+)", outline.replace("L", " L")), float) for outline in outlines]


def test_a_path_is_to_scale_and_the_contours_of_a_bowl_are_circles(torch):
    path = torch.tensor([[-4.0, 1.0], [2.0, -1.0], [0.0, 0.0]], requires_grad=True)
    drawing = show_paths(bowl, mine=path)
    contours, pixels = lines(drawing)
    scale = (pixels[1, 0] - pixels[2, 0]) / 2
    assert (pixels - pixels[2]) / scale == pytest.approx(np.array([[-4, -1], [2, 1], [0, 0]]), abs=0.02)
    radii = np.sort(np.hypot(*(contours - pixels[2]).T))
    circles = np.split(radii, np.flatnonzero(np.diff(radii) > 5) + 1)
    assert len(circles) == 9
    assert max(map(np.ptp, circles)) < 1.5
    assert repr(drawing) == "mine: loss 0 after 2 steps"
    assert path.grad is None


def test_a_path_that_diverges_is_cut_off_and_says_so():
    path = np.array([[1.0, 1.0], [-9.0, 9.0], [1e9, 0.0], [math.nan, 0.0]])
    drawing = show_paths(bowl, **{"<b>": path})
    assert repr(drawing) == "<b>: loss nan after 3 steps, of which 1 drawn"
    assert len(lines(drawing)[1]) == 2
    assert "<b>" not in svg(drawing)


@pytest.mark.parametrize("loss", [lambda w: w[0] * 0, lambda w: w[0] * math.nan])
def test_a_flat_or_undefined_loss_has_no_contours(loss):
    assert sum(map(len, lines(show_paths(loss, still=np.zeros((1, 2)))))) == 1  # The path's one point.


@pytest.mark.parametrize(
    ("loss", "paths", "message"),
    [
        (3.0, {"a": np.zeros((2, 2))}, "as a function of one point"),
        (bowl, {}, "from 1 to 6 paths"),
        (bowl, {"a": [np.zeros(2)]}, "torch.stack"),
        (bowl, {"a": np.zeros((2, 3))}, r"shape \(2, 3\)"),
        (bowl, {"a": np.zeros((1001, 2))}, "1 to 1000 rows"),
        (bowl, {"a": np.full((1, 2), math.inf)}, "cannot be drawn"),
    ],
)
def test_bad_input_is_named(loss, paths, message):
    with pytest.raises((TypeError, ValueError), match=message):
        show_paths(loss, **paths)

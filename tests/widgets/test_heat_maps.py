"""The heat map that the widgets share. Its pixels are read back with Pillow, which matplotlib brings."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

from tensorkit.drawing.heat_maps import Scale, heat_map, legend, reduction_note, scale_of


def pixels(box):
    source = re.search(r'base64,([^"]+)', box.markup)[1]
    return np.array(Image.open(io.BytesIO(base64.b64decode(source))).convert("RGBA"))


def test_a_scale_includes_zero_and_diverges_only_for_negative_numbers():
    assert scale_of([2, 3], [np.inf, np.nan]) == Scale(0, 3)
    assert scale_of([[-1.0, 4.0]]) == Scale(-4, 4, is_diverging=True)
    assert scale_of([]) == scale_of([0]) == Scale(0, 1)


def test_a_larger_number_is_lighter():
    lightness = pixels(heat_map(np.linspace(0, 1, 20), Scale(0, 1), 20, 1))[0, :, :3] @ [0.2126, 0.7152, 0.0722]
    assert (np.diff(lightness) > 0).all()


@pytest.mark.parametrize("scale", [Scale(0, 1), Scale(-1e308, 1e308, is_diverging=True)])
def test_masked_nan_and_infinite_cells_look_like_no_number(scale):
    values = [0, 0, scale.high, np.nan, np.inf, -np.inf]
    drawn = pixels(heat_map(values, scale, 60, 10, masked=[1, 0, 0, 0, 0, 0]))[0]
    assert len({tuple(color) for color in drawn}) == 6
    assert drawn[:, 3].tolist() == [0] + [255] * 5
    assert re.findall(r">([^<]+)</text>", legend(scale, values, masked=True).markup)[2:] == [
        *("masked", "nan", "inf", "-inf")
    ]


def test_a_big_matrix_keeps_its_outliers_and_says_that_it_was_reduced():
    values, masked = np.zeros((1000, 130)), np.zeros((1000, 130), bool)
    values[999, 129], values[20, 4], values[0, 0] = -1, np.nan, 1
    masked[:16, :5] = True
    drawn = pixels(heat_map(values, scale_of(values), 64, 64, masked=masked))
    lowest, nan, zero = pixels(heat_map([-1, np.nan, 0], scale_of(values), 3, 1))[0].tolist()
    assert drawn.shape == (63, 44, 4)
    assert [drawn[-1, -1].tolist(), drawn[1, 1].tolist(), drawn[0, 1].tolist()] == [lowest, nan, zero]
    assert drawn[0, 0, 3] == 0
    assert reduction_note(values.shape) == "Each cell shows the value farthest from 0 in a block of up to 16 × 3."
    assert reduction_note((64, 64)) == ""


def test_a_mean_leaves_out_masked_cells():
    reduced = heat_map([[1, 0], [np.nan, 0.5]], Scale(0, 1), 9, 9, masked=[[0, 0], [1, 0]], most=1, summary="mean")
    assert (pixels(reduced) == pixels(heat_map([0.5], Scale(0, 1), 9, 9))).all()


def test_a_map_of_noise_is_small_and_an_empty_one_is_a_frame():
    noise = np.random.default_rng(0).normal(size=(64, 64))
    assert len(heat_map(noise, scale_of(noise), 64, 64).markup) < 5000
    assert "<image" not in heat_map(np.zeros((0, 300)), Scale(0, 1), 9, 9).markup

import base64
import re

import pytest

from tensorkit.course.pictures import show_axes, show_channels, show_images, show_labelled, show_table


def svg(drawing):
    return base64.b64decode(re.search(r'base64,([^"]+)', drawing._repr_html_())[1]).decode()


def squares(drawing):
    """The column, row and color of each pixel that is not black."""
    return re.findall(r'd="M(\d+) (\d+)h1v1h-1z" fill="#(\w+)"', svg(drawing))


def test_each_pixel_has_its_place_and_its_gray(torch):
    image = torch.tensor([[0.0, 0.2, 5.0], [1.0, -1.0, float("nan")]], requires_grad=True)
    assert squares(show_images(image=image)) == [("1", "0", "333333"), ("2", "0", "ffffff"), ("0", "1", "ffffff")]


def test_channels_are_red_green_and_blue(torch):
    drawing = show_channels(torch.tensor([1.0, 0.2, 0.0]).reshape(3, 1, 1))
    assert [color for _, _, color in squares(drawing)] == ["ffffff", "333333", "ff3300"]


def test_the_marked_pixel_is_the_one_indexed(torch):
    drawing = show_axes(torch.arange(24).reshape(2, 3, 4), (1, -1, 1))
    assert repr(drawing).endswith("image 1, row 2, column 1. Its value is 21.")
    assert '<rect x="14" y="28"' in svg(drawing)


def test_an_empty_batch_is_drawn(torch):
    assert repr(show_images(none=torch.zeros(0, 8, 8))) == "none, of shape (0, 8, 8)"


def test_what_cannot_be_drawn_is_explained(torch):
    with pytest.raises(TypeError, match="not a tensor or an array"):
        show_images(image=[[1]])
    with pytest.raises(ValueError, match=r"flat has shape \(4,\), but this picture needs 2 or 3 axes"):
        show_images(flat=torch.zeros(4))
    with pytest.raises(ValueError, match="at most 4096 pixels"):
        show_images(digits=torch.zeros(1797, 8, 8))
    with pytest.raises(ValueError, match="3 channels along its first axis"):
        show_channels(torch.zeros(2, 2, 3))
    with pytest.raises(IndexError, match=r"the shape is \(2, 2, 2\)"):
        show_axes(torch.zeros(2, 2, 2), (0, 2, 0))


def test_each_image_has_its_label_and_its_guess(torch):
    drawing = show_labelled(torch.eye(2).reshape(2, 1, 2), torch.tensor([3, 7]), guesses=torch.tensor([8, 7]))
    assert re.findall(r">((?:label|read as) \d)<", svg(drawing)) == ["label 3", "read as 8", "label 7", "read as 7"]
    assert [column for column, _, _ in squares(drawing)] == ["0", "1"]


def test_any_number_of_images_can_be_labeled(torch):
    assert repr(show_labelled(torch.zeros(0, 8, 8), torch.zeros(0))) == "0 images"
    many = show_labelled(torch.zeros(300, 8, 8), torch.arange(300))
    assert repr(many) == f"The first 24 of 300 images: {', '.join(map(str, range(24)))}"


def test_labels_must_match_the_images(torch):
    with pytest.raises(ValueError, match=r"guesses has shape \(2, 10\), but needs one number for each image"):
        show_labelled(torch.zeros(2, 8, 8), torch.zeros(2), guesses=torch.zeros(2, 10))
    with pytest.raises(TypeError, match="labels is a list"):
        show_labelled(torch.zeros(2, 8, 8), [1, 2])


def test_a_table_labels_its_rows_and_then_its_columns(torch):
    drawing = show_table(torch.tensor([[0.0, 1, 2], [3, 4, 7]]), rows=" <", columns="a\nc", axes=("from", "to"))
    assert re.findall(r">([^<]+)</text>", svg(drawing)) == ["to", "from", "0", "7", "␣", "&lt;", "a", "↵", "c"]


@pytest.mark.parametrize(
    ("shape", "rows", "complaint"),
    [((2, 1), "a", "the labels are for"), ((33, 1), "a" * 33, "1 to 32"), ((1, 1), ["ab"], "one character")],
)
def test_a_table_that_cannot_be_labeled_is_refused(torch, shape, rows, complaint):
    with pytest.raises(ValueError, match=complaint):
        show_table(torch.ones(shape), rows=rows, columns="x", axes=("from", "to"))

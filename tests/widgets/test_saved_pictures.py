"""What a notebook keeps of a widget. tests/browser/ has the tests that bring it back."""

import json

import tensorkit
from tensorkit.course.save_hook import static_folders
from tensorkit_widgets import MemoryView, PromotionView, saved


def html_of(view):
    return view._repr_mimebundle_()[0]["text/html"]


def test_frames_that_are_much_alike_take_little_room():
    view = PromotionView("sub", 3.14, tensorkit.tensor([3]))
    assert len(json.dumps(html_of(view))) < len(json.dumps(view._scene)) / 4


def test_a_widget_with_too_much_to_keep_leaves_its_still_picture(monkeypatch):
    view = MemoryView(x=tensorkit.ones(2))
    assert "<script" in html_of(view)
    monkeypatch.setattr(saved, "MOST_BYTES", 100)
    assert "<script" not in html_of(view)
    assert "<img" in html_of(view) and "run its cell" in html_of(view)


def test_an_answer_to_an_edit_is_not_kept():
    view = MemoryView(x=tensorkit.ones(2))
    before = html_of(view)
    view._edit('["x", [0]]', "ten")
    assert html_of(view) == before


def test_no_two_scripts_or_stylesheets_have_the_same_address():
    names = [file.name for folder in static_folders() for file in folder.iterdir() if file.suffix in (".css", ".js")]
    assert {"saved.js", "theme.css", "graph.css"} <= set(names)
    assert len(names) == len(set(names))

"""A lesson, and what every widget does, in real JupyterLab."""

import shutil

from playwright.sync_api import expect

from browser.lab import IDLE, MISPLACED, element, note, refusal, sentence, widget_in
from tensorkit.course.lesson_files import lesson_paths
from tensorkit.course.save_hook import WIDGET_REFERENCE

[LESSON] = [path for path in lesson_paths() if path.stem.endswith("views-and-copies")]
IMPORTS = "import numpy as np, tensorkit as torch\nfrom tensorkit_widgets import MemoryView"
AWKWARD = [
    "t = torch.arange(24.0).reshape(2, 3, 4)\n"
    "MemoryView(t=t, s=t[1, 2, 3], e=t[:0], wide=t[0, 0].expand(3, 4), q=t.view(2, 2, 2, 3), back=t.numpy()[0, ::-1])",
    "big = torch.arange(4096 * 4096).view(4096, 4096) / -7\n"
    "MemoryView(big=big, bit=big[2000, 5:8], batch=torch.zeros(64, 3, 224, 224))",
    "a = np.array([np.nan, -2e-30], dtype='float32')\n"
    "MemoryView(**{'<b>&': a, 'bytes': a.view('uint8'), 'W' * 80: torch.tensor([2**62, -(2**63)] * 5)})",
    "w = torch.ones(16, requires_grad=True)\nw.sum().backward()\n"
    "MemoryView(w=w, data=w.data, **{f'slice_number_{i}': w[i:] for i in range(8)})",
]
FRAMES = """
from tensorkit_widgets.picture import Picture
from tensorkit.drawing.still import Frame
from tensorkit.drawing.svg import text

picture = Picture()
picture._show([Frame(text(f"drawing {i}"), f"Sentence {i}.") for i in range(3)], "Three frames", start=1)
picture
"""


def test_the_lesson_from_the_printed_address_to_a_saved_file(server, visit):
    notebook = visit(server.printed_address)
    notebook.page.get_by_role("link", name="Views and copies").click()  # On the start page's map.
    notebook.page.wait_for_function(f"jupyterapp.shell.currentWidget?.context?.path === '{LESSON.name}' && {IDLE}")
    assert notebook.page.locator(".jp-OutputArea-output").count() == 0
    notebook.run_all()
    widget = widget_in(notebook, "whole-picture")

    element(widget, "col", 1).hover()
    expect(widget.locator(".lit")).to_have_text(["14"] * 4)  # In x, col, a and the storage.
    expect(sentence(widget)).to_contain_text("col[1] is location 1 + 1×3 = 4 of storage A. So are x[1, 1] and a[1, 1]")

    element(widget, "col", 1).click()
    notebook.page.keyboard.type("99\n")
    # Earlier cells made variables called col and a. In this picture those are only labels.
    expect(sentence(widget)).to_contain_text("now 99. x[1, 1] changed with it. Your variables col and a did not change")
    expect(widget.locator(".lit")).to_have_text(["99"] * 4)
    assert notebook.ask_kernel("print(x.tolist())") == "[[10, 11, 12], [13, 99, 15]]"
    expect(element(widget_in(notebook, "playground"), "corner", 0, 0)).to_have_text("-1")

    notebook.command("docmanager:save")
    saved = (server.folder / LESSON.name).read_text(encoding="utf-8")
    assert "tensorkit-picture" in saved
    assert WIDGET_REFERENCE not in saved
    notebook.command("kernelmenu:shutdown")
    reopened = visit(server.address_of(LESSON.name))
    element(widget_in(reopened, "whole-picture"), "col", 1).hover()
    expect(widget_in(reopened, "whole-picture").locator(".lit")).to_have_count(4)
    expect(reopened.page.get_by_text("model not found")).to_have_count(0)


def test_the_committed_lesson_shows_pictures_and_hints_untrusted_and_unrun(server, visit):
    shutil.copy(LESSON, server.folder / "committed.ipynb")
    notebook = visit(server.address_of("committed.ipynb"))
    picture = notebook.cell("whole-picture").get_by_alt_text("x, col and a share storage A.")
    expect(picture).to_be_visible()
    assert picture.evaluate("(image) => image.naturalWidth") > 300

    exercise = notebook.cell("exercise-inside")
    expect(exercise.get_by_text("Hint 2 of 2")).to_be_hidden()
    exercise.get_by_text("Hint 1 of 2").click()
    expect(exercise.get_by_text("Hint 2 of 2")).to_be_visible()


def test_the_keyboard_bad_edits_and_the_follow_button(server, visit):
    address = server.new_notebook("keys", IMPORTS, "x = torch.arange(4).view(2, 2)\nMemoryView(x=x, row=x[1])", "")
    notebook = visit(address).run_all()
    widget, keyboard = widget_in(notebook, 1), notebook.page.keyboard

    widget.get_by_role("application").focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
        keyboard.press(key)
    expect(sentence(widget)).to_contain_text("x[1, 1] is location")
    keyboard.type("\ndd\n")
    expect(refusal(widget)).to_have_text('"dd" is not a number. Nothing was written.')
    keyboard.type("\n8")
    keyboard.press("Escape")
    expect(widget.get_by_role("textbox")).to_have_count(0)
    expect(sentence(widget)).to_contain_text("x[1, 1] is location")
    assert notebook.ask_kernel("print(x.tolist())") == "[[0, 1], [2, 3]]"

    notebook.ask_kernel("x[1, 0] = 50")
    expect(element(widget, "row", 0)).to_have_text("2")
    widget.get_by_role("button", name="Follow later writes").click()
    expect(element(widget, "row", 0)).to_have_text("50")
    notebook.ask_kernel("x[1, 0] = 60")
    expect(element(widget, "row", 0)).to_have_text("60")

    widget.locator(".slot").nth(3).click()
    keyboard.type("7\n")
    expect(element(widget, "x", 1, 1)).to_have_text("7")
    keyboard.type("1dd")  # Outside the picture, these keys would make the cell a heading and delete it.
    expect(widget).to_be_visible()
    keyboard.press("Shift+Enter")  # A learner's next move, which must still lead to the next cell.
    expect(notebook.cell(2)).to_contain_class("jp-mod-active")


def test_stepping_and_pointing_need_no_kernel(server, visit):
    notebook = visit(server.new_notebook("frames", IMPORTS, FRAMES, "MemoryView(a=np.ones(2))")).run_all()
    frames, memory = widget_in(notebook, 1), widget_in(notebook, 2)
    expect(sentence(frames)).to_have_text("Sentence 1.")
    expect(memory).to_be_visible()
    notebook.command("kernelmenu:shutdown")

    for _ in range(2):
        frames.get_by_role("button", name="Next step").click()
    expect(frames.locator("svg")).to_have_text("drawing 2")
    expect(frames).to_contain_text("step 3 of 3")
    frames.get_by_role("slider").fill("0")
    expect(sentence(frames)).to_have_text("Sentence 0.")
    element(memory, "a", 1).hover()
    expect(memory.locator(".lit")).to_have_count(2)
    expect(note(memory)).to_contain_text("The kernel that drew this picture is gone")


def test_awkward_pictures_fit_in_700_pixels_in_both_themes(server, visit):
    notebook = visit(server.new_notebook("awkward", IMPORTS, *AWKWARD), width=700).run_all()
    for position in range(1, len(AWKWARD) + 1):
        widget = widget_in(notebook, position)
        assert int(widget.locator("svg").get_attribute("width")) <= 660
        assert widget.locator("svg").evaluate(MISPLACED) == []
        assert widget.evaluate("(node) => node.getBoundingClientRect().right") <= 700
    expect(widget_in(notebook, 3).locator(".name").first).to_have_text("<b>&")

    def ink_brightness():
        color = widget.locator(".cell text").first.evaluate("(node) => getComputedStyle(node).fill")
        return int(color.split("(")[1].split(",")[0])

    assert ink_brightness() < 60
    notebook.use_theme("JupyterLab Dark")
    assert ink_brightness() > 200

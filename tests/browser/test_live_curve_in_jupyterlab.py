"""Interrupting a training run, and reading plots in a narrow window."""

from matplotlib import rcParamsDefault
from notebooks.running import code_cells, read
from playwright.sync_api import expect

from browser.lab import IDLE
from tensorkit.course.lesson_files import find_lesson

TEXT_PIXELS = rcParamsDefault["font.size"] * rcParamsDefault["figure.dpi"] / 72


def sources(lesson, *names):
    cells = {cell.id: cell.source for cell in code_cells(read(find_lesson(lesson)))}
    return "\n".join(cells[name] for name in names)


def test_an_interrupt_leaves_a_legible_curve_and_a_short_message_and_stops_run_all(server, visit):
    plots = [
        sources("10-gradients", "imports", "nudge-square", "tangent"),
        sources("11-fitting", "receipts"),
        sources("15-surprising", "imports", "at-the-kink", "kinks-plot"),
    ]
    setup = sources("17-evaluating", "imports", "digits", "twice")
    endless = sources("17-evaluating", "overfitting").replace("train[:60], 80", "train[:60], 1_000_000")
    notebook = visit(server.new_notebook("curve", *plots, setup, endless, "went_on = True"), width=700)
    notebook.page.evaluate("jupyterapp.shell.activateById('filebrowser')")
    notebook.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    training = notebook.cell(4)
    training.locator("img").wait_for()

    notebook.command("notebook:interrupt-kernel")

    message = training.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    expect(message).to_contain_text("Interrupted after epoch")
    notebook.page.wait_for_function(IDLE)
    assert message.bounding_box()["height"] < 100
    expect(training.locator("img")).to_have_count(1)
    assert notebook.ask_kernel("print('went_on' in globals())") == "False"

    expect(notebook.page.locator("#filebrowser")).to_be_visible()
    for position in (0, 1, 2, 4):
        scale = notebook.cell(position).locator("img").evaluate("(image) => image.clientWidth / image.naturalWidth")
        assert TEXT_PIXELS * scale >= 11, position

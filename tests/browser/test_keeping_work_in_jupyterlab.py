"""Answer, download, wipe, restore: the buttons that keep a learner's work, in real JupyterLab."""

import json
import random
import shutil
import zipfile

import nbformat
import pytest
from playwright.sync_api import expect

from browser.lab import IDLE
from tensorkit.course.lesson_files import START_PAGE, copy_lessons

LESSON = "05-views-and-copies.ipynb"
SAVE = "Save and download my work"
RESTORE = "Restore my work"


@pytest.fixture
def folder(server, request):
    """A learner's lessons, in a folder below the server's own, as on Binder."""
    copy_lessons(server.folder / request.node.name)
    return server.folder / request.node.name


def run(notebook, cell):
    notebook.cell(cell).locator(".cm-content").click()
    notebook.page.keyboard.press("ControlOrMeta+Enter")
    return notebook.cell(cell).locator(".jp-OutputArea")


def answer(notebook, cell, line):
    """Type the body of an exercise's function."""
    notebook.cell(cell).locator(".cm-line").nth(1).click()
    for key in ("End", "Shift+Home"):
        notebook.page.keyboard.press(key)
    notebook.page.keyboard.insert_text(line)


def download(notebook, output, target):
    with notebook.page.expect_download() as started:
        output.get_by_role("button", name=SAVE).click()
    started.value.save_as(target / started.value.suggested_filename)
    return target / started.value.suggested_filename


def choose(notebook, output, *files):
    with notebook.page.expect_file_chooser() as chooser:
        output.get_by_role("button", name=RESTORE).click()
    chooser.value.set_files(files)


def test_answer_download_wipe_restore(server, visit, folder, tmp_path):
    start = visit(server.address_of(f"{folder.name}/{START_PAGE}"))
    answer(start, "exercise-double", "return 2 * x")
    start.command("docmanager:save")
    start.page.close()
    (folder / ".jupyter").mkdir()
    (folder / ".jupyter/secret").write_text("a token", encoding="utf-8")
    weights = random.Random(0).randbytes(11_000_000)  # More than Jupyter takes in one message.
    (folder / "weights.pt").write_bytes(weights)

    lesson = visit(server.address_of(f"{folder.name}/{LESSON}"))
    run(lesson, "imports")
    button = run(lesson, "save-button")
    expect(run(lesson, "whole-picture").locator(".tensorkit-widget")).to_be_visible()
    answer(lesson, "exercise-inside", "return image[1:-1, 1:-1]")
    expect(run(lesson, "exercise-inside")).to_contain_text("Right, on")
    lesson.command("docmanager:save")
    lesson.ask_kernel("import os; os.chdir('..')")
    answer(lesson, "exercise-dark-top", "return 'neither run nor saved'")
    assert "neither run nor saved" not in (folder / LESSON).read_text(encoding="utf-8")

    work = download(lesson, button, tmp_path)
    with zipfile.ZipFile(work) as archive:
        names = archive.namelist()
    assert sorted(names) == sorted(path.name for path in folder.glob("[!.]*"))
    expect(button.get_by_role("status")).to_have_text(f"Downloaded {work.name}, with {len(names)} files.")

    lesson.page.close()
    server.tidy()
    shutil.rmtree(folder)
    copy_lessons(folder)

    start = visit(server.address_of(f"{folder.name}/{START_PAGE}"))
    button = run(start, "restore-button")
    choose(start, button, work)
    expect(button.get_by_role("status")).to_contain_text(f"Restored 3 files from {work.name}.")
    assert sorted(path.name for path in folder.glob("[!.]*")) == sorted(names)  # No needless copy is kept.
    assert (folder / "weights.pt").read_bytes() == weights
    with start.page.expect_navigation():
        button.get_by_role("button", name="Reload the page").click()
    start.page.wait_for_function(IDLE)
    expect(start.cell("exercise-double")).to_contain_text("return 2 * x")

    lesson = visit(server.address_of(f"{folder.name}/{LESSON}"))
    expect(lesson.cell("exercise-inside")).to_contain_text("return image[1:-1, 1:-1]")
    expect(lesson.cell("exercise-inside")).to_contain_text("Right, on")
    expect(lesson.cell("exercise-dark-top")).to_contain_text("return 'neither run nor saved'")
    expect(lesson.cell("whole-picture").locator("img.tensorkit-picture")).to_be_visible()
    expect(lesson.cell("save-button")).to_contain_text("Run this cell in JupyterLab to get the button")
    expect(lesson.page.get_by_text("model not found")).to_have_count(0)


def test_a_lone_notebook_bad_files_and_a_kernel_that_is_gone(server, visit, tmp_path):
    folder = server.folder / "downloads"
    folder.mkdir()
    (folder / "private.txt").write_text("not for the instructor", encoding="utf-8")
    cells = ["from tensorkit_widgets import *\nSaveButton()", "RestoreButton()", "def f():\n    return ..."]
    notebook = visit(server.new_notebook("downloads/lone", *cells)).run_all()
    save, restore = notebook.cell(0), notebook.cell(1)
    expect(restore.get_by_role("button", name=RESTORE)).to_be_visible()

    notebook.command("docmanager:open", path=LESSON, kernel={"name": "python3"})
    notebook.page.wait_for_function(f"jupyterapp.shell.currentWidget?.context?.path === '{LESSON}' && {IDLE}")
    notebook.command("notebook:insert-cell-below")
    notebook.page.get_by_role("tab", name="lone.ipynb").click()
    with zipfile.ZipFile(download(notebook, save, tmp_path)) as archive:
        assert archive.namelist() == ["lone.ipynb"]
    expect(save.get_by_role("status")).to_contain_text(f"{LESSON} has unsaved changes.")

    (tmp_path / "b&broken.zip").write_bytes(b"PK and no more")
    (tmp_path / "rescued.ipynb").write_text(json.dumps(nbformat.v4.new_notebook()), encoding="utf-8")
    choose(notebook, restore, tmp_path / "b&broken.zip", tmp_path / "rescued.ipynb")
    expect(restore.get_by_role("status")).to_contain_text("Nothing was restored from b&broken.zip: it is not a zip")
    assert (folder / "rescued.ipynb").exists()

    answer(notebook, 2, "return 'typed last'")
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    with notebook.page.expect_response(lambda response: response.request.method == "PUT" and "lone" in response.url):
        save.get_by_role("button", name=SAVE).click()
    expect(save.get_by_role("status")).to_contain_text("The kernel has not answered.")
    assert "typed last" in (folder / "lone.ipynb").read_text(encoding="utf-8")

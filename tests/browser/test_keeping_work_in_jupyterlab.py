"""Answer, download, wipe, restore: the buttons that keep a learner's work, in real JupyterLab."""

import json
import random
import shutil
import zipfile

import nbformat
import pytest
from classroom.handing_in import RIGHT, answered, fresh, write, zipped
from playwright.sync_api import expect

from browser.keeping_work import (
    LESSON,
    RESTORE,
    SAVE,
    answer,
    choose,
    download,
    files_with,
    notification,
    open_tab,
    run,
    turn_off_autosave,
    wait_until_saved,
)
from tensorkit.commands import main
from tensorkit.course.lesson_files import START_PAGE, copy_lessons


@pytest.fixture
def folder(server, request):
    """A learner's lessons, in a folder below the server's own, as on Binder."""
    copy_lessons(server.folder / request.node.name)
    return server.folder / request.node.name


@pytest.fixture
def no_autosave(server):
    settings = turn_off_autosave(server)
    yield
    settings.unlink()


def test_answer_download_wipe_restore(no_autosave, server, visit, folder, tmp_path):
    lab = visit(server.address_of(f"{folder.name}/{START_PAGE}"))
    answer(lab, "exercise-double", "return 2 * x")  # It stays unsaved, in a tab behind the lesson's.
    (folder / ".jupyter").mkdir()
    (folder / ".jupyter/secret").write_text("a token", encoding="utf-8")
    weights = random.Random(0).randbytes(11_000_000)  # More than Jupyter takes in one message.
    (folder / "weights.pt").write_bytes(weights)

    open_tab(lab, f"{folder.name}/{LESSON}")
    button = run(lab, "imports")
    expect(run(lab, "whole-picture").locator(".tensorkit-widget")).to_be_visible()
    answer(lab, "exercise-inside", "return image[1:-1, 1:-1]")
    expect(run(lab, "exercise-inside")).to_contain_text("Right, on")
    lab.command("docmanager:save")
    lab.ask_kernel("import os; os.chdir('..')")
    answer(lab, "exercise-dark-top", "return 'neither run nor saved'")
    assert "neither run nor saved" not in (folder / LESSON).read_text(encoding="utf-8")

    work = download(lab, button, tmp_path)
    with zipfile.ZipFile(work) as archive:
        names = archive.namelist()
    assert sorted(names) == sorted(path.name for path in folder.glob("[!.]*"))
    expect(button.get_by_role("status")).to_have_text(f"Downloaded {work.name}, with {len(names)} files.")

    lab.page.close()
    server.tidy()
    shutil.rmtree(folder)
    copy_lessons(folder)

    lab = visit(server.address_of(f"{folder.name}/{START_PAGE}"))
    button = run(lab, "restore-button")
    choose(lab, button, work)
    notification(lab, f"Restored 3 files from {work.name}.").wait_for()  # The card was replaced too.
    assert sorted(path.name for path in folder.glob("[!.]*")) == sorted(names)  # No needless copy is kept.
    assert (folder / "weights.pt").read_bytes() == weights
    expect(lab.cell("exercise-double")).to_contain_text("return 2 * x")

    open_tab(lab, f"{folder.name}/{LESSON}")
    expect(lab.cell("exercise-inside")).to_contain_text("return image[1:-1, 1:-1]")
    expect(lab.cell("exercise-inside")).to_contain_text("Right, on")
    expect(lab.cell("exercise-dark-top")).to_contain_text("return 'neither run nor saved'")
    expect(lab.cell("whole-picture").locator(".tensorkit-widget")).to_be_visible()
    expect(lab.cell("imports")).to_contain_text("Run this cell in JupyterLab to get the button")
    expect(lab.page.get_by_text("model not found")).to_have_count(0)


def test_a_lone_notebook_bad_files_and_a_kernel_that_is_gone(no_autosave, server, visit, tmp_path):
    folder = server.folder / "downloads"
    folder.mkdir()
    (folder / "private.txt").write_text("not for the instructor", encoding="utf-8")
    cells = ["from tensorkit_widgets import *\nSaveButton()", "RestoreButton()", "def f():\n    return ..."]
    notebook = visit(server.new_notebook("downloads/lone", *cells)).run_all()
    save, restore = notebook.cell(0), notebook.cell(1)
    expect(restore.get_by_role("button", name=RESTORE)).to_be_visible()

    with zipfile.ZipFile(download(notebook, save, tmp_path)) as archive:
        assert archive.namelist() == ["lone.ipynb"]

    (tmp_path / "b&broken.zip").write_bytes(b"PK and no more")
    (tmp_path / "rescued.ipynb").write_text(json.dumps(nbformat.v4.new_notebook()), encoding="utf-8")
    choose(notebook, restore, tmp_path / "b&broken.zip", tmp_path / "rescued.ipynb")
    expect(restore.get_by_role("status")).to_contain_text("Nothing was restored from b&broken.zip: it is not a zip")
    assert (folder / "rescued.ipynb").exists()

    # With no extension, nothing can save a tab for the learner, so both buttons wait for that.
    notebook.page.evaluate("window.removed = tensorkitDocuments; delete window.tensorkitDocuments")
    answer(notebook, 2, "return 'typed with no extension'")
    save.get_by_role("button", name=SAVE).click()
    expect(save.get_by_role("status")).to_contain_text("Not saved: lone.ipynb.")
    download(notebook, save, tmp_path)
    expect(save.get_by_role("status")).to_contain_text("It lacks the unsaved changes in lone.ipynb.")
    notebook.command("docmanager:save")
    notebook.command("docmanager:open", path="downloads/private.txt")
    notebook.page.get_by_role("tab", name="lone.ipynb").click()
    choose(notebook, restore, tmp_path / "rescued.ipynb")
    expect(restore.get_by_role("status")).to_contain_text("Save and close your other documents")
    notebook.page.evaluate("window.tensorkitDocuments = removed")

    answer(notebook, 2, "return 'typed last'")
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    with notebook.page.expect_response(lambda response: response.request.method == "PUT" and "lone" in response.url):
        save.get_by_role("button", name=SAVE).click()
    expect(save.get_by_role("status")).to_contain_text("The kernel has not answered.")
    assert "typed last" in (folder / "lone.ipynb").read_text(encoding="utf-8")


def test_a_restore_under_open_tabs_loses_neither_side(no_autosave, server, visit, folder, tmp_path):
    (folder / "notes.py").write_text("# mine", encoding="utf-8")
    work = write(tmp_path, {"work.zip": zipped({LESSON: answered(RIGHT), "notes.py": b"# zipped"})}) / "work.zip"
    lab = visit(server.address_of(f"{folder.name}/{LESSON}"))
    answer(lab, "exercise-dark-top", "return 'never saved'")
    lab.command("docmanager:open", path=f"{folder.name}/notes.py")
    lab.page.locator(".jp-FileEditor .cm-line", has_text="# mine").click()
    lab.page.keyboard.insert_text(" and never saved")
    open_tab(lab, f"{folder.name}/{START_PAGE}")
    button = run(lab, "restore-button")
    choose(lab, button, work)
    kept = LESSON.replace(".ipynb", "-before-restore.ipynb")
    expect(button.get_by_role("status")).to_contain_text("2 files that were here are kept, with -before-restore in")
    assert files_with("never saved", folder) == [kept, "notes-before-restore.py"]
    choose(lab, button, work)
    expect(button.get_by_role("status")).to_have_text("Everything in work.zip is here already.")

    open_tab(lab, f"{folder.name}/{LESSON}")
    expect(lab.cell("exercise-inside")).to_contain_text(RIGHT["inside"])
    with zipfile.ZipFile(download(lab, run(lab, "imports"), tmp_path)) as archive:
        assert RIGHT["inside"] in archive.read(LESSON).decode()
        assert "never saved" in archive.read(kept).decode()
    expect(lab.page.locator(".jp-Dialog")).to_have_count(0)


def test_a_reset_or_a_reload_keeps_unsaved_answers(no_autosave, server, visit, folder):
    unsaved = [LESSON.replace(".ipynb", f"-unsaved{number}.ipynb") for number in ("", "-2", "-3")]
    lab = visit(server.address_of(f"{folder.name}/{LESSON}"))
    answer(lab, "exercise-inside", "return 'before the reset'")
    open_tab(lab, f"{folder.name}/{START_PAGE}")
    assert "is a fresh copy" in lab.ask_kernel("!tensorkit reset 5")
    expect(notification(lab, f"Your unsaved changes are kept in {unsaved[0]}.")).to_be_visible()
    assert files_with("before the reset", folder) == [unsaved[0]]
    open_tab(lab, f"{folder.name}/{LESSON}")
    expect(lab.cell("exercise-inside")).to_contain_text("return ...")

    answer(lab, "exercise-inside", "return 'before Ctrl+S'")
    lab.page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")  # So it does not look by itself.
    main(["restore", str(write(folder.parent / "download", {LESSON: answered(RIGHT)}) / LESSON), str(folder)])
    lab.command("docmanager:save")
    expect(lab.cell("exercise-inside")).to_contain_text(RIGHT["inside"])
    assert (files_with("before Ctrl+S", folder), files_with(RIGHT["inside"], folder)) == ([unsaved[1]], [LESSON])

    answer(lab, "exercise-inside", "return 'before Reload from Disk'")
    lab.page.evaluate("void jupyterapp.commands.execute('docmanager:reload')")
    lab.page.locator(".jp-Dialog").get_by_role("button", name="Reload").click()
    expect(lab.cell("exercise-inside")).to_contain_text(RIGHT["inside"])
    assert files_with("before Reload from Disk", folder) == [unsaved[2]]


def test_the_zip_has_the_unsaved_answers_of_every_tab_of_the_browser(no_autosave, server, visit, folder, tmp_path):
    first, second = (visit(server.address_of(f"{folder.name}/{LESSON}")) for _ in range(2))
    answer(first, "exercise-inside", "return 'first tab'")
    answer(second, "exercise-inside", "return 'second tab'")
    open_tab(first, f"{folder.name}/{START_PAGE}")
    with zipfile.ZipFile(download(first, run(first, "save-button"), tmp_path)) as archive:
        archive.extractall(tmp_path / "unzipped")
    assert files_with("'first tab'", tmp_path / "unzipped") == [LESSON]
    assert files_with("'second tab'", tmp_path / "unzipped") == [LESSON.replace(".ipynb", "-unsaved.ipynb")]
    expect(second.cell("exercise-inside")).to_contain_text("first tab")
    # When a second tab joins a kernel, ipywidgets opens and closes a comm that the first has never heard of.
    first.errors[:] = [error for error in first.errors if "Comm not found" not in error]


def test_an_answer_is_saved_unasked_and_a_new_edition_is_offered(server, visit, folder):
    old = fresh()
    old["metadata"]["tensorkit"]["edition"] = "an older one"
    copy_lessons(write(folder, {LESSON: old}))
    new = LESSON.replace(".ipynb", "-new.ipynb")
    lab = visit(server.address_of(f"{folder.name}/{START_PAGE}"))
    expect(notification(lab, f"Beside your own copy is a new edition: {new}.")).to_be_visible()
    open_tab(lab, f"{folder.name}/{LESSON}")
    offer = lab.page.locator(".Toastify__toast", has_text=f"The current edition of this notebook is {new}.")

    answer(lab, "exercise-inside", "return 'saved unasked'")
    assert wait_until_saved(lab, "saved unasked", folder) == [LESSON]
    lab.page.evaluate("void jupyterapp.commands.execute('docmanager:restore-checkpoint')")
    lab.page.locator(".jp-Dialog").get_by_role("button", name="Revert").click()
    expect(lab.cell("exercise-inside")).to_contain_text("return ...")
    assert files_with("saved unasked", folder) == [LESSON.replace(".ipynb", "-before-revert.ipynb")]

    offer.get_by_role("button", name="Open it").click()
    lab.page.wait_for_function(f"jupyterapp.shell.currentWidget.context.path.endsWith('{new}')")

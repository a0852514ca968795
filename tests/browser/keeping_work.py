"""What a learner does with the buttons and the tabs."""

import time

from browser.lab import IDLE, PATIENCE

LESSON = "05-views-and-copies.ipynb"
SAVE = "Save and download my work"
RESTORE = "Restore my work"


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


def open_tab(notebook, path):
    notebook.command("docmanager:open", path=path, kernel={"name": "python3"})
    notebook.page.wait_for_function(f"jupyterapp.shell.currentWidget?.context?.path === '{path}' && {IDLE}")


def turn_off_autosave(server):
    """So that an answer stays unsaved for as long as a test needs. Returns the file of settings."""
    path = server.settings / "docmanager-extension/plugin.jupyterlab-settings"
    path.parent.mkdir(exist_ok=True)
    path.write_text('{"autosave": false}', encoding="utf-8")
    return path


def files_with(text, folder):
    return sorted(path.name for path in folder.glob("[!.]*.*") if text in path.read_text(encoding="utf-8"))


def wait_until_saved(notebook, text, folder):
    deadline = time.monotonic() + PATIENCE / 4  # Well before the two minutes after which JupyterLab would save it.
    while not files_with(text, folder) and time.monotonic() < deadline:
        notebook.page.wait_for_timeout(200)
    return files_with(text, folder)


def notification(notebook, text):
    return notebook.page.locator(".jp-toast-message", has_text=text)

"""A real JupyterLab, started with `tensorkit lab`, and a Chromium to drive it."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import urllib.request
import uuid
from contextlib import contextmanager
from pathlib import Path

import nbformat
from install.optional_tools import find_chromium
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120  # Seconds. A busy machine is slow, and nothing here measures speed.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # Emulating one costs time, and no widget needs it.
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # Keep cells in the page when they scroll out of sight.
}
IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
# The words that run out of their picture, out of their cell, or into other words.
MISPLACED = """(svg) => {
    const inside = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1
        && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    const words = [...svg.querySelectorAll("text")].map((node) => ({ node, box: node.getBoundingClientRect() }));
    return words.filter(({ node, box }) => {
        const frame = node.closest(".cell, .name")?.querySelector("rect") ?? svg;
        return !inside(box, frame.getBoundingClientRect())
            || words.some((other) => other.node !== node && meet(box, other.box));
    }).map(({ node }) => node.textContent);
}"""

expect.set_options(timeout=PATIENCE * 1000 / 4)


@contextmanager
def chromium(profile=None):
    """With a folder for its profile, the tabs share a cache, so JupyterLab is fetched and compiled only at first."""
    options = {"executable_path": find_chromium(), "args": QUIET + NO_GPU}
    with sync_playwright() as playwright:
        if profile:
            browser = playwright.chromium.launch_persistent_context(profile, **options)
        else:
            browser = playwright.chromium.launch(**options)
        yield browser
        browser.close()


class Server:
    """`tensorkit lab` on a folder under `home`, with settings of its own."""

    def __init__(self, home):
        self.folder, self.log = home / "lessons", home / "server.log"
        self.settings = home / "config/lab/user-settings/@jupyterlab"
        for plugin, settings in SETTINGS.items():
            path = self.settings / f"{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(settings), encoding="utf-8")
        private = {f"JUPYTER_{kind.upper()}_DIR": str(home / kind) for kind in ("config", "data", "runtime")}
        command = shutil.which("tensorkit", path=Path(sys.executable).parent) or "tensorkit"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [command, "lab", self.folder, "--", "--no-browser", "--port=0", "--expose-app-in-browser"],
                env={**os.environ, **private, "IPYTHONDIR": str(home / "ipython")},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        deadline = time.monotonic() + PATIENCE
        while not (printed := re.search(r"(http://localhost:[1-9]\d*)(/\S*)\?token=(\w+)\s", self._output())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"JupyterLab printed no address:\n{self._output()}")
            time.sleep(0.2)
        self.printed_address = printed[0].strip()
        self.origin, self.token = printed[1], printed[3]
        return self

    def __exit__(self, *_):
        try:
            # Unlike a signal, this lets the server stop its kernels on Windows too.
            self._request("POST", "shutdown")
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def tidy(self):
        """Stop every kernel and forget the theme, for the sake of the next test."""
        for session in json.loads(self._request("GET", "sessions")):
            self._request("DELETE", f"sessions/{session['id']}")
        (self.settings / "apputils-extension/themes.jupyterlab-settings").unlink(missing_ok=True)

    def _request(self, method, path):
        request = urllib.request.Request(f"{self.origin}/api/{path}?token={self.token}", method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as reply:
            return reply.read()

    def _output(self):
        return self.log.read_text(encoding="utf-8", errors="replace")

    def new_notebook(self, name, *sources):
        """Write a notebook with these code cells, and return its address."""
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        (self.folder / f"{name}.ipynb").write_text(nbformat.writes(notebook), encoding="utf-8")
        return self.address_of(f"{name}.ipynb")

    def address_of(self, file_name):
        """The notebook alone, in a workspace of its own."""
        return f"{self.origin}/lab/workspaces/{uuid.uuid4().hex}/tree/{file_name}?token={self.token}"


class Notebook:
    """A notebook that is open in a browser tab. `scale` needs a browser with no profile."""

    def __init__(self, browser, address, width=1100, height=900, scale=None):
        self.page = browser.new_page(device_scale_factor=scale) if scale else browser.new_page()
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.set_default_timeout(PATIENCE * 1000)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.goto(address)
        self.page.wait_for_function(IDLE)
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        self.page.evaluate("jupyterapp.shell.collapseLeft()")

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }", [name, arguments]
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        return self

    def cell(self, which):
        """The cell with this position or this id."""
        if isinstance(which, str):
            ids = self.page.evaluate("jupyterapp.shell.currentWidget.content.widgets.map((cell) => cell.model.id)")
            which = ids.index(which)
        panel = self.page.evaluate("jupyterapp.shell.currentWidget.id")  # Another notebook may be open behind it.
        return self.page.locator(f"[id='{panel}'] .jp-Notebook .jp-Cell").nth(which)

    def ask_kernel(self, code):
        """What this code prints. To the kernel it is one more cell."""
        script = """async (code) => {
            const future = jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({ code });
            let printed = "";
            future.onIOPub = ({ content }) => { printed += content.text ?? content.evalue ?? ""; };
            await future.done;
            return printed;
        }"""
        return self.page.evaluate(script, code).strip()

    def use_theme(self, name):
        self.command("apputils:change-theme", theme=name)
        self.page.locator(f"body[data-jp-theme-name='{name}']").wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")


def widget_in(notebook, which):
    return notebook.cell(which).locator(".tensorkit-widget")


def element(widget, name, *index):
    """The drawn cell of `name[index]`."""
    return widget.locator(f"[data-edit='{json.dumps([name, index])}']")


def sentence(widget):
    return widget.get_by_role("status")


def refusal(widget):
    return widget.get_by_role("alert")


def note(widget):
    return widget.get_by_role("note")

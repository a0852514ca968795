"""A built site on a plain file server, under a sub-path, and a Chromium that can reach nothing else."""

import functools
import gzip
import http.server
import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from browser.lab import IDLE, NO_GPU, QUIET, Notebook
from install.optional_tools import find_chromium
from playwright.sync_api import sync_playwright

from tensorkit.classroom.links import notebook_address

ROOT = Path(__file__).parents[2]
SUB_PATH = "/our class/autumn/"
ONLY_THIS_MACHINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Every cell has run, or one has stopped the rest with an error that is not meant.
HAS_RUN_ALL = """() => {
    const { content, sessionContext } = jupyterapp.shell.currentWidget;
    const cells = [...content.model.cells].filter((cell) => cell.type === "code" && cell.sharedModel.source.trim());
    const hasStopped = (cell) => !cell.getMetadata("tags")?.includes("raises-exception")
        && cell.outputs.get(cell.outputs.length - 1)?.type === "error";
    const isOver = cells.every((cell) => cell.executionCount) || cells.some(hasStopped);
    return isOver && sessionContext.session.kernel.status === "idle";
}"""


def builder():
    """A Python that has JupyterLite, or None."""
    if find_spec("jupyterlite_core"):
        return sys.executable
    scripts = "Scripts" if os.name == "nt" else "bin"
    return ROOT / ".venv-extras" / scripts / "python" if (ROOT / ".venv-extras/.installed-site").exists() else None


def build(folder, *options):
    command = [builder(), "-P", "-m", "tensorkit.commands", "site", folder, *options]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


class Host(http.server.ThreadingHTTPServer):
    """`python -m http.server`, which notes each file that it sends."""

    request_queue_size = 128

    def __init__(self, folder):
        self.folder, self.sent = folder, []
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}{SUB_PATH.replace(' ', '%20')}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # A tab was closed.
            super().handle_error(request, client_address)

    def compressed_bytes(self):
        """What would have been sent with gzip, as GitHub Pages does."""
        return sum(map(_gzipped_size, self.sent))


@functools.cache
def _gzipped_size(file):
    return min(file.stat().st_size, len(gzip.compress(file.read_bytes(), compresslevel=6)))


class _Handler(http.server.SimpleHTTPRequestHandler):
    def translate_path(self, path):
        prefix = SUB_PATH.replace(" ", "%20")
        self.directory = str(self.server.folder)
        return super().translate_path(path.removeprefix(prefix) if path.startswith(prefix) else "/outside-the-site")

    def copyfile(self, source, destination):
        if hasattr(source, "name"):
            self.server.sent.append(Path(source.name))
        super().copyfile(source, destination)

    def log_message(self, *_):
        pass


@contextmanager
def learners_browser(profile, **options):
    """Its `elsewhere` lists what its pages have asked other hosts for."""
    arguments = [*QUIET, *NO_GPU, ONLY_THIS_MACHINE, "--no-proxy-server"]
    with sync_playwright() as playwright:
        launch = playwright.chromium.launch_persistent_context
        browser = launch(profile, executable_path=find_chromium(), args=arguments, **options)
        browser.elsewhere = []
        own = ("http://127.0.0.1:", "blob:", "data:")
        browser.on("request", lambda request: request.url.startswith(own) or browser.elsewhere.append(request.url))
        yield browser
        browser.close()


class SiteNotebook(Notebook):
    def __init__(self, browser, site, name, **options):
        super().__init__(browser, site + notebook_address(name), **options)
        self.show_every_cell()

    def show_every_cell(self):
        self.page.evaluate("""() => {
            const { content } = jupyterapp.shell.currentWidget;
            content.notebookConfig = { ...content.notebookConfig, windowingMode: "none" };
        }""")

    def run_all(self):
        """JupyterLab's command returns at the first error, even if that is meant and the other cells go on."""
        self.page.evaluate('void jupyterapp.commands.execute("notebook:run-all-cells")')
        self.page.wait_for_function(HAS_RUN_ALL, polling=100)
        return self

    def reload(self):
        self.page.reload()
        self.page.wait_for_function(IDLE)
        self.show_every_cell()

    def go_to(self, name):
        """Close this notebook, which ends its kernel, and open another in the same page."""
        self.command("docmanager:save")
        self.page.evaluate("jupyterapp.shell.currentWidget.dispose()")
        self.command("docmanager:open", path=name)
        self.page.wait_for_function(IDLE, polling=100)
        self.show_every_cell()

    def content(self):
        return json.loads(self.page.evaluate("jupyterapp.shell.currentWidget.context.model.toString()"))

    def start(self, source, cell=None):
        """Type into the cell with this id, or into a new last one, and start it. Gives its position."""
        script = """([source, id]) => {
            const { content } = jupyterapp.shell.currentWidget;
            if (!id) content.model.sharedModel.addCell({ cell_type: "code", metadata: { trusted: true } });
            const position = content.widgets.findLastIndex((cell) => !id || cell.model.id === id);
            content.widgets[position].model.sharedModel.setSource(source);
            content.activeCellIndex = position;
            content.deselectAll();
            window.hasRun = false;
            jupyterapp.commands.execute("notebook:run-cell").finally(() => (window.hasRun = true));
            return position;
        }"""
        return self.page.evaluate(script, [source, cell])

    def output_of(self, position):
        """Waits for the cell that was started last, and gives what it shows, as text."""
        self.page.wait_for_function("window.hasRun", polling=100)
        return "".join(map(text_of, self.content()["cells"][position]["outputs"])).strip()

    def run(self, source, cell=None):
        return self.output_of(self.start(source, cell))


def text_of(output):
    if output["output_type"] == "error":
        return f"{output['ename']}: {output['evalue']}\n"
    if output["output_type"] == "stream":
        return "".join(output["text"])
    return "".join(output["data"].get("text/plain", "")) + "\n"

"""Putting the site together. It is built aside, so a build that fails leaves the last one as it was."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...course.lesson_files import lesson_paths
from ...course.save_hook import SCRIPTS_ADDRESS, static_folders
from .. import lab_extension
from ..errors import UserError
from .contents import write_contents
from .distribution import ADDRESS, KERNEL_EXTENSION, Distribution, read_lock, write_distribution
from .front_page import PAGE, write_front_page
from .manual import add_manual, bring_mathjax
from .tools import require_tools, run_tool

EXTENSIONS = [lab_extension.FOLDER / "tensorkit", Path(__file__).with_name("extension")]
LISTING = "tensorkit-site.txt"  # Names what was built, and so what the next build may replace.
SETTINGS = {
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 5},  # Seconds. This keeps outputs too.
    "@jupyterlab/notebook-extension:tracker": {
        "autoStartDefaultKernel": True,  # An instructor's notebook may name another kernel, or none.
        "kernelShutdown": True,  # Closing a lesson frees its memory.
    },
}


@dataclass(frozen=True)
class Plan:
    files: dict[str, Path]  # By their paths in the site.
    self_contained: bool = False
    pyodide: Path | None = None
    docs: str | None = None


def build_site(folder: Path, plan: Plan, tell: Callable[[str], None]) -> None:
    _built_before(folder)
    require_tools()
    if plan.pyodide:
        read_lock(plan.pyodide)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        ours, site = scratch / "ours", scratch / "site"
        manual = add_manual(ours, plan.docs, tell)
        if plan.self_contained or plan.pyodide:
            bring_mathjax(ours)
        tell("Fetching and compiling the Python packages...")
        python = write_distribution(ours / ADDRESS, scratch, self_contained=plan.self_contained, full=plan.pyodide)
        tell("Building JupyterLite...")
        editions = write_contents(plan.files, scratch / "source" / "files")
        build_jupyterlite(scratch / "source", site, _config(python, editions), [*python.extensions, *EXTENSIONS])
        _revalidate_in(site / "lab" / "index.html")
        _copy_widget_scripts(ours / SCRIPTS_ADDRESS)
        write_front_page(ours, plan.files, manual)
        shutil.copytree(ours, site, dirs_exist_ok=True)
        _move_into(folder, site)


def _config(python: Distribution, editions: dict[str, str | None]) -> dict[str, Any]:
    left_out = [lesson.name for lesson in lesson_paths() if lesson.name not in editions]
    return {
        "appName": "tensorkit",
        "defaultKernelName": "python3",
        "exposeAppInBrowser": True,
        "litePluginSettings": {f"{KERNEL_EXTENSION}:kernel": python.kernel_settings},
        "settingsOverrides": SETTINGS,
        "tensorkitEditions": editions,
        "tensorkitSite": {"downloads": python.downloads, "leftOut": left_out},
    }


def build_jupyterlite(source: Path, site: Path, config: dict[str, Any], extensions: list[Path]) -> None:
    """It gets these extensions only, whichever others are installed here."""
    build = {"federated_extensions": [str(each) for each in extensions], "ignore_sys_prefix": True, "apps": ["lab"]}
    texts = {
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": config},
        "jupyter_lite_config.json": {"LiteBuildConfig": {**build, "no_sourcemaps": True}},
    }
    for name, content in texts.items():
        (source / name).write_text(json.dumps(content), encoding="utf-8")
    run_tool("build JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", site], source)
    (site / ".nojekyll").touch()  # Or GitHub Pages would hide some files.


def _revalidate_in(page: Path) -> None:
    script = (PAGE / "revalidate.js").read_text(encoding="utf-8")
    text = page.read_text(encoding="utf-8").replace("<script>", f"<script>{{\n{script}}}</script>\n<script>", 1)
    page.write_text(text, encoding="utf-8")


def _copy_widget_scripts(folder: Path) -> None:
    """Where a saved picture looks for them. On a server, the save hook offers them there."""
    folder.mkdir(parents=True)
    for source in static_folders():
        for file in [*source.glob("*.js"), *source.glob("*.css")]:
            shutil.copyfile(file, folder / file.name)


def _built_before(folder: Path) -> list[Path]:
    """What an earlier build put in the folder. One that holds something else, and no site, is refused."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file, not a folder.")
    present = sorted(folder.iterdir()) if folder.exists() else []
    if (folder / LISTING).is_file():
        built = (folder / LISTING).read_text(encoding="utf-8").splitlines()
        return [path for path in present if path.name in built]
    if any(not path.name.startswith(".") for path in present):
        raise UserError(f"{folder} holds other files. Name a new folder, or one that `tensorkit site` built.")
    return []


def _move_into(folder: Path, site: Path) -> None:
    """What the instructor has added since the last build stays, such as .git or CNAME."""
    for path in _built_before(folder):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / LISTING).write_text("".join(f"{path.name}\n" for path in sorted(site.iterdir())), encoding="utf-8")
    shutil.copytree(site, folder, dirs_exist_ok=True)

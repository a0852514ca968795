"""The programs that build the site: JupyterLite, pip, npm and Node.js."""

import importlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..errors import UserError

LINES_SHOWN = 15


def require_tools() -> None:
    fixes = []
    if not (find_spec("jupyterlite_core") and find_spec("jupyterlite_pyodide_kernel")):
        fixes.append(f'JupyterLite. In the project\'s folder, run: {sys.executable} -m pip install ".[site]"')
    if not find_spec("pip"):
        fixes.append(f"pip. Run: {sys.executable} -m ensurepip")
    if not (shutil.which("node") and shutil.which("npm")):
        fixes.append("Node.js, with npm. Use `apt install npm`, `brew install node` or `conda install nodejs`.")
    if fixes:
        raise UserError("\n  ".join(["building a site needs what is missing here:", *fixes]))


def kernel_constants() -> Any:
    """Which Pyodide the installed JupyterLite expects, and where that is published."""
    return importlib.import_module("jupyterlite_pyodide_kernel.constants")


def run_tool(purpose: str, command: Sequence[str | Path], folder: Path) -> None:
    program = shutil.which(command[0]) or command[0]  # On Windows, npm is npm.cmd.
    environment = {**os.environ, "PYTHONUTF8": "1"}
    done = subprocess.run(
        [program, *command[1:]], cwd=folder, env=environment, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        said = (done.stdout + done.stderr).strip().splitlines()[-LINES_SHOWN:]
        raise UserError("\n  ".join([f"could not {purpose}. The tool's last words were:", *said]))


def fetch_from_npm(package: str, files: Sequence[str], folder: Path) -> None:
    """Put these files of the package in `folder`. None of its scripts is run."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        run_tool(f"fetch {package}", ["npm", "pack", package, "--prefer-offline"], Path(scratch))
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            for name in files:
                if member := archive.extractfile(f"package/{name}"):
                    (folder / Path(name).name).write_bytes(member.read())

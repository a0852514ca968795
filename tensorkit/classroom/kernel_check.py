"""Starts the kernel that the lessons ask for, and has it draw a picture."""

import ast
import logging
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .checkup import Finding, python_command

KERNEL = "python3"
PATIENCE = 60  # Seconds.
FIRST_CELL = """\
import matplotlib.pyplot, ml_dtypes, tensorkit, tensorkit_widgets
tensorkit_widgets.MemoryView(x=tensorkit.ones(2)).to_svg()"""


def check_kernel() -> Iterator[Finding]:
    from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel

    try:
        folder = Path(KernelSpecManager().get_kernel_spec(KERNEL).resource_dir)
    except NoSuchKernel:
        fix = f"Run: {python_command('pip', 'install', '--force-reinstall', 'ipykernel')}"
        yield Finding("fault", f"Jupyter has no kernel called {KERNEL}.", fix)
        return
    place = "--sys-prefix" if folder.is_relative_to(sys.prefix) else "--user"
    repoint = f"Point it at this Python: {python_command('ipykernel', 'install', place)}"
    try:
        prefix, package, error = _ask_kernel()
    except (OSError, RuntimeError) as failure:
        yield Finding("fault", f"The kernel described in {folder} does not start: {failure}", repoint)
        return
    if Path(prefix).resolve() != Path(sys.prefix).resolve():
        if error or Path(package).parent.resolve() != Path(__file__).resolve().parents[1]:
            trouble = f"where a lesson fails with {error}" if error else "which has a tensorkit of its own"
            yield Finding("fault", f"The kernel uses the Python in {prefix}, {trouble}.", repoint)
            return
    elif error:
        fix = f"Reinstall the package that this names: {python_command('pip', 'install', '--force-reinstall', 'NAME')}"
        fix += ". If that is tensorkit, give the project's folder as NAME."
        yield Finding("fault", f"The kernel starts, but a lesson fails with {error}.", fix)
        return
    yield Finding("ok", f"The {KERNEL} kernel starts, imports tensorkit and draws a picture.")


def _ask_kernel() -> tuple[str, str, str]:
    """The kernel's environment, its tensorkit, and the error of a lesson's first cell. The last two may be empty."""
    from jupyter_client.manager import KernelManager

    quiet = logging.Logger("kernel", logging.CRITICAL)
    manager = KernelManager(kernel_name=KERNEL, log=quiet)
    # An empty folder, because in the project's own any Python at all can import tensorkit.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        try:
            manager.start_kernel(cwd=empty, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            client = manager.blocking_client()
            client.start_channels()
            try:
                client.wait_for_ready(PATIENCE)
                prefix, _ = _evaluate(client, "import sys", "sys.prefix")
                return prefix, *_evaluate(client, FIRST_CELL, "tensorkit.__file__")
            finally:
                client.stop_channels()
        finally:
            if manager.has_kernel:
                manager.shutdown_kernel(now=True)
            manager.cleanup_resources()


def _evaluate(client: Any, code: str, expression: str) -> tuple[str, str]:
    """The text that `expression` gives after `code` has run, or else the error."""
    reply = client.execute(code, silent=True, user_expressions={"it": expression}, reply=True, timeout=PATIENCE)
    content = reply["content"]
    result = content["user_expressions"]["it"] if content["status"] == "ok" else content
    if result["status"] != "ok":
        return "", f"{result.get('ename')}: {result.get('evalue')}".rstrip(".")
    return ast.literal_eval(result["data"]["text/plain"]), ""

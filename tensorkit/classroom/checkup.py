"""The checks behind `tensorkit doctor`. Each yields what it found, with a fix for what is wrong."""

import importlib.metadata
import importlib.util
import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ..devices import memory_limit, registry

MIB = 2**20
LESSON_NEEDS = 500 * MIB  # The heaviest one, with its server.
WIDGET_EXTENSIONS = {"@jupyter-widgets/jupyterlab-manager": "jupyterlab_widgets", "anywidget": "anywidget"}


class Finding(NamedTuple):
    level: Literal["ok", "note", "fault"]
    fact: str
    fix: str = ""


def python_command(*words: str) -> str:
    """A command for this very Python, since the wrong `pip` is the commonest cause of all."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([sys.executable, "-m", *words])


def reinstall(package: str) -> str:
    return python_command("pip", "install", "--force-reinstall", "--no-deps", f"{package}=={_version(package)}")


def check_versions() -> Iterator[Finding]:
    from packaging.requirements import Requirement

    if _version("tensorkit") is None:
        fix = f"In the project's folder, run: {python_command('pip', 'install', '.')}"
        yield Finding("fault", "tensorkit is being run from its folder, and is not installed.", fix)
        return
    good = [f"tensorkit {_version('tensorkit')}", f"Python {platform.python_version()}"]
    for needed in map(Requirement, importlib.metadata.requires("tensorkit") or ()):
        if needed.marker:  # It belongs to an extra.
            continue
        version, fix = _version(needed.name), f"Run: {python_command('pip', 'install', str(needed))}"
        if version is None and needed.name == "jupyterlab":
            yield Finding("note", "JupyterLab is not installed. Colab and VS Code do without it.", fix)
        elif version is None and needed.name == "nbclient":
            yield Finding("note", "nbclient is not installed. The lessons do without it.", fix)
        elif version is None:
            yield Finding("fault", f"{needed.name} is not installed.", fix)
        elif not needed.specifier.contains(version, prereleases=True):
            yield Finding("fault", f"{needed.name} is {version}, but tensorkit needs {needed.specifier}.", fix)
        else:
            good.append(f"{needed.name} {version}")
    yield Finding("ok", ", ".join(good) + ".")


def check_widgets() -> Iterator[Finding]:
    if _version("jupyterlab") is None:
        yield Finding("note", "Colab and VS Code fetch the widgets' JavaScript themselves, from the internet.")
        return
    if (_version("ipywidgets") or "").startswith("7."):
        fix = f"Run: {python_command('pip', 'install', '--upgrade', 'ipywidgets', 'jupyterlab_widgets')}"
        yield Finding("fault", "ipywidgets 7 suits Colab, but JupyterLab 4 needs ipywidgets 8.", fix)
        return
    from jupyter_core.paths import jupyter_path
    from jupyterlab_server.config import get_page_config

    folders = jupyter_path("labextensions")
    settings = Path(os.environ.get("JUPYTERLAB_DIR", Path(sys.prefix, "share/jupyter/lab")), "settings")
    page = get_page_config(folders, str(settings))
    installed = {extension["name"] for extension in page["federated_extensions"]}
    disabled = {plugin.partition(":")[0] for plugin in page["disabledExtensions"]}
    for extension, package in WIDGET_EXTENSIONS.items():
        if extension not in installed:
            command = reinstall(package) if _version(package) else python_command("pip", "install", package)
            yield Finding("fault", f"JupyterLab lacks the extension {extension}.", _then_restart(command))
        elif extension in disabled:
            yield Finding("fault", f"JupyterLab's extension {extension} is disabled.", _enable(extension))
        else:
            yield Finding("ok", f"JupyterLab's extension {extension} is enabled.")
    yield _own_extension(installed, disabled)


def _own_extension(installed: set[str], disabled: set[str]) -> Finding:
    """The lessons work without it, so its absence is no fault."""
    subject = "JupyterLab's extension tensorkit, which keeps unsaved answers,"
    if "tensorkit" in disabled:
        return Finding("note", f"{subject} is disabled.", _enable("tensorkit"))
    if "tensorkit" not in installed:
        fix = "Start with `tensorkit lab`, not `jupyter lab`."
        return Finding("note", f"{subject} is on only under `tensorkit lab`.", fix)
    return Finding("ok", f"{subject} is enabled.")


def check_memory() -> Iterator[Finding]:
    import psutil

    if (announced := os.environ.get("MEM_LIMIT")) and not announced.isdecimal():
        fix = f"Give it in bytes. For 1 GiB, that is MEM_LIMIT={1024 * MIB}."
        yield Finding("fault", f"MEM_LIMIT is {announced!r}, which is not an integer, so it has no effect.", fix)
    limit, remaining, free = memory_limit.limit(), memory_limit.remaining(), psutil.virtual_memory().available
    left = free if remaining is None else min(free, remaining)
    fact = f"{left // MIB:,} MiB is free, " + (
        "with no limit." if limit is None else f"of {limit // MIB:,} MiB allowed."
    )
    if limit is not None and limit < LESSON_NEEDS:
        fix = "Ask whoever runs this server for 1 GB. On a JupyterHub, that is c.Spawner.mem_limit = '1G'."
        yield Finding("fault", f"{fact} A lesson can need {LESSON_NEEDS // MIB} MiB.", fix)
    elif left < LESSON_NEEDS // 2:  # The server is counted already, if this runs inside one.
        fix = "In JupyterLab, choose Kernel > Shut Down All Kernels. On your own machine, close other programs too."
        yield Finding("fault", f"{fact} That may be too little for one more lesson.", fix)
    else:
        yield Finding("ok", fact)


def check_gpu() -> Iterator[Finding]:
    gpu = registry.find_gpu()
    if not isinstance(gpu, str):
        yield _try_gpu(gpu.name, gpu.is_simulated)
    elif importlib.util.find_spec("cupy"):
        fix = "Check that `nvidia-smi` lists a GPU, that CUDA_VISIBLE_DEVICES does not hide it, and that CuPy is "
        yield Finding("fault", gpu, fix + "built for the CUDA version shown. With no GPU, uninstall CuPy.")
    elif shutil.which("nvidia-smi"):
        fix = f"To use the GPU, run this in the project's folder: {python_command('pip', 'install', '.[cuda13]')}"
        fix += " (or cuda12, if `nvidia-smi` shows CUDA 12)"
        yield Finding("note", "NVIDIA's driver is here, but CuPy is not. The lessons need no GPU.", fix)
    else:
        yield Finding("ok", "There is no NVIDIA GPU. The lessons need none: they simulate one.")


def _try_gpu(name: str, is_simulated: bool) -> Finding:
    from .. import ones

    if is_simulated:
        return Finding("note", "The GPU is simulated.", "To use a real one, unset TENSORKIT_SIMULATE_GPU.")
    try:
        square = ones(2, 2, device="cuda")
        (square @ square).sum().item()  # This needs CUDA's compiler and libraries, where finding the GPU does not.
    except Exception as error:
        fix = "Install tensorkit's cuda12 or cuda13 extra, whichever `nvidia-smi` shows: it brings CUDA's libraries."
        return Finding("fault", f"{name} was found, but cannot compute: {error}", fix)
    return Finding("ok", f"{name} multiplied two matrices.")


def _enable(extension: str) -> str:
    return _then_restart(python_command("jupyter", "labextension", "enable", "--level=user", extension))


def _then_restart(command: str) -> str:
    return f"Run this, and restart JupyterLab: {command}"


def _version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None

"""The site's Python: Pyodide's runtime, the packages, and the lock file that tells Pyodide where each of them is."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_path
from packaging.utils import canonicalize_name

from ..errors import UserError
from . import wheels
from .tools import kernel_constants
from .wheels import INTERPRETER, LOCK, RUNTIME, STANDARD_LIBRARY

Lock = dict[str, Any]

ADDRESS = "python"  # In the site.
KERNEL_EXTENSION = "@jupyterlite/pyodide-kernel-extension"
# Pyodide's distribution lacks these. They are pinned, so that a site built next year is the one that was tested.
WIDGETS = ["anywidget==0.11.*", "comm==0.2.*", "ipywidgets==8.1.*", "jupyterlab_widgets==3.0.*", "psygnal==0.17.*"]
NUMPY = "numpy==2.6.*"  # The first that PyPI has for Pyodide.
# What each package that is added to the lock imports.
DEPENDS = {
    "anywidget": ["ipywidgets", "psygnal", "typing-extensions"],
    "ipywidgets": ["comm", "ipython"],
    "jedi": [],
    "piplite": ["micropip"],
    "pyodide-kernel": ["comm", "ipykernel", "ipython", "piplite"],
    "tensorkit": ["anywidget", "numpy", "packaging"],
}
NOT_ON_PYPI = ["matplotlib", "ml-dtypes"]  # Only Pyodide's distribution has these built for a browser.
# JupyterLite would install each of these by itself, one after another, if it were not named.
AT_START = ["comm", "ipykernel", "ipython", "jedi", "micropip", "piplite", "pyodide-kernel", "tensorkit"]


@dataclass(frozen=True)
class Distribution:
    kernel_settings: dict[str, Any]
    downloads: dict[str, int | None]  # What a kernel fetches as it starts: each address, and its size if that is known.
    extensions: list[Path]  # The folders and wheels that hold JupyterLab's side of it.


def write_distribution(folder: Path, scratch: Path, *, self_contained: bool, full: Path | None) -> Distribution:
    """`full` is a copy of Pyodide's distribution. With neither that nor `self_contained`, the site uses its CDN."""
    runtime = full or wheels.fetch_runtime(scratch)
    lock = read_lock(runtime)
    from_pypi = self_contained and not full
    cdn = "" if self_contained or full else f"{kernel_constants().PYODIDE_CDN_URL}/"
    fetched = wheels.download(WIDGETS + (pyodides_own(lock) if from_pypi else []), lock, scratch / "wheels")
    folder.mkdir(parents=True)
    if full:
        _copy_packages(lock, full, folder)
    for package in lock["packages"].values():
        package["file_name"] = cdn + package["file_name"]
    unpacked = _unpack_and_compile([*fetched, *kernel_wheels()], runtime, scratch / "unpacked")
    added = _add_packages(unpacked, lock, folder)
    library = wheels.pack(unpacked / STANDARD_LIBRARY, folder)[0].relative_to(folder).as_posix()
    if from_pypi:
        lock["packages"] = {name: lock["packages"][name] for name in added}
    lock["packages"]["tensorkit"]["depends"] += [name for name in NOT_ON_PYPI if name in lock["packages"]]
    if not cdn:
        for name in INTERPRETER:
            shutil.copyfile(runtime / name, folder / name)
    (folder / LOCK).write_text(json.dumps(lock), encoding="utf-8")

    packages = [package["file_name"] for package in needed(AT_START, lock).values()]
    files = [*(cdn + name for name in INTERPRETER), library, *packages]
    sizes = {_address(file): None if "://" in file else (folder / file).stat().st_size for file in files}
    with_extensions = [wheel for wheel in fetched if wheels.name_of(wheel) in ("anywidget", "jupyterlab-widgets")]
    return Distribution(_kernel_settings(folder, library, cdn), sizes, [kernel_extension(), *with_extensions])


def read_lock(folder: Path) -> Lock:
    constants = kernel_constants()
    advice = f"Unpack the full release of Pyodide {constants.PYODIDE_VERSION}, and name its `pyodide` folder."
    if missing := [name for name in (LOCK, *RUNTIME) if not (folder / name).is_file()]:
        raise UserError(f"{folder} has no {missing[0]}. {advice}")
    try:
        lock: Lock = json.loads((folder / LOCK).read_text(encoding="utf-8"))
        python = str(lock["info"]["python"])
        lock["packages"] = {canonicalize_name(name): package for name, package in lock["packages"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UserError(f"{folder / LOCK} is damaged. {advice}") from None
    if not python.startswith(f"{constants.PYODIDE_PYTHON_VERSION}."):
        raise UserError(f"{folder} has Python {python}, and not {constants.PYODIDE_PYTHON_VERSION}. {advice}")
    return lock


def needed(names: Iterable[str], lock: Lock) -> dict[str, Any]:
    """The lock's entries for these packages, and for all that they depend on."""
    found: dict[str, Any] = {}
    waiting = list(names)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in found and name in lock["packages"]:
            found[name] = lock["packages"][name]
            waiting += found[name]["depends"]
    return found


def _relied_on() -> list[str]:
    """What the kernel takes from Pyodide's distribution."""
    added = {*DEPENDS, "comm", "ipykernel", "psygnal"}
    return sorted({name for names in DEPENDS.values() for name in names} - added)


def pyodides_own(lock: Lock) -> list[str]:
    """Requirements for the same packages from PyPI, at the distribution's versions."""
    packages = needed(_relied_on(), lock)
    return [NUMPY if name == "numpy" else f"{name}=={package['version']}" for name, package in packages.items()]


def _copy_packages(lock: Lock, full: Path, folder: Path) -> None:
    """A package whose file has been taken out of the distribution is left out of the site too."""
    essential = needed([*_relied_on(), *NOT_ON_PYPI], lock)
    for name, package in list(lock["packages"].items()):
        file = package["file_name"]
        if (full / file).is_file():
            (folder / file).parent.mkdir(exist_ok=True)
            shutil.copyfile(full / file, folder / file)
        elif name in essential:
            raise UserError(f"{full} lacks {file}, so it is not Pyodide's full distribution. Try --self-contained.")
        else:
            del lock["packages"][name]


def _unpack_and_compile(files: list[Path], runtime: Path, unpacked: Path) -> Path:
    """These wheels, tensorkit and the standard library, each in a folder of its own."""
    for archive in [*files, runtime / STANDARD_LIBRARY]:
        wheels.unpack(archive, unpacked)
    wheels.unpack_tensorkit(unpacked)
    wheels.unpack_empty("jedi", unpacked)  # It takes seconds to load, and IPython completes names without it.
    wheels.add_bytecode(unpacked, runtime)
    return unpacked


def _add_packages(unpacked: Path, lock: Lock, folder: Path) -> list[str]:
    """Put the wheels in the folder and in the lock. Gives their names."""
    names = []
    for contents in sorted(unpacked.glob("*.whl")):
        name = wheels.name_of(contents)
        wheel, digest = wheels.pack(contents, folder)
        lock["packages"][name] = {
            "name": name,
            "version": wheel.name.split("-")[1],
            "file_name": wheel.relative_to(folder).as_posix(),
            "sha256": digest,
            "depends": list(DEPENDS.get(name, lock["packages"].get(name, {}).get("depends", []))),
            "imports": [],
            "install_dir": "site",
            "package_type": "package",
        }
        names.append(name)
    return names


def kernel_extension() -> Path:
    for folder in jupyter_path("labextensions", KERNEL_EXTENSION):
        if Path(folder).is_dir():
            return Path(folder)
    raise UserError("JupyterLite's kernel lacks its JupyterLab extension. Install jupyterlite-pyodide-kernel again.")


def kernel_wheels() -> list[Path]:
    offered = sorted(kernel_extension().glob("static/pypi/*.whl"))
    return [wheel for wheel in offered if wheels.name_of(wheel) in AT_START]


def _address(file: str) -> str:
    return file if "://" in file else f"./{ADDRESS}/{file}"


def _kernel_settings(folder: Path, library: str, cdn: str) -> dict[str, Any]:
    edition = hashlib.sha256((folder / LOCK).read_bytes()).hexdigest()[:12]
    return {
        "pyodideUrl": _address(f"{cdn}pyodide.mjs"),
        "disablePyPIFallback": not cdn,
        "loadPyodideOptions": {
            "lockFileURL": f"{_address(LOCK)}?edition={edition}",
            "stdLibURL": _address(library),
            "packages": AT_START,
        },
    }

"""Fetching Pyodide and wheels, and repacking the wheels so that a browser can start them quickly."""

import hashlib
import re
import shutil
import sys
import zipfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from ... import __version__
from ...course.lesson_files import cleared, lesson_paths
from .tools import fetch_from_npm, kernel_constants, run_tool

HERE = Path(__file__).parent
INTERPRETER = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
STANDARD_LIBRARY = "python_stdlib.zip"
RUNTIME = (*INTERPRETER, STANDARD_LIBRARY)
LOCK = "pyodide-lock.json"
LARGE = 50_000  # Bytes from which a file is worth the smaller, slower LZMA.
OWN_WHEEL = f"tensorkit-{__version__}-py3-none-any.whl"
START_UP = 'c.InteractiveShellApp.extensions = ["tensorkit.classroom.site.kernel"]\n'
# No kernel uses these parts of a wheel, and they would be a quarter of the download.
UNUSED = re.compile(
    r"""/tests/ | /labextension/ | \.data/ | \.(pyi|a|h|c|pxd)$
    | ^numpy/(f2py/ | random/_examples/ | _core/_\w+_tests\. | _core/_simd\.)
    | ^pygments/lexers/(?!(__init__|_mapping|python|special)\.py)""",
    re.VERBOSE,
)


def name_of(wheel: Path) -> str:
    return canonicalize_name(wheel.name.partition("-")[0])


def fetch_runtime(scratch: Path) -> Path:
    """Pyodide from npm: Python itself, and a lock file that lists packages which are not there."""
    fetch_from_npm(f"pyodide@{kernel_constants().PYODIDE_VERSION}", [*RUNTIME, LOCK], scratch / "runtime")
    return scratch / "runtime"


def pyodide_options(lock: dict[str, Any]) -> list[str]:
    """What makes pip choose wheels for this Pyodide, and not for the machine that it runs on."""
    platform = f"pyemscripten_{lock['info']['abi_version']}_wasm32"
    return ["--python-version", lock["info"]["python"], "--platform", platform, "--only-binary", ":all:"]


def download(requirements: Iterable[str], lock: dict[str, Any], folder: Path) -> list[Path]:
    folder.mkdir()
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", *pyodide_options(lock)]
    run_tool("download the Python packages", [*pip, *requirements], folder)
    return sorted(folder.glob("*.whl"))


def unpack(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / wheel.name, [name for name in archive.namelist() if not UNUSED.search(name)])


def unpack_empty(name: str, folder: Path) -> None:
    """A wheel with no code, in place of a package that JupyterLite insists on."""
    _write_all({f"{name}-0.dist-info/METADATA": _metadata(name, "0")}, folder / f"{name}-0-py3-none-any.whl")


def unpack_tensorkit(folder: Path) -> None:
    """Lay out this very installation as a wheel. Unlike the usual one, it requires no JupyterLab or psutil."""
    top = folder / OWN_WHEEL
    for package in ("tensorkit", "tensorkit_widgets"):
        shutil.copytree(_folder_of(package), top / package, ignore=shutil.ignore_patterns("__pycache__", "_lessons"))
    release = f"tensorkit-{__version__}"
    texts = {f"tensorkit/_lessons/{lesson.name}": cleared(lesson) for lesson in lesson_paths()}
    texts[f"{release}.dist-info/METADATA"] = _metadata("tensorkit", __version__)
    texts[f"{release}.data/data/etc/ipython/ipython_config.py"] = START_UP
    _write_all(texts, top)


def _metadata(name: str, version: str) -> str:
    return f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"


def _write_all(texts: dict[str, str], top: Path) -> None:
    for name, text in texts.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text, encoding="utf-8")


def _folder_of(package: str) -> Path:
    found = find_spec(package)
    if found is None or found.origin is None:
        raise ModuleNotFoundError(f"{package} is missing; install tensorkit again")
    return Path(found.origin).parent


def add_bytecode(folder: Path, runtime: Path) -> None:
    """A tab keeps no __pycache__, so it would compile every module at every start. Pyodide does that here, once."""
    run_tool("compile the Python packages", ["node", HERE / "compile.mjs", runtime, folder], folder)


def pack(unpacked: Path, folder: Path) -> tuple[Path, str]:
    """Gives the archive and its SHA-256. That is in its address too, so a browser never reuses an older one."""
    draft = folder / unpacked.name
    for_large_files = zipfile.ZIP_LZMA if draft.suffix == ".whl" else zipfile.ZIP_DEFLATED  # `import` reads no LZMA.
    with zipfile.ZipFile(draft, "w") as archive:
        for file in sorted(unpacked.rglob("*")):
            if file.is_file():
                undated = zipfile.ZipInfo(file.relative_to(unpacked).as_posix())
                content = file.read_bytes()
                archive.writestr(undated, content, for_large_files if len(content) > LARGE else zipfile.ZIP_DEFLATED)
    digest = hashlib.sha256(draft.read_bytes()).hexdigest()
    (folder / digest[:12]).mkdir()
    return draft.rename(folder / digest[:12] / draft.name), digest

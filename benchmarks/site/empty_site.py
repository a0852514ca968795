"""Build a JupyterLite with nothing of ours in it, to time the site against: python empty_site.py FOLDER.

Its wheels are the same releases as the site's, unchanged, and it has JupyterLite's default settings.
"""

import hashlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat

from tensorkit.classroom.site import distribution, wheels
from tensorkit.classroom.site.building import build_jupyterlite


def write_python(scratch, folder):
    runtime = wheels.fetch_runtime(scratch)
    lock = distribution.read_lock(runtime)
    lock["packages"] = distribution.needed(["ipython", "jedi", "micropip", "numpy"], lock)
    pinned = [f"{name}=={package['version']}" for name, package in lock["packages"].items() if name != "numpy"]
    lock["packages"]["comm"] = {**lock["packages"]["six"], "name": "comm", "imports": ["comm"]}
    for wheel in wheels.download([*pinned, distribution.NUMPY, "comm"], lock, folder):
        digest, version = hashlib.sha256(wheel.read_bytes()).hexdigest(), wheel.name.split("-")[1]
        lock["packages"][wheels.name_of(wheel)].update(file_name=wheel.name, sha256=digest, version=version)
    shutil.copytree(runtime, folder, dirs_exist_ok=True)
    (folder / wheels.LOCK).write_text(json.dumps(lock), encoding="utf-8")


def main():
    site = Path(sys.argv[1]).resolve()
    shutil.rmtree(site, ignore_errors=True)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        (scratch / "source/files").mkdir(parents=True)
        kernel = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
        cells = [nbformat.v4.new_code_cell("import numpy\nnumpy.arange(3)")]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        (scratch / "source/files/numpy.ipynb").write_text(nbformat.writes(notebook), encoding="utf-8")
        settings = {f"{distribution.KERNEL_EXTENSION}:kernel": {"pyodideUrl": "./python/pyodide.mjs"}}
        config = {"exposeAppInBrowser": True, "litePluginSettings": settings}
        build_jupyterlite(scratch / "source", site, config, [distribution.kernel_extension()])
        write_python(scratch, site / "python")


if __name__ == "__main__":
    main()

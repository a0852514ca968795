"""The first cell of a lesson that has to install tensorkit itself, as on Colab."""

from typing import Any

# What the lessons import. JupyterLab is left out, because Colab and VS Code take its place.
NEEDED = ["anywidget", "ipywidgets", "matplotlib", "ml_dtypes", "nbformat", "numpy", "psutil"]

_CODE = """\
# Run this cell first. It installs tensorkit if that is missing, and upgrades nothing that is already here.
def _install(source):
    import importlib.metadata, importlib.util, pathlib, subprocess, sys, tempfile

    def pip(*words):
        done = subprocess.run([sys.executable, "-m", "pip", "install", *words], capture_output=True, errors="replace")
        if done.returncode:
            raise RuntimeError(f"tensorkit could not be installed. pip said:\\n{{done.stderr}}")

    needed = {needed}
    if missing := [name for name in needed if not importlib.util.find_spec(name)]:
        present = {{each.name for each in importlib.metadata.distributions() if each.name}}
        with tempfile.TemporaryDirectory() as folder:
            pins = pathlib.Path(folder, "pins.txt")
            pins.write_text("\\n".join(f"{{name}}=={{importlib.metadata.version(name)}}" for name in present), "utf-8")
            pip("--constraint", pins, *missing)
    if not importlib.util.find_spec("tensorkit_widgets"):
        pip("--no-deps", source)
    importlib.invalidate_caches()


_install({source!r})"""


def install_cell(source: str) -> dict[str, Any]:
    code = _CODE.format(needed=NEEDED, source=source)
    return {
        "cell_type": "code",
        "execution_count": None,
        "id": "install",
        "metadata": {},
        "outputs": [],
        "source": code.splitlines(keepends=True),
    }

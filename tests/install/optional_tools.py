"""Run after `make test`: says which tests were skipped for want of a big download, and how to add it."""

import importlib.util
import shutil
import sys
from pathlib import Path


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


if __name__ == "__main__":
    if importlib.util.find_spec("torch") is None:
        print(f"The comparisons with PyTorch were skipped. To add them: {sys.executable} -m pip install torch==2.13.0")
    if not all(map(importlib.util.find_spec, ["torchinfo", "torchviz"])):
        print(
            "The tests with torchinfo and torchviz were skipped. To add them, after PyTorch: "
            f"{sys.executable} -m pip install torchinfo torchviz"
        )
    if find_chromium() is None:
        print(
            "The browser tests were skipped. To add them, put chromium on the PATH (on Debian: apt install chromium)."
        )
    if not Path(".venv-extras/.installed-grading").exists():
        print("The tests with nbgrader were skipped. To add them: make grading")
    if not Path(".venv-extras/.installed-site").exists():
        print("The tests of the site were skipped. To add them, with npm: make .venv-extras/.installed-site")
    if not Path(".venv-hub/.installed").exists():
        print("The tests with JupyterHub and repo2docker were skipped. To add them: make .venv-hub/.installed")

"""Run the library's tests under Pyodide in Node.js, where an index has 32 bits. `make pyodide` runs this.

Its arguments go to pytest. A test that needs what a browser lacks, such as PyTorch or a thread, is skipped.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tensorkit.classroom.site import distribution, wheels

ROOT = Path(__file__).parents[2]
CACHE = ROOT / "build/pyodide"
FOLDERS = ["autograd", "core", "devices", "diagnosis", "explain", "networks", "ops", "training", "widgets"]
EXERCISES = "course/test_lesson_exercises.py"
TOOLS = ["pytest", "hypothesis<6.140"]  # Hypothesis has had compiled parts since.


def prepare(folder):
    """Pyodide, and the site's own packages beside the test tools."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        scratch = Path(temporary, "pyodide")
        scratch.mkdir()
        lock = distribution.read_lock(wheels.fetch_runtime(scratch))
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-compile",
            "--upgrade",
            "--ignore-requires-python",
        ]
        pip += [*wheels.pyodide_options(lock), "--target", scratch / "packages"]
        subprocess.run([*pip, *TOOLS], check=True)
        subprocess.run([*pip, "--no-deps", *distribution.WIDGETS, *distribution.pyodides_own(lock)], check=True)
        scratch.rename(folder)


def main():
    if not CACHE.exists():
        CACHE.parent.mkdir(exist_ok=True)
        prepare(CACHE)
    arguments = sys.argv[1:]
    is_chosen = any(word.startswith("tests") for word in arguments)
    # A process for each folder, since WebAssembly never gives memory back.
    runs = [arguments] if is_chosen else [[f"tests/{part}", *arguments] for part in [*FOLDERS, EXERCISES]]
    script = Path(__file__).with_suffix(".mjs")
    statuses = [subprocess.run(["node", script, CACHE, ROOT, *words]).returncode for words in runs]
    sys.exit(int(any(statuses)))  # The status of one that was killed is negative.


if __name__ == "__main__":
    main()

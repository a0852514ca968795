"""What a JupyterHub runs for each learner: copy the lessons, then become the usual server.

It runs as the learner, so the copies are theirs, and the hub never writes in a home folder as root.
"""

import os
import sys
import tempfile
from pathlib import Path

from ..course.lesson_files import LEARNERS_FOLDER, copy_lessons


def main() -> None:
    try:
        copy_lessons(Path.home() / LEARNERS_FOLDER)
    except OSError as error:  # A learner with a full disk needs their server, to make room.
        print(f"tensorkit: the lessons were not copied: {error}", file=sys.stderr, flush=True)
    # When a class starts its kernels together, two can pick the same TCP port. Socket files cannot clash, but their
    # paths have to be short, which one under a home folder may not be.
    os.environ["JUPYTER_RUNTIME_DIR"] = tempfile.mkdtemp(prefix="jupyter-")
    server = ["-m", "jupyterhub.singleuser", "--KernelManager.transport=ipc"]
    os.execv(sys.executable, [sys.executable, "-P", *server, *sys.argv[1:]])


if __name__ == "__main__":
    main()

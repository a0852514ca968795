"""What a hub runs for each learner. `test_hosting.py` runs it under a real hub."""

import os
from pathlib import Path

from tensorkit.classroom import hub_start


def test_kernels_get_socket_files_in_a_private_folder_outside_the_home(tmp_path, monkeypatch):
    home, started = tmp_path / "home", []
    monkeypatch.setattr(Path, "home", lambda: home)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(os, "execv", lambda program, words: started.extend(words))
    hub_start.main()
    assert (home / "my-lessons" / "00-tour.ipynb").exists()
    assert "--KernelManager.transport=ipc" in started
    sockets = Path(os.environ["JUPYTER_RUNTIME_DIR"])
    assert sockets.parent == tmp_path
    assert os.name == "nt" or sockets.stat().st_mode & 0o077 == 0

import pytest
from explain.libraries import torch  # noqa: F401
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


@pytest.fixture
def shell(monkeypatch, tmp_path):
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))
    monkeypatch.setattr("tensorkit_widgets.following.get_ipython", lambda: shell)
    monkeypatch.setattr("tensorkit_widgets.following._followers", {})
    yield shell
    shell.restore_sys_module_state()

"""What a script learns when it imports something that is not here, or asks for the version."""

import importlib.metadata
import importlib.util
import subprocess
import sys

import pytest

import tensorkit

AS_TORCH = """
import importlib.util, pickle
from packaging.version import Version
import tensorkit.as_torch, torch
import torch.backends.cudnn as cudnn

version = torch.__version__
assert version > "2.9" and "2.9" < version and version >= (2, 9) and version > Version("2.9") and version < "10.0"
assert version != "2.9" and version != "nonsense" and version == str(version) and version in {str(version)}
assert version.split(".")[0] == "2" and type(pickle.loads(pickle.dumps(version))) is str
assert cudnn is torch.backends.cudnn and importlib.util.find_spec("torch.fft") is None
import torch.fft
"""


def test_a_missing_module_gets_a_reason():
    with pytest.raises(
        ModuleNotFoundError, match=r"No module named 'tensorkit.fft'\. tensorkit does not offer"
    ) as caught:
        importlib.import_module("tensorkit.fft")
    assert caught.value.name == "tensorkit.fft"


def test_so_does_a_name_imported_from_a_package():
    with pytest.raises(ImportError, match=r"cannot import name 'Linaer' from 'tensorkit.nn'\. Did you mean 'Linear'"):
        from tensorkit.nn import Linaer  # noqa: F401


def test_asking_whether_a_module_exists_does_not_raise():
    assert importlib.util.find_spec("tensorkit.fft") is None


def test_under_the_name_torch():
    errors = subprocess.run([sys.executable, "-c", AS_TORCH], capture_output=True, encoding="utf-8", check=False).stderr
    assert "No module named 'torch.fft'. tensorkit does not offer" in errors.splitlines()[-1]


def test_the_version_is_pytorchs_only_under_its_name(monkeypatch):
    release = importlib.metadata.version("tensorkit")
    assert tensorkit.__version__ == release
    assert tensorkit.__version__ >= (0, 1)
    monkeypatch.setitem(sys.modules, "torch", tensorkit)
    assert tensorkit.__version__ >= "2.2"
    assert tensorkit.__version__.endswith(f"+tensorkit.{release}")

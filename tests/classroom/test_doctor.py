"""Each fault is set up in Jupyter's own folders where that can be done, and its fix is then tried."""

import json
import shlex
import subprocess
import sys
import venv
from types import SimpleNamespace

import pytest

from tensorkit.classroom import checkup, lab_extension
from tensorkit.classroom.kernel_check import check_kernel
from tensorkit.commands import doctor, main

MIB = 2**20


@pytest.fixture(autouse=True)
def jupyter_home(tmp_path, monkeypatch):
    for kind in ("config", "data", "runtime"):
        monkeypatch.setenv(f"JUPYTER_{kind.upper()}_DIR", str(tmp_path / kind))
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")
    monkeypatch.delenv("TENSORKIT_SIMULATE_GPU", raising=False)


def write_json(path, content):
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(content), encoding="utf-8")


def faults(check):
    return [finding for finding in check() if finding.level == "fault"]


def follow(fix):
    command = fix[fix.index(checkup.python_command()) :]
    subprocess.run(command if sys.platform == "win32" else shlex.split(command), check=True, capture_output=True)


def pretend_version(monkeypatch, package, version):
    real = checkup._version
    monkeypatch.setattr(checkup, "_version", lambda name: version if name == package else real(name))


def test_a_sound_installation_has_no_fault(capsys):
    main(["doctor"])
    printed = capsys.readouterr().out
    assert {line.split()[1] for line in printed.splitlines() if line.startswith("ok")} == set(doctor.CHECKS)
    assert printed.endswith("No fault found.\n")


def test_a_kernel_whose_python_is_gone_is_found_and_fixed(tmp_path):
    spec = {"argv": [str(tmp_path / "deleted" / "python")], "display_name": "Old", "language": "python"}
    write_json(tmp_path / "data/kernels/python3/kernel.json", spec)
    [fault] = faults(check_kernel)
    assert "does not start" in fault.fact
    follow(fault.fix)
    assert faults(check_kernel) == []


def test_a_kernel_in_an_environment_without_tensorkit_is_found(tmp_path):
    venv.create(tmp_path / "other", symlinks=sys.platform != "win32")
    python = tmp_path / "other" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    borrowed = next(path for path in sys.path if path.endswith("site-packages"))
    launch = f"import sys; sys.path.append({borrowed!r}); sys.modules['tensorkit'] = None; import ipykernel.kernelapp"
    argv = [str(python), "-c", f"{launch} as app; app.launch_new_instance()", "-f", "{connection_file}"]
    write_json(tmp_path / "data/kernels/python3/kernel.json", {"argv": argv, "display_name": "Other"})
    [fault] = faults(check_kernel)
    assert f"uses the Python in {tmp_path / 'other'}, where a lesson fails with ModuleNotFoundError" in fault.fact


def test_a_disabled_widget_extension_is_found_and_fixed(tmp_path):
    write_json(tmp_path / "config/labconfig/page_config.json", {"disabledExtensions": {"anywidget": True}})
    [fault] = faults(checkup.check_widgets)
    assert "anywidget is disabled" in fault.fact
    follow(fault.fix)
    assert faults(checkup.check_widgets) == []


def test_our_own_extension_is_reported_but_is_never_a_fault(tmp_path, monkeypatch):
    def ours():
        return list(checkup.check_widgets())[-1]

    monkeypatch.setattr("jupyter_core.paths.jupyter_path", lambda _: [])
    assert ours().level == "note"
    assert "only under `tensorkit lab`" in ours().fact
    monkeypatch.setattr("jupyter_core.paths.jupyter_path", lambda _: [str(lab_extension.FOLDER)])
    write_json(tmp_path / "config/labconfig/page_config.json", {"disabledExtensions": {"tensorkit": True}})
    assert ours().level == "note"
    assert ours().fact.endswith("is disabled.")
    follow(ours().fix)
    assert ours().level == "ok"


def test_missing_widget_extensions_are_found(monkeypatch):
    monkeypatch.setattr("jupyter_core.paths.jupyter_path", lambda _: [])
    manager, anywidget = faults(checkup.check_widgets)
    assert "--force-reinstall --no-deps jupyterlab_widgets==" in manager.fix
    assert "lacks the extension anywidget" in anywidget.fact


def test_old_ipywidgets_is_a_fault_only_beside_jupyterlab(monkeypatch):
    pretend_version(monkeypatch, "ipywidgets", "7.7.1")
    assert "needs ipywidgets 8" in faults(checkup.check_widgets)[0].fact
    pretend_version(monkeypatch, "jupyterlab", None)
    assert faults(checkup.check_widgets) == faults(checkup.check_versions) == []


@pytest.mark.parametrize(("version", "fact"), [("1.26.4", "numpy is 1.26.4, but"), (None, "numpy is not installed")])
def test_an_old_or_missing_package_is_named(monkeypatch, version, fact):
    pretend_version(monkeypatch, "numpy", version)
    [fault] = faults(checkup.check_versions)
    assert fact in fault.fact
    assert "numpy>=" in fault.fix


def test_a_hubs_small_memory_limit_is_a_fault(monkeypatch):
    monkeypatch.setenv("MEM_LIMIT", str(256 * MIB))
    [fault] = faults(checkup.check_memory)
    assert "of 256 MiB allowed" in fault.fact
    assert "mem_limit" in fault.fix


def test_a_memory_limit_that_is_not_in_bytes_is_a_fault(monkeypatch):
    monkeypatch.setenv("MEM_LIMIT", "1G")
    [fault] = faults(checkup.check_memory)
    assert "'1G'" in fault.fact
    assert "MEM_LIMIT=1073741824" in fault.fix


def test_memory_that_is_used_up_is_a_fault(monkeypatch):
    monkeypatch.setattr(checkup, "memory_limit", SimpleNamespace(limit=lambda: 1024 * MIB, remaining=lambda: 90 * MIB))
    [fault] = faults(checkup.check_memory)
    assert fault.fact.startswith("90 MiB is free, of 1,024 MiB")
    assert "Shut Down All Kernels" in fault.fix


def test_cupy_without_a_driver_is_a_fault(monkeypatch, tmp_path):
    (tmp_path / "cupy.py").write_text("raise ImportError('libcuda.so.1 is missing')", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "cupy", raising=False)
    monkeypatch.setattr("tensorkit.devices.registry.simulating", False)
    from tensorkit.devices.gpu import nvidia

    monkeypatch.setattr(nvidia, "find", nvidia.find.__wrapped__)
    [fault] = faults(checkup.check_gpu)
    assert "libcuda.so.1 is missing" in fault.fact
    assert "nvidia-smi" in fault.fix


def test_a_check_that_breaks_does_not_stop_the_others(monkeypatch, capsys):
    monkeypatch.setattr(doctor, "CHECKS", {"Broken": lambda: 1 / 0, "Versions": checkup.check_versions})
    with pytest.raises(SystemExit, match="1"):
        main(["doctor"])
    printed = capsys.readouterr().out
    assert "FAULT  Broken    This could not be checked: ZeroDivisionError" in printed
    assert "ok     Versions" in printed

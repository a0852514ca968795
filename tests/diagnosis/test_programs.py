"""Each program's fault is found at its line, and its repair gives no finding. `make diagnoses` runs many more."""

from importlib.util import find_spec
from pathlib import Path

import pytest
from diagnosis.marked import diagnosed, read_programs
from explain.libraries import import_pytorch

import tensorkit
from tensorkit.explain.recording import windows

PROGRAMS = read_programs(Path(__file__).with_name("programs"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name, tmp_path, monkeypatch):
    """The checks read the same recording of either library. So the fault runs on one, and its repair on the other."""
    monkeypatch.setattr(windows, "FIRST_PASSES", 12)  # Watching is what takes the time.
    program, libraries = PROGRAMS[name], [tensorkit, import_pytorch() if find_spec("torch") else tensorkit]
    if len(name) % 2:
        libraries.reverse()
    if program.marked:
        report = diagnosed(program.written, tmp_path / "written.py", libraries.pop())
        assert program.is_found_by(report.findings) and len(report.findings) == 1, report
        assert report._run.gaps == []
    for library in libraries:
        report = diagnosed(program.repaired, tmp_path / "repaired.py", library)
        assert (report.findings, report._run.gaps) == ([], [])
        assert report._run.passes > 0

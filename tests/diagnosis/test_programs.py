"""Each program's fault is found at its line, and its repair gives no finding. `make diagnoses` runs many more."""

from pathlib import Path

import pytest
from diagnosis.marked import diagnosed, read_programs

from tensorkit.explain.recording import windows

PROGRAMS = read_programs(Path(__file__).with_name("programs"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name, torch, tmp_path, monkeypatch):
    monkeypatch.setattr(windows, "FIRST_PASSES", 12)  # Watching is what takes the time.
    program = PROGRAMS[name]
    if program.marked:
        report = diagnosed(program.written, tmp_path / "written.py", torch)
        assert program.is_found_by(report.findings) and len(report.findings) == 1, report
        assert report._run.gaps == []
    report = diagnosed(program.repaired, tmp_path / "repaired.py", torch)
    assert (report.findings, report._run.gaps) == ([], [])
    assert report._run.passes > 0

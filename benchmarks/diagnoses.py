"""Score the diagnoser on programs with marked faults: `make diagnoses`.

    PYTHONPATH=tests python benchmarks/diagnoses.py [FOLDER...]

A language model that had not read the checks wrote and marked the programs in training_programs/held_out,
and another those in held_out_2. One of the latter uses what tensorkit lacks, and counts against it.
The checks were written to fit those in training_programs/short and tests/diagnosis/programs.
Any finding on a sound or a repaired program is a false alarm.
"""

import sys
import tempfile
from pathlib import Path

import torch
from diagnosis.marked import diagnosed, read_programs

import tensorkit

ROOT = Path(__file__).parents[1]
FOLDERS = [*sorted((ROOT / "benchmarks/training_programs").iterdir()), ROOT / "tests/diagnosis/programs"]


def score(folder: Path, library, scratch: Path) -> str:
    """The total over a folder and its subfolders."""
    faults = found = alarms = 0
    programs = read_programs(folder)
    for name, program in programs.items():
        if program.marked:
            is_found = program.is_found_by(diagnosed(program.written, scratch / f"{name}.py", library).findings)
            faults, found = faults + 1, found + is_found
            if not is_found:
                print(f"  missed: {name}")
        for finding in diagnosed(program.repaired, scratch / f"repaired_{name}.py", library).findings[:1]:
            alarms += 1
            print(f"  false alarm: {name}: {finding.message}")
    return f"{found} of {faults} faults found at their line, {alarms} false alarms in {len(programs)} sound programs"


def main() -> None:
    folders = [Path(each) for each in sys.argv[1:]] or FOLDERS
    for folder in folders:
        for library in torch, tensorkit:
            with tempfile.TemporaryDirectory() as scratch:
                print(f"{folder.name}, on {library.__name__}: {score(folder, library, Path(scratch))}", flush=True)


if __name__ == "__main__":
    main()

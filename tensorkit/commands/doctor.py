"""`tensorkit doctor`."""

import argparse
import sys
from collections.abc import Callable, Iterator

from ..classroom.checkup import Finding, check_gpu, check_memory, check_versions, check_widgets, python_command
from ..classroom.kernel_check import check_kernel

CHECKS = {
    "Versions": check_versions,
    "Kernel": check_kernel,
    "Widgets": check_widgets,
    "Memory": check_memory,
    "GPU": check_gpu,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It changes nothing, and its exit status is 1 if it finds a fault."


def run(options: argparse.Namespace) -> None:
    faults = 0
    for topic, check in CHECKS.items():
        for level, fact, fix in _whatever_happens(check):
            faults += level == "fault"
            print(f"{level.upper() if level == 'fault' else level:<6} {topic:<9} {fact}")
            if fix:
                print(f"{'':<16} {fix}")
    print(f"\n{faults} fault{'s' * (faults > 1)} found." if faults else "\nNo fault found.")
    if faults:
        sys.exit(1)


def _whatever_happens(check: Callable[[], Iterator[Finding]]) -> Iterator[Finding]:
    """A broken installation can break a check too, and the others should still be made."""
    try:
        yield from check()
    except Exception as error:
        install = python_command("pip", "install", ".")
        fix = f"Fix or remove any file that this names. Or, in the project's folder, run: {install}"
        yield Finding("fault", f"This could not be checked: {type(error).__name__}: {error}", fix)

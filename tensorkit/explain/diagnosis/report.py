"""What a diagnosis gives: its findings, and what it could and could not check."""

import json
import textwrap

from ...errors.lines import place_name
from ..recording.run import Run
from ..wording import counted, listed
from . import coverage
from .checks import findings_in
from .evidence import Evidence
from .findings import Finding, source_of
from .page import as_html
from .phrases import capitalized
from .titles import TITLES

WIDTH = 100


class Report:
    """`findings` lists the faults, with the likeliest cause first. It is filled in when the block ends."""

    def __init__(self) -> None:
        self._run = Run()
        self._findings: list[Finding] | None = None
        self._checked = ""
        self._unchecked: list[str] = []

    @property
    def findings(self) -> list[Finding]:
        if self._findings is None:
            raise RuntimeError("The run has not ended. Read the report after the `with` block.")
        return self._findings

    def _finish(self) -> None:
        evidence = Evidence(self._run)
        self._findings = findings_in(evidence)
        self._checked = coverage.checked(evidence)
        self._unchecked = coverage.unchecked(evidence, bool(self._findings))

    def _summary(self) -> str:
        run = self._run
        findings = counted(len(self.findings), "finding") if self.findings else "No findings"
        if not run.libraries:
            return f"{findings}. No operation on a tensor was seen."
        passes = counted(run.passes, "backward pass", "backward passes")
        libraries = listed(["PyTorch" if each == "torch" else each for each in run.libraries])
        ending = " The run was ended early." if run.was_cut_short else ""
        return f"{findings} in {passes}, on {libraries}.{ending}"

    def to_json(self) -> str:
        """The findings as the text of a JSON file."""
        return json.dumps({"findings": [_as_dict(each) for each in self.findings]}, indent=2) + "\n"

    def _repr_html_(self) -> str | None:
        if self._findings is None:
            return None
        return as_html(self._summary(), self.findings, self._checked, self._unchecked, self._run.gaps)

    def __repr__(self) -> str:
        if self._findings is None:
            return "<the report of a run that has not ended>"
        parts = [self._summary()]
        parts += [_as_text(each, number) for number, each in enumerate(self.findings, 1)]
        if not self.findings and self._checked:
            parts.append(_wrapped(f"Checked: {self._checked}.", ""))
        if not self.findings or self._run.gaps:
            parts.append(_bulleted("Not checked:", self._unchecked))
        return "\n\n".join(parts)


def _as_dict(finding: Finding) -> dict[str, object]:
    return {
        "kind": finding.kind,
        "file": finding.file,
        "line": finding.line,
        "message": f"{finding.message} {finding.lesson}",
        "fix": finding.fix,
        "related": [place._asdict() for place in finding.related],
    }


def _as_text(finding: Finding, number: int) -> str:
    place = f"{place_name(finding.file, finding.line)}: " if finding.line else ""
    lines = [f"{number}. {place}{TITLES[finding.kind]} ({finding.kind})"]
    if code := source_of(finding.file, finding.line):
        lines.append(f"       {code}")
    lines += [_wrapped(finding.message), _wrapped(f"Fix: {finding.fix}")]
    for file, line, why in finding.related:
        place = f"Line {line}" if file == finding.file else place_name(file, line)
        lines.append(_wrapped(f"{place} {why}.", "   - "))
    return "\n".join([*lines, _wrapped(str(finding.lesson))])


def _bulleted(title: str, items: list[str]) -> str:
    return "\n".join([title, *(_wrapped(capitalized(each).rstrip("."), "  - ") for each in items)])


def _wrapped(words: str, start: str = "   ") -> str:
    return textwrap.fill(words, WIDTH, initial_indent=start, subsequent_indent=" " * len(start))

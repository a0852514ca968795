"""What a diagnosis gives: its findings, and what it could and could not check."""

import json
import textwrap

from ...errors.lines import place_name
from ..recording.run import Backward, Run
from ..wording import counted, listed
from .checks import findings_in
from .findings import Finding, see_lesson, source_of
from .page import as_html

WIDTH = 100


class Report:
    """`findings` lists the faults, with the likeliest cause first. It is filled in when the block ends."""

    def __init__(self) -> None:
        self._run = Run()
        self._findings: list[Finding] | None = None

    @property
    def findings(self) -> list[Finding]:
        if self._findings is None:
            raise RuntimeError("The run has not ended. Read the report after the `with` block.")
        return self._findings

    def _finish(self) -> None:
        self._findings = findings_in(self._run)

    def _summary(self) -> str:
        run = self._run
        if not run.libraries:
            return f"{counted(len(self.findings), 'finding')}. No operation on a tensor was seen."
        libraries = listed(["PyTorch" if each == "torch" else each for each in run.libraries])
        ending = " The run was ended early." * run.was_cut_short
        passes = counted(run.passes, "backward pass", "backward passes")
        findings = counted(len(self.findings), "finding") if self.findings else "No findings"
        return f"{findings} in {passes}, on {libraries}.{ending}"

    def _checked(self) -> list[str]:
        run = self._run
        return [
            *["the order of zero_grad, backward and step", "that every parameter learns"] * (run.passes > 3),
            *["what the loss is given", "broadcasts and reshapes", "nan and inf"] * (run.passes > 0),
            *["the learning rate", "the size of the loss, gradients and activations", "memory and copies"]
            * (run.updates > 2),
            *["that samples do not mix"] * bool(run.mixings),
            *["that no position reads ahead"] * bool(run.lookaheads),
            *["training and evaluation modes"] * bool(run.libraries),
        ]

    def _unchecked(self) -> list[str]:
        run, notes = self._run, []
        if not run.libraries:
            notes.append("Everything. If the program uses PyTorch, import it before the diagnosis begins.")
        elif run.passes <= 3:
            notes.append("The loop and what learns: that takes at least four backward passes.")
        if (watched := len(run.all(Backward))) < run.passes:
            notes.append(
                f"Single operations in {run.passes - watched:,} of the passes. Their losses and rates were followed."
            )
        if run.incomplete_windows:
            notes.append("The later part of a stretch that had too many operations between two backward passes.")
        if run.was_cut_short:
            notes.append("Whatever the program would have done later, such as its evaluation.")
        return [*notes, *run.gaps, "Whether the data, the model and the loss suit your task."]

    def to_json(self) -> str:
        """The findings as the text of a JSON file."""
        findings = [
            {
                "kind": each.kind,
                "file": each.file,
                "line": each.line,
                "message": f"{each.message} {see_lesson(each.lesson)}",
                "fix": each.fix,
                "related": [place._asdict() for place in each.related],
            }
            for each in self.findings
        ]
        return json.dumps({"findings": findings}, indent=2) + "\n"

    def _repr_html_(self) -> str | None:
        return (
            None
            if self._findings is None
            else as_html(self._summary(), self.findings, self._checked(), self._unchecked(), self._run.gaps)
        )

    def __repr__(self) -> str:
        if self._findings is None:
            return "<the report of a run that has not ended>"
        parts = [self._summary(), *(_as_text(each, number) for number, each in enumerate(self.findings, 1))]
        if not self.findings and (checked := self._checked()):
            parts.append(textwrap.fill(f"Checked: {'; '.join(checked)}.", WIDTH))
        if not self.findings or self._run.gaps:
            parts.append("\n".join(["Not checked:", *(_wrapped(each, "  - ") for each in self._unchecked())]))
        return "\n\n".join(parts)


def _wrapped(words: str, start: str = "   ") -> str:
    return textwrap.fill(words, WIDTH, initial_indent=start, subsequent_indent=" " * len(start))


def _as_text(finding: Finding, number: int) -> str:
    lines = [f"{number}. {place_name(finding.file, finding.line)}: {finding.kind}"]
    lines += [f"       {code}" for code in [source_of(finding.file, finding.line)] if code]
    lines += [_wrapped(finding.message), _wrapped(f"Fix: {finding.fix}")]
    lines += [_wrapped(f"{place_name(each.file, each.line)} {each.why}.", "   - ") for each in finding.related]
    return "\n".join([*lines, _wrapped(see_lesson(finding.lesson))])

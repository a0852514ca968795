"""A report as HTML, for a notebook. Its colors follow JupyterLab's theme."""

import html
import re
from collections.abc import Sequence

from ...errors.lines import place_name
from ..wording import clipped
from .findings import Finding, Related, source_of
from .phrases import capitalized
from .titles import TITLES

_MONOSPACE = "font-family: var(--jp-code-font-family, monospace); font-size: 12.5px; white-space: pre-wrap"
_CARD = "border-left: 4px solid {}; background: rgba(128, 136, 144, 0.09); padding: 8px 14px; margin: 10px 0"
_MUTED = "opacity: 0.8"


def as_html(
    summary: str, findings: Sequence[Finding], checked: str, unchecked: Sequence[str], gaps: Sequence[str]
) -> str:
    limits = _box(f"<b>Checked:</b> {_prose(checked)}.", "margin-bottom: 6px") if checked else ""
    limits += _list("Not checked:", unchecked)
    if findings:
        opening = "<details open>" if gaps else "<details>"
        limits = f"{opening}<summary>What was checked</summary>{limits}</details>"
    else:
        limits = _box(limits, _CARD.format("#009e73"))
    cards = "".join(_card(finding, number) for number, finding in enumerate(findings, 1))
    return _box(
        f"<b>{_prose(summary)}</b>{cards}{limits}", "max-width: 760px; line-height: 1.5; overflow-wrap: anywhere"
    )


def _card(finding: Finding, number: int) -> str:
    parts = [
        _box(f"<b>{number}. {_prose(TITLES[finding.kind])}</b> &nbsp; {_place(finding.file, finding.line)}"),
        _code(finding.file, finding.line, "background: rgba(255, 212, 59, 0.25); padding: 3px 8px; margin: 6px 0"),
        _box(_prose(finding.message), "margin: 6px 0"),
        _box(f"<b>Fix:</b> {_prose(finding.fix)}", "margin: 6px 0"),
        *map(_related, finding.related),
        _box(_prose(str(finding.lesson)), f"{_MUTED}; margin-top: 6px"),
    ]
    return _box("".join(parts), _CARD.format("#e06c0b"))


def _related(related: Related) -> str:
    code = _code(related.file, related.line, "padding-left: 16px")
    return _box(f"{_place(related.file, related.line)} {_prose(related.why)}:{code}", "margin: 4px 0")


def _box(markup: str, style: str = "") -> str:
    return f'<div style="{style}">{markup}</div>'


def _place(file: str, line: int) -> str:
    return html.escape(place_name(file, line)) if line else ""


def _code(file: str, line: int, style: str) -> str:
    source = source_of(file, line)
    code = f'<code style="{_MONOSPACE}; background: none; padding: 0">{html.escape(clipped(source, 200))}</code>'
    return _box(code, style) if source else ""


def _prose(words: str) -> str:
    """What is between backticks is code."""
    unbroken = re.sub(r"(?<=\d,) (?=\d)", "\N{NO-BREAK SPACE}", words)  # Keeps a shape on one line.
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(unbroken))


def _list(title: str, items: Sequence[str]) -> str:
    entries = "".join(f"<li>{_prose(capitalized(each).rstrip('.'))}</li>" for each in items)
    return f'<div><b>{title}</b></div><ul style="margin: 2px 0 8px">{entries}</ul>' if items else ""

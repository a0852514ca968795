"""The API reference: a page for each public namespace, which Sphinx's autodoc fills from the docstrings."""

import functools
import importlib
import inspect
import re
from pathlib import Path
from types import ModuleType

from anywidget import AnyWidget
from topics import TOPICS, topic_of

import tensorkit

NAMESPACES = (
    "tensorkit",
    "tensorkit.autograd",
    "tensorkit.autograd.functional",
    "tensorkit.autograd.graph",
    "tensorkit.nn",
    "tensorkit.nn.attention",
    "tensorkit.nn.functional",
    "tensorkit.nn.init",
    "tensorkit.nn.utils",
    "tensorkit.nn.utils.rnn",
    "tensorkit.optim",
    "tensorkit.optim.lr_scheduler",
    "tensorkit.optim.swa_utils",
    "tensorkit.utils.data",
    "tensorkit.utils.checkpoint",
    "tensorkit.amp",
    "tensorkit.func",
    "tensorkit.overrides",
    "tensorkit.compiler",
    "tensorkit.serialization",
    "tensorkit.linalg",
    "tensorkit.distributions",
    "tensorkit.cuda",
    "tensorkit.accelerator",
    "tensorkit.testing",
    "tensorkit.explain",
    "tensorkit.course",
    "tensorkit_widgets",
)
# Furo shows a page's contents only in a wide window, and refuses a second list that lacks this class.
CONTENTS_CLASSES = "topics this-will-duplicate-information-and-it-is-still-useful-here"


def write_reference(folder: Path) -> list[str]:
    """Write the pages, and return their names in order."""
    indexed: set[object] = set()
    pages = {name: _namespace_page(importlib.import_module(name), indexed) for name in NAMESPACES}
    pages = {"tensorkit": pages["tensorkit"], "tensorkit.Tensor": _tensor_page()} | pages
    folder.mkdir(parents=True)
    for name, lines in pages.items():
        (folder / f"{name}.rst").write_text("\n\n".join(lines) + "\n", encoding="utf-8")
    return list(pages)


def public_names(module: ModuleType) -> dict[str, object]:
    names = getattr(module, "__all__", None) or [name for name in dir(module) if not name.startswith("_")]
    if module is tensorkit:
        names = [*names, "compile", "range"]  # `import *` leaves these out.
    values = {name: getattr(module, name) for name in sorted(set(names), key=str.lower)}
    return {name: value for name, value in values.items() if not inspect.ismodule(value)}


def docstring_as_rst(app, kind, name, value, options, lines: list[str]) -> None:
    """The docstrings are plain text, with code in backticks, `>>>` examples and indented blocks."""
    paragraphs = []
    for paragraph in "\n".join(lines).strip("\n").split("\n\n"):
        words, prompt, example = re.split(r"(^>>> |\Z)", paragraph, maxsplit=1, flags=re.MULTILINE)
        if words.startswith(" "):
            paragraphs.append(f"::\n\n{words}")
        elif words:
            paragraphs.append(_escaped(words))
        if prompt:
            paragraphs.append(prompt + example)
    lines[:] = "\n\n".join([*paragraphs, ""]).split("\n")


def _namespace_page(module: ModuleType, indexed: set[object]) -> list[str]:
    values = {name: value for name, value in public_names(module).items() if value is not tensorkit.Tensor}
    documented = {name: value for name, value in values.items() if inspect.isroutine(value) or inspect.isclass(value)}
    entries = {name: _entry(name, value, indexed) for name, value in documented.items()}
    page = [_heading(module.__name__, "="), f".. module:: {module.__name__}", _escaped(_summary(module))]
    page += _in_sections(module.__name__, entries, documented)
    if constants := [f"`{name}`" for name in values if name not in documented]:
        page += [_heading("Constants", "-"), ", ".join(constants)]
    return page


def _tensor_page() -> list[str]:
    members = {name: value for name, value in vars(tensorkit.Tensor).items() if not name.startswith("_")}
    entries = {
        name: f".. auto{'method' if callable(value) else 'property'}:: Tensor.{name}"
        for name, value in sorted(members.items())
        if inspect.isfunction(value) or isinstance(value, property)
    }
    page = [_heading("tensorkit.Tensor", "="), ".. currentmodule:: tensorkit", ".. autoclass:: Tensor"]
    functions = {name: getattr(value, "fget", value) for name, value in members.items()}
    return page + _in_sections("tensorkit.Tensor", entries, functions)


def _entry(name: str, value: object, indexed: set[object]) -> str:
    if not inspect.isclass(value):
        return f".. autofunction:: {name}"
    lines = [f".. autoclass:: {name}", ":members:"]
    if value in indexed:  # A class may be in two namespaces, as `no_grad` is.
        lines.append(":no-index:")
    if inspect.isfunction(value.__new__) and inspect.isfunction(value.__init__) and "__new__" not in vars(value):
        lines[0] += _parameters(value.__init__)  # Sphinx would show the arguments of the inherited `__new__`.
    if issubclass(value, AnyWidget):  # `Picture` has methods to show.
        foreign = [base.__name__ for base in value.__mro__ if not base.__module__.startswith("tensorkit")]
        lines.append(f":inherited-members: {', '.join(foreign)}")
    indexed.add(value)
    return "\n   ".join(lines)


def _parameters(method: object) -> str:
    parts = inspect.signature(functools.partial(method, None)).parameters.values()
    return str(inspect.Signature([part.replace(annotation=part.empty) for part in parts]))


def _in_sections(title: str, entries: dict[str, str], values: dict[str, object]) -> list[str]:
    if title not in TOPICS:
        return list(entries.values())
    sections = {topic: [] for topic in TOPICS[title]}
    for name, entry in entries.items():
        sections[topic_of(name, values[name], TOPICS[title])].append(entry)
    page = [".. contents::\n   :local:\n   :backlinks: none\n   :class: " + CONTENTS_CLASSES]
    for topic, section in sections.items():
        if section:
            page += [_heading(topic, "-"), *section]
    return page


def _summary(module: ModuleType) -> str:
    return (inspect.getdoc(module) or "").split("\n\n")[0]


def _heading(title: str, rule: str) -> str:
    return f"{title}\n{rule * len(title)}"


def _escaped(words: str) -> str:
    """In reStructuredText `add_` would be a link, `|x|` a substitution, and an indented line a quotation."""
    parts = re.split(r"(`[^`]+`)", "\n".join(line.strip() for line in words.split("\n")))
    escape = functools.partial(re.sub, r"[\\*_|`]", r"\\\g<0>")
    return "".join(f"\\ :code:{part}\\ " if i % 2 else escape(part) for i, part in enumerate(parts))

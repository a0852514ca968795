"""The words of ModelView: the title of a box, and the sentences about boxes, links and the whole model."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import islice

from ..inspect.footprints import note_on
from ..wording import clipped, counted, listed
from .axes.names import AxisNames, dim_name
from .facts import Call, ModelFacts, Step, TensorFacts, Weight
from .origins import located
from .outline.nodes import Node

MOST_LINES = 80  # Of the plain text.
_ROLES = {"parameter": "a parameter", "buffer": "a buffer", "outside": "a tensor that no recorded operation made"}


def title(node: Node) -> tuple[str, str]:
    """Its name and its kind, such as ("fc1", "Linear"). Either may be empty."""
    if node.call:
        name = _names_of_copies(node) if node.copies else node.call.name
        return "" if name == node.call.kind else name, node.call.kind
    if node.kind == "operation":
        step = node.steps[0]
        return "", f"{step.caption} → {step.reading}" if step.reading else step.caption
    if node.parts:
        kinds = [title(part)[1].partition("(")[0] for part in node.parts]
        return "", ", ".join(kinds) if len(", ".join(kinds)) <= 34 else f"{kinds[0]} … {kinds[-1]}"
    names = [stored_name(each) for each in node.tensors.values()] if node.kind == "stored" else list(node.tensors)
    return names[0] if len(names) == 1 else f"{clipped(names[0], 16)}, {len(names) - 1} more", ""


def stored_name(tensor: TensorFacts) -> str:
    """As the module that uses it would write it, without the `self.`. If several do, it keeps its full name."""
    users = {step.call.path for step in (tensor.weight or tensor).uses}
    return tensor.name.removeprefix(f"{users.pop()}." if len(users) == 1 else "") or f"{tensor.role} tensor"


def _names_of_copies(node: Node) -> str:
    first, last = (copy[0].call.name if copy[0].call else "" for copy in (node.copies[0], node.copies[-1]))
    stem = first.rstrip("0123456789")
    if (number := last.removeprefix(stem)).isdigit() and first not in (last, stem):
        return f"{first}-{number}"
    return first if first == last else f"{first} … {last}"


def badge(node: Node) -> str:
    if node.copies:
        return f"×{len(node.copies)}"
    if node.kind == "section":
        return f"{len(node.parts)} boxes"
    if node.call and len(node.call.calls) > 1 and node.weights:
        return f"call {node.call.calls.index(node.call) + 1}/{len(node.call.calls)}"
    return "shared" if not node.inside and shared_weights(node) else ""


def shared_weights(node: Node) -> list[Weight]:
    """Those that something outside this box uses too."""
    weights = [each.weight for each in node.tensors.values() if each.weight] or node.weights
    if node.kind == "stored":
        return [each for each in weights if len({step.call for step in each.uses}) > 1]
    if node.kind == "operation":
        return []
    return [each for each in weights if each.uses and not (node.holds(each.uses[0]) and node.holds(each.uses[-1]))]


def parameter_count(weights: Sequence[Weight]) -> str:
    frozen = sum(each.size for each in weights if not each.requires_grad)
    words = counted(sum(each.size for each in weights), "parameter") if weights else "no parameters"
    words += f" ({frozen:,} frozen)" if frozen else ""
    return words + " so far: a lazy layer has not run" * any(each.shape is None for each in weights)


def about_node(node: Node, facts: ModelFacts, names: AxisNames) -> str:
    if node.tensors:
        return _about_end(node, names)
    sentences = [_about_copies(node) if node.copies else _what_it_is(node), _about_sharing(node)]
    if facts.failure and node.holds(facts.failure.step):
        sentences.append(f"The forward pass fails here. {facts.failure.error}")
    return " ".join(filter(None, sentences))


def _what_it_is(node: Node) -> str:
    size = f"{parameter_count(node.weights)}, {counted(len(node.steps), 'operation')}"
    if node.call and node.steps and node.steps[0].name == "identity" and len(node.steps) == 1:
        return f"{_full_name(node.call)} runs no operation."
    if node.call:
        return f"{_full_name(node.call)}: {size}."
    if node.kind == "section":
        return f"{len(node.parts)} consecutive boxes, put together to save room: {size}."
    return _about_step(node.steps[0])


def _full_name(call: Call) -> str:
    return f"{call.path} ({call.kind})" if call.path not in ("", call.kind) else call.kind


def _about_step(step: Step) -> str:
    words = f"{step.code}, at {step.line.place}." if step.line else f"{step.code}."
    if step.reading:
        warning = "If the code branches on it, another input may take another path."
        return f"{words} Python reads {step.reading} here. {warning}"
    return words + " It writes in place." * step.is_in_place


def _about_copies(node: Node) -> str:
    order = "each taking something from the one before" if node.is_chain else "side by side"
    own = [[weight for part in copy for weight in part.weights] for copy in node.copies]
    if own[0] and all(each == own[0] for each in own):
        weights = f"All use the same {parameter_count(node.weights)}."
    else:
        weights = f"Together they have {parameter_count(node.weights)}."
    return (
        f"{len(node.copies)} repeats of the same operations on the same shapes, {order}. {weights} "
        f"Repeat {drawn_copy(node) + 1} is the one that is drawn."
    )


def drawn_copy(node: Node) -> int:
    return next(number for number, copy in enumerate(node.copies) if copy[0].holds(node.parts[0].steps[0]))


def _about_sharing(node: Node) -> str:
    if node.call and len(node.call.calls) > 1 and not node.copies:
        number = node.call.calls.index(node.call) + 1
        return f"This is call {number} of {len(node.call.calls)} of the same module."
    if not (shared := shared_weights(node)):
        return ""
    others = [step.label for weight in shared for step in weight.uses if not node.holds(step)]
    return f"It shares {listed([each.names[0] for each in shared], 3)} with {listed(list(dict.fromkeys(others)), 3)}."


def _about_end(node: Node, names: AxisNames) -> str:
    tensors = list(node.tensors.values())
    if node.kind == "stored":
        subject = listed(
            [f"{each.name} ({_ROLES[each.role]})" if each.name else _ROLES[each.role] for each in tensors], 4
        )
    else:
        subject = f"the model's {node.kind}" + f" {listed(list(node.tensors), 4)}" * (list(node.tensors) != ["output"])
    return f"This is {subject}. {about_tensors(tensors, names)}"


def about_tensors(tensors: Sequence[TensorFacts], names: AxisNames) -> str:
    first = tensors[0]
    axes = "; ".join(f"{size}: {dim_name(dim, names)}" for size, dim in zip(first.shape, first.dims, strict=True))
    subject = "Shape" if len(tensors) == 1 else f"{len(tensors)} tensors. The first has shape"
    return f"{subject} {first.shape}, {first.dtype}." + f" Its axes are {axes}." * bool(axes)


def statistics(tensor: TensorFacts) -> list[str]:
    """Lines to go under a heat map."""
    if not (numbers := tensor.numbers):
        return ["The meta device has no values." if tensor.device == "meta" else "Its values were not read."]
    if (size := math.prod(tensor.shape)) == 1:
        return [f"value {numbers.matrices.item():.6g}"]
    counts = {"zero": numbers.zeros, "nan": numbers.nans, "inf": numbers.infinities}
    lines = [f"mean {numbers.mean:.3g}   std {numbers.std:.3g}", f"min {numbers.low:.4g}   max {numbers.high:.4g}"]
    if numbers.nans + numbers.infinities:
        lines = [*lines, "(of the finite elements)"] if numbers.nans + numbers.infinities < size else []
    found = [counted(count, word) for word, count in counts.items() if count]
    return lines + [f"{listed(found)} in {size:,} elements"] * bool(found)


def summary(facts: ModelFacts) -> str:
    """The sentence under the picture."""
    if failure := facts.failure:
        return " ".join(
            [f"The forward pass fails in {located(failure.step)}.", *failure.sentences, failure.error, *facts.notes]
        )
    shapes = [listed([str(each.shape) for each in side], 3) for side in (facts.inputs, facts.root.outputs)]
    operations = counted(sum(step.name != "identity" for step in facts.steps), "operation")
    sentences = [
        f"{facts.root.kind} takes {shapes[0] or 'no tensor'} and returns {shapes[1] or 'no tensor'}, in {operations}."
    ]
    sentences = facts.notes.copy() or sentences
    sentences += ["A size in color is an axis of the input."] * any(each.shape for each in facts.inputs)
    if missed := _unregistered(facts):
        sentences.append(f"The model's parameters() leaves out {listed(missed, 3)}.")
    if spoiled := next((step for step in facts.steps if any(each.has_nan for each in step.outputs)), None):
        is_born = not any(each.has_nan for each in spoiled.inputs)
        ending = "" if is_born else ", which is given one"
        sentences.append(f"The first result with a nan is that of {located(spoiled)}{ending}.")
    if note := note_on(each.device for step in facts.steps for each in step.outputs):
        sentences.append(f"{note}.")
    return " ".join(sentences)


def _unregistered(facts: ModelFacts) -> list[str]:
    """Such as those of layers in a plain list. A function has no parameters() to leave them out of."""
    used = [weight for call in facts.root.walk() for weight in call.weights.values()]
    used += [each.weight for step in facts.steps for each in step.inputs if each.weight]
    registered = set(facts.root.weights.values())
    return [each.names[0] for each in dict.fromkeys(used) if each not in registered] if facts.root.calls else []


def heading(facts: ModelFacts, root: Node) -> str:
    modes = {call.training for call in facts.root.walk()} - {None}
    mode = (
        "some modules in evaluation mode" if len(modes) > 1 else "training mode" if True in modes else "evaluation mode"
    )
    return parameter_count(root.weights) + f", {mode}" * bool(modes)


def plain_text(facts: ModelFacts, root: Node) -> str:
    lines = list(islice(_lines(root, "  "), MOST_LINES + 1))
    lines[MOST_LINES:] = ["  …"] * (len(lines) > MOST_LINES)
    return "\n".join([f"{facts.root.kind}: {heading(facts, root)}", *lines, summary(facts)])


def _lines(node: Node, indent: str) -> Iterator[str]:
    for each in node.inside:
        if each.kind not in ("entry", "exit"):
            sent = [tensor for link in node.links if link.source is each for tensor in link.tensors]
            shapes = listed([str(tensor.shape) for tensor in dict.fromkeys(sent or each.tensors.values())], 3)
            yield indent + " ".join(filter(None, [*title(each), badge(each), shapes and f"→ {shapes}"]))
        if not (each.call and each.call.is_layer):
            yield from _lines(each, indent + "  ")

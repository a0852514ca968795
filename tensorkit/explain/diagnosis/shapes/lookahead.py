"""A position of a sequence can read the very token that it must predict."""

from ...recording.dataflow import LOSSES, ancestors, origin, selected_from
from ...recording.run import Lookahead, Operation, Value
from ..evidence import Evidence, last, made_by
from ..findings import Finding, Places, caller_of, finding
from ..lessons import CAUSAL_MASK
from ..phrases import described, on

KIND, LESSON = "reads-the-future", CAUSAL_MASK
_MASK_MAKERS = ("triu", "tril", "triu_", "tril_", "lt", "le", "gt", "ge")
_KEEPING_TOKENS = {"view", "reshape", "flatten", "contiguous", "to", "long", "unsqueeze"}
_HARM = "The training loss will fall by copying, and the model will fail when it has to generate."


def check(evidence: Evidence) -> Finding | None:
    for experiment in evidence.run.lookaheads:
        if experiment.is_last_element:
            return _window_holds_its_target(experiment)
        if experiment.shift < 0:
            return _not_shifted(experiment.loss, experiment.input, are_earlier=True)
        if experiment.shift and experiment.sees_next:
            return _reads_ahead(experiment)
        if not experiment.shift and not experiment.sees_next and _is_meant_to_predict(evidence, experiment):
            return _not_shifted(experiment.loss, experiment.input)
    return _fed_its_target(evidence)


def _reads_ahead(experiment: Lookahead) -> Finding:
    spread = experiment.spread_by
    way = f" It gets there through {described(spread)}." if spread else ""
    return finding(
        KIND,
        "The targets are the input, shifted by one position. When the last element of the input was changed, the "
        f"prediction of it changed too, so a position can read what it must predict.{way} {_HARM}",
        _fix_for(spread),
        LESSON,
        [*(_lines_around(spread) if spread else []), (experiment.loss, "computes the loss")],
        spread,
    )


def _window_holds_its_target(experiment: Lookahead) -> Finding:
    inputs, targets = (
        selected_from(each) for each in (experiment.input, origin(experiment.loss.inputs[-1], _KEEPING_TOKENS))
    )
    return finding(
        KIND,
        f"Each target {on(experiment.loss)} equals the last element of its own input, so the model is given what it "
        "must predict. The training loss will fall by copying, and the model will learn nothing about what comes next.",
        "Take the target from just after the input, as in `series[i : i + n]` and `series[i + n]`.",
        LESSON,
        [
            (targets.source, "makes the targets"),
            (inputs.source, "makes the inputs"),
            (experiment.loss, "computes the loss"),
        ],
    )


def _just_before(spread: Operation) -> list[Operation]:
    return [each for each in ancestors(spread.inputs) if each.passes == spread.passes][-12:]


def _softmax_near(spread: Operation) -> Operation | None:
    return last(each for each in (*_just_before(spread), spread) if each.name == "softmax")


def _lines_around(spread: Operation) -> Places:
    nearby = _just_before(spread)
    mask = last(
        each for each in ancestors(spread.inputs) if each.name in _MASK_MAKERS and not each.outputs[0].is_learned
    )
    passing: Places = [(spread, "passes a later token back"), (made_by(spread.outputs[0]), "makes that layer")]
    if spread.name.startswith("conv") or spread.name in ("RNN", "GRU", "LSTM"):  # The fault is in its settings.
        passing.reverse()
    return [
        (mask, "makes the mask"),
        (last(each for each in nearby if each.name.startswith(("masked_fill", "where", "pad"))), "masks or pads"),
        (_softmax_near(spread), "turns the scores into weights"),
        *passing,
        (last(each for each in nearby if each.name in ("matmul", "einsum", "bmm")), "makes the scores"),
        *caller_of(spread),
    ]


def _fix_for(spread: Operation | None) -> str:
    if spread and spread.name.startswith("conv"):
        return "Pad only on the left, by the kernel's size less one, times its dilation."
    if spread and spread.call and spread.call.layer.settings.get("bidirectional"):
        return "Use `bidirectional=False` to predict the next element."
    if spread and "attention" in spread.name.lower():
        return "Give attention a causal mask, which hides every later position."
    if spread and _softmax_near(spread):
        return "Set the scores above the diagonal to -inf, and then take the softmax along the last axis."
    return "Let each position read only itself and earlier ones."


def _is_meant_to_predict(evidence: Evidence, experiment: Lookahead) -> bool:
    """An autoencoder is meant to give back its input. A model that reads only backwards is not."""
    along_time = [
        each for each in evidence.run.mixings if (each.input, each.axis) == (experiment.input, experiment.axis)
    ]
    if any(experiment.loss.inputs[0].source in each.mixed for each in along_time):
        return True
    # Nor is one whose targets were cut from a longer sequence by a slice of their own.
    inputs, targets = (origin(each, _KEEPING_TOKENS) for each in (experiment.input, experiment.loss.inputs[-1]))
    return inputs is not targets and _is_cut_from_longer(inputs) and _is_cut_from_longer(targets)


def _is_cut_from_longer(tokens: Value) -> bool:
    piece = origin(tokens, {"stack"})
    if not piece.source or piece.made_with != "__getitem__":
        return False
    return piece.source.inputs[0].shape[-1] > tokens.shape[-1]


def _fed_its_target(evidence: Evidence) -> Finding | None:
    """A decoder that runs one step at a time has a loss for each. Each step is given that very loss's tokens."""
    losses = [each for each in evidence.training_operations if each.name in LOSSES and "tokens" in each.facts]
    steps = [each for each in losses if (each.stack, each.passes) == (losses[0].stack, losses[0].passes)][:4]
    lookups = [_lookups_behind(each) for each in steps]
    if len(steps) < 3 or not all(lookups):
        return None
    carries_a_state = len(lookups[-1]) > len(lookups[0])
    targets, given = [each.facts["tokens"] for each in steps], [each[-1].facts["tokens"] for each in lookups]
    if carries_a_state and targets == given and len(set(targets)) > 1:
        return _not_shifted(steps[0], lookups[0][-1].inputs[0])
    return None


def _lookups_behind(loss: Operation) -> list[Operation]:
    return [each for each in ancestors(loss.inputs[:1]) if "tokens" in each.facts]


def _not_shifted(loss: Operation, input: Value, are_earlier: bool = False) -> Finding:
    targets = origin(loss.inputs[1], _KEEPING_TOKENS)
    what = "the input, shifted the wrong way" if are_earlier else "the input itself"
    return finding(
        KIND,
        f"The targets {on(loss)} are {what}, and not the tokens that follow. Each position is asked "
        f"for a token that the model has been given. {_HARM}",
        "Shift the targets by one position: `inputs, targets = tokens[:, :-1], tokens[:, 1:]`.",
        LESSON,
        [
            (origin(targets, {"stack"}).source, "picks the targets"),
            (loss, "computes the loss"),
            (input.source, "picks the input"),
        ],
    )

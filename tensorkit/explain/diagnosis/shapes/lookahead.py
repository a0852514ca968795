"""A position of a sequence can read the very token that it must predict."""

from ...recording.dataflow import LOSSES, ancestors, origin
from ...recording.run import Lookahead, Operation, Value
from ..evidence import Evidence, made_by
from ..findings import Finding, Where, finding, on

_MASK_MAKERS = ("triu", "tril", "triu_", "tril_", "lt", "le", "gt", "ge")
_HARM = "The training loss will fall by copying, and the model will fail when it has to generate."


def check(evidence: Evidence) -> Finding | None:
    for experiment in evidence.run.lookaheads:
        if experiment.shift and experiment.sees_next:
            return _reads_ahead(experiment)
        if not experiment.shift and not experiment.sees_next and _reads_earlier_places(evidence, experiment):
            return _not_shifted(experiment.loss, experiment.input)
    return _fed_its_target(evidence)


def _fed_its_target(evidence: Evidence) -> Finding | None:
    """A decoder that runs one step at a time has a loss for each. Each step is given that very loss's tokens."""
    losses = [each for each in evidence.training_operations if each.name in LOSSES and "tokens" in each.facts]
    steps = [each for each in losses if (each.stack, each.passes) == (losses[0].stack, losses[0].passes)][:4]
    lookups = [[each for each in ancestors(loss.inputs[:1]) if "tokens" in each.facts] for loss in steps]
    if len(steps) < 3 or not all(lookups) or len(lookups[-1]) <= len(lookups[0]):  # or else no state is carried
        return None
    is_same = all(loss.facts["tokens"] == given[-1].facts["tokens"] for loss, given in zip(steps, lookups, strict=True))
    has_variety = len({loss.facts["tokens"] for loss in steps}) > 1
    return _not_shifted(steps[0], lookups[0][-1].inputs[0]) if is_same and has_variety else None


def _reads_ahead(experiment: Lookahead) -> Finding:
    spread = experiment.spread_by
    places: list[tuple[Where, str]] = []
    fix = "Let each position read only itself and earlier ones."
    if spread:
        nearby = [*(each for each in ancestors(spread.inputs) if each.passes == spread.passes)][-12:]
        masks = [
            each for each in ancestors(spread.inputs) if each.name in _MASK_MAKERS and not each.outputs[0].is_learned
        ]
        applying = [each for each in nearby if each.name.startswith(("masked_fill", "where", "pad"))]
        softmax = [each for each in (*nearby, spread) if each.name == "softmax"]
        places += [(each, "makes the mask") for each in masks[-1:]]
        places += [(each, "applies it") for each in applying[-1:]]
        places += [(each, "turns the scores into weights") for each in softmax[-1:]]
        passing = [(spread, "passes a later token back"), (made_by(spread.outputs[0]), "makes that layer")]
        is_set_by_layer = spread.name.startswith("conv") or spread.name in ("RNN", "GRU", "LSTM")
        places += passing[::-1] if is_set_by_layer else passing
        places += [(each, "makes the scores") for each in nearby[::-1] if each.name in ("matmul", "einsum", "bmm")][:1]
        places += [(place, "leads there") for place in spread.stack[1:2]]
        fix = _fix_for(spread, bool(softmax)) or fix
    where = f" It gets there through `{spread.name}` {on(spread)}." if spread else ""
    return finding(
        "reads-the-future",
        "The targets are the input, one place on. When the last element of the input was changed, the prediction "
        f"before it changed too, so a position can read what it must predict.{where} {_HARM}",
        fix,
        "16-training-a-network",
        [*places, (experiment.loss, "computes the loss")],
        spread,
    )


def _fix_for(spread: Operation, is_attention: bool) -> str:
    if spread.name.startswith("conv"):
        return "Pad only on the left, by the kernel's size less one, times its dilation."
    if spread.call and spread.call.layer.settings.get("bidirectional"):
        return "Use `bidirectional=False` to predict the next element."
    if is_attention or "attention" in spread.name.lower():
        return "Hide every later position from attention: set the scores above the diagonal to -inf before the softmax."
    return ""


def _reads_earlier_places(evidence: Evidence, experiment: Lookahead) -> bool:
    """An autoencoder is meant to give back its input. A model that reads only backwards is meant to predict."""
    along_time = [
        each for each in evidence.run.mixings if each.input is experiment.input and each.axis == experiment.axis
    ]
    return any(experiment.loss.inputs[0].source in each.mixed for each in along_time)


def _not_shifted(loss: Operation, input: Value) -> Finding:
    targets = loss.inputs[1]
    chosen = origin(targets, {"view", "reshape", "flatten", "contiguous", "to", "long"})
    return finding(
        "reads-the-future",
        f"The targets {on(loss)} are the input itself, not the tokens that follow. Each position is asked "
        f"for the token that it was given. {_HARM}",
        "Shift the targets by one place: `inputs, targets = tokens[:, :-1], tokens[:, 1:]`.",
        "16-training-a-network",
        [
            (chosen.source, "picks the targets"),
            (loss, "computes the loss"),
            (input.source, "picks the input"),
        ],
    )

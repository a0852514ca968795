"""What is said of one query, step by step. These fields have a row for each kept query and a column for each key."""

import math

import numpy as np

from ..wording import counted
from .facts import Head, Steps
from .map_text import UNKNOWN_ZERO, position_names
from .sheets import NUMBER, Choice, Fields, first_that_applies
from .tokens import Axes

STEPS = ("scores", "scale", "mask", "softmax", "weighted sum")
ONLY_STEP = "weights"  # If nothing else is known.


def field_name(step: str) -> str:
    """`say-` and this is the step's sentence, and `row-` and this is the sentence for one key."""
    return step.replace(" ", "-")


def query_fields(head: Head, tokens: Axes) -> Fields:
    keys = position_names(tokens[1], head.shape[1])
    shown = head.weights
    if head.steps and set(head.steps.method.after_softmax) - {"dropout"}:
        shown = head.steps.final_weights
    top = shown.argmax(1)[:, None]
    largest = np.take_along_axis(shown, top, axis=1)
    summary = {
        "Query {query} has weights that are nan.": np.isnan(largest),
        "Query {query} gives a weight of 0 to every key.": (shown == 0).all(1, keepdims=True),
    }
    which = (
        "largest weight" if head.is_distribution or head.listed.shape[1] == head.shape[1] else "largest listed number"
    )
    fields: Fields = {
        "query": Choice(position_names(tokens[0], head.shape[0]), np.array(head.kept, np.intp)[:, None]),
        "key": Choice(keys, head.listed),
        "key-position": Choice(position_names(None, head.shape[1]), head.listed),
        "weight": head.weights,
        "total": head.totals[:, None],
        "rest": _rest(head),
        "top": largest,
        "top-key": Choice(keys, np.take_along_axis(head.listed, top, axis=1)),
        "summary": first_that_applies(summary, f"The {which} of query {{query}} is {{top}}, for key {{top-key}}."),
    }
    if head.steps is None:
        return fields | _weights_only(head)
    for step in _scores, _scale, _mask, _softmax, _weighted_sum:
        fields |= step(head, head.steps)
    return fields


def _rest(head: Head) -> Choice:
    """The weight of the keys that are not listed. A difference that small would be mostly rounding error."""
    rest = (head.totals - head.weights.sum(1))[:, None]
    return Choice(["≈ 0"], np.where(abs(rest) < 1e-4, 0, NUMBER), rest)


def _weights_only(head: Head) -> Fields:
    weight = "The weight of key {key} is"
    return {
        "say-weights": "{summary} Its weights sum to {total}. The scores and the mask cannot be recovered from "
        "weights: to step through them, pass the model and its input.",
        "row-weights": first_that_applies(
            {f"{weight} exactly 0. {UNKNOWN_ZERO}": head.weights == 0}, f"{weight} {{weight}}."
        ),
    }


def _first_of(shown: int, features: int) -> str:
    return f", of which the first {shown} are shown" if shown < features else ""


def _scores(head: Head, steps: Steps) -> Fields:
    shown = steps.queries.shape[1]
    fields: Fields = {"score": steps.scores}
    for feature in range(shown):
        fields |= {f"q{feature}": steps.queries[:, feature, None], f"k{feature}": steps.keys[:, :, feature]}
    terms = [f"{{q{feature}}} × {{k{feature}}}" for feature in range(shown)] + ["…"] * (shown < steps.features)
    return fields | {
        "say-scores": "Each key's score is its dot product with query {query}. The query and the keys are vectors of "
        f"{counted(steps.features, 'feature')}{_first_of(shown, steps.features)}.",
        "row-scores": f"The score of key {{key}} is {' + '.join(terms)} = {{score}}.",
    }


def _scale(head: Head, steps: Steps) -> Fields:
    scale, usual = steps.method.scale, steps.features**-0.5
    formula = f"1/√{steps.features} = {usual:.3g}"
    if scale == 1:
        sentence = f"No scaling was seen at the product, so the scores stay as they are. The usual scale is {formula}."
    elif math.isclose(scale, usual, rel_tol=1e-3):
        sentence = (
            f"Each score is multiplied by {formula}. Otherwise scores would tend to grow with the number of features."
        )
    else:
        sentence = f"Each score is multiplied by {scale:.3g}. The usual scale would be {formula}."
    if steps.method.scales_first:
        sentence += " The model scales the queries or the keys before their product, which comes to the same."
    return {
        "scaled": steps.scores * scale,
        "say-scale": sentence,
        "row-scale": f"For key {{key}}, {{score}} × {scale:.3g} = {{scaled}}.",
    }


def _mask(head: Head, steps: Steps) -> Fields:
    masked, changed = steps.masked_counts[:, None], (steps.changed_counts - steps.masked_counts)[:, None]
    keys = head.shape[1]
    cause = ", ".join(dict.fromkeys(steps.method.before_softmax))
    cause = "by a mask of floats" if steps.method.fused_in else f"by the model ({cause})" if cause else "by the model"
    masking = {
        "No key is masked for query {query}.": masked == 0,
        "Every key is masked for query {query}.": masked == keys,
        f"For query {{query}}, 1 of the {keys} keys is masked. {{how}}": masked == 1,
    }
    changing = {
        f" Some scores are changed {cause}, but not by enough to count as masked.": changed > 0,
        " The scores stay as they are.": masked == 0,
    }
    rows = {
        "Key {key} is masked: its score of {scaled} becomes {input}.": steps.is_masked,
        f"The score of key {{key}} is changed {cause}, from {{scaled}} to {{input}}.": steps.is_changed,
    }
    return {
        "input": Choice(["{scaled}"], np.where(steps.is_changed, NUMBER, 0), steps.softmax_input),
        "row-style": Choice(["", "is-masked"], steps.is_masked),
        "masked-count": Choice(position_names(None, keys + 1), masked),
        "how": "A masked score becomes -inf or a large negative number, whose exponential is 0.",
        "masking": first_that_applies(
            masking, f"For query {{query}}, {{masked-count}} of the {keys} keys are masked. {{how}}"
        ),
        "changing": first_that_applies(changing, ""),
        "say-mask": "{masking}{changing}",
        "row-mask": first_that_applies(rows, "Key {key} is not masked, so its score stays {scaled}."),
    }


def _softmax(head: Head, steps: Steps) -> Fields:
    totals, along = head.totals[:, None], steps.method.softmax_along
    is_all_masked = steps.masked_counts[:, None] == head.shape[1]
    every = "Every key is masked for query {query},"
    wrong_axis = "the queries" if along == "queries" else along
    cases = {
        f"This softmax runs along {wrong_axis}, not along the keys: check its dim. The weights of query {{query}} "
        "sum to {total}.": along != "keys",
        f"{every} so softmax divides 0 by 0, and the weights are nan.": is_all_masked & np.isnan(totals),
        f"{every} and this call then gives each a weight of 0.": is_all_masked & (totals == 0),
        f"{every} but with a finite number. Softmax sees only the differences between scores, so the masked keys "
        "get all the weight after all.": is_all_masked,
        "The weights of query {query} are nan, because its scores are not all finite.": np.isnan(totals),
    }
    rows = {
        "The weight of key {key} is {weight}.": (along != "keys") | np.isnan(head.weights),
        "Key {key} is masked, so its weight is exactly 0.": steps.is_masked & (head.weights == 0),
        "Key {key} is masked, but so are all the others. Its weight is {weight}.": is_all_masked,
        "Key {key} is not masked, but its score is so far below the largest that its weight rounds to 0.": head.weights
        == 0,
    }
    usual = "Softmax divides the exponential of each score by the sum of the exponentials, so the weights sum to 1."
    if not set(steps.method.after_softmax) - {"dropout"}:
        usual += " {summary}"
    return {
        "say-softmax": first_that_applies(cases, usual),
        "row-softmax": first_that_applies(rows, "For key {key}, exp({input}) / (the sum over all keys) = {weight}."),
    }


def _weighted_sum(head: Head, steps: Steps) -> Fields:
    method, shown = steps.method, steps.values.shape[2]
    fields: Fields = {"final": steps.final_weights if method.after_softmax else "{weight}"}
    if not shown:
        unknown = "No product of these weights with values was seen in the forward pass, so the sum is not known."
        return fields | {"say-weighted-sum": unknown, "row-weighted-sum": "{row-softmax}"}
    for feature in range(shown):
        fields |= {f"v{feature}": steps.values[:, :, feature], f"sum{feature}": steps.results[:, feature, None]}
    sentence = (
        "Each key's value is multiplied by its weight, and the sum is this head's output for query {query}. It has "
        f"{counted(steps.value_features, 'feature')}{_first_of(shown, steps.value_features)}."
    )
    if method.after_softmax:
        sentence = f"First the model changes the weights ({', '.join(method.after_softmax)}). {sentence}"
    if method.unseen_dropout:
        sentence += (
            f" The call also drops weights at random (p = {method.unseen_dropout:g}). Which it dropped is not known, "
            "so this is the sum without dropout."
        )
    vector = ", ".join([f"{{v{feature}}}" for feature in range(shown)] + ["…"] * (shown < steps.value_features))
    return fields | {
        "say-weighted-sum": sentence,
        "row-weighted-sum": f"Key {{key}} adds {{final}} × [{vector}] to the sum.",
    }

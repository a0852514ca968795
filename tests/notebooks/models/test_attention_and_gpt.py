"""Lessons 26 and 27 as a learner would fill them in, with what their prose claims."""

from explain.libraries import import_pytorch
from notebooks.answering import work_through
from notebooks.running import code_cells, importing_pytorch, read

import tensorkit
from tensorkit.course.lesson_files import find_lesson
from tensorkit.course.lessons import a_tiny_gpt

ATTENTION = {
    "scores-of-one": "[6, 0, 0, 0]",
    "indifferent": "[3, 2]",
    "spread": "10",
    "exercise-scores": 'torch.einsum("btd,bsd->bts", q, k) * k.shape[2] ** -0.5',
    "mask-with-zero": "False",
    "first-output": "[8, 0]",
    "exercise-padding": "F.softmax(torch.where(is_padding[:, None], -math.inf, scores), dim=2)",
    "wrong-heads": "[0, 3, 10, 13]",
    "exercise-split": "x.unflatten(2, (n_head, -1)).permute(0, 2, 1, 3)",
    "undo": "False",
    "exercise-merge": "torch.cat(y.unbind(1), dim=-1)",
    "parameters": "624",
}
ATTENTION_CLAIMS = """
def storage(x):
    return x.untyped_storage().data_ptr()

def gradient_size(scores):
    scores = scores.clone().requires_grad_()
    scores.softmax(-1).max(-1).values.sum().backward()
    return scores.grad.norm(dim=-1).median()

corner = long_scores[:8, :8]
assert (corner.softmax(-1).amax(-1) > 0.95).sum() > 4
assert gradient_size(corner) < gradient_size(corner / 10) / 5

q, k, v = torch.randn(3, 2, 3, 5, 4)
assert torch.allclose(attention(q, k, v), F.scaled_dot_product_attention(q, k, v, is_causal=True), atol=1e-5)
assert not torch.allclose(attention(q, k, v), F.scaled_dot_product_attention(q, k, v), atol=1e-2)

assert {storage(part) for part in numbered.split(2, dim=2)} == {storage(numbered)} == {storage(heads)}
assert torch.equal(attended, heads) and attended.is_contiguous()
assert storage(attended.transpose(1, 2)) == storage(attended) != storage(attended.transpose(1, 2).reshape(1, 4, 6))

assert positions_that_move(lambda x: F.scaled_dot_product_attention(x, x, x), embedded, 3) == [True] * 5
assert positions_that_move(lambda x: causal_attention(x, x, x), embedded, 3) == [False] * 3 + [True] * 2
assert "check its dim" in repr(AttentionView(lambda x: (x @ x.mT).softmax(dim=1) @ x, embedded))
"""

GPT = {
    "order": "False",
    "exercise-embed": "token_embedding(idx) + position_embedding.weight[: idx.shape[1]]",
    "exercise-block": "(h := x + attn(ln_1(x))) + mlp(ln_2(h))",
    "best-loss": "False",
    "exercise-top-k": "torch.zeros_like(logits).scatter("
    "1, logits.topk(k).indices, (logits.topk(k).values / temperature).softmax(1))",
    "work": "528",
    "exercise-cache": "n_layer * length * 2 * n_embd * 4",
}
GPT_CLAIMS = """
assert embed.__globals__ is block_forward.__globals__ is globals()  # The model ran the answers, and no stand-in.
assert (round(best_loss, 2), round(math.log(vocab_size), 2)) == (0.21, 3.26)
assert abs(loss_of(untrained, inputs[:16], targets[:16]) - 3.26) < 0.3
assert curve.history["training"][0] > curve.history["validation"][0]
assert curve.history["training"][-1] < 0.23 and curve.history["validation"][-1] < 0.23

torch.manual_seed(0)
cold, plain, hot = (generate_with_cache(model, *case) for case in [(20, 0.02), (100, 1.0), (20, 2.0)])
assert set(cold) <= set(stories) and len(set(cold)) < 15
assert sum(story in stories for story in plain) > 85 and set(plain) & set(stories[n_train:])
assert sum(story in stories for story in hot) < 10

with torch.no_grad():
    x = model.blocks[0](model.token_embedding(prompt_idx) + model.position_embedding.weight[: len(prompt)])
    q, k, _ = model.blocks[1].attn.queries_keys_values(model.blocks[1].ln_1(x))
    scores = (q @ k.mT / math.sqrt(q.size(-1)))[0]
    assert scores[0, -1].softmax(-1)[1:4].sum() > 0.8  # Head 0 reads "owl".
    assert scores[:, 17, :18].softmax(-1)[:, 5:9].sum(-1).max() > 0.5  # Before "poor", some head reads "lost".
    assert torch.allclose(forward_with_cache(*last_step)[0], model(prompt_idx)[:, -1], atol=1e-3)
for animal in ["owl", "hen", "pig"]:
    assert generate(model, prompt=f"{animal} lost a kite. ", temperature=0.1)[0].endswith(f"poor {animal}!")
"""
# The lesson's two ways into PyTorch: its last cells with the import changed, and its classes in a script.
IN_PYTORCH = """
import torch as pytorch
{last_cells}
assert isinstance(hidden, pytorch.Tensor) and isinstance(model.lm_head.weight, torch.Tensor) and torch is not pytorch
assert torch.allclose(their_logits, model(prompt_idx), atol=1e-3)

torch.save(model.state_dict(), {path!r})
script = dict()
exec({script!r}, script)
loaded = script["GPT"]()
loaded.load_state_dict(pytorch.load({path!r}))
logits = loaded(script["inputs"][:4])
assert isinstance(logits, pytorch.Tensor)
assert torch.allclose(torch.tensor(logits.tolist()), model(inputs[:4]), atol=1e-3)
"""


def test_attention(torch):
    unneeded = ["scores-picture", "weights-picture", "unscaled-picture", "scaled-picture", "layer-picture"]
    work_through("26-attention", torch, ATTENTION, ("softmax(dim=1)", "softmax(dim=-1)"), ATTENTION_CLAIMS, unneeded)


def test_the_gpt_learns_and_its_weights_work_in_pytorch(tmp_path):
    import_pytorch()
    sources = {cell.id: cell.source for cell in code_cells(read(find_lesson("27-a-tiny-gpt")))}
    parts = ["imports", "settings", "stories", "exercise-embed", "exercise-block", "your-parts"]
    script = "\n".join(sources[name] for name in [*parts, "attention-class", "gpt-class"])
    in_pytorch = IN_PYTORCH.format(
        last_cells="\n".join(sources[name] for name in ["save", "twin", "twin-check"]),
        script=importing_pytorch(script),
        path=str(tmp_path / "tiny_gpt.pt"),
    )
    unneeded = ["prompts", "temperatures", "intervention", "save", "twin", "twin-check"]
    work_through("27-a-tiny-gpt", tensorkit, GPT, (", is_causal=True", ""), GPT_CLAIMS + in_pytorch, unneeded)


def test_the_solution_stands_in_only_for_an_answer_that_is_not_right(capsys):
    def right(n_layer, n_embd, length):
        return 8 * n_layer * n_embd * length

    task = a_tiny_gpt.cache_bytes
    assert task.or_solution(right) is right
    stand_in = task.or_solution(lambda n_layer, n_embd, length: 0)
    assert stand_in(1, 2, 3) == task.or_solution(stand_in)(1, 2, 3) == 48
    not_yet = "Your cache_bytes is not right yet, so the solution stands in for it."
    assert capsys.readouterr().out.splitlines() == ["Using your cache_bytes.", not_yet, not_yet]

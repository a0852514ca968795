"""Lessons 24 and 25 as a learner would fill them in, with what their prose claims.

They run on tensorkit here. test_lessons.py holds their outputs to PyTorch's.
"""

from explain.libraries import written_for
from notebooks.answering import work_through

import tensorkit as torch
from tensorkit.course.lessons import convolutions, embeddings_and_einsum

CONVOLUTIONS = {
    "first-shape": "(3, 3)",
    "one-write": "3",
    "window-strides": "(5, 1, 5, 1)",
    "exercise-convolve": "image.unfold(0, len(kernel), 1).unfold(1, kernel.shape[1], 1).flatten(2) @ kernel.flatten()",
    "strided": "3",
    "dilated": "1",
    "exercise-size": "len(range(0, size + 2 * padding - dilation * (kernel_size - 1), stride))",
    "weight-shape": "(8, 3, 5, 5)",
    "exercise-count": "sum(p.numel() for p in nn.Conv2d(in_channels, out_channels, kernel_size).parameters())",
    "pool-gradient": "4",
    "exercise-cnn": "nn.Sequential(nn.Conv2d(1, 4, kernel_size=(3, 3)), nn.ReLU(inplace=True), "
    "nn.MaxPool2d((2, 2)), nn.Flatten(), nn.Linear(4 * (height // 2 - 1) * (width // 2 - 1), 10))",
    "mlp-accuracy": "False",
}
POOLING_FIX = ("(height // 2, width // 2, 2, 2)", "(height // 2, 2, width // 2, 2).transpose(1, 2)")
CONVOLUTIONS_CLAIMS = """
assert torch.allclose(left_edges[0, :-2, :-2], left_edges[1, 2:, 2:], atol=1e-6)
assert torch.equal(convolve(image, kernel), output[0, 0])
assert "fails in layer 7 (Linear). It takes 144" in repr(ModelView(draft, sevens.unsqueeze(1)))
draft[3] = nn.Conv2d(8, 16, 3, padding=1)
assert draft(sevens.unsqueeze(1)).shape == (2, 10)

def size(model):
    return sum(parameter.numel() for parameter in model.parameters())

def multiplications(model):
    return sum(layer.weight.numel() * (64 if isinstance(layer, nn.Conv2d) else 1)
               for layer in model if hasattr(layer, "weight"))

wide, long = make_mlp(340), make_mlp()
assert size(cnn) < size(mlp) / 4 and round(size(wide) / size(cnn)) == 45
assert 1 <= multiplications(wide) / multiplications(cnn) < 1.02
for rival, epochs in [(wide, 12), (long, 60)]:
    optimizer = torch.optim.Adam(rival.parameters(), lr=0.01)
    losses = [train_one_epoch(rival, optimizer, batches) for _ in range(epochs)]
    assert losses[-1] < 0.15
    assert accuracy(rival, test_images, test_labels) < accuracy(cnn, test_images, test_labels) - 0.05
"""

EMBEDDINGS = {
    "lookup-shape": "(2, 2, 3)",
    "lookup-gradient": "[1, 0, 2, 1]",
    "exercise-gradient": "F.one_hot(tokens, vocabulary_size).float().T @ output_grad",
    "linear-shape": "(2, 5, 26)",
    "einsum-shape": "(2, 2)",
    "exercise-dots": "first @ second.transpose(1, 2)",
    "exercise-loss": "F.cross_entropy(logits.transpose(1, 2), targets)",
    "same-logits": "False",
    "owl-returns": "False",
}
WINDOWS_FIX = ("before = context // 2", "before = context - 1")
EMBEDDINGS_CLAIMS = """
following = [vocabulary[i] for i in bigram.weight.argmax(dim=1)]
assert following[0] == following[vocabulary.index("!")] == "\\n"
assert "(2, 5, 8, 12)" in repr(ModelView(window_model, two_texts))
assert decode(context_windows(prompt, 8)[0, -1]) == "e. poor "

torch.manual_seed(0)
far_sighted = WindowModel(context=32)
train(far_sighted, lr=0.01)
assert far_sighted(prompt)[0, -1].softmax(dim=0)[vocabulary.index("o")] > 0.9

class Peeking(WindowModel):
    def forward(self, tokens):
        windows = F.pad(tokens, (4, 3)).unfold(1, 8, 1)
        return self.output(self.hidden(self.embedding(windows).flatten(2)).tanh())

peeking = Peeking(context=8)
train(peeking, lr=0.01, epochs=3)
assert next_token_loss(peeking, validation_rows) < 0.05
assert not any(generate(peeking, "owl") in stories for _ in range(5))
"""


def test_convolutions():
    unneeded = ["first-picture", "one-write-picture", "strided-picture", "dilated-picture", "channels-picture"]
    work_through("24-", torch, CONVOLUTIONS, POOLING_FIX, CONVOLUTIONS_CLAIMS, unneeded)


def test_embeddings_and_einsum():
    unneeded = ["linear-shape-picture", "bigram-picture", "sample-window"]
    work_through("25-", torch, EMBEDDINGS, WINDOWS_FIX, EMBEDDINGS_CLAIMS, unneeded)


def measured_size(size, kernel_size, stride, padding, dilation):
    return torch.nn.Conv2d(1, 1, kernel_size, stride, padding, dilation)(torch.ones(1, size, size)).shape[-1]


def gradient_by_autograd(tokens, output_grad, vocabulary_size):
    embedding = torch.nn.Embedding(vocabulary_size, output_grad.shape[1])
    embedding(tokens).backward(output_grad)
    return embedding.weight.grad


def test_the_formulas_give_what_the_library_does(torch):
    assert convolutions.output_size.check(written_for(torch, measured_size))
    assert embeddings_and_einsum.table_gradient.check(written_for(torch, gradient_by_autograd))

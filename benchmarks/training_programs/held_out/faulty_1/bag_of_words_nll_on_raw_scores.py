import torch
from torch import nn

torch.manual_seed(14)
topic = torch.randint(0, 3, (150,))
documents = torch.where(torch.rand(150, 8) < 0.5, topic[:, None] * 10 + torch.randint(0, 10, (150, 8)), torch.randint(0, 30, (150, 8)))


class TopicModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.bag = nn.EmbeddingBag(30, 10)
        self.linear = nn.Linear(10, 3)

    def forward(self, words):
        return self.linear(self.bag(words))  # also


def fit(model, loss_function, epochs):
    optimizer = torch.optim.Adagrad(model.parameters(), lr=0.1)
    for _ in range(epochs):
        for words, labels in zip(documents.split(30), topic.split(30)):
            model.zero_grad()
            loss = loss_function(model(words), labels)  # also
            loss.backward()
            optimizer.step()
        yield loss.item()


history = list(fit(TopicModel(), nn.NLLLoss(), 15))  # fix: history = list(fit(TopicModel(), nn.CrossEntropyLoss(), 15))
print("first", history[0], "last", history[-1])

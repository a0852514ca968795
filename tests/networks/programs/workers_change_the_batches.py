"""Workers repeat an iterable dataset, and each has a random stream of its own."""

import torch
from torch.utils.data import DataLoader, Dataset, IterableDataset


class Stream(IterableDataset):
    def __iter__(self):
        return iter(range(4))


class Augmented(Dataset):
    def __len__(self):
        return 4

    def __getitem__(self, index):
        return torch.rand(())


if __name__ == "__main__":
    print(list(DataLoader(Stream(), 2, num_workers=2)))
    torch.manual_seed(0)
    print(list(DataLoader(Augmented(), 2, num_workers=2)), torch.rand(1))

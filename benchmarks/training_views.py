"""The processor time of TrainingView and MemoryTimeline. Each figure is the best of five runs.

OMP_NUM_THREADS=1 python benchmarks/training_views.py
"""

import time

import torch as pytorch

import tensorkit
from tensorkit import explain
from tensorkit_widgets import MemoryTimeline, TrainingView


def loop(torch, depth):
    nn = torch.nn
    model = nn.Sequential(*[each for _ in range(depth) for each in (nn.Linear(32, 32), nn.Tanh())])
    optimizer, x = torch.optim.Adam(model.parameters()), torch.randn(64, 32)

    def train(steps):
        for _ in range(steps):
            optimizer.zero_grad()
            (model(x) - x).square().mean().backward()
            optimizer.step()

    return train


def milliseconds(function, *args):
    times = []
    for _ in range(5):
        start = time.process_time()
        function(*args)
        times.append(time.process_time() - start)
    return f"{1000 * min(times):,.0f} ms"


def show_training(*reports):
    TrainingView(*reports)._repr_mimebundle_()


def show_timeline(train, steps):
    with MemoryTimeline() as view:
        train(steps)
    view._repr_mimebundle_()


def report_of(torch, depth):
    with explain.diagnose(library=torch.__name__) as report:
        loop(torch, depth)(300)
    return report


def main():
    for torch in tensorkit, pytorch:
        shallow, deep, train = report_of(torch, 4), report_of(torch, 50), loop(torch, 4)
        print(torch.__name__)
        print("  TrainingView, 4 layers, 300 iterations:", milliseconds(show_training, shallow))
        print("  TrainingView, two runs of 50 layers:", milliseconds(show_training, deep, deep))
        print("  MemoryTimeline, 4 layers, 1 iteration:", milliseconds(show_timeline, train, 1))
        print("  MemoryTimeline, 100 iterations:", milliseconds(show_timeline, train, 100))
        print("  Those 100 iterations alone:", milliseconds(train, 100))


if __name__ == "__main__":
    main()

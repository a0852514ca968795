"""A number for each step of a run of any length, in bounded memory."""

MOST_POINTS = 512


class Series:
    """Keeps every number at first, then every second one, then every fourth, and so on. It always knows the last."""

    def __init__(self) -> None:
        self.points: list[float] = []
        self.stride = 1
        self.count = 0
        self.last = 0.0

    def add(self, number: float) -> None:
        if self.count % self.stride == 0:
            self.points.append(number)
            if len(self.points) == MOST_POINTS:
                self.points, self.stride = self.points[::2], self.stride * 2
        self.count, self.last = self.count + 1, number

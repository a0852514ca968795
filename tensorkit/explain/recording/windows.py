"""When to watch closely. That makes a step several times slower, so a long run is watched only in short windows.

The first window takes in the start of the run. Another opens each time that the run has doubled in length, or in a
long run quadrupled, and whenever the program does something for the first time, such as calling a model from
a new line.
"""

from collections.abc import Hashable

FIRST_PASSES, FIRST_OPERATIONS = 50, 20_000  # The first window ends at whichever comes first,
LEAST_PASSES = 6  # but no window is shorter than this.
MOST_IN_AN_ITERATION = 20_000  # operations
MOST_WITHOUT_A_GRAPH = 3_000  # in a row, as in preparing the data or in a long evaluation
MOST_OPERATIONS = 200_000
MOST_WINDOWS = 60


class Windows:
    def __init__(self) -> None:
        self.number = 0
        self.is_open = True
        self.incomplete: set[int] = set()
        self.seen: set[Hashable] = set()
        self._passes = self._opened_at = 0
        self._next_due = 2 * FIRST_PASSES
        self._operations = self._operations_in_iteration = self._without_a_graph = 0

    def count_operation(self, has_graph: bool) -> None:
        self._without_a_graph = 0 if has_graph else self._without_a_graph + 1
        self._operations += 1
        self._operations_in_iteration += 1
        is_too_long = self._operations_in_iteration > MOST_IN_AN_ITERATION
        if is_too_long or self._without_a_graph > MOST_WITHOUT_A_GRAPH or self._operations > MOST_OPERATIONS:
            self.incomplete.add(self.number)
            self.is_open = False

    def count_pass(self) -> None:
        self._passes += 1
        self._operations_in_iteration = 0
        if not self.is_open:
            if self._passes >= self._next_due or (self._passes < FIRST_PASSES and self.number in self.incomplete):
                self.open()
        elif self._passes - self._opened_at >= LEAST_PASSES:
            self.is_open = self._passes < FIRST_PASSES and self._operations < FIRST_OPERATIONS

    def notice(self, deed: Hashable) -> None:
        """Watch what follows, if this has not happened before."""
        if deed not in self.seen and len(self.seen) < 1000:
            self.seen.add(deed)
            self.open()

    def open(self) -> None:
        self._opened_at = self._passes
        self._next_due = max(self._passes, FIRST_PASSES) * (2 if self._passes < 8 * FIRST_PASSES else 4)
        if not self.is_open and self.number < MOST_WINDOWS and self._operations < MOST_OPERATIONS:
            self.number, self.is_open = self.number + 1, True
            self._operations_in_iteration = self._without_a_graph = 0

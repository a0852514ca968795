"""The section of the course that a finding points to."""

from __future__ import annotations

from typing import NamedTuple


class Lesson(NamedTuple):
    notebook: str
    section: str
    explains_it: bool = True

    def as_nearest(self) -> Lesson:
        """For a fault that the course does not cover."""
        return self._replace(explains_it=False)

    def __str__(self) -> str:
        number = self.notebook.partition("-")[0]
        title = f"lesson {int(number)}" if number.isdigit() else "the error clinic"
        where = f'{title}, under "{self.section}"' if self.section else title
        return f"See {where}." if self.explains_it else f"No lesson covers this fault. The nearest is {where}."


REDUCING = Lesson("03-operations", "Reducing along one axis")
OUT_OF_PLACE = Lesson("03-operations", "Three forms of one operation")
BROADCASTING = Lesson("04-broadcasting", "The forecast again")
KEEPDIM = Lesson("04-broadcasting", "`keepdim`")
PICKING_COPIES = Lesson("05-views-and-copies", "Picking with a mask")
RESHAPING = Lesson("06-storage-and-strides", "`reshape` against `permute`")
NAMES = Lesson("07-names-objects-and-memory", "`=` rebinds a name")
CASTING = Lesson("09-dtypes-and-promotion", "Casting")
UPDATING = Lesson("11-fitting-a-line", "Three ways to take a step")
ACCUMULATING = Lesson("11-fitting-a-line", "Gradients accumulate")
THE_LOOP = Lesson("11-fitting-a-line", "The whole loop")
LEAVES = Lesson("12-controlling-the-graph", "The missing gradient")
NO_GRAD = Lesson("12-controlling-the-graph", "Switching the recording off")
DETACHING = Lesson("12-controlling-the-graph", "`clone`, `detach` and `.data`")
RUNNING_TOTAL = Lesson("12-controlling-the-graph", "The total that keeps everything")
SECOND_BACKWARD = Lesson("12-controlling-the-graph", "Backward a second time")
SAVED_TENSORS = Lesson("14-in-place-writes", "What a node saves")
FIRST_NAN = Lesson("15-surprising-gradients", "Finding the first `nan`")
MASKED_NAN = Lesson("15-surprising-gradients", "`where` is not an `if`")
CREATE_GRAPH = Lesson("15-surprising-gradients", "")
LAYERS = Lesson("16-training-a-network", "Layers")
OWN_MODULE = Lesson("16-training-a-network", "A module of your own")
LOGITS = Lesson("16-training-a-network", "From scores to a loss")
OPTIMIZERS = Lesson("16-training-a-network", "Optimizers")
MODES = Lesson("17-evaluating-and-saving", "Two switches")
SNAPSHOTS = Lesson("17-evaluating-and-saving", "Going back to the best weights")
MISSING_GRADIENTS = Lesson("21-debugging-a-training-run", "Look at the gradients")
UNMOVED_WEIGHTS = Lesson("21-debugging-a-training-run", "Check that the weights move")
VANISHING = Lesson("22-initialization-and-normalization", "Vanishing and exploding gradients")
STUCK_UNITS = Lesson("22-initialization-and-normalization", "Saturated and dead units")
SYMMETRY = Lesson("22-initialization-and-normalization", "Why random?")
LEARNING_RATE = Lesson("23-optimizers-and-learning-rates", "Choosing a learning rate")
SCHEDULES = Lesson("23-optimizers-and-learning-rates", "Schedules")
CAUSAL_MASK = Lesson("26-attention", "The causal mask")
ERRORS = Lesson("error-clinic", "")

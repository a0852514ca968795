"""A class's progress, read from the results that are saved in the learners' notebooks."""

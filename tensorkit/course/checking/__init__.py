"""Running a learner's answer, comparing it with the solution, and showing the verdict."""

"""What tensorkit says when something is wrong, and how it finds the learner's own line."""

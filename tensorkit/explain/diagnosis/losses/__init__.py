"""Logits, probabilities and log-probabilities in each other's places."""

"""Faults in the order of zero_grad, backward and step, and in the schedule."""

"""What each statement did to names, objects and memory. Start with running.py."""

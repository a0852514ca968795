"""Whose work each handed-in file is, and from which attempt. `report` and `collect` both learn it from here."""

"""SaveButton and RestoreButton."""

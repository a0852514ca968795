"""Why a cell's model does not learn."""

"""ModelView."""

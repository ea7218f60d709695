"""How things stand in one place."""

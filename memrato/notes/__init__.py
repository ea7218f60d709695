"""Notes, and the stores that hold them."""

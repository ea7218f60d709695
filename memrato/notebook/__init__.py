"""Writing notes: the inbox, an agent's edits, and a new store's first ones."""

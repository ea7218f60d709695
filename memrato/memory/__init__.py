"""The layers: which markdown files are memory, and how an entry in one changes."""

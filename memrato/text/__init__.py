"""Pure work on text, with no files or processes: markdown, similarity and secrets."""

"""Working on text, with no files or processes: markdown, terms, similarity and secrets."""

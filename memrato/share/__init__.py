"""Trading a project's memory with a teammate, by file or through a private GitHub repository."""

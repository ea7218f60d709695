read: .memory/project.md  # memrato

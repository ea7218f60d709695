"""Taking accepted changes to the team, in a pull request or a commit."""

"""A session as a model is shown it, and the check of what the model quotes from it."""

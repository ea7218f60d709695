"""What a session is given: the layers under the budget, and each prompt's recall."""

"""What a session is given: the layers under the budget, and recall for each prompt."""

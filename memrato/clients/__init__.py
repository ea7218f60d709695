"""What memrato knows about each agent client: one record each, in `known.py`."""

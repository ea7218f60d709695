"""Wiring memrato into each agent's client, taking it out again, and checking that it works."""

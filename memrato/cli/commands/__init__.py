"""One module for each command, which parses its arguments, calls and prints."""

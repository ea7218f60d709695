"""Printing that several commands share, or that is too long for a command's file."""

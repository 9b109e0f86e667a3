"""Telling a team of a new alarm, once."""

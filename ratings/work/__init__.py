"""Raters' time and pay: what they spent, and what a design will take."""
